#!/usr/bin/env bats
# jm-status --why on a real Slurm: each cause of a wait is named, and the command given ends it.
load ../common
load ../submit

setup_file() {
    layout=$BATS_FILE_TMPDIR/layout
    "$ROOT/tests/servers/slurm-sandbox" layout >"$layout"
    printf '%s\n' AccountingStorageEnforce=limits >>"$layout"
    start_slurm --acct --layout "$layout"
    [ -n "${SLURM_DIR:-}" ] || return 0
    use_slurm
    {
        # With a recent MariaDB the user's own limits are all 0, and those of a QOS override them.
        sacctmgr -i add qos small,single
        sacctmgr -i modify qos normal,small,single set Max{SubmitJobs,Jobs,JobsAccrue}PerUser=99 MaxWall=365-0
        sacctmgr -i modify qos small set MaxWall=10 MaxTRESPerJob=cpu=4,mem=8G
        sacctmgr -i modify qos single set MaxJobsPerUser=1
    } >/dev/null
}
teardown_file() { stop_slurm; }

setup() {
    isolate
    use_slurm
    jq -n '{target: "slurm", targets: {rest: {type: "slurmrest", url: env.SLURMRESTD_URL}}}' >"$JM_CONFIG"
}
teardown() { [ -z "${SLURM_DIR:-}" ] || scancel -u "$(id -un)"; }

send() { sbatch --parsable -t 10 -o /dev/null "$@" --wrap 'sleep 600' 2>/dev/null; }
has_reason() { [[ $(squeue -h -j "$1" -o %r) == *"$2"* ]]; }

# misplaced HOME OPTION...: a job that fits the partition HOME, moved to one that sbatch would refuse.
misplaced() {
    local id
    id=$(send -H -p "$@")
    scontrol update JobId="$id" Partition=long
    scontrol release "$id"
    echo "$id"
}

# mended ID: run the command that --why gives, and see the job start.
mended() {
    eval "$(why '.command // .advice[0].command' "$1" | jq -r .)"
    eventually has_state running "$1"
    scancel "$1"
}

# never ID REASON BLOCKER: Slurm gives that reason, and both targets name the criterion and its two figures.
never() {
    eventually has_reason "$1" "$2"
    for target in slurm rest; do
        same "$(why '[.verdict, (.blockers[] | .check, .need, .offer)]' -T $target "$1")" "[\"nowhere\",$3]"
    done
    mended "$1"
}

@test "time" { never "$(send -t 20-0)" PartitionTimeLimit '"time","20d","2d"'; }
@test "memory" { never "$(misplaced bigmem --mem=300G)" '' '"memory","300 GiB","62.5 GiB"'; }
@test "cores" { never "$(misplaced bigmem -c 100 --mem=1G)" BadConstraints '"cores","100 cores","64 cores"'; }
@test "GPUs" { never "$(misplaced gpu --gres=gpu:2)" BadConstraints '"gpus","2 GPUs","0 GPUs"'; }
@test "a feature" { never "$(misplaced bigmem -C bigmem)" BadConstraints '"features","bigmem",null'; }
@test "nodes" { never "$(send -p short -N 3)" PartitionNodeLimit '"nodes","3 nodes",null'; }

@test "the limits of a QOS, which the REST target says it has not checked" {
    for case in '-t 20:QOSMaxWall' '-t 5 -c 6 --mem=1G:QOSMaxCpu' '-t 5 --mem=9G:QOSMaxMemory'; do
        # shellcheck disable=SC2086 # several words
        id=$(send -q small ${case%:*})
        eventually has_reason "$id" "${case#*:}"
        same "$(why '[.verdict, .blockers[].check]' "$id")" '["nowhere","qos"]'
        lacks "$(why .verdict -T rest "$id")" fits
        mended "$id"
    done
}

@test "a job that only waits for the user's other job in its QOS can start" {
    first=$(send -q single)
    eventually has_state running "$first"
    id=$(send -q single)
    eventually has_reason "$id" QOSMaxJobsPerUser
    same "$(why .verdict "$id")" '"fits"'
}

@test "a source that does not answer is named, and never gives 'fits'" {
    id=$(send -H -q small -t 20)
    fake sacctmgr 'echo "sacctmgr: error: Connection refused" >&2; exit 1'
    has "$(why '[.verdict, .unchecked]' "$id")" '"unknown"' QOS
}

@test "a drained node, a partition that is down, and a full one" {
    scontrol update NodeName=smt01 State=DRAIN Reason=disk
    id=$(send -p smt)
    has "$(why .warnings "$id")" drained
    scontrol update NodeName=smt01 State=RESUME
    scontrol update PartitionName=gpu State=DOWN
    id=$(send -p gpu --exclusive)
    eventually has_reason "$id" PartitionDown
    has "$(why .warnings "$id")" DOWN
    scontrol update PartitionName=gpu State=UP
    eventually has_state running "$id"
    id=$(send -p gpu)
    eventually has_reason "$id" Resources
    has "$(why '[.verdict, .waits_for]' "$id")" '"fits"' busy
}

@test "a hold, a start time, and a dependency that waits or has failed" {
    held=$(send -H)
    id=$(send -d "afterok:$held")
    eventually has_reason "$id" Dependency
    has "$(why '[.verdict, .waits_for]' "$id")" '"fits"' "afterok:$held"
    mended "$held"
    eventually has_reason "$id" DependencyNeverSatisfied
    same "$(why .verdict "$id")" '"nowhere"'
    mended "$id"
    id=$(send --begin=now+1hour)
    eventually has_reason "$id" BeginTime
    mended "$id"
}

@test "a job that depends on one which can never start cannot start either" {
    first=$(send -t 20-0)
    second=$(send -d "afterok:$first")
    id=$(send -d "afterany:$second")
    eventually has_reason "$id" Dependency
    for target in slurm rest; do
        has "$(why '[.verdict, .blockers[].message]' -T $target "$id")" '"nowhere"' "it needs job $first,"
    done
    scontrol update JobId="$first" TimeLimit=10
    eventually has_state running "$first"
    same "$(why .verdict "$id")" '"fits"'
}

@test "memory for each CPU counts for all cores of a whole node" {
    never "$(send -p long --exclusive --mem-per-cpu=2G)" MaxMemPerLimit '"memory","128 GiB","62.5 GiB"'
    never "$(misplaced bigmem --exclusive --mem-per-cpu=5G)" '' '"memory","320 GiB","62.5 GiB"'
}

@test "a job that sbatch refused never ran, by the controller and by the accounting" {
    run -1 sbatch -J refused --mem=900G --wrap true
    id=$(squeue -h -t all -n refused -o %i)
    for target in slurm rest; do
        run -1 jm-status -T $target "$id"
        same "$(field '[.state, .exit_code, .cause]')" '["failed",null,"other"]'
    done
    fake squeue true
    eventually has_state failed "$id"
    run -1 jm-status "$id"
    same "$(field '[.exit_code, .reason]')" '[null,"Slurm refused it, so it never ran"]'
}

@test "a lower MaxMemPerNode strands just the jobs that --against says it does" {
    while read -r options; do
        # shellcheck disable=SC2086 # several words
        sbatch --begin=now+1day -p gpu -t 5 -o /dev/null $options --wrap true
    done <<'END'
--mem=100G
--gres=gpu:2 --mem-per-gpu=100G
--mem-per-cpu=10G -c 10
--mem-per-cpu=10G -n 10
--mem-per-cpu=10G -n 10 -N 1
-n 32
-c 32
END
    { scontrol show partition && scontrol show node; } >before
    scontrol show job >backlog
    scontrol update PartitionName=gpu MaxMemPerNode=64000
    run -1 --separate-stderr jm-match --partitions live --against before backlog
    lost=$(field .id | xargs)
    ids=$(squeue -h -t pending -o %i | paste -sd,)
    scontrol update JobId="$ids" StartTime=now || true # it complains of each job that cannot start
    only_stranded_remain() { [ "$(squeue -h -j "$ids" -o %r | sort -u)" = MaxMemPerLimit ]; }
    eventually only_stranded_remain
    stranded=$(squeue -h -j "$ids" -S i -o %i | xargs)
    scancel -u "$(id -un)"
    scontrol update PartitionName=gpu MaxMemPerNode=0
    same "$lost" "$stranded"
}

@test "the backlog that scontrol shows is matched as it is" {
    long=$(send -t 20-0) held=$(send -H)
    scontrol show job >backlog
    { scontrol show partition && scontrol show node; } >cluster
    run -1 --separate-stderr jm-match --partitions cluster backlog
    same "$(field '[.id, .verdict]')" "[\"$long\",\"nowhere\"] [\"$held\",\"fits\"]"
}

@test "a heterogeneous job is listed, and one part that cannot start stops all of it" {
    id=$(sbatch --parsable -o /dev/null -t 3-0 : -t 10 -p long --wrap true)
    eventually has_reason "$id" PartitionTimeLimit
    same "$(why .verdict "$id") $(why .verdict "$id+0")" '"nowhere" "nowhere"'
    has "$(jm-status --mine --state pending -o id)" "$id+0" "$id+1"
}

@test "in a backlog, a least time counts, tasks may spread, and what Slurm holds back is told" {
    least=$(send -H -t 3-0 --time-min 1-0) spread=$(send -H -p short -n 40)
    stuck=$(send -d "afterok:$least")
    scontrol update PartitionName=short MaxCPUsPerNode=32
    scontrol show job >backlog
    scancel "$least"
    eventually has_reason "$stuck" DependencyNeverSatisfied
    run --separate-stderr jm-match --partitions live backlog
    scontrol update PartitionName=short MaxCPUsPerNode=UNLIMITED
    same "$(field "select(.id == \"$least\" or .id == \"$spread\").verdict")" '"fits" "fits"'
    has "$(scontrol show job "$stuck" | jm-match --partitions live)" "Slurm holds it back: DependencyNeverSatisfied"
}
