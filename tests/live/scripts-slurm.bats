#!/usr/bin/env bats
# The reader of #SBATCH lines, against a real sbatch.
load ../common

setup_file() { start_slurm; }
teardown_file() { stop_slurm; }
setup() {
    isolate
    use_slurm
}

@test "generated directives are refused, or give the figures, as with sbatch" {
    run -0 "$BATS_TEST_DIRNAME/check-sbatch" 200
    read -r taken refused <<<"$output"
    ((taken > 100 && refused > 20))
}

@test "sbatch takes what --fix makes of a script that it refused" {
    for script in "$DATA"/scripts/s{41,42,43,44,45,51,57,61,67}-*; do
        cp "$script" job.sh
        run ! sbatch --test-only job.sh
        run -0 jm-jdl-lint --fix job.sh
        run -0 sbatch --test-only job.sh
    done
}

@test "the totals of GPU jobs are those that Slurm would allot" {
    for script in "$DATA"/scripts/s{18,19,20}-*; do
        run -0 sbatch --test-only "$script"
        has "$output" "using $(jm-normalize "$script" | jq .cpus) processors"
    done
}
