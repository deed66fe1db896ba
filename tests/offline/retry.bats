#!/usr/bin/env bats
# Sending jobs again, sizing them from their history, and the options that make jobs from a command.
# shellcheck disable=SC2154,SC2016 # bats sets $stderr; the jobs' own shells expand their text
load ../common
load ../submit
load ../lsf

receipts() { field "select(.kind == \"receipt\") | $1"; }
statuses() { field "select(.kind == \"status\") | $1"; }
limits() { stored '.[].MEMLIMIT' | tr -d ' M' | xargs; }

# Jobs a, b and c note in the file "ran" that they ran, and b fails.
send_three() {
    printf '#!/bin/sh\necho "$1" >>"%s/ran"\n[ "$1" != b ]\n' "$PWD" >run.sh
    job '("a", "b", "c" | {name: ., job_group: "g", executable: "run.sh", arguments: .})' >jobs.jsonl
    run -1 jm-submit -T local jobs.jsonl
    grep '"receipt"' <<<"$output" >first
}

# lsf_needs MIB: LSF ends every job with a lower limit. Its bsub sources the files "before.N" and
# "after.N", if there are any, on its Nth call.
lsf_needs() {
    use_lsf
    echo "map(if (.MEMLIMIT | rtrimstr(\" M\") | tonumber) < $1 then . + {STAT: \"EXIT\", EXIT_REASON: \"TERM_MEMLIMIT\"} else . end)" >"$LSF_ENVDIR/ends.jq"
    fake bsub 'here=$LSF_ENVDIR; echo >>"$here/calls"; call=$(wc -l <"$here/calls")
        [ ! -e "$here/before.$call" ] || . "$here/before.$call"
        reply=$("$real" "$@") || exit
        jq -f "$here/ends.jq" "$here/jobs.json" >"$here/new" && mv "$here/new" "$here/jobs.json"
        [ ! -e "$here/after.$call" ] || . "$here/after.$call"
        echo "$reply"'
}

# kill_at MOMENT: the jm-submit that runs bsub is killed then, as at "after.2".
kill_at() { echo 'kill -KILL $PPID; exit 1' >"$LSF_ENVDIR/$1"; }

@test "--again sends only what failed, with the mended script, and only once" {
    send_three
    sed -i '$d' run.sh
    run -0 --separate-stderr jm-submit --again <first
    same "$(receipts '[.job, .attempt, .retry_of]')" '["b",2,"2"]'
    run -0 --separate-stderr jm-submit --again <first
    same "$output" ""
    has "$stderr" "no job has failed"
    same "$(sort ran | xargs)" "a b b c"
}

@test "-g and --recent show the latest attempt, and an id its own" {
    send_three
    run -1 jm-submit --again -g g
    run -1 --separate-stderr jm-submit --again 2
    same "$(receipts '[.id, .attempt, .retry_of]')" '["5",3,"4"]'
    for choice in -gg --recent; do
        run jm-status $choice
        same "$(field '[.job, .id]' | xargs -n 1 | sort | xargs)" "[a,1] [b,5] [c,3]"
    done
    run -1 jm-status 2
    same "$(field .id)" '"2"'
}

@test "with --again, --name only selects, and a dry run sends nothing" {
    job '("x-1", "y-1" | {name: ., executable: "/bin/false"})' >jobs.jsonl
    run -1 jm-submit -T local jobs.jsonl
    run -0 jm-submit --again --recent --dry-run
    has "$output" "/bin/false"
    run -1 --separate-stderr jm-submit --again --recent --name 'y-*'
    same "$(receipts '[.job, .id, .attempt]')" '["y-1","3",2]'
}

@test "--again doubles the limit that ended a job, unless an option sets it" {
    lsf_needs 9000
    jm-submit -T lsf --mem 100M --time 10m --exec true
    run -0 jm-submit --again --recent
    has "$output" "attempt 2 gets --mem"
    jm-submit --again --recent --mem 300M
    change '.[2].EXIT_REASON = "TERM_RUNLIMIT"'
    jm-submit --again --recent
    same "$(limits)" "100 200 300 300"
    same "$(stored '.[].RUNTIMELIMIT | split(".")[0]' | xargs)" "10 10 10 20"
}

@test "--again -T moves the job to another target" {
    use_lsf
    run -1 jm-submit -T local --exec false
    run -0 --separate-stderr jm-submit --again 1 -T lsf
    same "$(receipts '[.target, .id, .retry_of]')" '["lsf","7001","1"]'
}

@test "a job that the journal does not hold is not sent again" {
    send_three
    rm -r "$XDG_STATE_HOME/jm"
    run -1 --separate-stderr jm-submit --again <first
    has "$stderr" "job 2 is not sent again" "the journal does not hold it"
    run -1 --separate-stderr jm-submit --again -T local 99
    has "$stderr" "job 99 is not sent again" "the journal does not hold it"
    same "$(sort ran | xargs)" "a b c"
}

@test "a job that waits, was cancelled or is unknown is not sent again" {
    use_lsf
    job '({}, {}, {})' | jm-submit -T lsf -q waiting
    jm-kill '7001[2]'
    change '.[:2]'
    run -1 --separate-stderr jm-submit --again --recent
    has "$stderr" "job 7001[3] is not sent again, as it may not have failed"
    same "$output$(stored length)" 2
}

@test "two commands at once send a failed job again once" {
    lsf_needs 150
    jm-submit -T lsf --mem 100M --exec true
    jm-submit --again --recent >one 3>&- &
    jm-submit --again --recent >two || true # the later one may find the other's batch unfinished
    wait $! || true
    same "$(limits) $(cat one two | jq .attempt)" "100 200 2"
}

@test "--retry raises the time until the job ends well, and leaves an exit code alone" {
    job '({name: "slow", executable: "/bin/sh", arguments: "-c \"[ -e '"$PWD"'/seen ] || { touch '"$PWD"'/seen; sleep 60; }\""},
        {name: "bad", executable: "/bin/false"})' >jobs.jsonl
    run -1 --separate-stderr jm-submit -T local --time 2s --retry 3 jobs.jsonl
    same "$(receipts '[.job, .attempt]')" '["slow",1] ["bad",1] ["slow",2]'
    same "$(statuses '[.job, .state, .wall_time_s > 2]')" '["slow","done",true] ["bad","failed",false]'
}

@test "--retry gives a receipt for each attempt and one status, and --mem sets only the first" {
    lsf_needs 400
    run -0 --separate-stderr jm-submit -T lsf --mem 100M --retry 5 --exec true
    same "$(limits)" "100 200 400"
    same "$(receipts '[.id, .attempt, .retry_of]')" '["7001",1,null] ["7002",2,"7001"] ["7003",3,"7002"]'
    same "$(statuses '[.id, .state]')" '["7003","done"]'
}

@test "--retry stops after N more attempts, and leaves nothing to resume" {
    lsf_needs 9000
    run -1 --separate-stderr jm-submit -T lsf --mem 100M --retry 2 --exec true
    same "$(statuses '[.id, .state, .cause]')" '["7003","failed","memory"]'
    run -0 jm-submit --resume
    has "$output" "no batch is unfinished"
    same "$(limits)" "100 200 400"
}

@test "--retry, killed before or after any of its sends and resumed, sends each attempt once" {
    lsf_needs 9000
    for moment in {before,after}.{1,2,3}; do
        rm -rf "$XDG_STATE_HOME" "$LSF_ENVDIR"/{jobs.json,calls,before.*,after.*}
        kill_at "$moment"
        run -137 --separate-stderr jm-submit -T lsf --mem 100M --retry 2 --exec true
        earlier=$output
        age_journal 10
        run -1 --separate-stderr jm-submit --resume
        same "$moment: $(limits) $(statuses .id)" "$moment: 100 200 400 \"7003\""
        output=$earlier$'\n'$output
        same "$moment: $(receipts .id)" "$moment: \"7001\" \"7002\" \"7003\""
    done
}

@test "--again leaves an attempt that is in doubt to --resume" {
    lsf_needs 150
    kill_at after.2
    run -137 jm-submit -T lsf --mem 100M --retry 2 --exec true
    run -1 jm-submit --again 7001
    has "$output" "its next attempt is in the unfinished batch"
    run -0 jm-submit --resume
    same "$(limits)" "100 200"
}

@test "--abandon ends the retries of a killed command" {
    lsf_needs 9000
    kill_at after.2
    run -137 jm-submit -T lsf --mem 100M --retry 5 --exec true
    run -0 jm-submit --abandon
    has "$output" "will not be retried"
    run -0 jm-submit --resume
    same "$(limits)" "100 200"
}

@test "jm-kill stops the retries of a killed command, however the job is chosen" {
    lsf_needs 9000
    for choice in 7001 '-g g' --recent '-g g --state pending'; do
        rm -rf "$XDG_STATE_HOME" "$LSF_ENVDIR"/{jobs.json,calls}
        kill_at after.1
        run -137 jm-submit -T lsf -g g --mem 100M --retry 5 --exec true
        # This --resume adopts the first attempt, and is killed as it asks how that has ended.
        fake bjobs 'case "$*" in *7001*) kill -KILL $PPID; exit 1 ;; esac; exec "$real" "$@"'
        run -137 jm-submit --resume
        rm "$BATS_TEST_TMPDIR/fakes/bjobs"
        # shellcheck disable=SC2086 # several words
        has "$(jm-kill $choice --dry-run 2>&1)" "would stop the retries of 1 failed job"
        # shellcheck disable=SC2086
        has "$(jm-kill $choice 2>&1)" "stopped the retries of 1 failed job"
        run -1 jm-submit --resume
        has "$output" "jm-kill has stopped its retries"
        same "$choice: $(limits)" "$choice: 100"
    done
    jm-submit --again 7001
    same "$(limits)" "100 200"
}

@test "jm-kill also stops a retry that was on its way, whether or not that arrived" {
    lsf_needs 9000
    for case in before.2:100 'after.2:100 200'; do
        rm -rf "$XDG_STATE_HOME" "$LSF_ENVDIR"/{jobs.json,calls,before.*,after.*}
        kill_at "${case%:*}"
        run -137 jm-submit -T lsf --mem 100M --retry 5 --exec true
        age_journal 10
        jm-kill 7001
        run -1 jm-submit --resume
        same "$(limits) $(unfinished)" "${case#*:} "
    done
}

@test "--again leaves a job to the command that is sending it again" {
    lsf_needs 150
    jm-submit -T lsf --mem 100M --exec true
    echo "jm-submit --again 7001 >'$PWD/second' 2>&1; echo \$? >>'$PWD/second'" >"$LSF_ENVDIR/before.2"
    jm-submit --again 7001
    same "$(<second)" $'jm-submit: job 7001 is not sent again: another jm-submit is doing that now\n0'
    same "$(limits)" "100 200"
}

@test "-g and --recent also show a replaced attempt while it runs again" {
    lsf_needs 150
    jm-submit -T lsf -g g --mem 100M --exec true
    jm-submit --again -g g
    same "$(jm-status -g g -o id,state --no-header | xargs)" "7002 done"
    change '.[0] += {STAT: "RUN", EXIT_REASON: ""}'
    for choice in -gg --recent; do
        same "$(jm-status $choice -o id,state --no-header | xargs)" "7002 done 7001 running"
    done
}

@test "retries stop at the most that the partition gives" {
    sed 's/MaxTime=2-00:00:00/MaxTime=00:30:00/' "$DATA"/partitions/scontrol-{partition,node}.txt >cluster
    fake scontrol "case \$* in *config) echo 'ClusterName = main' ;; *node) cat '$PWD/cluster' ;; esac"
    fake sacct 'echo "Slurm accounting storage is disabled" >&2; exit 1'
    : >queue
    fake_rows squeue queue
    # Each job runs out of time at once.
    fake sbatch "for word; do case \$word in --comment=*) mark=\${word#*=} ;; --time=*) limit=\${word#*=} ;; esac; done
        id=\$((\$(wc -l <'$PWD/queue') + 1))
        echo \"\$id TIMEOUT Comment=\$mark TimeLimit=\$limit:00\" >>'$PWD/queue'
        echo \$id"
    run -1 --separate-stderr jm-submit -T slurm --time 10m --retry 9 --exec true
    same "$(receipts .wall_time_s)" "600 1200 1800"
    has "$stderr" "job 3 is not sent again: it ran out of time, and its partition gives no more"
}

@test "bad counts, and options that do not go with --again, are refused" {
    for count in 0 -1 many; do
        run -2 jm-submit -T local --retry "$count" --exec true
        has "$output" "'$count' is not a whole number"
    done
    run -2 jm-submit --again --recent --exec true
    has "$output" "takes its jobs from the journal"
    run -2 jm-match --grid "$DATA/dirac/small-grid.cfg" -n --mem auto
    has "$output" "only jm-submit takes 'auto'"
}

@test "auto with no history keeps the job's own request, and with none sends nothing" {
    for case in "mem:--mem SIZE" "time:--time DURATION"; do
        run -1 --separate-stderr jm-submit -T local "--${case%:*}" auto --exec true
        same "$output" ""
        has "$stderr" "give ${case#*:} the first time"
    done
    job '{name: "own", memory_bytes: 314572800}' >jobs.jsonl
    run -0 --separate-stderr jm-submit -T local --mem auto jobs.jsonl
    same "$(statuses .memory_bytes)" 314572800
    has "$stderr" "keeps its own request for memory"
}

@test "auto asks for what --suggest gives for the jobs of that name" {
    use_lsf
    job '("fit-1", "fit-2", "other" | {name: .})' | jm-submit -T lsf --mem 8G --time 10h
    change '.[0] += {MAX_MEM: "500 Mbytes", RUN_TIME: "3600 second(s)"} | .[1] += {MAX_MEM: "900 Mbytes", RUN_TIME: "60 second(s)"}
        | .[2] += {MAX_MEM: "7000 Mbytes", RUN_TIME: "30000 second(s)"}'
    suggested=$(jm-status --recent --name 'fit-*' | jm-mem --suggest | jq -c '[.memory_bytes, .wall_time_s]')
    run -0 --separate-stderr jm-submit -T lsf --name fit-3 --mem auto --time auto --exec true
    has "$stderr" "from 2 earlier jobs"
    same "$(receipts '[.memory_bytes, .wall_time_s]')" "$suggested"
    same "$(receipts '[(.memory_bytes / 1048576 | . > 900 and . < 1800), (.wall_time_s | . > 3600 and . <= 7200)]')" '[true,true]'
}

@test "auto counts only the earlier jobs that were measured" {
    use_lsf
    job '(range(3) | {name: "fit-\(.)"})' | jm-submit -T lsf -q waiting --time 10h
    change '.[0] += {STAT: "DONE", RUN_TIME: "600 second(s)"}'
    jm-kill --recent
    run -0 --separate-stderr jm-submit -T lsf --name fit-3 --time auto --exec true
    has "$stderr" "from 1 earlier job"
}

@test "--mem auto with --retry climbs the steps that --suggest gives" {
    lsf_needs 32000
    job '(range(40) | {name: "fit-\(.)"})' | jm-submit -T lsf --mem 64G >/dev/null
    change '.[] += {MAX_MEM: "500 Mbytes", RUN_TIME: "3600 second(s)"} | .[0].MAX_MEM = "30000 Mbytes"'
    steps=$(jm-status --recent | jm-mem --suggest | jq '.steps_bytes[]' | xargs)
    [ "$(wc -w <<<"$steps")" -gt 1 ]
    run -0 --separate-stderr jm-submit -T lsf --name fit-40 --mem auto --retry 3 --exec true
    same "$(receipts .memory_bytes)" "$steps"
}

@test "auto asks for more than a limit that ended a job, and takes no history from another target" {
    lsf_needs 150
    jm-submit -T lsf --name fit-1 --mem 100M --exec true
    run -0 --separate-stderr jm-submit -T lsf --name fit-2 --mem auto --exec true
    same "$(receipts '.memory_bytes > 104857600')" true
    run -1 jm-submit -T local --name fit-3 --mem auto --exec true
    has "$output" "no earlier job called 'fit' was measured on local"
}

@test "--each makes a job of each line, which stays one word of text" {
    printf '%s\n' 'a b' '' '$(touch leak) "q'\' >list
    printf -- '-last' >>list
    run -0 jm-submit -T local --each list --name 'p-%s' --exec echo 'in/%s.dat'
    same "$(receipts .job)" '"p-a b" "p-$(touch leak) \"q'\''" "p--last"'
    jm-output -D out <<<"$output"
    same "$(cat out/*/std.out)" $'in/a b.dat\nin/$(touch leak) "q\'.dat\nin/-last.dat'
    same "$(find . -name leak)" ""
}

@test "--each sends nothing without a list, a line or a place for it" {
    echo a >list
    run -2 jm-submit -T local --each list --exec echo
    has "$output" "with a %s"
    run -1 jm-submit -T local --each nowhere --exec echo %s
    has "$output" "nowhere: cannot open"
    run -1 jm-submit -T local --each /dev/null --exec echo %s
    has "$output" "holds no job"
    [ ! -e jm-jobs ]
}

@test "--here runs in this directory, also when the job is sent again from another" {
    enter_hostile_directory
    here=$PWD
    run -1 --separate-stderr jm-submit -T local --here --exec sh -c 'echo ran >>notes; test -e mended'
    same "$(receipts .directory | jq -r .)" "$here"
    touch mended
    cd "$HOME"
    jm-submit --again --recent
    same "$(xargs <"$here/notes")" "ran ran"
    same "$(find "$BATS_TEST_TMPDIR" -name leak)" ""
}

@test "--name and --job-group replace a job's own" {
    run -0 jm-submit -T local --name new --job-group later <<<'JobName = "old"; JobGroup = "first"; Executable = "/bin/true";'
    same "$(receipts .job)" '"new"'
    same "$(jm-status -g later -o job --no-header)" new
    run --separate-stderr jm-status -g first
    same "$output" ""
}

@test "a cancelled job goes again only when --state names such jobs" {
    jm-submit -T local -g stop --exec sh -c "[ -e $PWD/mended ] || sleep 600" >/dev/null 3>&- &
    eventually has_state running -g stop
    jm-kill -g stop
    wait $! || same $? 1
    touch mended
    run -0 jm-submit --again -g stop
    has "$output" "1 cancelled job would go with --state cancelled"
    jm-submit --again -g stop --state cancelled
    has_state "done" -g stop
}

@test "--again -T moves a group, unless part of the group began on that target" {
    run -1 jm-submit -T local -g one --exec false
    echo '{"targets": {"other": {"type": "local"}}}' >"$JM_CONFIG"
    run -1 --separate-stderr jm-submit --again -T other -g one
    same "$(field 'select(.kind == "receipt") | [.target, .retry_of]')" '["other","1"]'
    run -1 jm-submit -T local -g two --name a --exec false
    run -1 jm-submit -T other -g two --name b --exec false
    run -1 --separate-stderr jm-submit --again -T other -g two
    same "$(field 'select(.kind == "receipt") | .job')" '"b"'
    has "$stderr" "other targets"
}

@test "the jobs of an interrupted --retry are not taken anew, and their group tells of it" {
    lsf_needs 150
    fake bjobs '[ -e calm ] || { kill -KILL $PPID; exit 1; }; exec "$real" "$@"'
    run -137 jm-submit -T lsf -g set --mem 100M --retry 2 --exec true
    touch calm
    run -1 jm-submit -T lsf -g set --mem 100M --exec true
    has "$output" "unfinished batch"
    run -1 jm-status -g set
    has "$output" "retries were interrupted"
    run -0 jm-submit --resume
    same "$(limits)" "100 200"
}

@test "a held job keeps its retries for --resume" {
    lsf_needs 150
    echo 'jq "map(.STAT = \"PSUSP\")" "$here/jobs.json" >"$here/new" && mv "$here/new" "$here/jobs.json"' >"$LSF_ENVDIR/after.1"
    run -1 jm-submit -T lsf --mem 100M --retry 2 --exec true
    has "$output" '"held"' "go on retrying"
    # Another batch ends, though this one cannot.
    fake bjobs '[ -e calm ] || { kill -KILL $PPID; exit 1; }; exec "$real" "$@"'
    run -137 jm-submit -T lsf --mem 300M --retry 2 --exec true other
    touch calm
    change 'map(if .MEMLIMIT == "300 M" then .STAT = "DONE" else .STAT = "PSUSP" end)'
    run -1 --separate-stderr jm-submit --resume
    same "$(grep -c "go on retrying" <<<"$stderr")" 1
    change 'map(if .STAT == "PSUSP" then .STAT = "EXIT" else . end)'
    run -0 jm-submit --resume
    same "$(limits)" "100 300 200"
}

@test "jm-status --wait on a group outlasts the retries of another command" {
    jm-submit -T local -g set --time 1s --retry 2 --exec sleep 1.5 >receipts 3>&- &
    eventually test -s receipts
    run -0 --separate-stderr jm-status --wait -g set
    same "$(field '[.state, .attempt > 1]')" '["done",true]'
    wait $!
}

@test "jm-kill tells of a later attempt that it was not given" {
    send_three
    run -1 jm-submit --again -g g
    run -0 --separate-stderr jm-kill 2
    has "$stderr" "job 2 was submitted again as 4"
    run -0 --separate-stderr jm-kill 2 4
    same "$stderr" ""
}
