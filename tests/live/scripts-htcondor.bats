#!/usr/bin/env bats
# The reader of submit files, against a real condor_submit.
load ../common

teardown() {
    [ -z "${pool:-}" ] || { "$ROOT/tests/servers/condor-sandbox" stop "$pool" && rm -rf "$pool"; }
}

@test "generated submit files give condor_submit's jobs, and so do their records" {
    [ -x "$CONDOR_PREFIX/usr/sbin/condor_master" ] || missing HTCondor
    pool=$(mktemp -d /tmp/jm-condor.XXXXXX)
    chmod 755 "$pool"
    "$ROOT/tests/servers/condor-sandbox" start "$pool" "$CONDOR_PREFIX/usr" >/dev/null 3>&-
    # shellcheck disable=SC1091 # the sandbox writes it
    . "$pool/env"
    umask 022
    cd "$pool/work"
    run -0 "$BATS_TEST_DIRNAME/check-condor-submit" 40
    read -r compared refused <<<"$output"
    ((compared > 30 && refused > 3))
}
