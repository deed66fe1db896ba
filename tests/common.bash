# Loaded by every suite: the built tools on PATH, and a home and working directory of each test's own.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export ROOT DATA=$ROOT/tests/data EXAMPLES=$ROOT/man/examples JM_BUILD=${JM_BUILD:-$ROOT/build}
export PATH=$JM_BUILD/bin:$PATH LC_ALL=C.UTF-8
export SLURM_CONF=${SLURM_CONF:-/dev/null} # without one, Slurm's commands ask DNS for a controller
# A sanitizer's report must not pass for one of jm's own exit statuses.
export ASAN_OPTIONS=exitcode=99:verify_asan_link_order=0 UBSAN_OPTIONS=exitcode=99:print_stacktrace=1
# shellcheck source=tests/servers/prefixes.sh
. "$ROOT/tests/servers/prefixes.sh"

isolate() {
    export HOME=$BATS_TEST_TMPDIR/home
    export XDG_STATE_HOME=$HOME/state JM_CONFIG=$HOME/config.json
    unset XDG_CONFIG_HOME XDG_CACHE_HOME NO_COLOR COLUMNS
    mkdir -p "$HOME" "$BATS_TEST_TMPDIR/work"
    echo '{}' >"$JM_CONFIG"
    cd "$BATS_TEST_TMPDIR/work" || return
}

# A suite with a setup of its own calls isolate from it.
setup() { isolate; }

# same ACTUAL EXPECTED
same() {
    [ "$1" = "$2" ] || { printf 'expected: %s\n     got: %s\n' "$2" "$1" >&2 && return 1; }
}

# has TEXT PART..., lacks TEXT PART
has() {
    local text=$1 part
    shift
    for part; do
        [[ $text == *"$part"* ]] || { printf 'lacks "%s": %s\n' "$part" "$text" >&2 && return 1; }
    done
}
lacks() {
    [[ $1 != *"$2"* ]] || { printf 'has "%s": %s\n' "$2" "$1" >&2 && return 1; }
}

# field FILTER: what jq makes of the records in $output, on one line.
field() {
    # shellcheck disable=SC2154 # bats sets it
    jq -c "$1" <<<"$output" | paste -sd ' '
}

# on_terminal COMMAND: run a shell command on a terminal of 80 columns.
on_terminal() {
    TERM=xterm SHELL=/bin/sh script -qec "stty cols 80 -onlcr; $1" /dev/null </dev/null
}

# missing WHAT: a server is not installed. A user's run skips the test; CI's fails it.
missing() {
    [ -n "${JM_REQUIRE_SERVERS:-}" ] || skip "$1 is not installed (make test-deps)"
    echo "$1 is not installed" >&2
    return 1
}

# A suite whose name ends in 24, a link to another, runs on Slurm 24.11. For any other release, set
# SLURM_PREFIX to a folder that tests/servers/slurm-unpack has filled.
[[ ${BATS_TEST_FILENAME:-} != *24.bats ]] || export SLURM_PREFIX=$JM_NEWER_SLURM
has_slurm() { [[ -x /usr/sbin/slurmctld && (-z ${SLURM_PREFIX:-} || -e $SLURM_PREFIX/.unpacked) ]]; }

# start_slurm [OPTION...], stop_slurm: for setup_file and teardown_file. Tests then call use_slurm.
start_slurm() {
    has_slurm || return 0
    SLURM_DIR=$(mktemp -d /tmp/jm-slurm.XXXXXX) # short, since it holds sockets
    export SLURM_DIR
    "$ROOT/tests/servers/slurm-sandbox" start "$SLURM_DIR" "$@" >/dev/null 3>&-
}
use_slurm() {
    [ -n "${SLURM_DIR:-}" ] || missing Slurm
    eval "$("$ROOT/tests/servers/slurm-sandbox" env "$SLURM_DIR")"
}
stop_slurm() {
    [ -n "${SLURM_DIR:-}" ] || return 0
    "$ROOT/tests/servers/slurm-sandbox" stop "$SLURM_DIR" && rm -rf "$SLURM_DIR"
}

# start_pool, stop_pool: an HTCondor pool for one test, which then works in its folder.
start_pool() {
    [ -x "$CONDOR_PREFIX/usr/sbin/condor_master" ] || missing HTCondor
    pool=$(mktemp -d /tmp/jm-condor.XXXXXX)
    chmod 755 "$pool"
    "$ROOT/tests/servers/condor-sandbox" start "$pool" "$CONDOR_PREFIX/usr" >/dev/null 3>&-
    # shellcheck disable=SC1091 # the sandbox writes it
    . "$pool/env"
    cd "$pool/work" || return
}
stop_pool() {
    [ -z "${pool:-}" ] || { "$ROOT/tests/servers/condor-sandbox" stop "$pool" && rm -rf "$pool"; }
}
