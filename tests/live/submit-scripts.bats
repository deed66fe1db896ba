#!/usr/bin/env bats
# Users' own scripts, and retries, on a real Slurm that kills what exceeds its memory.
load ../common
load ../submit

setup_file() {
    layout=$BATS_FILE_TMPDIR/layout
    "$ROOT/tests/servers/slurm-sandbox" layout >"$layout"
    printf '%s\n' JobAcctGatherType=jobacct_gather/linux JobAcctGatherFrequency=task=1 \
        JobAcctGatherParams=OverMemoryKill >>"$layout"
    start_slurm --acct --layout "$layout"
}
teardown_file() { stop_slurm; }

setup() {
    isolate
    use_slurm
    jq -n '{target: "slurm", targets: {rest: {type: "slurmrest", url: env.SLURMRESTD_URL}}}' >"$JM_CONFIG"
}

# script DIRECTIVES COMMANDS: write job.sh.
script() { printf '#!/bin/bash\n#SBATCH %s\n%s\n' "$1" "$2" >job.sh; }
request() { squeue -h -t all -j "$1" -O 'Name:|,Partition:|,tres-alloc:|,TimeLimit:|,Feature:|,Nice:|,WorkDir:'; }

@test "a script is queued as sbatch queues it" {
    for directives in '-J one -c 2 --mem-per-cpu=1G -t 90' '-N2 --ntasks-per-node=3 --mem=2G -C el9 --nice=5' \
        '-p gpu --gres=gpu:2 --mem-per-gpu=3G'; do
        script "-H $directives" 'srun true'
        same "$(request "$(jm-submit -o id --no-header job.sh)")" "$(request "$(sbatch --parsable job.sh)")"
    done
    scancel -u "$(id -un)"
}

@test "--mem overrides each way in which a script asks for memory" {
    for directives in '-c 2 --mem-per-cpu=1G' '--mem=1G' '-p gpu --gres=gpu:2 --mem-per-gpu=1G' '-n 4 --mem=1G' --mem=lots; do
        script "$directives" 'srun true'
        has "$(request "$(jm-submit --mem 6G --wait -o id --no-header job.sh)")" mem=6G
    done
}

@test "an array runs where it was sent from, writes its own logs, and one task can be sent again" {
    # shellcheck disable=SC2016 # for the job's shell
    script '-a 3-7:2 -o log-%a' 'echo $SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT; [[ $SLURM_ARRAY_TASK_ID != 5 || -e mended ]]'
    for target in slurm rest local; do
        rm -f log-* mended
        jm-submit -T $target job.sh >receipts || same $target local # which waits, and tells the outcome
        run -1 jm-status --wait <receipts
        same "$(field .state) $(cat log-* | xargs)" '"done" "failed" "done" 3/3 5/3 7/3'
        rm log-* && touch mended
        jm-status --state failed <receipts | jm-submit --again --wait
        same "$(grep . log-* /dev/null)" log-5:5/3
    done
}

@test "a job that is killed for its memory is retried with more, and its peak sizes the next" {
    script '--mem=64M -J greedy' "python3 -c 'import time; held = b\"x\" * (90 << 20); time.sleep(4)'"
    run -0 --separate-stderr jm-submit --retry 3 job.sh
    same "$(jq -sc 'map(select(.kind == "receipt").memory_bytes / 1048576) | [length, .[0], .[1] >= 128]' <<<"$output")" '[2,64,true]'
    last=$(jq -sc 'map(select(.kind == "status"))[-1]' <<<"$output")
    same "$(jq -c '[.state, .peak_bytes > 90 * 1048576]' <<<"$last")" '["done",true]'
    run -0 --separate-stderr jm-submit --mem auto --wait job.sh
    same "$(field 'select(.kind == "receipt").memory_bytes / 1048576 | . > 90 and . < 256')" true
}

@test "the retries of a throttled array wait for its other tasks" {
    # shellcheck disable=SC2016 # for the job's shell
    script '--mem=64M -a 1-2%1' 'echo $SLURM_ARRAY_TASK_ID >>order; python3 -c "import time; held = b\"x\" * (90 << 20) * ($SLURM_ARRAY_TASK_ID == 1); time.sleep(4)"; echo end >>order'
    jm-submit --retry 1 job.sh
    same "$(xargs <order | sed 's/^1 end/1/')" "1 2 end 1 end"
}

@test "a state never takes all of an array whose tasks differ" {
    script '-a 1-3%1 -J mixed' 'sleep 600'
    id=$(sbatch --parsable job.sh)
    eventually has_state running "${id}_1"
    run -1 jm-kill --state running "$id"
    has "$output" "different states"
    run -0 jm-kill --mine --name mixed --state pending
    same "$(field .id) $(squeue -h -j "$id" -o %i)" "\"${id}_2\" \"${id}_3\" ${id}_1"
    scancel "$id"
}

@test "--gpus replaces a script's own figure" {
    script '-p gpu --gpus=2' true
    has "$(squeue -h -t all -O tres-alloc:,tres-per-job: -j "$(jm-submit --gpus 1 --wait -o id --no-header job.sh)")" node=1 gpu:1
}

@test "--mine and --tail take a job that sbatch sent, by commands and through REST" {
    script '-J foreign -o said-%j' 'echo hello; sleep 600'
    id=$(sbatch --parsable job.sh)
    eventually test -s "said-$id"
    for target in slurm rest; do
        same "$(jm-status -T $target --mine --name foreign -o id,state --no-header | xargs)" "$id running"
    done
    has "$(jm-output --tail "$id")" hello
    scancel "$id"
}

@test "the number of an array that sbatch sent leads to the output of a task that failed" {
    # shellcheck disable=SC2016 # for the script
    script '-a 1-3' 'echo "task $SLURM_ARRAY_TASK_ID"; [ "$SLURM_ARRAY_TASK_ID" != 2 ]'
    id=$(sbatch --parsable job.sh)
    run -1 jm-status --wait "$id"
    has "$(jm-output --tail "$id")" "task 2"
    has "$(jm-output --tail "${id}_1")" "task 1"
    id=$(sbatch --parsable -o 'slurm-%j.out' job.sh)
    run -1 jm-status --wait "$id"
    has "$(jm-output --tail "${id}_1")" "task 1"
}
