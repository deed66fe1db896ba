#!/usr/bin/env bats
# Arrays so ragged that Slurm cuts their list of tasks, on a real Slurm.
load ../common
load ../submit

setup_file() { start_slurm --acct; }
teardown_file() { stop_slurm; }

@test "each task of a list that is cut keeps its own state, by commands and by REST" {
    use_slurm
    jm-submit -T slurm --native=--hold < <(job | jq -c 'range(120) as $n | .') >receipts
    array=$(jq -r '.id | split("_")[0]' receipts | uniq)
    # shellcheck disable=SC2046 # one word for each task
    scancel $(seq -f "${array}_%g" 0 3 119)
    ids=("$array"_{1,3,118})
    run jm-status -T slurm "${ids[@]}"
    same "$(field '.state == "held"')" 'true false true'
    run jm-status -T slurmrest --option url="$SLURMRESTD_URL" "${ids[@]}"
    same "$(field '.state == "held"')" 'true false true'
}
