#!/usr/bin/env bats
# The target dirac, on a real DIRAC 8. As dirac9.bats, a link to this file, the same on DIRAC 9.
# shellcheck disable=SC2154,SC2030,SC2031 # bats sets $stderr, and runs each test in a shell of its own

load ../common
load ../submit
load ../servers/grid

setup_file() {
    export VERSION=8
    [[ $BATS_TEST_FILENAME != *9.bats ]] || VERSION=9
    wanted && [ -x "$JM_DIRAC_PREFIX/$VERSION/bin/dirac-service" ] || return 0
    SERVER=$(mktemp -d /tmp/jm-dirac.XXXXXX) # short, since it holds a socket
    export SERVER
    # Its one queue gets a platform, and less time than a job may ask for.
    sed 's/maxCPUTime = 2880/maxCPUTime = 600\nPlatform = EL9/; s/EL9 = EL9/&\nEL7 = EL7/' \
        "$DATA/dirac/small-grid.cfg" >"$BATS_FILE_TMPDIR/grid.cfg"
    server start "$JM_DIRAC_PREFIX/$VERSION" "$BATS_FILE_TMPDIR/grid.cfg" >/dev/null 3>&-
}

teardown_file() {
    [ -z "${SERVER:-}" ] || { server stop && rm -rf "$SERVER"; }
}

setup() {
    isolate
    export XDG_CACHE_HOME=$HOME/cache
    wanted || skip "DIRAC 9 is tested when JM_REQUIRE_SERVERS is set"
    [ -n "${SERVER:-}" ] || missing "DIRAC $VERSION"
    eval "$(<"$SERVER/env")"
    echo '{"target": "dirac"}' >"$JM_CONFIG"
}

wanted() { [ "$VERSION" = 8 ] || [ -n "${JM_REQUIRE_SERVERS:-}" ]; }
server() { "$ROOT/tests/servers/dirac-sandbox" "$1" "$SERVER" "${@:2}"; }
sql() { mariadb --no-defaults --socket="$SERVER/db/sock" JobDB -Ne "$1"; }

# Wait until the server's own checks are through.
settle() {
    for _ in {1..600}; do
        server jobs | cut -f2 | grep -qE 'Received|Checking' || return 0
        sleep 0.1
    done
    return 1
}

# each_once COUNT PREFIX: each job waits once on the server, under the id that the journal has.
each_once() {
    settle
    waiting=$(server jobs | awk -v start="$2-" '$2 == "Waiting" && index($3, start) == 1 { print $1 "\t" $3 }')
    same "$(cut -f2 <<<"$waiting" | sort -V)" "$(seq -f "$2-%g" "$1")"
    same "$(jm-status --recent -o id,job --no-header | sort -n)" "$waiting"
}

@test "a job of 16 GB waits, jm-match says why, a pilot of the queue it advises runs it, and the result comes back" {
    cat >run.sh <<'END'
#!/bin/sh
echo "$1|$(cat data/input)|$GREETING" >result.txt
END
    mkdir data && echo 42 >data/input
    cat >job.jdl <<'END'
Executable = "run.sh";
Arguments = "'two words'";
InputSandbox = {"run.sh", "data/"};
OutputSandbox = "result.txt";
ExecutionEnvironment = {"GREETING=a%20b"};
MaxRAM = "16GB";
END
    jm-submit job.jdl >receipt
    id=$(jq -r .id receipt)
    settle
    node=(Site=LCG.Alpha.example CPUTime=1000000 LocalCE=Pool)
    has "$(server pilot "${node[@]}" MaxRAM=4000 2>&1)" 'No match found'
    same "$(jm-status -o native_state --no-header <receipt)" Waiting

    run -1 sh -c "dirac-wms-job-get-jdl $id | jm-match --grid live"
    same "$(field '[.verdict, .blockers[].check, .blockers[].need]')" '["nowhere","memory","16 GiB"]'
    memory=$(jq -r '.advice[] | select(.to == "resource").changes[] | select(.name == "MaxRAM").value' <<<"$output")
    run -1 jm-match --dirac "$VERSION" --pilot "$SERVER/log/Matcher.out" job.jdl
    same "$(field '[.blockers[].check]')" '["memory"]'

    server pilot "${node[@]}" "MaxRAM=$memory" >pilot.log 2>&1
    run -0 jm-status --wait <receipt
    run -0 jm-output -D out <receipt
    same "$(<"out/$id/result.txt")" 'two words|42|a b'
}

@test "a later send runs no command but dirac-wms-job-submit, and has the same owner and place" {
    for command in dirac-{version,proxy-info,configuration-dump-local-cache,wms-match,rss-list-status}; do
        stand_in "$command" <<<"echo $command >>asked; exec \$real \"\$@\""
    done
    first=$(jm-submit --set Site=LCG.Alpha.example --exec /bin/true | jq -c '[.place, .settings]')
    same "$(wc -l <asked)" 4
    run -0 jm-submit --set Site=LCG.Alpha.example --exec /bin/true
    same "$(wc -l <asked) $(field '[.place, .settings]')" "4 $first"
}

@test "like jobs go as sets in one call, and arrive as they were" {
    stand_in dirac-wms-job-submit <<'END'
echo $# >>"$HOME/calls" && exec "$real" "$@"
END
    touch run.sh
    # shellcheck disable=SC2016 # jq's
    keys='executable: "run.sh", input_sandbox: ["run.sh"], job_group: "g\(. % 2)", cpu_work: (1000 + .),
          arguments: "-n \(.)  --tag=\u0027a b\(.)\u0027 $HOME 5%", environment: {SEED: "x \(.)"}'
    { jobs_named 103 like "$keys" && jobs_named 1 other 'arguments: "+%s"'; } >batch.jsonl
    run -0 --separate-stderr jm-submit --mem 2500M batch.jsonl
    same "$stderr$(<"$HOME/calls")" 3
    ids=$(jq -r .id <<<"$output" | sed -n '1p; 100,101p; 104p' | xargs)
    settle
    same "$(server jobs | grep -c $'Waiting\tlike-')" 103
    # shellcheck disable=SC2086 # several ids
    dirac-wms-job-get-jdl $ids >stored
    asked='{name, arguments, cpu_work: (.cpu_work // 86400), environment}'
    same "$(jm-normalize --dirac "$VERSION" stored | jq -c "$asked")" "$(sed -n '1p; 100,101p; 104p' batch.jsonl | jq -c "$asked")"
    has "$(<stored)" "$([ "$VERSION" = 8 ] && echo "'MaxRAM': '3'" || echo "'MinRAM': '2500'")"
    same "$(jm-status -g g0 | wc -l)" 51
}

@test "a list that the API passes to a program arrives as DIRAC's own client would send it" {
    cat >set.jdl <<'END'
Executable = "/bin/echo"; Arguments = "-p Files=%(F)s"; JobName = "listed";
Parameters = 2; Parameters.F = {{/demo/a, /demo/b}, {/demo/c, /demo/d}};
END
    theirs=$(dirac-wms-job-submit set.jdl | grep -o '[0-9]*]' | tr -d ']')
    ours=$(jm-submit -o id --no-header set.jdl | tail -n 1)
    settle
    arguments() { dirac-wms-job-get-jdl "$1" | tr -d '\n ' | grep -o "'Arguments':.*'CPUTime'"; }
    has "$(arguments "$ours")" /demo/c /demo/d
    same "$(arguments "$ours")" "$(arguments "$theirs")"
}

@test "a request beyond the server's own limits stops the whole batch" {
    before=$(server jobs | wc -l)
    run -1 jm-submit < <(jobs_named 1 sound && jobs_named 1 long 'cpu_work: 450000' && jobs_named 1 lost 'sites: ["LCG.Alfa.example"]')
    has "$output" 400000 "did you mean LCG.Alpha.example" 'no job was sent'
    same "$(server jobs | wc -l)" "$before"
}

@test "a refusal by the server is told in its words, and leaves nothing to resume" {
    stand_in dirac-wms-job-submit <<'END'
sed -i 's/"Test"/"Normal"/' "$@" && exec "$real" "$@"
END
    run -1 jm-submit < <(jobs_named 2 refused 'job_type: "Test"')
    has "$output" 'DIRAC refused refused-1 or a job like it' Normal 'no job was sent'
}

@test "status, kill and output tell what happened to each job, also in DIRAC's own lines" {
    jobs_named 4 life | jm-submit --format dirac -f ids >said
    same "$(<said)" "$(sed 's/^/JobID = /' ids)"
    { read -r good && read -r bad && read -r victim && read -r waiting; } <ids
    echo 42 >result
    server finish "$good" Done result
    server finish "$bad" Failed
    run -1 jm-kill "$good" "$victim" 999999
    same "$(field '[.result, .state]')" '["spared","done"] ["killed","cancelled"] ["failed","unknown"]'
    run -1 jm-status --format dirac -f ids
    same "$output" "$(dirac-wms-job-status -f ids | sort -V)"
    same "$(jm-status -o cause --no-header "$bad")" exit
    mkdir "$good" # which stops DIRAC's own command
    run -1 jm-output -D out "$good" "$bad" "$waiting"
    same "$(field '[.result, .reason[:19]]')" '["fetched",null] ["none","DIRAC has no output"] ["none","it has not ended; j"]'
    same "$(grep -r --exclude='.jm*' '' out)" "out/$good/result:42"
    run -1 jm-status -g nobody
    has "$output" 'no job is in that group'
}

@test "--tail says that a running job has reported no output yet" {
    id=$(jm-submit -o id --no-header --exec /bin/true)
    settle
    sql "UPDATE Jobs SET Status = 'Running' WHERE JobID = $id"
    run -1 --separate-stderr jm-output --tail "$id"
    same "$output" ''
    has "$stderr" 'DIRAC has none of its output yet'
}

@test "a group is the user's own jobs, and a listing's count is no id" {
    for group in shared 2027; do
        jobs_named 2 "own$group" "job_group: \"$group\"" | jm-submit -f "ids$group"
        settle
        { read -r mine && read -r theirs; } <"ids$group"
        sql "UPDATE Jobs SET Owner = 'bob' WHERE JobID = $theirs"
        run -0 jm-kill --dry-run -g $group
        same "$(field '[.id, .job]')" "[\"$mine\",\"own$group-1\"]"
    done
    run -0 jm-kill --dry-run < <(dirac-wms-select-jobs --JobGroup=shared)
    same "$(jq -r .id <<<"$output" | sort -n)" "$(<idsshared)"
}

@test "the folder of a job's earlier run does not pass for its output" {
    id=$(jm-submit -o id --no-header --exec /bin/true)
    echo first >result
    settle
    server finish "$id" Failed result
    jm-output -D out "$id"
    run -0 jm-output -D out "$id"
    same "$(field .result)" '"kept"'
    sql "UPDATE Jobs SET RescheduleCounter = 1 WHERE JobID = $id"
    run -1 jm-output -D out "$id"
    has "$output" "earlier run"
}

@test "the server gets the files as they were at the start, under the user's own paths" {
    mkdir -p in/deep && echo first | tee in/deep/a top >"$HOME/outside"
    stand_in dirac-wms-job-submit <<<"rm -r $PWD/in $PWD/top $HOME/outside; exec \$real \"\$@\""
    id=$(jobs_named 1 kept "input_sandbox: [\"top\", \"in\", \"in/deep/a\", \"$HOME/outside\"]" | jm-submit -o id --no-header)
    settle
    dirac-wms-job-get-input "$id"
    same "$(cd "InputSandbox$id" && cat top in/deep/a a outside | uniq -c | xargs)" "4 first"
    has "$(dirac-wms-job-get-jdl "$id")" "'top'" "'in'"
    same "$(find "$XDG_STATE_HOME" -name 'input-*')" ""
}

@test "a submit command that outlives a killed jm-submit is not doubled by --resume" {
    stand_in dirac-wms-job-submit <<'END'
kill -KILL "$(cat victim)"
until [ -e go ]; do sleep 0.1; done
"$real" "$@" >/dev/null
END
    jobs_named 4 orphan 'arguments: ("x " * (. % 2 + 1) + "x")' >batch.jsonl
    run -137 as_victim victim jm-submit batch.jsonl
    unfake
    run -124 timeout 2 jm-submit --resume
    touch go
    run -0 jm-submit --resume
    each_once 4 orphan
}

@test "after a cut call, --resume sends what is missing and a set that was never confirmed" {
    jobs_named 6 cut 'arguments: ("x " * (. % 3 + 1) + "x"), job_group: (if . < 4 then "cut" else "7" end)' >batch.jsonl
    stand_in dirac-wms-job-submit <<'END'
"$real" "$1" "$2" >/dev/null
exit 1
END
    run -3 jm-submit batch.jsonl
    has "$output" 'unknown whether sent: 6 jobs'
    unfake
    settle
    sql "UPDATE Jobs SET Status = 'Submitting', MinorStatus = 'Bulk transaction confirmation' WHERE JobName IN ('cut-2', 'cut-5')"
    run -0 jm-submit --resume
    each_once 6 cut
    same "$(find "$XDG_STATE_HOME" -name '*.jdl')" ''
}

@test "a missing or expired proxy gives status 3, and says what to do" {
    for command in 'jm-submit --exec /bin/true' 'jm-status -g x' 'jm-kill 1'; do
        X509_USER_PROXY=$PWD/none run -3 sh -c "$command"
        has "$output" 'there is no grid proxy' dirac-proxy-init
    done
    {
        openssl x509 -in "$SERVER/etc/alice.pem" -key "$SERVER/etc/alice.key" -days -1
        cat "$SERVER/etc/alice.key"
    } >old
    chmod 600 old
    X509_USER_PROXY=$PWD/old run -3 jm-output 1
    has "$output" 'proxy has expired' dirac-proxy-init
}

@test "--why names what keeps a job waiting, with the server's own queues and bans" {
    for case in '--mem 16G:memory' '--cpus 8:cores' '--set Tags=GPU:tags' '--time 5h --power 20:time' \
        '--platform EL7:platform'; do
        # shellcheck disable=SC2086 # several words
        jm-submit ${case%:*} --exec /bin/true >receipt 2>said
        has "$(<said)" "fits no queue"
        settle
        same "$(why '[.verdict, .blockers[].check]' -f receipt)" "[\"nowhere\",\"${case#*:}\"]"
    done
    jm-submit --time 4h --power 20 --platform EL9 --exec /bin/true >receipt
    settle
    same "$(why '[.verdict, .resources]' -f receipt)" '["fits",["LCG.Alpha.example/ce.alpha.example/small"]]'
    server site LCG.Alpha.example Banned
    banned=$(why . -f receipt)
    rm -r "$XDG_CACHE_HOME" # a send may miss a ban of the last minutes
    said=$(jm-submit --exec /bin/true 2>&1)
    server site LCG.Alpha.example Active
    has "$banned" '"nowhere"' banned
    has "$said" "fits no queue" banned
    lacks "$(jm-submit --exec /bin/true 2>&1)" banned
}

@test "--mine finds a job that has waited for long, and a script's failed task goes again" {
    # shellcheck disable=SC2016 # for the job's shell
    printf '#!/bin/sh\n#SBATCH -J own --mem=1G -a 1-2\necho $SLURM_ARRAY_TASK_ID\n' >job.sh
    { read -r old && read -r bad; } < <(jm-submit -o id --no-header job.sh)
    settle
    sql "UPDATE Jobs SET LastUpdateTime = '2020-01-01' WHERE JobID = $old"
    echo 'it broke' >std.out
    server finish "$bad" Failed std.out
    run -0 --separate-stderr jm-kill --mine --name 'own_*' --dry-run
    same "$(field .id)" "\"$old\""
    has "$(jm-output --tail "$bad")" 'it broke'
    run -0 --separate-stderr jm-submit --again "$bad"
    same "$(field '[.job, .retry_of]')" "[\"own_2\",\"$bad\"]"
}

# The last, since the server stays down.
@test "a server that is down gives status 3, and no job is in doubt" {
    jm-submit --exec /bin/true # the next send then has cached answers
    read -r pid _ < <(grep ' JobManager$' "$SERVER/pids")
    kill -KILL "$pid"
    for XDG_CACHE_HOME in "$XDG_CACHE_HOME" "$HOME/empty"; do
        run -3 jm-submit --exec /bin/true
        has "$output" 'cannot be reached' 'no job was sent'
    done
}
