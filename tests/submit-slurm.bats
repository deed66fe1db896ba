#!/usr/bin/env bats
# The targets slurm and slurmrest, on a real Slurm with accounting.
load common
load submit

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

@test "a job that has left the queue is found in the accounting, else by its traces" {
    run -1 jm-submit -T slurm --wait --exec sh -c 'exit 3'
    id=$(jq -rs '.[0].id' <<<"$output")
    eventually accounted "$id" FAILED
    fake squeue 'echo "slurm_load_jobs error: Invalid job id specified" >&2; exit 1'
    run -1 jm-status "$id"
    same "$(field '[.native_state, .exit_code]')" '["FAILED",3]'
    fake sacct 'echo "Slurm accounting storage is disabled" >&2; exit 1'
    run -1 jm-status "$id"
    same "$(field '[.state, .native_state, .exit_code]')" '["failed",null,3]'
}

@test "an end for memory or time names the option to change" {
    fake squeue 'printf "%s\n" "7|OUT_OF_MEMORY|253|1:00:00|0:10|cpu=1,mem=1.50G|None" \
        "8|TIMEOUT|15|1:30:00|1:30:10|cpu=1,mem=2G|TimeLimit"'
    run -1 jm-status -T slurm 7 8
    same "$(field '[.state, .options]')" '["failed","--mem 3G"] ["failed","--time 3h"]'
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
