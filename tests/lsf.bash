# shellcheck shell=bash
# For the suites that use the stand-in for LSF.

use_lsf() {
    local name
    export LSF_ENVDIR=$BATS_TEST_TMPDIR/lsf
    mkdir "$LSF_ENVDIR"
    for name in bsub bjobs bkill bparams lsid; do
        ln -s "$ROOT/tests/servers/lsf-stand-in" "$LSF_ENVDIR/$name"
    done
    PATH=$LSF_ENVDIR:$PATH
}

# stored FILTER, change FILTER: read or rewrite the stand-in's jobs with jq.
stored() { jq -r "$1" "$LSF_ENVDIR/jobs.json"; }
change() {
    local jobs
    jobs=$(jq "$1" "$LSF_ENVDIR/jobs.json") && echo "$jobs" >"$LSF_ENVDIR/jobs.json"
}
