#!/usr/bin/env bats
# One home on three real Slurm clusters. "one" and "two" share their accounting, so each can reach
# the other; "apart" cannot be reached from them. Each test gives its jobs the same number on all.
# shellcheck disable=SC2154 # bats sets $stderr
load ../common
load ../submit

SANDBOX=$ROOT/tests/servers/slurm-sandbox

# start_cluster NAME SETTINGS [OPTION]
start_cluster() {
    printf '%s\n' "ClusterName=$1" "$2" 'NodeName=cn01 CPUs=8 RealMemory=8000' \
        'PartitionName=batch Nodes=cn01 Default=YES DefMemPerCPU=100' >"$TOP/$1.layout"
    "$SANDBOX" start "$TOP/$1" --layout "$TOP/$1.layout" "${@:3}" >/dev/null 3>&-
}

setup_file() {
    has_slurm || return 0
    TOP=$(mktemp -d /tmp/jm-slurm.XXXXXX)
    export TOP
    chmod 755 "$TOP" # a later slurmrestd runs as another user
    start_cluster one '' --acct
    start_cluster two "$(grep -E '^(AccountingStorage|AuthInfo)' "$TOP/one/etc/slurm.conf")"
    start_cluster apart ''
    eventually on one scontrol -M two ping
}

teardown_file() {
    [ -n "${TOP:-}" ] || return 0
    for name in apart two one; do [ ! -e "$TOP/$name/pids" ] || "$SANDBOX" stop "$TOP/$name"; done
    rm -rf "$TOP"
}

# on CLUSTER COMMAND...: run it as on that cluster's login node.
on() { (eval "$("$SANDBOX" env "$TOP/$1")" && "${@:2}"); }
state_on() { on "$1" squeue -h -t all -j "$ID" -o %T; }

# Give jm's job on "two", and a job of sbatch's on each other cluster, the number $ID.
setup() {
    isolate
    [ -n "${TOP:-}" ] || missing Slurm
    ID=$((BATS_TEST_NUMBER * 10))
    for name in one two apart; do
        until [ "$(on $name sbatch --parsable -H -o /dev/null --wrap true)" -ge $((ID - 1)) ]; do :; done
    done
    for name in one apart; do same "$(on $name sbatch --parsable -H -o /dev/null --wrap true)" $ID; done
    on two jm-submit -T slurm --native=--hold --set JobGroup=g --exec false >receipt
    same "$(jq -r '"\(.place) \(.id)"' receipt)" "two $ID"
}

@test "a receipt's job is asked about and killed on its own cluster" {
    run -0 on one jm-kill <receipt
    same "$(state_on one) $(state_on two)" "PENDING CANCELLED"
}

@test "the accounting is asked about the job's own cluster too" {
    on one scontrol release "$ID"
    on two scontrol release "$ID"
    eventually sh -c "$TOP/one/bin/sacct -M all -n -X -j $ID -o State | xargs | grep -q 'COMPLETED FAILED'"
    rm -r jm-jobs
    in_accounting() { fake squeue true && jm-status <receipt; }
    run -1 on one in_accounting
    same "$(field '[.native_state, .exit_code]')" '["FAILED",1]'
}

@test "where its cluster cannot be reached, nothing is done" {
    on apart jm-submit -T slurm --native=--hold --exec true >>receipt
    run -1 on apart jm-kill <receipt
    has "$output" "cluster is two, which cannot be reached from apart" "no job was killed"
    run -1 on apart jm-output <receipt
    run -0 --separate-stderr on apart jm-status --recent
    same "$(field '[.place, .state]')" '["two","unknown"] ["apart","held"]'
    run -1 --separate-stderr on apart jm-kill -g g
    same "$(state_on apart) $(state_on two)" "PENDING PENDING"
}

@test "a bare id that may mean either cluster's job is not killed until the user says which" {
    run -1 on one jm-kill "$ID"
    has "$output" "--option cluster=NAME"
    run -0 --separate-stderr on one jm-status "$ID"
    same "$(field .place)" '"two"'
    same "$(state_on one) $(state_on two)" "PENDING PENDING"
    on one jm-kill -T slurm --option cluster=one "$ID"
    same "$(state_on one) $(state_on two)" "CANCELLED PENDING"
    SLURM_CLUSTERS=two on one jm-kill "$ID"
    same "$(state_on two)" CANCELLED
}

@test "SLURM_CLUSTERS sends jobs to one other cluster, which their receipts name" {
    SLURM_CLUSTERS=two on one jm-submit -T slurm --wait --exec printenv SLURM_CLUSTER_NAME >far
    same "$(jq -r .place far | xargs) $(cat "$(jq -rs '.[0].dir' far)/std.out")" "two two two"
    SLURM_CLUSTERS=one,two run -2 on one jm-submit -T slurm --exec true
}

@test "--resume sends the rest to the batch's cluster, or nowhere" {
    run -3 on two sh -c 'jm-submit -T slurm --native=--hold >/dev/full' < <(job '({name: "a"}, {name: "b", cpus: 2})')
    run -1 on apart jm-submit --resume
    has "$output" "cluster is two"
    on one jm-submit --resume
    same "$(for name in one two apart; do on $name squeue -h -n a,b -o %j | wc -l; done | xargs)" "0 2 0"
}

@test "--resume on a cluster that cannot reach the jobs leaves their retries for later" {
    run -1 on two jm-submit -T slurm --native=--hold --retry 1 --exec true
    has "$output" "go on retrying"
    run -1 on apart jm-submit --resume
    has "$output" "try there" "go on retrying"
    run -0 on two jm-submit --abandon
    has "$output" "will not be retried"
}
