#!/usr/bin/env bats
# Choosing jobs, and seeing how they are doing: on this machine, and on the stand-in for LSF.
# shellcheck disable=SC2154,SC2016 # bats sets $stderr; the jobs' own shells expand their text
load ../common
load ../submit
load ../lsf

# Five jobs in two groups. part-2 and part-4 fail.
send_parts() {
    printf '%s\n' '#!/bin/sh' 'seq 30' '[ $(($1 % 2)) = 1 ] || { seq 100 >&2; echo "broke at $1" >&2; exit 3; }' >run.sh
    job '(range(1; 5) | {name: "part-\(.)", job_group: "parts", executable: "run.sh", arguments: "\(.)"})' >jobs.jsonl
    job '{name: "merge", job_group: "rest"}' >>jobs.jsonl
    run -1 jm-submit -T local jobs.jsonl
}

# chosen WORD...: the names of the jobs that the words select.
chosen() { jm-status -o job --no-header "$@" | xargs; }

@test "--state, --name and -g narrow a choice, alone and together" {
    send_parts
    same "$(chosen --recent)" "part-1 part-2 part-3 part-4 merge"
    same "$(chosen --recent --state failed)" "part-2 part-4"
    same "$(chosen --recent --state pending,done)" "part-1 part-3 merge"
    same "$(chosen --recent --state failed --state 'done' --name 'part-[12]')" "part-1 part-2"
    same "$(chosen --recent --name merge --name '*-4')" "part-4 merge"
    same "$(chosen -g parts --state 'done')" "part-1 part-3"
    same "$(chosen 5 4 3 --name 'part*')" "part-4 part-3"
    same "$(chosen -T local --mine --state failed)" "part-2 part-4"
}

@test "with --wait the exit status is that of the jobs chosen, and an empty choice is said" {
    send_parts
    run -1 jm-status --recent --wait
    run -0 jm-status --recent --state 'done' --wait
    run -0 --separate-stderr jm-status --recent --name part
    same "$output" ""
    has "$stderr" "no job matches that choice"
}

@test "a name with brackets is found as it is written" {
    jm-submit -T local --name 'scan[1]' --exec true
    jm-submit -T local --name other --exec true
    same "$(chosen --recent --name 'scan[1]')" 'scan[1]'
}

@test "--since leaves out the jobs that were submitted before" {
    jm-submit -T local --name old --exec true | jq -c 'select(.kind == "receipt") | .submit_time -= 7200' >receipts
    jm-submit -T local --name new --exec true | jq -c 'select(.kind == "receipt")' >>receipts
    rm -r "$XDG_STATE_HOME/jm"
    same "$(chosen -f receipts --since 1h)" new
    same "$(chosen -f receipts --since 3h)" "old new"
}

@test "every tool refuses a bad state or time, and names it" {
    for tool in jm-status jm-output jm-kill 'jm-submit --again'; do
        for case in "--state=failed,lost:unknown value 'lost'" "--state=:unknown value ''" \
            "--since=yesterday:'yesterday' is not a duration" "--since=5:'5' means different things" \
            "--since=0s:must be above 0" "--mine:only one of --recent and --mine"; do
            # shellcheck disable=SC2086 # a tool with its option
            run -2 --separate-stderr $tool --recent "${case%%:*}"
            same "$output" ""
            has "$stderr" "${case#*:}"
        done
    done
    run -2 jm-submit -T local --recent --exec true
    has "$output" "choose the jobs for --again"
}

@test "--mine has the jobs that jm did not send, with their names" {
    use_lsf
    jm-submit -T lsf -q waiting --name ours --exec true
    bsub -J theirs -q waiting <<<true
    change '.[1].JOB_NAME = "by-hand"'
    same "$(chosen -T lsf --mine)" "ours by-hand"
    same "$(chosen --recent)" ours
}

@test "jm-kill --mine needs a target, and ends only the jobs that are chosen and alive" {
    use_lsf
    jm-submit -T lsf --name a-ended --exec true
    for name in a-waits b-waits; do
        jm-submit -T lsf -q waiting --name $name --exec true
    done
    run -2 jm-kill --mine
    has "$output" "--mine needs a target"
    jm-kill -T lsf --mine --name 'a-*' --dry-run
    same "$(stored '.[].STAT' | xargs)" "DONE PEND PEND"
    run -0 jm-kill -T lsf --mine --name 'a-*'
    same "$(field .id) $(stored '.[].STAT' | xargs)" '"7002" DONE EXIT PEND'
}

@test "--summary gives only the counts, of the jobs that are chosen" {
    send_parts
    run -0 jm-status --recent --summary
    same "$output" '{"kind":"summary","jobs":5,"states":{"done":3,"failed":2},"failures":[{"cause":"exit","jobs":2,"example":"2"}]}'
    run -0 jm-status -g rest --summary
    same "$(field '[.jobs, .states, .failures]')" '[1,{"done":1},[]]'
    run -0 --separate-stderr jm-status --recent --name none --summary
    same "$(field .jobs)" 0
    run -2 jm-status --recent --summary --why
}

@test "--summary groups the failures by cause and queue" {
    use_lsf
    job '({}, {}, {}, {})' | jm-submit -T lsf -q waiting
    change '.[] += {STAT: "EXIT", QUEUE: "short", EXIT_REASON: "TERM_MEMLIMIT"} | .[2].QUEUE = "long" | .[3].EXIT_REASON = "TERM_RUNLIMIT"'
    run -0 jm-status --recent --summary
    same "$(field '.failures | map([.cause, .queue, .jobs]) | sort[]')" '["memory","long",1] ["memory","short",2] ["time","short",1]'
}

@test "on a terminal the table ends with the counts" {
    send_parts
    run -0 on_terminal 'jm-status --recent --color=never'
    has "$output" part-1 merge
    has "$(tail -n 2 <<<"$output")" "3 done" "2 failed"
}

@test "--tail shows the last lines of each stream, and fetches nothing" {
    send_parts
    before=$(ls)
    run -0 --separate-stderr jm-output --recent --state failed --name '*4' --tail=2
    same "$output" $'==> 4 part-4: output <==\n29\n30\n\n==> 4 part-4: error <==\n100\nbroke at 4'
    run -0 --separate-stderr jm-output 1 --tail
    same "$output" "==> 1 part-1: output <=="$'\n'"$(seq 21 30)"
    same "$(ls)" "$before"
}

@test "--tail shows a job that still runs" {
    jm-submit -T local --time 2m --exec sh -c "echo begun; until [ -e '$PWD/go' ]; do sleep 0.1; done" >receipt 3>&- &
    has_begun() { jm-output --recent --tail 2>/dev/null | grep -qx begun; }
    eventually has_begun
    has_state running --recent
    touch go
    wait $!
}

@test "--tail keeps a job's control characters from the terminal" {
    jm-submit -T local --exec printf 'a\033[2Jb\n'
    run -0 on_terminal 'jm-output --color=never --tail 1'
    has "$output" '[2Jb'
    lacks "$output" $'\033[2J'
}

@test "--tail refuses a bad count, and the options for fetching" {
    for count in 0 -1 x; do
        run -2 jm-output --recent --tail=$count
        has "$output" "'$count' is not a whole number"
    done
    run -2 jm-output --recent --tail -D out
    has "$output" "--tail fetches nothing"
}

@test "--why follows only the waiting jobs, and never says that an unchecked one fits" {
    use_lsf
    jm-submit -T lsf --exec true
    jm-submit -T lsf -q waiting --exec true
    run -0 --separate-stderr jm-status --why 7001 7002
    same "$(field '[.kind, .id, .verdict]')" '["status","7001",null] ["status","7002",null] ["match","7002","unknown"]'
    has "$(field 'select(.kind == "match") | .waits_for, .unchecked')" "Not enough job slot" "its request is not checked"
}

@test "--why says one thing once for the jobs that wait alike" {
    use_lsf
    job '({}, {}, {})' | jm-submit -T lsf -q waiting
    change '.[2].PEND_REASON = "Job dependency condition not satisfied"'
    run -0 jm-status --why --recent --format text
    has "$output" "Each of 7001[1]" "Job 7001[3] waits; whether it can ever start is not known"
    same "$(grep -c 'whether it can ever start' <<<"$output")" 2
}

@test "--why gives no verdict on an unknown job, nor when the scheduler is down" {
    use_lsf
    jm-submit -T lsf -q waiting --exec true
    run -1 --separate-stderr jm-status -T lsf --why 99
    same "$(field '[.kind, .id, .state]')" '["status","99","unknown"]'
    echo down >"$LSF_ENVDIR/fault"
    run -3 --separate-stderr jm-status --why 7001
    same "$output" ""
    has "$stderr" "LSF is down"
}

@test "squeue is told the machine's time zone, unless the user has named one" {
    fake squeue 'echo "$TZ" >>zones'
    fake scontrol 'echo "ClusterName = main"'
    (unset TZ && jm-status -T slurm --mine --state pending)
    TZ=Asia/Tokyo jm-status -T slurm --mine --state pending
    same "$(xargs <zones)" ":/etc/localtime Asia/Tokyo"
}

@test "--wait does not wait for a job that --name leaves out" {
    jm-submit -T local --name quick --exec true
    jm-submit -T local --name slow --exec sleep 600 >/dev/null 3>&- &
    eventually has_state running --recent --name slow
    run timeout 60 jm-status --recent --name quick --wait -o job --no-header
    jm-kill --recent
    same "$status $output" "0 quick"
}

@test "on a terminal jm-output and jm-kill end with the counts of their results" {
    send_parts
    jm-output -D out 1
    run -0 on_terminal 'jm-output -D out --recent'
    same "${lines[-1]}" "5 jobs: 1 kept, 4 fetched"
    run -0 on_terminal 'jm-kill -g parts'
    same "${lines[-1]}" "4 jobs: 4 spared"
    lacks "$(on_terminal 'jm-kill -g parts --no-header')" "4 jobs"
}

@test "--state stalled takes those of the running jobs that have stalled" {
    fake dirac-wms-job-status 'echo "JobID=1 MinorStatus=m; Status=Running; "; echo "JobID=2 MinorStatus=m; Status=Stalled; "'
    same "$(jm-status -T dirac 1 2 --state stalled -o id --no-header)" 2
    same "$(jm-status -T dirac 1 2 --state running -o id --no-header | xargs)" "1 2"
}

# slurm_has <ROWS: Slurm has these jobs, and the recorded partitions. Its queries are noted in "asked".
slurm_has() {
    cat >queue
    fake squeue "echo squeue >>'$PWD/asked'; exec $ROOT/tests/servers/slurm-rows \"\$@\" <'$PWD/queue'"
    fake sacct true
    fake scontrol "for subject; do :; done; echo \$subject >>'$PWD/asked'
        [ \$subject = config ] && echo 'ClusterName = main' || cat $DATA/partitions/scontrol-\$subject.txt"
}

# pending ID COLUMN=VALUE...: a row for a small job that waits in the partition batch.
pending() { echo "$1 PENDING Partition=batch NumCPUs=1 NumNodes=1 MinMemory=1G TimeLimit=10:00 ${*:2}"; }
after() { pending "$1" Reason=Dependency "Dependency=$2"; }

@test "--why follows dependencies to a job that can never start, with one query of each kind" {
    slurm_has < <(
        pending 1 Reason=JobHeldUser TimeLimit=5-00:00:00
        pending 2 Reason=Priority
        after 3 'afterok:1(unfulfilled)'
        after 4 'afterok:2(unfulfilled),afterany:3(unfulfilled)'
        after 5 'afterok:1(unfulfilled)?afterok:2(unfulfilled)'
        after 6 'afterok:1(unfulfilled)?after:3+10(unfulfilled)'
        pending '7_[0-3]' Reason=PartitionTimeLimit TimeLimit=5-00:00:00
        after 8 'afterok:7_*(unfulfilled)'
        after 9 'singleton(unfulfilled)'
    )
    run -1 jm-status -T slurm --why 3 4 5 6 8 9
    same "$(field 'select(.kind == "match").verdict')" '"nowhere" "nowhere" "fits" "nowhere" "nowhere" "fits"'
    has "$(field 'select(.kind == "match" and .id == "4").blockers[].message')" "it needs job 1, which can never start"
    same "$(xargs <asked)" "config squeue partition node"
}

@test "a command for many jobs names them all, or the first and says so" {
    slurm_has < <(for id in {1..12}; do pending "$id" Reason=JobHeldUser; done)
    has "$(jm-status -T slurm --why --format text 1 2 3)" "scontrol release 1,2,3"
    has "$(jm-status -T slurm --why --format text {1..12})" $'scontrol release 1\n' "That is for the first job"
}

@test "a job that sbatch refused was not ended by a signal" {
    slurm_has <<<$'1 FAILED exit_code=1 Reason=BadConstraints\n2 FAILED exit_code=1 Reason=NonZeroExitCode'
    run -1 jm-status -T slurm 1 2
    same "$(field '[.exit_code, .cause, .reason]')" '[null,"other","Slurm refused it, so it never ran (BadConstraints)"] [129,"signal",null]'
}

@test "once a query has found Slurm's controller down, only pings follow" {
    slurm_has </dev/null
    fake sbatch 'echo 7'
    jm-submit -T slurm --exec true
    for command in squeue scontrol; do
        fake $command "case \$* in *ping) echo 'Slurmctld(primary) at head is DOWN'; exit 1 ;; esac
            echo $command >>'$PWD/slow'; echo 'Unable to contact slurm controller (connect failure)' >&2; exit 1"
    done
    for choice in 7 --mine --recent; do
        : >slow
        run -3 jm-status -T slurm $choice
        has "$output" controller
        same "$choice: $(xargs <slow)" "$choice: scontrol"
    done
}
