#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets stderr
# What holds for every tool: input, output, exit status, limits and the configuration.
load ../common

JOB='Executable = "/bin/true";'

@test "sizes and durations agree with plain arithmetic" {
    "$JM_BUILD/tests/unit/units"
}

@test "a size or a duration that could mean two things is bad usage, and says why" {
    run -2 jm-normalize -n --mem 4096
    has "$output" "has no unit"
    run -2 jm-normalize -n --mem 8,5G
    has "$output" comma
    run -2 jm-normalize -n --mem 99999999999P
    has "$output" "too large"
    for time in 90 1:30; do
        run -2 jm-normalize -n --time "$time"
        has "$output" "different schedulers"
    done
    run -0 jm-normalize -n --mem '1.5 GiB' --time 1-02:00:01
    same "$(field '[.memory_bytes, .wall_time_s]')" '[1610612736,93601]'
}

@test "one bad file is reported with its place, and the others go on" {
    echo "$JOB" >good.jdl
    echo 'Executable = "open;' >bad.jdl
    run -1 --separate-stderr jm-normalize good.jdl bad.jdl absent.jdl . good.jdl
    same "$(field .kind)" '"job" "error" "error" "error" "job"'
    has "$stderr" "bad.jdl:1:14: this string has no closing quote" "absent.jdl: cannot open" \
        ".: is a directory"
}

@test "a fault travels down a pipe" {
    run -1 --separate-stderr sh -c 'echo "A = {" | jm-normalize 2>/dev/null | jm-normalize'
    same "$(field .kind)" '"error"'
    has "$stderr" "earlier in the pipe"
}

@test "records may be lines, indented objects or one array, with CRLF or a byte-order mark" {
    printf '%s\n' '{"kind":"job","name":"a}"}' '{"kind":"job","name":"b"}' >records
    for form in 'sed "s/}$/,\"cpus\":4.0}/" records' 'jq . records' 'jq -s . records' 'jq -cs . records' 'sed "s/$/\r/" records' \
        'printf "\357\273\277\n"; cat records'; do
        run -0 sh -c "{ $form; } | jm-normalize"
        same "$(field .name)" '"a}" "b"'
    done
}

@test "a cut, misspelt or mistyped record is an error, and the next one is read" {
    run -1 --separate-stderr jm-normalize <<'END'
{"kind":"job","name":"cut
{"kind":"job","memory_byte":1}
{"kind":"job","cpus":"4"}
{"kind":"job","cpus":1,"cpus":2}
{"kind":"receipt"}
{"kind":"job","name":"sound"}
END
    same "$(field 'select(.kind == "job").name')" '"sound"'
    has "$stderr" ":1: this record is cut" ":2: a job has no key 'memory_byte'; did you mean" \
        ":3: 'cpus' must be an integer" ":4:" ":5: this is a receipt record"
}

@test "after 20 messages about a file the rest are counted" {
    run -1 --separate-stderr sh -c 'yes "{\"kind\":\"job\",\"x\":1}" | head -n 50 | jm-normalize'
    same "$(wc -l <<<"$stderr")" 21
    has "$stderr" "30 more faults"
}

@test "binary, oversized and deeply nested input is refused in a few words" {
    printf 'Executable = "a\0b";' >nul
    echo "$JOB" | iconv -t UTF-16 >utf16
    { printf 'A = "' && head -c 17M /dev/zero | tr '\0' x; } >long
    { printf 'A = ' && head -c 100000 /dev/zero | tr '\0' '{'; } >deep
    { printf '{"extra":' && head -c 100000 /dev/zero | tr '\0' '['; } >deep-json
    echo "$JOB Parameters = 1000001;" >many
    for tool in jm-normalize jm-jdl-lint "jm-match --grid $DATA/jdl/grid.cfg" "jm-submit -T local"; do
        for case in "nul:NUL byte" "utf16:UTF-16" "long:limit of 16 MiB" "deep:limit of 32" \
            "many:limit of 1000000" "deep-json:"; do
            # shellcheck disable=SC2086 # the tool and its options
            run -1 $tool "${case%%:*}"
            has "${output//$'\n'  / }" "${case#*:}"
            ((${#output} < 2000))
        done
    done
}

@test "a full disk gives a message and status 3" {
    echo "$JOB Sites = x;" >job.jdl
    for command in 'jm-normalize job.jdl' 'jm-jdl-lint job.jdl' 'jm-mem 4G' 'jm-mem --help' \
        'yes 4G | jm-mem'; do
        run -3 sh -c "$command >/dev/full"
        has "$output" "No space left"
    done
}

@test "a closed pipe ends a tool quietly, even if SIGPIPE was ignored" {
    run -0 --separate-stderr sh -c 'trap "" PIPE; jm-normalize | head -n 1' <<<"$JOB Parameters = 1000000;"
    same "$(field .kind)$stderr" '"job"'
}

@test "a result is written before more input comes" {
    mkfifo in out
    jm-normalize <in >out 3>&- &
    exec 7>in 8<out
    echo "[ $JOB ]" >&7
    read -r -t 20 line <&8
    exec 7>&- 8<&-
    wait $!
    has "$line" /bin/true
}

@test "control characters from the input do not reach the terminal" {
    printf 'Executable = "x"; CPUTime = "\033[2J\302\233";' >job.jdl
    for command in jm-normalize jm-jdl-lint 'jm-jdl-lint --json' 'jm-jdl-lint --format gcc'; do
        # shellcheck disable=SC2086 # the tool and its options
        run -1 $command job.jdl
        lacks "$output" $'\033'
        lacks "$output" $'\302\233'
    done
}

@test "with no operand at a terminal, each tool says what to give" {
    for tool in jm-jdl-lint jm-normalize "jm-match --grid $DATA/jdl/grid.cfg" jm-mem \
        "jm-submit -T local" jm-output jm-kill; do
        run -2 on_terminal "$tool"
        has "$output" "${tool%% *}: "
    done
}

@test "a misspelt option or value is bad usage, with the nearest right one" {
    run -2 jm-normalize --to jdll
    has "$output" "did you mean 'jdl'?"
    run -2 jm-normalize --frobnicate
    has "$output" "jm-normalize: unrecognized option"
    run -2 jm-normalize --dirac 7 -n
    has "$output" "give 8, 9"
}

@test "the configuration gives the version, and a flag wins" {
    echo '{"dirac":8}' >"$JM_CONFIG"
    run -0 jm-normalize <<<'MaxRAM = 512;'
    same "$(field .memory_bytes)" $((512 << 30))
    run -0 jm-normalize --dirac 9 <<<'MaxRAM = 512;'
    same "$(field .memory_limit_bytes)" $((512 << 20))
}

@test "the configuration is found under XDG_CONFIG_HOME, else in the home" {
    mkdir -p xdg/jm "$HOME/.config/jm"
    echo '{"dirac":8}' >xdg/jm/config.json
    printf '\357\273\277{"dirac":"9.1.22"}\r\n' >"$HOME/.config/jm/config.json"
    unset JM_CONFIG
    XDG_CONFIG_HOME=$PWD/xdg run -0 jm-normalize -n --mem 3G --to jdl
    has "$output" "MaxRAM = 3;"
    run -0 jm-normalize -n --mem 3G --to jdl
    has "$output" "MinRAM = 3072;"
}

@test "a faulty configuration is bad usage, with its cause" {
    for case in '{"grd":"x"}|did you mean '"'grid'" '{"dirac":9,}|config.json:1:12' \
        '{"targets":{"a":{"type":"lsf","reserve":"each"}}}|per_host' \
        '{"targets":{"a":{"type":"slurm","unit":"MB"}}}|no setting '"'unit'"; do
        echo "${case%|*}" >"$JM_CONFIG"
        run -2 jm-normalize -n
        has "$output" "${case#*|}"
    done
}

@test "the configured grid file tells every tool the version" {
    echo "{\"grid\":\"$EXAMPLES/small.cfg\"}" >"$JM_CONFIG"
    echo "$JOB MaxRAM = 512;" >job.jdl
    run -0 jm-normalize job.jdl
    same "$(field .memory_bytes)" $((512 << 30))
    run -0 jm-submit -T slurm --dry-run job.jdl
    has "$output" --mem=524288M
}

@test "an option that would have no effect is refused" {
    for command in 'jm-mem --flags-for slurm -T lsf 4G' 'jm-mem --flags-for slurm --option queue=a 4G' \
        'jm-mem --flags-for htcondor --time 0s 4G' \
        'jm-submit --resume --literal'; do
        # shellcheck disable=SC2086 # the tool and its options
        run -2 $command
    done
}

@test "--learn names the target that is in use" {
    echo '{"target":"hpc","targets":{"hpc":{"type":"lsf"}}}' >"$JM_CONFIG"
    run --separate-stderr jm-mem --learn "$EXAMPLES/lsf-report.txt"
    has "$output" '{"targets":{"hpc":{"type":"lsf"'
}
