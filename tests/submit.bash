# shellcheck shell=bash disable=SC2154 # bats sets $output
# For the suites of jm-submit and its companions.

# shellcheck disable=SC2016 # it must stay text
HOSTILE=$'-a b\'c"d $(touch leak) `touch leak` $$(x) %x #e \\f\n#SBATCH -c 9\n\033[2J'

# job [JSON]: a job record that runs /bin/true, with these keys changed.
job() { jq -cn "{kind: \"job\", executable: \"/bin/true\"} + ${1:-null}"; }

# hostile_jobs COUNT [JSON]: jobs that print their argument, $NOTE and a shipped file. No. 2 fails.
hostile_jobs() {
    mkdir -p 'in put'
    printf payload >'in put/-data'
    # shellcheck disable=SC2016 # for the job's shell
    printf '%s\n' '#!/bin/sh' 'printf "%s|%s|%s" "$1" "$NOTE" "$(cat ./-data)"' \
        'echo "$JOBID" >"result.$2"' '[ "$1" != 2 ]' >run.sh
    jq -cn --arg text "$HOSTILE" "range($1) | {kind: \"job\", name: \"\\(.) \\(\$text)\",
        executable: \"run.sh\", arguments: \"\\(.) '%j'\", environment: {NOTE: \$text},
        input_sandbox: [\"in put/-data\"], output_sandbox: [\"std.out\", \"result.%j\"]} + ${2:-null}"
}

# check_hostile RECEIPTS: the three hostile jobs end as they should, and their output is intact.
check_hostile() {
    local id number=0
    run -1 jm-status --wait <"$1"
    same "$(field '[.state, .exit_code]')" '["done",0] ["done",0] ["failed",1]'
    run -0 jm-output -D out <"$1"
    while read -r id; do
        same "$(cat "out/$id/std.out")" "$number|$HOSTILE|payload"
        same "$(cat "out/$id/result.$id")" "$id"
        number=$((number + 1))
    done < <(jq -r 'select(.kind == "receipt").id' "$1")
    same "$number $(find . -name leak)" "3 "
}

# enter_hostile_directory: go on in one whose name would upset a pattern, a macro or a shell.
enter_hostile_directory() {
    # shellcheck disable=SC2016 # it must stay text
    local name='it'\''s "100%j" $(touch leak) [a]*'
    mkdir -m 777 "$name" && cd "$name" || return
}

# fake NAME SCRIPT: put a command first on PATH. It may run the real one as "$real".
fake() {
    local folder=${FAKES:-$BATS_TEST_TMPDIR/fakes}
    mkdir -p "$folder"
    rm -f "$folder/$1"
    hash -r
    printf '#!/bin/sh\nreal=%s\n%s\n' "$(command -v "$1")" "$2" >"$folder/$1"
    chmod +x "$folder/$1"
    PATH=$folder:$PATH
}
unfake() { rm -r "${FAKES:-$BATS_TEST_TMPDIR/fakes}" && hash -r; }

# eventually COMMAND...: wait until it succeeds.
eventually() {
    for _ in $(seq 600); do
        "$@" && return
        sleep 0.1
    done
    return 1
}

unfinished() { find "$XDG_STATE_HOME/jm" -name 'unfinished-*'; }

# age_journal SECONDS: make the unfinished sends that much older.
age_journal() {
    local file
    file=$(unfinished)
    jq -c "if .kind == \"intent\" then .time -= $1 else . end" "$file" >"$BATS_TEST_TMPDIR/aged"
    cat "$BATS_TEST_TMPDIR/aged" >"$file"
}

# fake_rows NAME FILE: make squeue or sacct list FILE, whose lines are as for tests/servers/slurm-rows.
fake_rows() { fake "$1" "exec $ROOT/tests/servers/slurm-rows \"\$@\" <'$(realpath "$2")'"; }

# forget_jobs: Slurm no longer knows any job, as on a cluster with no accounting some minutes later.
forget_jobs() {
    fake squeue 'echo "slurm_load_jobs error: Invalid job id specified" >&2; exit 1'
    fake sacct 'echo "Slurm accounting storage is disabled" >&2; exit 1'
}

forget_ends() { rm -r "$XDG_STATE_HOME/jm/ends"; }

# has_state STATE WORD...: the jobs that the words select are all in that state.
has_state() { [ "$(jm-status -o state --no-header "${@:2}" 2>/dev/null | sort -u)" = "$1" ]; }

# is_gone PID
is_gone() { ! grep -qs '^[0-9]* (.*) [^Z]' "/proc/$1/stat"; }

# why FILTER WORD...: what jq makes of the answers of --why for the jobs that the words select.
why() { jm-status --why "${@:2}" | jq -c "select(.kind == \"match\") | $1"; }
