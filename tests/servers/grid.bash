# For the suites of the targets dirac and diracx.

# jobs_named COUNT PREFIX [KEYS]: job records PREFIX-1 and so on, with the keys of a jq object, in which . is the number.
jobs_named() {
    jq -nc --arg prefix "$2" "range(1; $1 + 1) | {kind: \"job\", name: \"\(\$prefix)-\(.)\", executable: \"/bin/echo\"} + {${3:-}}"
}

# stand_in NAME: as fake, with the script on standard input.
stand_in() { fake "$1" "$(cat)"; }

# as_victim FILE COMMAND...: run the command, with its process id in FILE.
as_victim() {
    sh -c 'echo $$ >"$0" && exec "$@"' "$@"
}
