#!/usr/bin/env bats
# The target htcondor, on a real pool.
load ../common
load ../submit

setup_file() {
    [ -x "$CONDOR_PREFIX/usr/sbin/condor_master" ] || return 0
    TOP=$(mktemp -d /tmp/jm-condor.XXXXXX)
    export TOP
    chmod 755 "$TOP"
    "$ROOT/tests/servers/condor-sandbox" start "$TOP/pool" "$CONDOR_PREFIX/usr" >/dev/null 3>&-
}
teardown_file() {
    [ -z "${TOP:-}" ] || { "$ROOT/tests/servers/condor-sandbox" stop "$TOP/pool" && rm -rf "$TOP"; }
}

# For root the pool runs as nobody, and so must jm-submit: only its user can read a job's script.
setup() {
    isolate
    [ -n "${TOP:-}" ] || missing HTCondor
    # shellcheck disable=SC1091 # the sandbox writes it
    . "$TOP/pool/env"
    umask 0
    mkdir "$TOP/$BATS_TEST_NUMBER"
    cd "$TOP/$BATS_TEST_NUMBER" || return
    [ "$UID" = 0 ] || return 0
    export XDG_STATE_HOME=$PWD/state JM_CONFIG=/dev/null FAKES=$PWD/fakes
    mkdir bin
    for tool in jm-submit jm-status jm-output jm-kill; do
        cp "$JM_BUILD/bin/$tool" "bin/$tool.real"
        printf '#!/bin/sh\nexec setpriv --reuid=nobody --regid=nogroup --clear-groups %s "$@"\n' "$PWD/bin/$tool.real" >bin/$tool
        chmod +x bin/$tool
    done
    PATH=$PWD/bin:$PATH
}

@test "jobs go as one cluster, each with its own amounts and its text intact" {
    enter_hostile_directory
    hostile_jobs 3 '{cpus: (. + 1), memory_bytes: ((1500 + .) * 1048576 + 1), wall_time_s: (600 + .)}' |
        jm-submit -T htcondor --native '+Colour = "red"' >receipts
    check_hostile receipts
    cluster=$(jq -rs '.[0].id' receipts)
    ads() { condor_history "${cluster%.0}" -af ProcId RequestCpus RequestMemory JmWallTime Colour | sort; }
    all_left() { [ "$(ads | wc -l)" = 3 ]; }
    eventually all_left
    same "$(ads | paste -sd '|')" "0 1 1501 600 red|1 2 1502 601 red|2 3 1503 602 red"
}

@test "a job does not take over what the one before it asked for" {
    job '({memory_bytes: 1073741824, wall_time_s: 60}, {})' |
        jm-submit -T htcondor --native 'hold = true' >receipts
    run -0 condor_q "$(jq -rs '.[1].id' receipts)" -af:r RequestMemory PeriodicRemove
    lacks "$output" "1024 "
    lacks "$output" "> 60"
    has "$output" MemoryUsage
}

@test "a job gets only three variables, and is ended at its wall time" {
    SECRET=swordfish run -1 jm-submit -T htcondor --time 2s --wait --exec sh -c 'env; exec sleep 600'
    same "$(field 'select(.kind == "status") | [.state, .options]')" '["failed","--time 4s"]'
    has "$(cat jm-jobs/*/std.out)" "HOME=$HOME"
    lacks "$(cat jm-jobs/*/std.out)" swordfish
}

@test "a job that waits or is held says why, and can be killed" {
    jm-submit -T htcondor --mem 1T --exec true >receipts
    jm-submit -T htcondor --native 'hold = true' --exec true >>receipts
    jm-submit -T htcondor --native 'hold = true' --mem 1G --exec true >>receipts
    condor_qedit "$(jq -rs '.[2].id' receipts)" HoldReasonCode 34
    run -1 jm-status <receipts
    same "$(field '[.state, .options]')" '["pending",null] ["held",null] ["failed","--mem 2G"]'
    has "$output" --why "on hold at user's request"
    run -0 jm-kill <receipts
    same "$(field .result)" '"killed" "killed" "killed"'
}

@test "what HTCondor cannot take is refused" {
    for line in 'Request_Memory = 5' '+RequestCpus = 2' 'queue 5' 'max_idle = 1'; do
        run -1 jm-submit -T htcondor --mem 1G --native "$line" --exec true
        has "$output" "would override"
    done
    run -1 jm-submit -T htcondor --set WholeNode=yes --exec true
    run -1 jm-submit -T htcondor --native 'rank = ((' --exec true
    has "$output" "Parse error" "no job was sent"
}

@test "after a crash, a send is found in the queue or in its log, or is sent" {
    # shellcheck disable=SC2016 # for the stand-in
    for case in '$real "$@"' '$real "$@" | cut -d . -f 1 | xargs condor_rm' true; do
        name=crash$((++turn))
        fake condor_submit "$case; kill -KILL \$PPID"
        run -137 jm-submit -T htcondor --native 'hold = true' --set JobName=$name --exec true
        unfake
        run -0 jm-submit --resume
        same "$(jq -r .id <<<"$output")" "$(for list in condor_q condor_history; do
            $list -constraint "JobBatchName == \"$name\"" -af ClusterId; done | sort -u).0"
    done
}

@test "a job's end is read in its event log once the history has forgotten it" {
    job '({}, {executable: "/bin/false"}, {executable: "/bin/sleep", arguments: "600"})' | jm-submit -T htcondor >receipts
    head -n 2 receipts | jm-status --wait || same $? 1
    tail -n 1 receipts | jm-kill
    eventually sh -c "[ -z \"\$(condor_q $(jq -rs '.[0].id' receipts | cut -d . -f 1) -af ProcId)\" ]"
    forget_ends
    rm jm-jobs/*/2/.jm-end
    fake condor_history true
    run -1 jm-status <receipts
    same "$(field '[.state, .exit_code]')" '["done",0] ["failed",1] ["cancelled",null]'
}

@test "a job is reached on its own schedd, and one with its number on another is left alone" {
    jm-submit -T htcondor --native 'hold = true' --exec true >receipt
    has "$(jq -r .place receipt)" node1.sandbox.test
    run -1 jm-kill < <(jq '.place = "elsewhere.sandbox.test"' receipt)
    has "$output" "schedd is elsewhere.sandbox.test" "no job was killed"
    run -1 jm-kill < <(jq '.mark = "jm0000000000"' receipt)
    has_state held -f receipt
    # As if the commands led to another schedd unless they are told the name.
    for command in condor_q condor_history condor_rm; do
        # shellcheck disable=SC2016 # for the stand-in
        fake $command '[ "$1" != -name ] || exec "$real" "$@"; echo "-- Schedd: other : <127.0.0.1>"'
    done
    run -0 jm-kill <receipt
    same "$(field '[.result, .state]')" '["killed","cancelled"]'
}

@test "a job that fits no slot is warned of, --why has both figures, and its command starts the job" {
    for case in '--mem=64G:"memory","64 GiB","16 GiB"' '--cpus=32:"cores","32 cores","8 cores"'; do
        jm-submit -T htcondor "${case%:*}" --exec /bin/sleep 600 >receipt 2>said
        has "$(<said)" "will wait"
        same "$(why '[.verdict, (.blockers[] | .check, .need, .offer)]' -f receipt)" "[\"nowhere\",${case#*:}]"
        eval "$(why '.advice[0].command' -f receipt | jq -r .)"
        eventually has_state running -f receipt
        jm-kill -f receipt
    done
    jm-submit -T htcondor --gpus 1 --exec /bin/true >receipt
    same "$(why '[.verdict, .blockers[].check]' -f receipt)" '["nowhere","gpus"]'
    jm-kill -f receipt
}

@test "a job that waits for a full pool can start, and so can a held one, by the command given" {
    jm-submit -T htcondor --cpus 8 --exec /bin/sleep 600 >first
    eventually has_state running -f first
    jm-submit -T htcondor --cpus 8 --exec /bin/true >second
    same "$(why .verdict -f second)" '"fits"'
    jm-submit -T htcondor --native hold=true --exec /bin/true >held
    jm-kill -f first
    eval "$(why .command -f held | jq -r .)"
    cat second held | jm-status --wait
}

@test "a job that only its own Requirements keep out is told so" {
    jm-submit -T htcondor --native 'requirements = OpSys == "WINDOWS"' --exec /bin/true >receipt
    is_passed_over() { [[ $(why .warnings -f receipt) == *"its Requirements"* ]]; }
    eventually is_passed_over
    jm-kill -f receipt
}

@test "a submit file keeps its own files and log, takes an override, and one of its jobs goes again" {
    # shellcheck disable=SC2016 # for the job's shell
    printf '#!/bin/sh\necho "$1"; [ "$1" = good ] || [ -e mended ]\n' >run.sh
    chmod +x run.sh
    # shellcheck disable=SC2016 # HTCondor's macros
    printf '%s\n' 'executable = run.sh' 'arguments = $(item)' 'output = $(item).out' 'log = own.log' \
        'should_transfer_files = NO' 'request_memory = 100' 'queue item in (good, bad)' >job.sub
    jm-submit -T htcondor --mem 300M job.sub >receipts
    run -1 jm-status --wait <receipts
    same "$(field '[.state, .memory_bytes / 1048576]') $(cat good.out bad.out | xargs)" '["done",300] ["failed",300] good bad'
    has "$(<own.log)" 'Job terminated'
    same "$(head -n 1 receipts | jm-output --json --tail | jq -r 'select(.stream == "output").text')" good
    touch mended
    jm-status --state failed <receipts | jm-submit --again --wait
}

@test "--mine has the jobs that wait and those that have ended, and they are measured" {
    jm-submit -T htcondor --name own-1 --native hold=true --exec /bin/true >held
    jm-submit -T htcondor --name own-2 --exec /bin/sleep 3 >ended
    run -0 jm-status --wait <ended
    same "$(field '.elapsed_s >= 3')" true
    listed() { [ "$(jm-status -T htcondor --mine --name 'own-*' -o job,state --no-header | xargs)" = "own-1 held own-2 done" ]; }
    eventually listed
    run -0 jm-kill -T htcondor --mine --name 'own-*'
    same "$(field .job)" '"own-1"'
}
