#!/usr/bin/env bats
# jm-mem's flags go to a real HTCondor, and come back in its listings.
load ../common
load ../mem

teardown() { stop_pool; }

@test "condor_submit takes the flags, and condor_q shows their total" {
    start_pool
    printf '%s\n' 'executable = /bin/true' 'hold = true' queue >job.sub
    jm-mem --flags-for htcondor --cpus 2 --time 1h 1.5G | xargs condor_submit job.sub
    for form in -long -json '-af:jh RequestCpus RequestMemory' '-af:jht RequestMemory RequestCpus'; do
        read -ra options <<<"$form"
        mem 0 < <(condor_q "${options[@]}")
        same "$(in_mib id cpus total_bytes basis)" '["1.0",2,1536,"requested"]'
    done
}
