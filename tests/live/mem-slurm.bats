#!/usr/bin/env bats
# jm-mem on what a real Slurm prints about jobs whose requests are known.
# shellcheck disable=SC2154 # bats sets $stderr
load ../common
load ../mem

# Each job's name is its total in MiB.
submit() {
    sbatch --output /dev/null --chdir /tmp --job-name "$@" --wrap 'sleep 300' >/dev/null
}

# Succeeds once the command prints COUNT lines.
await_lines() {
    local count=$1
    shift
    for _ in {1..120}; do
        [ "$("$@" | wc -l)" -ne "$count" ] || return 0
        sleep 0.5
    done
    return 1
}

setup_file() {
    cat >"$BATS_FILE_TMPDIR/layout" <<'END'
NodeName=cn01 Sockets=2 CoresPerSocket=32 ThreadsPerCore=1 RealMemory=256000
NodeName=cn02 Sockets=2 CoresPerSocket=32 ThreadsPerCore=1 RealMemory=256000
NodeName=cn03 Sockets=1 CoresPerSocket=8 ThreadsPerCore=1 RealMemory=192000
PartitionName=batch Nodes=cn[01-02] Default=YES DefMemPerCPU=2000
PartitionName=whole Nodes=cn03
PartitionName=capped Nodes=cn[01-02] MaxMemPerCPU=4000
END
    start_slurm --acct --layout "$BATS_FILE_TMPDIR/layout"
    [ -n "${SLURM_DIR:-}" ] || return 0
    use_slurm
    submit 8192 --cpus-per-task 8 --mem 8G
    submit 65536 --cpus-per-task 8 --mem-per-cpu 8G
    submit 48324 --nodes 2 --ntasks 12 --mem-per-cpu 4027
    submit 3072 --nodes 2 --mem 1536
    submit 192000 --partition whole --mem 0
    submit 700 --mem 700 --array 1-40%1
    await_lines 6 sacct --noheader --allocations --state running
}

teardown_file() { stop_slurm; }

setup() {
    isolate
    use_slurm
}

totals_are_names() {
    same "$(field "select(.total_bytes != (.name | tonumber) * $MIB)")" ''
    [ "${#lines[@]}" -ge 6 ]
}

@test "squeue and scontrol give the totals that were asked for" {
    for command in 'squeue -O JobArrayID:|,Name:|,tres-alloc:' 'squeue -O Name,tres-alloc:50,JobID' \
        'squeue --json' 'scontrol show job' 'scontrol -o -d show job'; do
        mem 0 < <($command)
        totals_are_names
    done
}

@test "sacct gives the totals that were asked for" {
    for command in 'sacct -P -o JobID,JobName,AllocTRES,ReqMem' 'sacct -o JobID,JobName,ReqMem,MaxRSS' \
        'sacct -P --delimiter , -o JobID,JobName,ReqTRES,AllocTRES' 'sacct --json'; do
        mem 0 < <($command)
        totals_are_names
    done
    mem 0 --columns JobID,Start,JobName,MaxRSS,ReqMem < <(sacct -n -o JobID,Start,JobName,MaxRSS,ReqMem)
    totals_are_names
}

@test "the bounds from %m hold the total" {
    mem 1 < <(squeue -t running -o '%.9i %N %.8j %m %C')
    same "$(field "(.name | tonumber * $MIB) as \$asked | select(.low_bytes)
        | .low_bytes <= \$asked and \$asked <= .high_bytes")" 'true true true'
}

@test "--squeue is not misled by what a job's name holds" {
    name=$'x\r\n7|user|account|batch|RUNNING|64|1|cn01|200G|N/A|cpu=64,mem=200G,node=1|y'
    id=$(sbatch --parsable -H --mem 1G -o /dev/null -J "$name" --wrap true)
    run -0 jm-mem --squeue -- -j "$id"
    scancel "$id"
    same "$(jq -j '"\(.id) \(.total_bytes) \(.name)"' <<<"$output")" "$id 1073741824 $name"
}

@test "--squeue runs squeue, whatever the user's own format" {
    SQUEUE_FORMAT=%i mem 0 --squeue
    totals_are_names
    mem 0 --squeue --sum-by name -- --noheader --name 700
    same "$(in_mib jobs total_bytes)" '[40,28000]'
    mem 3 --squeue -- --no-such-option
    has "$stderr" 'squeue: the command failed'
}

@test "sbatch takes the flags; 4G passes a cap of 4000 MiB a CPU, and 4000M does not" {
    local id size got=()
    for size in 4G 4000M; do
        id=$(jm-mem --flags-for slurm --time 90s $size |
            xargs sbatch --parsable --partition capped --output /dev/null --chdir /tmp --wrap 'sleep 300')
        await_lines 1 squeue --noheader --states running --jobs "$id"
        mem 0 --squeue -- --jobs "$id"
        got+=("$(in_mib cpus total_bytes)")
        scancel "$id"
    done
    same "${got[*]}" '[2,4096] [1,4000]'
}

@test "a job that waits for whole nodes has only a lower bound" {
    use_slurm
    id=$(sbatch --parsable --hold --exclusive --mem-per-cpu 10M -o /dev/null --wrap 'sleep 60')
    run -1 --separate-stderr jm-mem --squeue -- -j "$id"
    same "$(field '[.total_bytes, .low_bytes > 0, .high_bytes]')" '[null,true,null]'
    scancel "$id"
}
