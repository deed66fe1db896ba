#!/usr/bin/env bats
# How a job's end is told and kept, and what jm-kill accepts. The tests run the wrapper themselves,
# to signal it at moments that a real scheduler does not let them choose.
# shellcheck disable=SC2016,SC2154 # jobs are shell text; bats sets $stderr
load ../common
load ../submit

# send PROGRAM...: as Slurm's job 7, whose script is kept in "wrapper".
send() {
    fake sbatch "cat >$PWD/wrapper; echo 7"
    jm-submit -T slurm --exec "$@" >receipt
    dir=$(jq -r .dir receipt) mark=$(jq -r .mark receipt)
    forget_jobs
}

start() { SLURM_JOB_ID=7 setsid "${1:-sh}" wrapper 3>&- & }
session_is_empty() { ! pgrep -s "$1" -r R,S,D >/dev/null; }
queue_has() { echo "7 $* Comment=$mark" >queue && fake_rows squeue queue; }

@test "a signal to end outdates the program's own exit status, in each shell" {
    send sh -c 'trap "exit 0" TERM; touch up; sleep 600 & wait'
    for shell in dash bash; do
        for whom in '' -; do
            rm -f "$dir/up"
            start $shell
            eventually test -e "$dir/up"
            kill -TERM -- "$whom$!"
            wait $!
            run -1 jm-status <receipt
            same "$(field '[.state, .cause]')" '["failed","signal"]'
        done
    done
}

@test "a program that ends at a signal to all keeps its exit status, on a busy machine" {
    send sh -c 'trap "exit 3" USR1; touch up; sleep 600 & wait'
    for shell in dash bash; do
        start $shell
        eventually test -e "$dir/up"
        rm "$dir/up"
        # The wrapper wakes to the signal and to its child's end at once.
        kill -STOP $!
        kill -USR1 -- -$!
        sleep 0.3
        kill -CONT $!
        wait $! || same $? 3
        same "$(cat "$dir/.jm-end")" "ended 3"
    done
}

@test "a warning signal does not, and the program's children end with it" {
    send sh -c 'trap "exit 0" USR1; sleep 600 & echo $! >child; wait'
    start
    eventually test -s "$dir/child"
    kill -USR1 $!
    wait $!
    has_state "done" 7
    eventually is_gone "$(cat "$dir/child")"
}

@test "arguments with several commands still run in full" {
    for arguments in 'a && echo b' 'a; echo b' $'a # it\'s\necho b' '"$(echo "a")" | cat; echo b'; do
        jq -n --arg words "$arguments" '{kind: "job", executable: "echo", arguments: $words}' |
            jm-submit -T local >receipts
        same "$(xargs <"$(jq -rs '.[0].dir' receipts)/std.out")" "a b"
    done
}

@test "an end outlasts the scheduler and the directory, and late figures are filled in" {
    send true
    queue_has TIMEOUT TimeLimit=10:00
    run -1 jm-status <receipt
    queue_has TIMEOUT TimeUsed=10:05
    run -1 jm-status <receipt
    forget_jobs
    rm -r jm-jobs
    run -1 jm-status 7
    same "$(field '[.state, .cause, .elapsed_s, .options]')" '["failed","time",605,"--time 20m"]'
}

@test "an end does not outlast a later run, whether or not jm saw that" {
    send sh -c '[ ! -e ran ] || kill -KILL 0; touch ran'
    start && wait $!
    has_state "done" 7
    queue_has PENDING
    has_state pending 7
    forget_jobs
    has_state unknown 7
    queue_has COMPLETED
    has_state "done" 7
    forget_jobs
    start && wait $! || same $? 137
    has_state unknown 7
}

@test "a row with no mark or directory counts only for the same user and submit time" {
    send true
    now=$(jq .submit_time receipt)
    for case in "$UID $now:failed" "$((UID + 1)) $now:unknown" "$UID $((now + 86400)):unknown"; do
        read -r user time <<<"${case%:*}"
        echo "7 FAILED UID=$user Submit=$time" >history
        fake_rows sacct history
        has_state "${case#*:}" 7
        rm -rf "$XDG_STATE_HOME/jm/ends"
    done
}

@test "a line of the ends that a crash cut short costs no other" {
    send true
    mkdir "$XDG_STATE_HOME/jm/ends"
    printf '{"kind":"end","mark' >"$XDG_STATE_HOME/jm/ends/$(jq -r .batch receipt).jsonl"
    queue_has COMPLETED
    has_state "done" 7
    forget_jobs
    has_state "done" 7
}

@test "jm-kill kills nothing if any of its input is faulty" {
    jm-submit -T local --exec sleep 600 >receipt 3>&- &
    eventually has_state running 1
    while IFS='|' read -r input message; do
        run -1 jm-kill -T local < <(printf '%b\n' "$input")
        has "$output" "$message" "no job was killed"
    done <<END
1\nkilled|'killed' is no job id
1 2x|not the id of a job
JobID = [1, 2|cut short
2\t1|several columns
$(<receipt)\n{"kind":"rece|<stdin>:2
$(<receipt)\n{"kind":"error","message":"unreadable"}|unreadable
$(jq -c '.batch = "../x"' receipt)|batch is not one
END
    run -1 jm-kill 1 -f absent
    run -1 jm-kill -T local <<<$'==> Selected 1 jobs with conditions: Status = Stalled\n2'
    same "$(field .id)" '"2"'
    run -0 jm-kill --dry-run 1
    same "$(field '[.result, .state]')" '["would-kill","running"]'
    jm-kill 1
    wait $! || same $? 1
}

@test "killing a group also stops its jobs that have not started, and no others" {
    job '{executable: "sleep", whole_node: true} + ({job_group: "g", arguments: "600"} + ({}, {}, {}), {arguments: "0"})' |
        jm-submit -T local >results 2>said 3>&- &
    eventually has_state running 1
    run -0 --separate-stderr jm-kill --dry-run -g g
    has "$stderr" "would stop 2 jobs"
    run -0 --separate-stderr jm-kill -g g
    has "$stderr" "stopped 2 jobs"
    wait $! || same $? 1
    same "$(jq -r 'select(.kind == "status").state' results | xargs) $(unfinished)" "cancelled done "
    has "$(<said)" "killed before they were sent: 2 jobs"
}

@test "killing a group with --since spares its older jobs that have not been sent" {
    fake sbatch "[ ! -e '$PWD/full' ] || { echo 'sbatch: error: Invalid qos specification' >&2; exit 1; }; touch '$PWD/full'; echo 7"
    forget_jobs
    run -1 jm-submit -T slurm -g g < <(job '({cpus: 1}, {cpus: 2})')
    journal=$(unfinished)
    sed -i -E "1s/\"time\":[0-9]+/\"time\":$(($(date +%s) - 7200))/" "$journal"
    run --separate-stderr jm-kill -g g --since 1h
    lacks "$stderr" stopped
    run --separate-stderr jm-kill -g g --since 3h
    has "$stderr" "stopped 1 job that jm-submit had not sent yet"
}

@test "a local batch is resumed only on its host" {
    echo 'Executable = "/bin/true";' >job.jdl
    run -3 sh -c 'jm-submit -T local job.jdl job.jdl job.jdl >/dev/full'
    sed -i '1s/"host":"[^"]*"/"host":"elsewhere"/' "$(unfinished)"
    run -1 jm-submit --resume
    has "$output" "host is elsewhere"
    jm-submit --resume --option host=
}

@test "a local job is ended by its own limit on file size" {
    run -1 jm-submit -T local --exec sh -c 'ulimit -f 1; exec head -c 9999 /dev/zero >big'
    same "$(field 'select(.state).exit_code')" 153
}

@test "a wrapper whose processes are all signalled leaves none behind" {
    send sh -c 'touch up; exec sleep 600'
    for _ in {1..10}; do
        rm -f "$dir/up"
        start
        eventually test -e "$dir/up"
        kill -TERM -- "-$!"
        wait $! || true
        eventually session_is_empty $!
    done
}
