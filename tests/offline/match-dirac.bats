# jm-match against the answers that real DIRAC servers gave.
load ../common

SETS='v8 v9 odd-v8 odd-v9'

# with SET: choose that data, and put its jobs in jobs.jdl.
with() {
    set=$DATA/matching/$1
    jq -j .jdl "$set/jobs.jsonl" >jobs.jdl
}

# agrees EXPECTED [OPTION...]: each resource in the file EXPECTED gets exactly the jobs listed there.
agrees() {
    local expected=$1
    shift
    jm-match --literal --grid "$set/grid.cfg" "$@" >got.jsonl || [ $? = 1 ]
    same "$(wc -l <got.jsonl)" "$(wc -l <"$set/jobs.jsonl")"
    same "$(jq -c --slurpfile got got.jsonl '(.pilot // "\(.site)/\(.ce)/\(.queue)") as $name
        | select(.jobs != ([$got[] | select(.resources | index($name)).job] | sort)) | $name' \
        "$expected")" ""
}

@test "requirements are those of DIRAC's task queue" {
    local fold='walk(if type == "array" then map(ascii_downcase) | sort else . end)'
    for name in $SETS; do
        with "$name"
        diff <(jq -cS "[.id, .queued, (.requirements | $fold)]" "$set/expected-requirements.jsonl") \
            <(jm-normalize --literal --grid "$set/grid.cfg" --to requirements jobs.jdl |
                jq -cS "[.job, .queued, (.requirements | $fold)]")
    done
}

@test "queues draw pilots for the jobs that the SiteDirector sends them for, from JDL or records" {
    for name in $SETS; do
        with "$name"
        agrees "$set/expected-queues.jsonl" jobs.jdl
        # Only a JDL can spell an attribute in its own way.
        jm-normalize --literal --grid "$set/grid.cfg" jobs.jdl | jm-match --literal --grid "$set/grid.cfg" |
            jq -c 'del(.advice)' | cmp - <(jq -c 'del(.advice)' got.jsonl)
    done
}

@test "CheckPlatform widens a queue's platform as in version 8" {
    for name in v8 odd-v8; do
        with "$name"
        agrees "$set/expected-queues-checkplatform.jsonl" --check-platform jobs.jdl
    done
}

@test "pilots are given the jobs that the Matcher gives them: as JSON, as logged, and at banned sites" {
    for name in $SETS; do
        with "$name"
        agrees "$set/expected-pilots.jsonl" --pilot "$set/pilots.jsonl" jobs.jdl
        agrees <(jq 'select(.log_lossless)' "$set/expected-pilots.jsonl") --pilot "$set/pilots.log.txt" jobs.jdl
        agrees "$set/expected-pilots-banned.jsonl" --pilot "$set/pilots.jsonl" \
            --banned "$(paste -sd , "$set/banned-sites.txt")" jobs.jdl
    done
}

@test "loads and --select agree with the verdicts" {
    with v9
    diff <(jq -c '["\(.site)/\(.ce)/\(.queue)", (.jobs | length)]' "$set/expected-queues.jsonl" | sort) \
        <(jm-match --literal --grid "$set/grid.cfg" --by resource jobs.jdl |
            jq -c 'select(.kind == "load") | [.resource, .jobs]' | sort)
    diff <(jq -r '.jobs[]' "$set/expected-queues.jsonl" | sort -u) \
        <(jm-match --literal --grid "$set/grid.cfg" --select jobs.jdl 2>/dev/null | jq -r .name)
}

@test "a job copied from the server is matched with a pilot's own log, or the Matcher's, and no grid" {
    for version in 8 9; do
        for log in pilot matcher; do
            run -0 jm-match --pilot "$DATA/dirac/v$version-$log.log.txt" "$DATA/dirac/v$version-get-jdl.txt"
            same "$(field '[.dirac, .resources]')" "[$version,[\"https://ce.beta.example/p2\"]]"
        done
    done
}

@test "advice for a copied job speaks of its JDL, not of the tags that the server made" {
    run -1 jm-match --grid "$DATA/dirac/v8-dump.cfg" -q small "$DATA/dirac/v8-get-jdl.txt"
    same "$(field '[.advice[0].changes[].line]')" '["MaxRAM = 4;","NumberOfProcessors = 1;"]'
}

@test "--grid live without DIRAC's client says that DiracX cannot replace it, and how to get a file" {
    run -3 env PATH="$JM_BUILD/bin" jm-match --grid live -n
    has "$output" 'needs the classic DIRAC client' 'DiracX does not publish sites or queues' '--grid grid.cfg'
    lacks "$output" proxy
}

@test "every piece of advice, once applied, makes the job fit" {
    run -0 "$BATS_TEST_DIRNAME/check-advice"
    same "$(field '[.job, .queue, .remedy, .partition, ."Slurm job", ."several changes"] | all(. >= 3)')" true
}
