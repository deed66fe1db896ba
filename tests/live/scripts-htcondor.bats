#!/usr/bin/env bats
# The reader of submit files, against a real condor_submit.
load ../common

teardown() { stop_pool; }

@test "generated submit files give condor_submit's jobs, and so do their records" {
    start_pool
    umask 022
    run -0 "$BATS_TEST_DIRNAME/check-condor-submit" 40
    read -r compared refused <<<"$output"
    ((compared > 30 && refused > 3))
}
