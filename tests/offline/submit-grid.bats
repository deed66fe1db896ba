#!/usr/bin/env bats
# The targets dirac and diracx, as far as they need no server.
# shellcheck disable=SC2154,SC2016 # bats sets $stderr, and scripts are quoted

load ../common
load ../submit
load ../servers/grid

unpack() { "$JM_BUILD/tests/unit/unpack" "$(pwd -P)/out"; }

# archive NAME TYPE LINK...: a tar.bz2 of these members, each of one of tarfile's types.
archive() {
    python3 -c 'import sys, tarfile
with tarfile.open(fileobj=sys.stdout.buffer, mode="w|bz2") as tar:
    for name, kind, link in zip(*[iter(sys.argv[1:])] * 3):
        member = tarfile.TarInfo(name)
        member.type, member.linkname = getattr(tarfile, kind), link
        tar.addfile(member)' "$@"
}

proxy_of() { stand_in dirac-proxy-info <<<"echo 'identity     : $1'; echo '${2:+DIRAC group  : $2}'"; }

# A client whose server has one VO and takes sets of three and sandboxes of 1 MiB.
# Its submit command is the script on standard input.
client() {
    stand_in dirac-wms-job-submit
    stand_in dirac-version <<<'echo 9.1.22'
    proxy_of alice user
    stand_in dirac-configuration-dump-local-cache <<'END'
echo '{"Registry": {"Groups": {"user": {"VO": "demo"}}}, "DIRAC": {"Configuration": {"Name": "'"${GRID:-Main}"'",
           "MasterServer": "dips://'"${MASTER:-cs.example.org}"':9135/Configuration/Server"}},
       "Systems": {"WorkloadManagement": {"Services": {"JobManager": {"MaxParametricJobs": 3},
                                                       "SandboxStore": {"MaxSandboxSizeMiB": 1}}}}}'
END
}

# A client as above, with a proxy and one queue. Its server's answers are in the files `settings` and
# `bans`, and each look-up is noted for `asked`.
caching_client() {
    export X509_USER_PROXY=$PWD/proxy XDG_CACHE_HOME=$HOME/cache
    CACHE=$XDG_CACHE_HOME/jm/dirac-answers
    echo first >proxy
    echo 'LCG.Alpha.example Active' >bans
    settings
    stand_in dirac-wms-job-submit <<<'echo JobID = 1'
    stand_in dirac-version <<<"echo version >>asked; echo ${1:-9.1.22}"
    stand_in dirac-proxy-info <<<'echo owner >>asked; echo "identity : $(cat "$X509_USER_PROXY")"'
    stand_in dirac-configuration-dump-local-cache <<<'echo settings >>asked; cat settings'
    stand_in dirac-rss-list-status <<<'echo bans >>asked; cat bans'
    stand_in dirac-wms-match <<<'echo bans >>asked; cat bans'
}

# settings [FILTER]: that server's configuration, as jq changes it.
settings() {
    jq -n '{DIRAC: {Configuration: {Name: "Main"}}, Registry: {Groups: {user: {VO: "demo", Properties: "NormalUser"}}},
        Resources: {Sites: {LCG: {"LCG.Alpha.example": {CEs: {ce: {CEType: "SSH", Queues: {q: {CPUTime: 900000}}}}}}}}} | '"${1:-.}" >settings
}

# asked: the look-ups since the last call.
asked() { touch asked && sort asked | xargs && rm asked; }
ALL_LOOK_UPS='bans owner settings version'

send_one() { jm-submit -T dirac "$@" --exec /bin/true; }

@test "sets expand to the jobs that were folded into them" {
    "$JM_BUILD/tests/unit/fold"
}

@test "a sandbox is unpacked with its folders, links and modes" {
    mkdir -p in/deep && echo 1 >in/deep/a && chmod 4755 in/deep/a && ln in/deep/a in/b && ln -s deep/a in/c
    ln -s ../b in/deep/d
    tar -C in -c . | python3 -m gzip >gzipped
    tar -C in -c . | python3 -c 'import bz2, sys; sys.stdout.buffer.write(bz2.compress(sys.stdin.buffer.read()))' >packed
    umask 022
    unpack <packed
    diff -r in out
    same "$(stat -c %a out/deep/a)" 755
    run -1 unpack < <(head -c 100 packed)
    has "$output" damaged
    run -1 unpack <gzipped
}

@test "a sandbox in zstd is read" {
    unpack <"$DATA/dirac/output.tar.zst"
    same "$(<out/std.out)" hello
}

@test "a sandbox cannot write outside its folder" {
    mkdir out
    while read -r name type link; do
        run -1 unpack < <(archive "$name" "$type" "$link")
        has "$output" "'$name' in its sandbox"
    done <<END
../escaped REGTYPE
a/../../escaped REGTYPE
$PWD/escaped REGTYPE
link SYMTYPE ..
link SYMTYPE $PWD
a/link SYMTYPE ../..
./a//./link SYMTYPE ../..
link/. SYMTYPE ..
a/link SYMTYPE b/../..
link LNKTYPE ../escaped
pipe FIFOTYPE
END
    same "$(find .)" $'.\n./out'
    run -1 unpack < <(archive a/up SYMTYPE .. twin LNKTYPE a/up)
    has "$output" "'twin' in its sandbox"
    run -1 unpack < <(archive a/up SYMTYPE .. a/up/link SYMTYPE ../..)
    same "$(find out | sort | xargs)" 'out out/a out/a/up'
}

@test "an input sandbox above DiracX's limit is refused before anything is sent" {
    head -c 101M /dev/urandom >large
    DIRACX_URL='' run -1 jm-submit -T diracx --dry-run < <(jobs_named 1 large 'input_sandbox: ["large"]')
    has "$output" 'above 100 MiB'
}

@test "an input sandbox that packs to more than DIRAC's limit stops the whole batch" {
    client <<<'touch sent'
    mkdir linked && head -c 1100K /dev/urandom >large && truncate -s 2M zeros && ln -s ../large linked/large
    for item in large linked/large; do
        run -1 jm-submit -T dirac < <(jobs_named 1 small && jobs_named 1 large "input_sandbox: [\"$item\"]")
        has "$output" 'above 1 MiB' 'no job was sent'
    done
    [ ! -e sent ]
    jm-submit -T dirac --dry-run < <(jobs_named 1 fits 'input_sandbox: ["zeros", "linked"]')
}

@test "a shipped executable runs under the name that it has in the sandbox" {
    client </dev/null
    mkdir a && touch a/run.sh %s.txt
    for pair in 'a/run.sh a/run.sh' './a/run.sh a/run.sh' 'a/run.sh ./a/run.sh' "$PWD/a/run.sh $PWD/a/run.sh"; do
        run -0 jm-submit -T dirac --dry-run < <(jobs_named 1 job "executable: \"${pair% *}\", input_sandbox: [\"${pair#* }\"]")
        has "$output" 'Executable = "run.sh";'
    done
    has "$(jm-submit -T dirac --dry-run < <(jobs_named 1 job 'input_sandbox: ["%s.txt"]'))" '"./%s.txt"'
}

@test "the client is asked for the limits, the proxy and the bans at the same time" {
    caching_client
    for command in dirac-rss-list-status dirac-proxy-info dirac-configuration-dump-local-cache; do
        sed -i "2a touch asked-$command; until [ \$(ls asked-* | wc -l) = 3 ]; do sleep 0.01; done" "$(command -v "$command")"
    done
    JM_TIMEOUT=20 send_one
    same "$(asked)" "$ALL_LOOK_UPS"
}

@test "a second send asks nothing, until the answers are five minutes old" {
    caching_client
    first=$(send_one | jq -c '[.place, .settings]')
    same "$(asked)" "$ALL_LOOK_UPS"
    run -0 --separate-stderr send_one --name other
    same "$(asked)$stderr" ''
    same "$(field '[.place, .settings]')" "$first"
    touch "$CACHE/of-another-proxy"
    touch -d '301 seconds ago' "$CACHE"/*
    send_one
    same "$(asked) $(find "$CACHE" -type f | wc -l)" "$ALL_LOOK_UPS 4"
}

@test "another proxy, client, configuration or environment does not get the cached answers" {
    caching_client
    export DIRACSYSCONFIG=$PWD/a.cfg,$PWD/b.cfg DIRACOS=$PWD/diracos
    mkdir -p diracos/etc
    send_one
    for change in 'echo other >proxy' 'cp proxy renewed && mv renewed proxy' 'touch b.cfg' 'touch ~/.dirac.cfg' \
        'touch diracos/etc/dirac.cfg' 'echo >>"$(command -v dirac-version)"' 'export SITE_SETUP=trial'; do
        asked
        eval "$change"
        run -0 send_one
        same "$change: $(asked) $(field .settings.owner)" "$change: $ALL_LOOK_UPS \"other\""
    done
}

@test "answers are not kept if they failed, or if the proxy changed meanwhile" {
    caching_client
    settings 'del(.Registry)'
    run -3 send_one
    [ ! -e "$CACHE" ]
    settings && rm bans && asked
    send_one
    same "$(asked)" "$ALL_LOOK_UPS"
    send_one
    same "$(asked)" bans
    rm -r "$CACHE"
    stand_in dirac-proxy-info <<<'echo "identity : first"; echo other >proxy'
    send_one
    [ ! -e "$CACHE" ]
}

@test "a refusal or a warning never rests on cached answers" {
    caching_client
    settings '.Operations.Defaults.JobDescription.MaxCPUTime = 100000'
    send_one
    run -1 send_one --set CPUTime=200000
    has "$output" 'above 100000'
    settings '.DIRAC.Configuration.Name = "Renamed"'
    run -0 send_one --set CPUTime=200000
    same "$(field .place)" '"Renamed"'
    run -1 send_one --set InputSandbox=absent
    has "$output" "cannot read the sandbox file 'absent'"

    rm -r "$CACHE" && echo 'LCG.Alpha.example Banned' >bans
    has "$(send_one 2>&1)" 'fits no queue' banned
    echo 'LCG.Alpha.example Active' >bans
    run -0 --separate-stderr send_one
    same "$stderr" ''
}

@test "several jobs, and a CPUTime that DIRAC 8 would lower, are checked against fresh limits" {
    caching_client 8.0.86
    send_one --set CPUTime=200000
    settings '.Operations.Defaults.JobDescription.MaxCPUTime = 100000' && asked
    run -1 send_one --set CPUTime=200000
    has "$output" 'would silently lower CPUTime'
    same "$(asked)" settings
    stand_in dirac-wms-job-submit <<<'cat "$@" >sent; [ $# = 1 ] || echo "JobID = [1, 2]"; echo JobID = 3'
    send_one
    settings '.Systems.WorkloadManagement.Services.JobManager.MaxParametricJobs = 2' && asked
    jm-submit -T dirac < <(jobs_named 3 job)
    same "$(asked)" 'bans settings'
    has "$(<sent)" 'Parameters = 2;'
}

@test "a dry run, --resume, --why and --grid live do not use the cache" {
    caching_client
    stand_in dirac-wms-job-status <<<'echo "JobID=1 Status=Waiting; "'
    send_one >receipt
    echo 'LCG.Alpha.example Banned' >bans
    has "$(why . -f receipt)" '"nowhere"' banned
    run -1 jm-match --grid live -n
    has "$output" banned
    echo 'LCG.Alpha.example Active' >bans && asked
    send_one --dry-run
    same "$(asked)" 'owner settings version'

    stand_in dirac-wms-job-submit <<<'exit 1'
    stand_in dirac-wms-select-jobs <<<'echo No jobs were selected'
    run -3 send_one
    settings '.DIRAC.Configuration.Name = "Trial"'
    run -3 jm-submit --resume
    has "$output" 'cannot be reached from Trial'
}

@test "the cache is private, holds no secret, and does no harm if it cannot be used" {
    caching_client
    settings '.DiracX.Url = "hidden" | .DIRAC.Security.Password = "hidden" | .Resources.IdProviders.a.b = "hidden"'
    echo hidden >other-proxy
    (umask 0 && GRID_PROXY_FILE=other-proxy BEARER_TOKEN=hidden send_one)
    same "$(stat -c %a "$CACHE" "$CACHE"/* | xargs)" '700 600 600 600 600'
    run -1 grep -r hidden "$CACHE"
    send_one
    for damage in 'truncate -s 0 "$CACHE"/*' 'chmod 777 "$CACHE"' 'rm -r "$CACHE" && touch "$CACHE"'; do
        asked
        eval "$damage"
        run -0 --separate-stderr send_one
        same "$(asked)$stderr" "$ALL_LOOK_UPS"
    done
}

@test "sends that run at once share the cache" {
    caching_client
    seq 8 | xargs -P 8 -I % jm-submit -T dirac --name job-% --exec /bin/true >receipts 2>said
    same "$(jq -r .place receipts | uniq -c | xargs)$(<said)" '8 Main'
    same "$(find "$CACHE" -type f | wc -l)" 4
}

@test "--resume sends nothing as another user, in another group or to another installation" {
    client <<<'exit 1'
    run -3 jm-submit -T dirac < <(jobs_named 1 job)
    stand_in dirac-wms-select-jobs <<<'echo No jobs were selected'
    stand_in dirac-wms-job-submit <<<'touch sent; echo JobID = 1'
    for other in bob@user alice@admin; do
        proxy_of "${other%@*}" "${other#*@}"
        run -3 jm-submit --resume
        has "$output" "owner is alice@user, not $other"
    done
    proxy_of alice user
    GRID=Trial run -3 jm-submit --resume
    has "$output" 'installation is Main@' 'cannot be reached from Trial@'
    [ ! -e sent ]
    run -0 jm-submit --resume
    [ -e sent ]
}

@test "with no client, a dry run works and a submission says what is missing" {
    run -0 --separate-stderr env PATH="$JM_BUILD/bin" jm-submit -T dirac --dry-run --dirac 8 --mem 2500M --exec /bin/true
    has "$output" 'MaxRAM = 3;'
    run -1 env PATH="$JM_BUILD/bin" jm-submit -T dirac --dry-run --mem 2G --exec /bin/true
    has "$output" '--dirac 8 or 9'
    run -3 env PATH="$JM_BUILD/bin" jm-submit -T dirac --exec /bin/true
    has "$output" 'not on PATH' diracosrc
}

@test "the version is the client's, down to the releases of 9 that count memory as 8 does" {
    client </dev/null
    has "$(jm-submit -T dirac --dry-run --mem 4G --exec /bin/true)" 'MinRAM = 4096;'
    stand_in dirac-version <<<'echo 9.0.14'
    has "$(jm-submit -T dirac --dry-run --mem 4G --exec /bin/true)" 'MaxRAM = 4;'
    has "$(jm-submit -T dirac --dry-run --dirac 9 --mem 4G --exec /bin/true)" 'MinRAM = 4096;'
}

@test "sets keep to the server's limit, and leave out jobs that hold placeholders" {
    client </dev/null
    run -0 jm-submit -T dirac --dry-run < <(jobs_named 5 like && jobs_named 2 odd 'arguments: "+%s"')
    same "$(grep -E '^\[|Parameters = ' <<<"$output" | xargs)" '[ Parameters = 3; [ Parameters = 2; [ ['
}

@test "on a grid with several VOs, the proxy's group chooses the limits" {
    client </dev/null
    proxy_of alice b_user
    stand_in dirac-configuration-dump-local-cache <<'END'
echo '{"Registry": {"Groups": {"a_user": {"VO": "a"}, "b_user": {"VO": "b"}}}}'
END
    run -1 jm-submit -T dirac < <(jobs_named 1 data 'input_data: ["/a/file"]')
    has "$output" 'must start with /b/'
    proxy_of alice
    run -3 jm-submit -T dirac --exec /bin/true
    has "$output" 'no DIRAC group'
}

@test "ids reach the right jobs when a file between them is refused" {
    client <<'END'
printf '%s\n' 'JobID = 7' 'Job submission failure Invalid JDL: 1 error' 'JobID = 8' "ERROR $2: Invalid JDL: 1 error" '  about jobType'
exit 2
END
    run -1 --separate-stderr jm-submit -T dirac < <(jobs_named 3 job 'arguments: ("x " * . + "x")')
    same "$(field '[.job, .id]')" '["job-1","7"] ["job-3","8"]'
    has "$stderr" 'DIRAC refused job-2: Invalid JDL: 1 error about jobType' 'not sent: 1 job (job-2)'
    same "$(find "$XDG_STATE_HOME" -name '*.jdl')" ''
}

@test "a reply that proves nothing leaves the jobs in doubt" {
    for script in 'exit 0' 'echo "JobID = [4]"' 'echo Traceback >&2; exit 1' 'sleep 60' \
        'echo "ERROR $*: Peer closed connection"; exit 2' \
        'echo "ERROR $*: HTTPSConnectionPool(): Max retries exceeded (Connection refused)"; exit 2'; do
        client <<<"$script"
        JM_TIMEOUT=2 run -3 jm-submit -T dirac < <(jobs_named 2 job)
        has "$output" 'unknown whether sent: 2 jobs'
        rm -r "$XDG_STATE_HOME"
    done
}

@test "--resume reads no job that is older than the batch's last receipt" {
    client <<'END'
[ -e sent ] && exit 1
touch sent && seq 200 | sed 's/^/JobID = /'
END
    stand_in dirac-wms-select-jobs <<<'echo "==> Selected 201 jobs"; seq -s, 201'
    stand_in dirac-wms-job-status <<<'echo "JobID=201 Status=Waiting; "'
    run -3 jm-submit -T dirac < <(jobs_named 201 job 'arguments: "%s", job_group: "large"')
    mark=$(grep -rhoE 'jm[0-9a-z]{10}' "$XDG_STATE_HOME" | tail -1)
    stand_in dirac-wms-job-get-jdl <<<"echo \$* >asked; echo \"{'JmMark': '$mark-0'}\""
    run -0 jm-submit --resume -o id,job --no-header
    same "$(<asked) $output" $'201 201\tjob-201'
}

@test "a search that fails, or cannot see a group, does not count as finding nothing" {
    client <<<'exit 1'
    stand_in dirac-wms-select-jobs <<<"echo \"Can't select jobs: error\"; echo 'No jobs were selected'"
    run -3 jm-submit -T dirac < <(jobs_named 1 job)
    run -3 jm-submit -T dirac < <(jobs_named 1 other 'job_group: "run-%j"')
    stand_in dirac-wms-job-submit <<<'touch sent-again'
    run -3 jm-submit --resume
    has "$output" 'dirac-wms-select-jobs failed' "cannot be searched for the group 'run-%j'"
    [ ! -e sent-again ]
}

@test "after a week, a job that is not found may have run and been purged" {
    client <<<'exit 1'
    stand_in dirac-wms-select-jobs <<<'echo No jobs were selected'
    run -3 jm-submit -T dirac < <(jobs_named 1 job)
    age_journal $((8 * 86400))
    run -3 jm-submit --resume
    has "$output" 'forgets jobs after 7 days' --resend
}

@test "each of DIRAC's states has its meaning, whatever a job calls its own" {
    stand_in dirac-wms-job-status <<'END'
for status in Submitting Matched Rescheduled Running Stalled Completed Done Failed Killed Deleted; do
    echo "JobID=$((id = id + 1)) ApplicationStatus=x; Status=Done; MinorStatus=m; Status=$status; Site=ANY; "
done
END
    run -1 --separate-stderr jm-status -T dirac {1..11} -o state --no-header
    same "${lines[*]}" 'pending pending pending running running running done failed cancelled cancelled unknown'
}

@test "stalled jobs get one note on what that means, and on what comes next" {
    stand_in dirac-wms-job-status <<<'for id; do echo "JobID=$id MinorStatus=Application; Status=Stalled; "; done'
    run -0 --separate-stderr jm-status -T dirac 7 8
    has "$(field .reason)" stalled
    has "$stderr" 'job 7 has stalled: its worker node no longer reports' 'may recover' 'jm-submit --again'
    same "${#stderr_lines[@]}" 1
}

@test "a failed job's cause comes from its minor status, and from its exit code if it tells one" {
    stand_in dirac-wms-job-status <<<'cat line'
    while IFS='|' read -r cause minor application; do
        echo "JobID=1 ApplicationStatus=${application:-Unknown}; MinorStatus=$minor; Status=Failed; Site=ANY; " >line
        same "$minor: $(jm-status -T dirac 1 -o cause --no-header)" "$minor: $cause"
    done <<'END'
exit|Application Finished With Errors
exit|Application Finished With Errors|'fit' Exited With Status 3
signal|Application Finished With Errors|'fit' Exited With Status 139
exit|Application not found
time|Job has exceeded maximum wall clock time|'fit' Exited With Status 143
time|Job has exceeded maximum CPU time limit
time|Job has reached the CPU limit of the queue
signal|Received Kill signal
node|Job stalled: pilot not running
node|Stalling for more than 11700 sec
node|Job has insufficient disk space to continue
node|Job exceeded maximum load average
other|Watchdog identified this job as stalled
other|Input Data Not Available
END
}

@test "--tail shows a running job's own lines, and none of DIRAC's" {
    stand_in dirac-wms-job-status <<<'echo "JobID=1 Status=Running; "'
    stand_in dirac-wms-job-peek <<<'cat peeked'
    for text in 'No standard output available to print.' None 'Watchdog is initializing and will'; do
        echo "$text" >peeked
        run -1 --separate-stderr jm-output -T dirac --tail 1
        same "$output" ''
        has "$stderr" 'DIRAC has none of its output yet'
    done
    heading=$'\n======\nLast 2 lines of application output from Watchdog\nLast reported CPU\n======'
    printf '%s\n' "$heading" '' >peeked
    run -0 jm-output -T dirac --tail 1
    same "$output" 'jm-output: job 1 has printed nothing'
    printf '%s\n' "$heading" ====== None '' >peeked
    run -0 jm-output -T dirac --tail --json 1
    same "$(field .text)" '"======\nNone\n"'
}

@test "a kill that DIRAC refuses for one job is reported for that job" {
    stand_in dirac-wms-job-kill <<<'touch killed; echo ERROR Some jobs failed deletion; exit 2'
    stand_in dirac-wms-job-status <<'END'
echo "JobID=1 Status=Waiting; "
[ -e killed ] && echo "JobID=2 Status=Killed; " || echo "JobID=2 Status=Waiting; "
END
    run -1 jm-kill -T dirac 1 2
    same "$(field .result)" '"failed" "killed"'
}

@test "a receipt is not used on another installation" {
    client <<<'echo JobID = 1'
    jm-submit -T dirac --exec /bin/true >receipt
    stand_in dirac-wms-job-status <<<'echo "JobID=1 Status=Waiting; "'
    stand_in dirac-wms-job-kill <<<'touch killed'
    for words in '-f receipt' 1; do
        # shellcheck disable=SC2086 # several words
        GRID=Trial run -1 jm-kill $words
        has "$output" Main 'no job was killed'
        # shellcheck disable=SC2086
        MASTER=test.example.org run -1 jm-kill $words
        has "$output" Main@cs.example.org:9135 'no job was killed'
    done
    [ ! -e killed ]
}

@test "a job that was seen to end keeps that end when it is deleted" {
    client <<<'echo JobID = 1'
    jm-submit -T dirac --exec /bin/true >receipt
    for state in Done Deleted; do
        stand_in dirac-wms-job-status <<<"echo 'JobID=1 Status=$state; '"
        has_state "done" -f receipt
    done
    forget_ends
    has_state cancelled -f receipt
}

@test "a job from the server is sent again with its upload" {
    touch here.sh
    run -0 --separate-stderr jm-submit -T dirac --dirac 8 --dry-run <<'END'
{'Executable': 'dirac-jobexec', 'JobID': '41', 'InputSandbox': ['here.sh', 'gone.sh', 'SB:SE|/a.tar.bz2']}
END
    has "$output" '"here.sh"' '"SB:SE|/a.tar.bz2"'
    lacks "$output" gone.sh
    has "$stderr" "'gone.sh' is not here"
}

@test "killing a group on another installation does not drop this one's unsent jobs" {
    client <<'END'
[ ! -e sent ] || { echo "ERROR $1: Invalid JDL: 1 error"; exit 2; }
touch sent; echo 'JobID = 7'; echo "ERROR $2: Invalid JDL: 1 error"; exit 2
END
    run -1 jm-submit -T dirac -g set < <(jobs_named 2 job 'arguments: ("x " * . + "x")')
    stand_in dirac-proxy-info <<<'echo "identity : alice"; echo "username : alice"'
    stand_in dirac-wms-select-jobs <<<'echo No jobs were selected'
    GRID=Trial run -1 jm-kill -T dirac -g set
    lacks "$output" stopped
    run -0 jm-kill -T dirac -g set
    has "$output" "stopped 1 job"
}
