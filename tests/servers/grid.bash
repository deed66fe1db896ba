# For the suites of the targets dirac and diracx.

# jobs_named COUNT PREFIX [KEYS]: job records PREFIX-1 and so on, with the keys of a jq object, in which . is the number.
jobs_named() {
    jq -nc --arg prefix "$2" "range(1; $1 + 1) | {kind: \"job\", name: \"\(\$prefix)-\(.)\", executable: \"/bin/echo\"} + {${3:-}}"
}

# stand_in NAME: the shell script on standard input comes first on PATH, under that name.
stand_in() {
    mkdir -p "$BATS_TEST_TMPDIR/bin"
    { echo '#!/bin/bash' && cat; } >"$BATS_TEST_TMPDIR/bin/$1"
    chmod +x "$BATS_TEST_TMPDIR/bin/$1"
    PATH=$BATS_TEST_TMPDIR/bin:$PATH
}

# as_victim FILE COMMAND...: run the command, with its process id in FILE.
as_victim() {
    sh -c 'echo $$ >"$0" && exec "$@"' "$@"
}
