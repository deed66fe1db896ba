#!/usr/bin/env bats
# The manual, the README and --help describe the tools as they are.
load ../common

tools() { basename -s .c "$ROOT"/cmd/*.c; }

@test "the examples of each page print what it shows" {
    total=0
    for page in "$ROOT"/man/*.[157] "$ROOT/README.md"; do
        count=$("$BATS_TEST_DIRNAME/run-examples" "$page")
        total=$((total + count))
    done
    ((total > 25))
}

@test "mandoc finds nothing to say about the pages" {
    cd "$JM_BUILD/man" # where it looks for the pages that are referred to
    run mandoc -T lint ./*.[157]
    # The pages of other projects need not be installed.
    same "$(grep -vE '(not found: Xr|mandoc.db lacks) ([^j]|jq)' <<<"$output")" ""
}

@test "each option is in its tool's page" {
    for tool in $(tools); do
        page=$(mandoc -T ascii -O width=999 "$JM_BUILD/man/$tool.1" | sed 's/.\x08//g')
        options=$("$tool" --complete "$tool" -- | cut -f 1 | grep -vx 'nothing\|--help\|--version')
        for option in ${options:?}; do
            grep -qE -- "$option\\b" <<<"$page" || { echo "$tool.1 lacks $option" && false; }
        done
    done
}

@test "each --help fits two screens and ends with examples" {
    for tool in $(tools); do
        run -0 "$tool" --help
        ((${#lines[@]} <= 64))
        has "$output" "Examples:"
        has "${lines[-1]}" jm-
        same "$tool: $(grep '.\{81\}' <<<"$output")" "$tool: "
    done
}

@test "each rule is in the linter's page, and each attribute in jm-jdl(5)" {
    for rule in $(jm-jdl-lint --list-rules | cut -d ' ' -f 1); do
        grep -q "^.It Cm $rule " "$JM_BUILD/man/jm-jdl-lint.1"
    done
    for attribute in $(jm-normalize --complete --set '' | sed 1d); do
        grep -q "^.It Ic.*\\b$attribute\\b" "$ROOT/man/jm-jdl.5"
    done
    [ -n "$rule" ] && [ -n "$attribute" ]
}

@test "every tool gives the Makefile's version, which heads the changelog" {
    version=$(sed -n 's/^VERSION = //p' "$ROOT/Makefile")
    for tool in $(tools); do
        same "$("$tool" --version)" "jm $version"
    done
    has "$(grep -m 1 '^## ' "$ROOT/CHANGELOG.md")" "$version"
}

@test "the demo does the main job, within two screens" {
    run -0 on_terminal "$EXAMPLES/demo"
    has "$output" '$ jm-jdl-lint' '$ jm-match' '$ jm-submit' '$ jm-mem' late-directive \
        "JobId=4711 Partition=long" "attempt 2 gets --time 2s" "nap: --mem" "16 GiB"
    (($(wc -l <<<"$output") <= 80))
}
