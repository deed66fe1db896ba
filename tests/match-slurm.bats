# jm-match --partitions, against a real Slurm that enforces its limits, and on saved text.
# shellcheck disable=SC2154 # bats sets $stderr
load common

setup_file() {
    {
        "$ROOT/tests/servers/slurm-sandbox" layout
        echo 'PartitionName=thin Nodes=cn01 MaxMemPerCPU=1000'
        echo 'PartitionName=rich Nodes=smt01 DefMemPerCPU=9000'
        echo 'PartitionName=capped Nodes=cn01 MaxCPUsPerNode=8 DefMemPerCPU=1000'
        echo 'EnforcePartLimits=ALL'
    } >"$BATS_FILE_TMPDIR/layout"
    start_slurm --layout "$BATS_FILE_TMPDIR/layout"
}

teardown_file() { stop_slurm; }

saved() { cat "$DATA"/partitions/scontrol-{partition,node}.txt; }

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
--gpus 4 --mem 1G|--gres=gpu:4 --mem=1G
--gpus 5 --mem 1G|--gres=gpu:5 --mem=1G
--platform EL8 --mem 200000M|-C el8 --mem=200000M
EOF
}

@test "saved text gives blockers and advice, and one node must have it all" {
    run -1 jm-match --partitions <(saved) -q batch --option platforms=EL8=el8 -n --platform EL8 --mem 200000M
    same "$(field '[.advice[].changes[].line]')" '["--mem 192000M"]'
    run -1 jm-match --partitions <(saved) -q 'lo*' -n --time 20d
    same "$(field '[.blockers[].offer_s, .advice[].changes[].line]')" '[1209600,"--time 14d","MaxTime=28800"]'
}

@test "a partition that is down takes jobs with a warning, and a drained one takes none" {
    run -0 jm-match --partitions <(saved | sed s/State=UP/State=DOWN/) -q batch -n
    has "$(field .warnings)" "batch is DOWN"
    run -1 jm-match --partitions <(saved | sed s/State=UP/State=DRAIN/) -q batch -n
    same "$(field '.advice[].changes[].line')" '"State=UP"'
}

@test "a choice of platforms is refused if no node has one of their features" {
    run -1 jm-match --partitions <(saved) --option platforms=A=el7 --option platforms=B=el8 -n --platform A,B
    has "$(field '[.verdict, .reason]')" refused el7
}

@test "work counts as seconds unless a power converts it" {
    run -1 jm-match --partitions <(saved) -q batch <<<'Executable = "x"; CPUTime = 400000;'
    has "$(field .warnings)" --power
    run -0 jm-match --partitions <(saved) -q batch --power 10 <<<'Executable = "x"; CPUTime = 400000;'
}

@test "a partition inherits the cluster's memory limit" {
    run -0 jm-match --partitions <(saved) -q bigmem -n --mem 1T
    run -1 jm-match --partitions <(echo 'MaxMemPerNode           = 500000' && saved) -q bigmem -n --mem 1T
}

@test "text that lacks nodes or is cut is an error, and no verdict" {
    run -1 --separate-stderr jm-match --partitions "$DATA/partitions/scontrol-partition.txt" -n
    has "$stderr" "scontrol-partition.txt:1:" "scontrol show node"
    same "$output" ""
    run -1 jm-match --partitions <(saved | head -n -12) -n
    has "$output" cut
}

@test "a Slurm that does not answer is a failure of I/O" {
    run -3 jm-match --partitions live -n
    has "$output" scontrol
}
