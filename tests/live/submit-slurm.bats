#!/usr/bin/env bats
# The targets slurm and slurmrest, on a real Slurm with accounting.
# shellcheck disable=SC2154 # bats sets $stderr
load ../common
load ../submit

setup_file() {
    layout=$BATS_FILE_TMPDIR/layout
    "$ROOT/tests/servers/slurm-sandbox" layout >"$layout"
    printf '%s\n' MaxArraySize=4 MessageTimeout=2 >>"$layout"
    start_slurm --acct --layout "$layout"
}
teardown_file() { stop_slurm; }

setup() {
    isolate
    use_slurm
    jq -n '{targets: {sbatch: {type: "slurm"}, rest: {type: "slurmrest", url: env.SLURMRESTD_URL,
        max_array: 4}} | map_values(.platforms = {EL8: "el8"})}' >"$JM_CONFIG"
}

shown() { squeue -h -t all -j "$1" -O "$2"; }
accounted() { [[ $(sacct -n -X -P -j "$1" -o State,WorkDir) == "$2|/"* ]]; }

@test "like jobs go as one array, with their request and their text intact" {
    enter_hostile_directory
    for target in sbatch rest; do
        hostile_jobs 3 '{cpus: 3, memory_bytes: (1500 * 1048576 + 1), wall_time_s: 601, platforms: ["EL8"]}' |
            jm-submit -T $target >receipts
        check_hostile receipts
        id=$(jq -rs '.[2].id' receipts)
        same "$(shown "${id%_2}_1" 'tres-alloc:|,TimeLimit:|,Feature:')" "cpu=3,mem=1501M,node=1,billing=3|11:00|el8"
    done
    run ! grep -rF "$SLURM_JWT" . "$XDG_STATE_HOME"
}

@test "GPUs, a whole node and the queue arrive, and a running job is killed" {
    for target in sbatch rest; do
        jm-submit -T $target -q gpu --gpus 2 --set WholeNode=yes --mem 1G --exec sleep 600 >receipt
        id=$(jq -r .id receipt)
        eventually test -s "$(jq -r .dir receipt)/.jm-id"
        has "$(shown "$id" tres-alloc:,tres-per-node:)" cpu=64, gpu:2
        run -0 jm-kill "$id"
        same "$(field '[.result, .state]')" '["killed","cancelled"]'
    done
}

@test "an array is split at the site's limit; held tasks say why, and one can be killed" {
    for case in sbatch:--hold rest:hold=true; do
        job '({}, {}, {}, {}, {})' | jm-submit -T "${case%:*}" --native "${case#*:}" >receipts
        same "$(jq -r .id receipts | sed 's/^[0-9]*/N/' | xargs)" "N_0 N_1 N_2 N_3 N"
        sed -n 2p receipts | jm-kill
        run -1 jm-status --wait <receipts
        same "$(field .state)" '"held" "cancelled" "held" "held" "held"'
        has "$output" "scontrol release"
        run -0 jm-kill <receipts
        same "$(field .result)" '"killed" "spared" "killed" "killed" "killed"'
    done
}

@test "only slurm passes the environment on, and neither passes the token" {
    for target in sbatch rest; do
        SECRET=swordfish jm-submit -T $target --wait --exec env | jm-output -D $target
    done
    has "$(cat sbatch/*/std.out)" SECRET=swordfish
    has "$(cat rest/*/std.out)" "HOME=$HOME"
    lacks "$(cat rest/*/std.out)" swordfish
    lacks "$(cat ./*/*/std.out)" "$SLURM_JWT"
}

@test "a job that would never start is not sent, and Slurm's own refusal is shown" {
    run -1 jm-submit -T slurm --time 100d --exec true
    has "$output" "never start in the partition batch" bigmem
    run -1 jm-submit -T slurm --native=--reservation=none --exec true
    has "$output" "reservation is invalid" "no job was sent"
    run -1 jm-submit -T rest -q nowhere --exec true
    has "$output" "Invalid partition name" "no job was sent"
}

@test "a native flag may not override the request, however it is spelt" {
    for flag in --mem=1G --mem-per=1G -Hc4 '-t 5' --array=1-3 --comment=x; do
        run -1 jm-submit -T slurm --dry-run --mem 2G --time 1h --native "$flag" --exec true
        has "$output" "would override"
    done
    run -2 jm-submit -T slurm --dry-run --native script.sh --exec true
    printf '#!/bin/sh\n#SBATCH --mem=1G\n' >run.sh
    run -0 jm-submit -T slurm --dry-run --native '--nice 5' --native=--mem-bind=local --exec ./run.sh
    has "$output" "--nice=5 --mem-bind=local" "#SBATCH lines in './run.sh' are not read"
}

@test "a job that has left the queue is found in the accounting, the journal or its traces" {
    run -1 jm-submit -T slurm --wait --exec sh -c 'exit 200'
    id=$(jq -rs '.[0].id' <<<"$output")
    eventually accounted "$id" FAILED
    forget_ends
    fake squeue 'echo "slurm_load_jobs error: Invalid job id specified" >&2; exit 1'
    run -1 jm-status "$id"
    same "$(field '[.native_state, .exit_code, .cause]')" '["FAILED",200,"exit"]'
    forget_jobs
    run -1 jm-status "$id"
    same "$(field '[.native_state, .exit_code]')" '["FAILED",200]'
    forget_ends
    run -1 jm-status "$id"
    same "$(field '[.state, .native_state, .exit_code]')" '["failed",null,200]'
}

@test "an end for memory or time names the option to change" {
    printf '%s\n' "7 OUT_OF_MEMORY tres-alloc=cpu=1,mem=1.50G" "8 TIMEOUT TimeLimit=1:30:00" >queue
    fake_rows squeue queue
    run -1 jm-status -T slurm 7 8
    same "$(field '[.cause, .options]')" '["memory","--mem 3G"] ["time","--time 3h"]'
}

@test "each signal reaches the program once, whether Slurm sends it to the script or to all" {
    cat >count.py <<'END'
#!/usr/bin/python3
import os, signal, time
assert signal.getsignal(signal.SIGINT) != signal.SIG_IGN
for number in signal.SIGUSR1, signal.SIGINT, signal.SIGTERM:
    signal.signal(number, lambda got, _: os.write(1, f"{signal.Signals(got).name}\n".encode()))
os.write(1, b"up\n")
while not os.path.exists("enough"):
    time.sleep(0.05)
END
    jm-submit -T slurm --exec ./count.py 'two words' >receipt
    id=$(jq -r .id receipt) dir=$(jq -r .dir receipt) turn=1
    has_lines() { [ "$(wc -l <"$dir/std.out")" -ge "$1" ]; }
    for words in '-b -s USR1' '-f -s USR1' '-b -s INT' '-f -s INT'; do
        eventually has_lines $((turn++))
        sleep 0.5 # for a second copy to come, if there is one
        # shellcheck disable=SC2086 # several words
        scancel $words "$id"
    done
    eventually has_lines $turn
    sleep 0.5
    touch "$dir/enough"
    jm-status --wait <receipt
    same "$(xargs <"$dir/std.out")" "up SIGUSR1 SIGUSR1 SIGINT SIGINT"
}

@test "the signal that ends a program is the one that Slurm records" {
    # shellcheck disable=SC2016 # for the job's shell
    run -1 jm-submit -T slurm --wait -o id,exit_code,cause --no-header --exec sh -c 'kill -SEGV $$'
    same "${output#*$'\t'}" $'139\tsignal'
    has "$(scontrol show job "${output%%$'\t'*}")" ExitCode=0:11
}

@test "a cancelled job whose program then ends well is never done" {
    printf '#!/bin/sh\ntrap "exit 0" TERM\ntouch up\nsleep 600 & wait\n' >run.sh
    job '{executable: "run.sh", memory_bytes: 1048576} + ({}, {}, {}, {})' | jm-submit -T slurm >receipts
    # shellcheck disable=SC2016 # for the inner shell
    eventually sh -c '[ "$(find jm-jobs -name up | wc -l)" = 4 ]'
    jq -r .id receipts | xargs scancel
    run -1 jm-status --wait <receipts
    forget_ends
    forget_jobs
    echo "ended 0" >"$(jq -rs '.[0].dir' receipts)/.jm-end" # as when the program beats the signal
    has_state cancelled -f receipts
}

@test "a requeued job keeps its earlier output and files, and its earlier end no longer counts" {
    echo original >state
    printf '#!/bin/sh\ncat state\necho checkpoint >state\n[ ! -e ran ] || exec sleep 600\ntouch ran\n' >run.sh
    jm-submit -T slurm --set InputSandbox=state --exec ./run.sh >receipt
    id=$(jq -r .id receipt) dir=$(jq -r .dir receipt)
    jm-status --wait <receipt | jm-output -D out
    scontrol requeuehold "$id"
    eventually has_state held "$id"
    run -1 jm-output -D out <receipt
    # slurmd fails a job that starts again in the second in which its credential was revoked.
    sleep 2
    has_restarted() {
        scontrol update JobId="$id" StartTime=now # else a requeued job is put off for two minutes
        grep -q checkpoint "$dir/std.out"
    }
    scontrol release "$id"
    eventually has_restarted
    same "$(xargs <"$dir/std.out")" "original checkpoint"
    scancel "$id"
    eventually sh -c "squeue -h -t all -j $id -o %T | grep -q CANCELLED"
    forget_jobs
    run -1 jm-output -D out <receipt
    same "$(field .state)" '"cancelled"'
    has "$output" "earlier run"
}

@test "an array's id stands for its forgotten tasks too" {
    job '({executable: "/bin/false"}, {})' | jm-submit -T slurm | jm-status --wait >ended || same $? 1
    array=$(jq -rs '.[0].id' ended | cut -d _ -f 1)
    eventually accounted "${array}_0" FAILED
    # shellcheck disable=SC2016 # for the stand-in
    fake squeue '"$real" "$@" | grep -v _0@'
    forget_ends
    run -1 jm-status "$array"
    same "$(field '[.id, .state]')" "[\"$array\",\"failed\"]"
    jm-output -D out "$array"
    same "$(cd out && echo *)" "${array}_0 ${array}_1"
    rm -r "$XDG_STATE_HOME"
    has_state failed -T slurm "$array"
    fake sacct 'echo "Slurm accounting storage is disabled" >&2; exit 1'
    # shellcheck disable=SC2016 # for the stand-in
    fake scontrol '"$real" "$@" | sed "s/^MinJobAge .*/MinJobAge = 1 sec/"'
    eventually has_state unknown -T slurm "$array"
}

@test "a job whose dependency has failed is held, so --wait returns" {
    first=$(jm-submit -T slurm -o id --no-header --exec false)
    run -1 jm-submit -T slurm --native="--dependency=afterok:$first" --wait -o id,state --no-header --exec true
    same "${output#*$'\t'}" held
    scancel "${output%$'\t'*}"
}

@test "a job that has since got the id is not taken for the receipt's, whatever its name holds" {
    for target in sbatch rest; do
        jm-submit -T $target --wait --exec true >old
        other=$(sbatch --parsable -H -o /dev/null -J $'caf\xe9\n1|COMPLETED' --comment $'a|b\nc' --wrap true)
        jq -c --arg id "$other" 'select(.kind == "receipt") | .id = $id' old >receipt
        run -0 --separate-stderr jm-kill <receipt
        same "$(field '[.result, .state]') $(shown "$other" State:)" '["spared","done"] PENDING'
        has "$stderr" "gone to another job"
        has_state held -T $target "$other"
        scancel "$other"
    done
}

@test "jobs of one cluster are asked about together, whatever settings sent them" {
    for n in 1 2 3 4 5 6; do jm-submit -T slurm --native=--hold --native=--nice=$n --exec true; done >receipts
    jm-submit -T sbatch --native=--hold --exec true >>receipts
    fake squeue "echo >>$PWD/asked; exec \$real \"\$@\""
    run -0 jm-status <receipts
    same "$(field .target | tr ' ' '\n' | uniq -c | xargs) $(wc -l <asked)" "6 slurm 1 sbatch 1"
    jm-kill <receipts
}

@test "a receipt and a finished batch of the first release still name their jobs" {
    mkdir -p "$XDG_STATE_HOME/jm/$(date -u +%F)" jm-jobs
    old=$DATA/journal/first-release
    mark=$(jq -r 'select(.kind == "intent").mark' "$old/slurm.jsonl")
    id=$(sbatch --parsable -H --array=0-1 -D "jm-jobs/${mark#jm}" --comment="$mark" -o /dev/null --wrap true)
    for file in slurm slurm-receipts; do
        sed "s|/home/user/work|$PWD|g; s/\"[0-9]*_\([01]\)\"/\"${id}_\1\"/g" "$old/$file.jsonl" >$file.jsonl
    done
    has_state held -f slurm-receipts.jsonl
    cp slurm.jsonl "$XDG_STATE_HOME/jm/$(date -u +%F)/1798893095.000000000-1.jsonl"
    run -0 jm-kill -g scan
    same "$(field '[.job, .result]')" '["a","killed"] ["b","killed"]'
    forget_jobs
    has_state cancelled -f slurm-receipts.jsonl
    cmp slurm.jsonl "$XDG_STATE_HOME"/jm/2*/*
}

@test "a send that timed out while the controller was paused is found again" {
    controller=$(cat "$SLURM_DIR/run/slurmctld.pid")
    fake sbatch "kill -STOP $controller; \$real \"\$@\"; code=\$?; kill -CONT $controller; exit \$code"
    run -3 jm-submit -T slurm --native=--hold --set JobName=paused --exec true
    has "$output" "timed out" "unknown whether sent"
    unfake
    run -0 --separate-stderr jm-submit --resume
    same "$(jq -r .id <<<"$output")" "$(squeue -h -n paused -o %i)"
}

@test "a send that only the accounting remembers is found there" {
    fake sbatch "\$real \"\$@\" >$PWD/id; kill -KILL \$PPID"
    run -137 jm-submit -T slurm --exec true
    eventually accounted "$(cat id)" COMPLETED
    rm -r jm-jobs
    age_journal 4000
    fake squeue true
    run -0 --separate-stderr jm-submit --resume
    same "$(jq -r .id <<<"$output")" "$(cat id)"
}

@test "a missing or bad token says how to get one" {
    for token in '' nonsense; do
        SLURM_JWT=$token run -3 jm-submit -T rest --exec true
        has "$output" "scontrol token" "no job was sent"
    done
}

@test "a site's filter that refuses a job leaves nothing in doubt" {
    echo 'function slurm_job_submit(job) if job.name == "no" then slurm.log_user("not here") return slurm.ERROR end
        return slurm.SUCCESS end function slurm_job_modify() return slurm.SUCCESS end' >"$SLURM_DIR/etc/job_submit.lua"
    echo JobSubmitPlugins=lua >>"$SLURM_CONF"
    scontrol reconfigure
    eventually bash -c '! sbatch --test-only -J no --wrap true && sbatch --test-only --wrap true'
    for target in sbatch rest; do
        run -1 jm-submit -T $target < <(job '{name: "no"}')
        has "$output" 'no job was sent'
        same "$(unfinished)" ''
    done
}
