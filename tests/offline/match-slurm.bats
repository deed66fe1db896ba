# jm-match --partitions, on saved text.
# shellcheck disable=SC2154 # bats sets $stderr
load ../common

saved() { cat "$DATA"/partitions/scontrol-{partition,node}.txt; }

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

@test "a platform that is mapped to nothing runs on any node" {
    run -0 jm-match --partitions <(saved) -q batch --option platforms=EL9= -n --platform EL9
    same "$(field .resources)" '["batch"]'
    run -0 jm-submit -T slurm --dry-run --option check_partition=no --option platforms=EL9= \
        --platform EL9 --exec true
    has "$output" sbatch
    lacks "$output" --constraint
}

@test "a node that scontrol hides leaves the rest to be matched" {
    run -0 jm-match --partitions <(saved | sed 's/ Nodes=cn\[01-03\]/ Nodes=cn[01-04]/') -q batch -n --mem 1G
    run -1 jm-match --partitions <(saved | sed 's/ Nodes=cn\[01-03\]/ Nodes=cn[01-04]/') -q batch -n --time 9d
    same "$(field '[.blockers[].check]')" '["time"]'
}

@test "a job whose only nodes are drained is told so" {
    run -0 jm-match --partitions <(saved | sed -E 's/State=(IDLE|MIXED|ALLOCATED)/State=IDLE+DRAIN/') -q gpu -n --gpus 1
    has "$(field .warnings)" drained
}

@test "a slurm.conf is named as such" {
    run -1 jm-match --partitions <(echo ClusterName=x; "$ROOT/tests/servers/slurm-sandbox" layout) -n
    has "$output" slurm.conf
}

@test "memory does not grow as partitions times nodes" {
    [[ $JM_BUILD != *asan* ]] || skip "the sanitizers take memory of their own"
    {
        partition=$(saved | awk -v RS= 'NR == 1' | paste -sd' ' | sed 's/ Nodes=[^ ]*/ Nodes=n[1-20000]/')
        for p in {1..500}; do echo "${partition/=batch/=p$p}"; done
        awk -v RS= 'NR == 1 { gsub(/\n/, " "); for (n = 1; n <= 20000; n++) { $1 = "NodeName=n" n; print } }' \
            "$DATA/partitions/scontrol-node.txt"
    } >large
    /usr/bin/time -o kib -f %M jm-match --partitions large -n --mem 1G >result
    same "$(jq '.resources | length' result)" 500
    (($(<kib) < 32768))
}
