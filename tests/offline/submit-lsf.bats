#!/usr/bin/env bats
# The target lsf, on a stand-in: LSF itself cannot be had.
load ../common
load ../submit
load ../lsf

setup() {
    isolate
    use_lsf
}

@test "like jobs go as one array, with their text intact" {
    enter_hostile_directory
    hostile_jobs 3 | jm-submit -T lsf >receipts
    same "$(jq -r .id receipts | xargs)" "7001[1] 7001[2] 7001[3]"
    check_hostile receipts
}

@test "the request is in the site's terms" {
    jm-submit -T lsf --option reserve=per_task --option platforms=EL9=el9 -q normal --native '-P physics' \
        --cpus 4 --mem 2000M --time 2h30m20s --gpus 1 --platform EL9 --exec true
    has "$(stored '.[0].words | join("|")')" \
        '|-n|4|-R|span[hosts=1] rusage[mem=500MB]|-hl|-M|2000MB|-W|151|-gpu|num=1/host|-R|select[(el9)]|-q|normal|-P|physics'
    run -1 jm-submit -T lsf --native -P --exec true
    has "$output" "requires an argument"
    run -0 jm-submit -T lsf --cpus 4 --mem 2000M --exec true
    has "$output" "jm-mem --learn"
    for flag in '-M 5' -n4 '-R rusage[mem=5]' '-R "span[ptile=1]"' -K; do
        run -1 jm-submit -T lsf --mem 1G --native "$flag" --exec true
        has "$output" "would override"
    done
}

@test "an array is split at the site's limit, and a refusal is in LSF's words" {
    run -0 jm-submit -T lsf <<<'Executable = "/bin/true"; Parameters = 5;'
    same "$(field .id)" '"7001[1]" "7001[2]" "7001[3]" "7001[4]" "7002"'
    run -1 jm-submit -T lsf -q nowhere --exec true
    has "$output" "Bad argument for option -q. Job not submitted." "no job was sent"
}

@test "states, reasons and limits are read" {
    job '{memory_bytes: 1073741824, wall_time_s: 600} + ({}, {}, {}, {})' | jm-submit -T lsf -q waiting
    change '.[1].STAT = "PSUSP" | .[2, 3].STAT = "EXIT" | .[2].EXIT_REASON = "TERM_MEMLIMIT: job killed"
        | .[3].EXIT_REASON = "job killed after reaching LSF run time limit"'
    run -1 jm-status -T lsf '7001['{1,2,3,4}']' 7001 9
    same "$(field '[.state, .options]')" \
        '["pending",null] ["held",null] ["failed","--mem 2G"] ["failed","--time 20m"] ["pending",null] ["unknown",null]'
    has "$output" "Not enough job slot"
    LSB_BJOBS_DISPLAY_ENH=Y run -0 jm-status '7001[2]'
    same "$(field .state)" '"held"'
    echo down >"$LSF_ENVDIR/fault"
    run -3 --separate-stderr jm-status 7001
    same "$output" ""
}

@test "jm-kill never asks for job 0, and reports what LSF did" {
    job '({}, {}, {})' | jm-submit -T lsf -q waiting
    run -1 jm-kill -T lsf 0 '7001[0]'
    change '.[1].foreign = true'
    run -1 jm-kill '7001[1]' '7001[2]'
    same "$(field .result) $(stored '.[].STAT' | xargs)" '"killed" "failed" EXIT PEND PEND'
    has "$output" "User permission denied"
}

@test "after a lost reply or request, --resume leaves one job" {
    for fault in reply request; do
        rm -f "$LSF_ENVDIR/jobs.json"
        echo $fault >"$LSF_ENVDIR/fault"
        run -3 jm-submit -T lsf -q waiting --exec true
        rm "$LSF_ENVDIR/fault"
        age_journal 10
        run -0 jm-submit --resume
        same "$(field .id) $(stored length)" '"7001" 1'
    done
}

@test "a job with the same number, here or on another cluster, is left alone" {
    jm-submit -T lsf -q waiting --exec true >receipt
    echo other >"$LSF_ENVDIR/cluster"
    run -1 jm-kill <receipt
    has "$output" "cluster is main, which cannot be reached from other"
    rm "$LSF_ENVDIR/cluster"
    change '.[0].JOB_DESCRIPTION = ""'
    run -1 jm-kill <receipt
    has "$output" "gone to another job"
    same "$(stored '.[].STAT')" PEND
}

@test "bsub's answer is not hidden by the environment, and too large an array is split" {
    BSUB_QUIET=y run -0 --separate-stderr jm-submit -T lsf --option max_array=6 <<<'Executable = "/bin/true"; Parameters = 6;'
    same "$(field .id)" '"7001[1]" "7001[2]" "7001[3]" "7002[1]" "7002[2]" "7002[3]"'
}

@test "a script goes with its own directives, and --mine finds its tasks" {
    printf '#!/bin/sh\n#BSUB -J "own[2-3]"\n#BSUB -n 2 -W 30\necho hello\n' >job.sh
    jm-submit -T lsf --time 1h job.sh >receipts
    same "$(jq .id receipts | paste -sd " ")" '"7001[2]" "7001[3]"'
    has "$(stored '.[0].words | join("|")')" '|-W|60'
    same "$(jm-status -T lsf --mine -o id --no-header | xargs)" "7001[2] 7001[3]"
}

@test "overrides keep a script's hosts and its other requirements" {
    # flags DIRECTIVES OPTION...: what bsub gets beside the job's name and mark.
    flags() {
        printf '#!/bin/sh\n#BSUB %s\nblaunch true\n' "$1" >job.sh
        jm-submit -T lsf --dry-run "${@:2}" job.sh 2>&1 | sed -n "s/^bsub .* -Jd [a-z]* //; T; s/ <<.*//p"
    }
    spread='-n 16 -R "span[ptile=4] select[avx] rusage[mem=1GB:tmp=5]"'
    same "$(flags "$spread" --mem 8G)" "-R 'span[ptile=4] select[avx] rusage[mem=2048MB:tmp=5]' -hl -M 8192MB"
    has "$(flags "$spread" --mem 8G --option reserve=per_task)" 'rusage[mem=512MB:tmp=5]'
    same "$(flags "$spread" --gpus 8)" "-gpu num=2/host"
    has "$(flags '-n 8 -R rusage[mem=1GB/task]' --mem 4G)" "-R 'rusage[mem=512MB/task]' -hl"
    same "$(flags '-R select[avx]' --cpus 4 --mem 1G)" \
        "-n 4 -R 'select[avx]' -R 'span[hosts=1]' -R 'rusage[mem=1024MB]' -hl -M 1024MB"
    same "$(flags '-n 8' --mem 4G)" ""
    run -1 jm-submit -T lsf --mem 4G job.sh
    has "$output" "any number of hosts"
}

@test "bsub does not see a faulty directive that an override replaces" {
    printf '#!/bin/sh\n#BSUB -W 1:00:00 -P physics -M lots -n 1\ntrue\n' >job.sh
    run -0 jm-submit -T lsf --dry-run --time 1h --mem 1G job.sh
    same "$(grep '^#BSUB' <<<"$output" | xargs)" "#BSUB -P physics -n 1"
}
