# jm-match --partitions, against a real Slurm that enforces its limits.
load ../common

setup_file() {
    {
        "$ROOT/tests/servers/slurm-sandbox" layout
        echo 'PartitionName=thin Nodes=cn01 MaxMemPerCPU=1000'
        echo 'PartitionName=rich Nodes=smt01 DefMemPerCPU=9000'
        echo 'PartitionName=capped Nodes=cn01 MaxCPUsPerNode=8 DefMemPerCPU=1000'
        echo 'PartitionName=whole Nodes=cn03 OverSubscribe=EXCLUSIVE DefMemPerCPU=4000'
        echo 'PartitionName=wide Nodes=cn[01-02] MinNodes=2'
        echo 'PartitionName=booked Nodes=cn01 ReqResv=YES'
        echo 'PartitionName=pergpu Nodes=gpu01 DefMemPerCPU=100 DefMemPerGPU=200000'
        echo 'PartitionName=closed Nodes=cn01 State=INACTIVE'
        echo 'EnforcePartLimits=ALL'
    } >"$BATS_FILE_TMPDIR/layout"
    start_slurm --layout "$BATS_FILE_TMPDIR/layout"
}

teardown_file() { stop_slurm; }

@test "a job fits exactly the partitions that Slurm accepts it in" {
    use_slurm
    while IFS='|' read -r ours theirs; do
        accepted=()
        for partition in $(sinfo -ho %R); do
            # A real job that never starts: --test-only overlooks the CPUs that MaxMemPerCPU adds.
            # shellcheck disable=SC2086
            if sbatch -p "$partition" -N1 -n1 $theirs --begin=now+1day --wrap true &>/dev/null; then
                accepted+=("$partition")
            fi
        done
        # shellcheck disable=SC2086
        run jm-match --partitions live --option platforms=EL8=el8 -n $ours -o resources --no-header
        same "$ours: $output" "$ours: $(IFS=, && echo "${accepted[*]}")"
    done <<'EOF'
--mem 64000M --time 30m|--mem=64000M -t30
--mem 64001M --time 1801s|--mem=64001M -t31
--mem 256001M --cpus 64|--mem=256001M -c64
--mem 1G --cpus 65|--mem=1G -c65
--mem 1G --cpus 9|--mem=1G -c9
--cpus 28|-c28
--cpus 29|-c29
--gpus 2 --mem 1G|--gres=gpu:2 --mem=1G
--gpus 4 --mem 1G|--gres=gpu:4 --mem=1G
--gpus 5 --mem 1G|--gres=gpu:5 --mem=1G
--platform EL8 --mem 200000M|-C el8 --mem=200000M
EOF
}

@test "a type of GPU, and nodes that are listed or excluded, count as they do for Slurm" {
    use_slurm
    while read -r directives; do
        printf '#!/bin/sh\n#SBATCH --mem=1G %s\nsrun true\n' "$directives" >job.sh
        theirs=nowhere
        # A real job, since --test-only adds no nodes to those that are listed.
        if sbatch --begin=now+1day job.sh &>/dev/null; then theirs=fits; fi
        run jm-match --partitions live job.sh -o verdict --no-header
        same "$directives: $output" "$directives: $theirs"
        echo "$theirs" >>seen
    done <<'EOF'
-p gpu --gres=gpu:a100:2
-p gpu --gres=gpu:a100
-p gpu --gres=gpu:v100:1
-p gpu --gpus=a100:4
-p gpu --gpus=v100:1
-p gpu --gpus=8
-p gpu --gpus-per-node=h100:1
-p gpu -n2 --gpus-per-task=v100:1
-p batch -w cn02
-p batch -w cn99
-p batch -w gpu01
-p batch -w cn[01-02]
-p long -w cn[02-03]
-p batch -N3 -w cn02
-p batch -n100 -w cn02
-p batch -N1 -n100 -w cn02
-p batch -w cn01 -C el8
-p batch -w cn03 -C el8
-p batch -x cn[01-02]
-p batch -x cn[01-03]
-p batch -N2 -x cn[01-02]
EOF
    same "$(sort -u seen | xargs)" "fits nowhere"
}
