#!/usr/bin/env bats
load ../common

completes_in() {
    command -v "$1" >/dev/null || missing "$1"
    touch reco.jdl reco.txt grid.cfg align.sbatch align.txt
    mkdir results
    echo '{"targets":{"cluster":{"type":"slurm"}}}' >"$JM_CONFIG"
    run -0 "$BATS_TEST_DIRNAME/complete-in-shell" "$1" 'jm-jdl-lint --uns' 'jm-jdl-lint --format g' \
        'jm-jdl-lint --format=g' 'jm-jdl-lint --explain ram-u' 'jm-mem -o id,tot' 'jm-submit -T clu' \
        'jm-normalize rec' 'jm-normalize ali' 'jm-match --grid gr' \
        'jm-match --slots li' 'jm-submit --mem a' 'jm-output -D re'
    same "${output%/}" 'jm-jdl-lint --unsafe-fixes
jm-jdl-lint --format gcc
jm-jdl-lint --format=gcc
jm-jdl-lint --explain ram-unit
jm-mem -o id,total_bytes
jm-submit -T cluster
jm-normalize reco.jdl
jm-normalize align.sbatch
jm-match --grid grid.cfg
jm-match --slots live
jm-submit --mem auto
jm-output -D results'
}

@test "bash completes options, values and files" { completes_in bash; }

@test "zsh completes options, values and files" { completes_in zsh; }

@test "fish completes options, values and files" { completes_in fish; }

@test "each script names every tool" {
    for script in "$ROOT"/completions/*; do
        for source in "$ROOT"/cmd/*.c; do
            grep -qw -- "$(basename "$source" .c)" "$script"
        done
    done
}
