#!/usr/bin/env bats
# What jobs used, what they wasted, and what to ask for next.
# shellcheck disable=SC2154 # bats sets $stderr
load ../common
load ../mem

HEADING='JobID|JobName|User|State|ElapsedRaw|TimelimitRaw|MaxRSS|AllocTRES'

# ran ID NAME USER STATE SECONDS PEAK_MIB HELD_MIB: a job with a limit of one hour, and its step.
ran() {
    echo "$1|$2|$3|$4|$5|60||billing=1,cpu=1,mem=$7M,node=1"
    echo "$1.batch|batch||$4|$5||$6M|cpu=1,mem=$7M,node=1"
}

@test "steps that overlap add up, and those that follow one another do not" {
    mem 0 <<'END'
JobID|Start|End|NTasks|MaxRSS|TRESUsageInTot|AllocTRES
1|||||| cpu=4,mem=900M
1.0|2026-03-02T10:00:00|2026-03-02T10:00:09|1|100M||
1.1|2026-03-02T10:00:05|2026-03-02T10:00:20|1|110M||
1.2|2026-03-02T10:00:20|2026-03-02T10:00:30|1|120M||
2||||||cpu=4,mem=900M
2.0|2026-03-02T10:00:00|2026-03-02T10:00:09|4|160M|cpu=00:00:01,mem=200M,pages=0|
3||||||cpu=4,mem=900M
3.0|Unknown|Unknown|1|100M||
3.1|Unknown|Unknown||100M||cpu=3
END
    same "$(in_mib peak_bytes peak_high_bytes)" '[120,210] [160,200] [100,400]'
    mem 0 <<<$'JobID|AllocTRES|TRESUsageInMax\n6|cpu=4,mem=12G|\n6.batch|cpu=4,mem=12G|cpu=00:09:10,mem=2100M,vmem=2400M'
    same "$(in_mib peak_bytes peak_high_bytes)" '[2100,null]'
}

@test "a table shows the use of memory, CPU and time, and a cut time is not believed" {
    printf '%s\n' 'JobID|State|Elapsed|Timelimit|TotalCPU|MaxRSS|AllocTRES' \
        '1|COMPLETED|00:30:00|02:00:00|45:00.500||cpu=2,mem=4G' '1.batch|COMPLETED||||1G|' \
        '2|COMPLETED|10-00:00:+|UNLIMITED|00:00:00||cpu=2,mem=4G' >rows
    mem 0 rows
    same "$(field '[.elapsed_s, .wall_time_s, .cpu_s]')" '[1800,7200,2700] [null,null,null]'
    mem 0 --format text rows
    has "${lines[1]}" '#.... 25%  75%  25% of 2 h'
}

@test "sums by several columns tell what was held and what lay unused" {
    { echo "$HEADING"; ran 1 a ann COMPLETED 3600 1024 4096; ran 2 a ann OUT_OF_MEMORY 10 1 100
        ran 3 a ann COMPLETED 100 0 1000; ran 4 b ann COMPLETED 7200 100 2148; } >rows
    mem 0 --sum-by name,user rows
    same "$(field '[.name, .user, .held_mib_s, .unused_mib_s, .measured_jobs]')" \
        '["a","ann",14846600,11059200,2] ["b","ann",15465600,14745600,1]'
    mem 0 --sum-by name --format text rows
    has "${lines[1]}" 'b ' '4.2 GiB h' '4.0 GiB h' '##### 95%'
}

@test "a suggestion covers every job of a name, and its steps spare the usual one" {
    { echo "$HEADING"; for n in {1..199}; do ran "$n" "map_$n" ann COMPLETED 600 1000 64000; done
        ran 200 map-200 ann COMPLETED 900 8000 64000; ran 201 'merge (1)' ann COMPLETED 30 40 100; } >rows
    mem 0 --suggest rows
    same "$(field '[.name, .jobs, .options, (.steps_bytes | map(. / 1048576))]')" \
        '["map",200,"--mem 9600M --time 23m",[1001,8001,9600]] ["merge",1,"--mem 64M --time 1m",[64]]'
    mem 0 --suggest --format text rows
    has "$output" 'map: 200 jobs' '#################### 199' '--mem 9600M --time 23m' 'saves    85%'
}

@test "a job that was ended at a limit needs more, and one that failed early proves nothing" {
    mem 0 --suggest < <(echo "$HEADING"; ran 1 a u COMPLETED 60 300 2000; ran 2 a u OUT_OF_MEMORY 9 700 2000
        ran 3 b u COMPLETED 60 100 200; ran 4 b u TIMEOUT 3630 100 200; ran 5 c u FAILED 9 150 100)
    same "$(field .options)" '"--mem 4000M --time 2m" "--mem 128M --time 2h" "--mem 200M"'
    mem 1 --suggest < <(echo "$HEADING"; ran 1 a u FAILED 1 3 2000; ran 2 a u RUNNING 1 3 2000)
    same "$output" ''
    has "$stderr" MaxRSS
}

@test "status records serve as a listing, among receipts" {
    mem 0 --suggest <<'END'
{"kind":"receipt","id":"1"}
{"kind":"status","id":"1","job":"fit-1","state":"done","peak_bytes":104857600,"elapsed_s":100}
{"kind":"status","id":"2","job":"fit-2","state":"running","peak_bytes":904857600}
END
    same "$(field '[.name, .jobs, .options]')" '["fit",1,"--mem 1088M --time 3m"]'
}

@test "the earlier run of a requeued job counts, and a sum tells how much of it was measured" {
    run -0 jm-mem --sum-by job <<'END'
JobID|State|ElapsedRaw|MaxRSS|AllocTRES
11|REQUEUED|14||cpu=1,mem=100M,node=1
11|COMPLETED|25||cpu=1,mem=100M,node=1
11.batch|COMPLETED|25|40M|cpu=1,mem=100M,node=1
END
    same "$(field '[.held_mib_s, .measured_mib_s, .unused_mib_s]')" '[3900,2500,1500]'
}

@test "a table of use fits 80 columns, and keeps the users if they differ" {
    { echo 'JobID|User|State|ElapsedRaw|TimelimitRaw|TotalCPU|MaxRSS|AllocTRES'
        echo '4711001|annabel|COMPLETED|1800|240|45:00||cpu=2,mem=16000M'
        echo '4711001.batch||COMPLETED||||1500M|'
        echo '4711002|annabel|COMPLETED|1800|240|45:00||cpu=2,mem=16000M'; } >rows
    run -0 on_terminal 'jm-mem --color never rows'
    same "$(xargs <<<"${lines[0]}")" 'ID STATE CPUS MEMORY PEAK USE CPU TIME'
    [ "$(wc -L <<<"$output")" -le 80 ]
    sed -i '$s/annabel/bernard/' rows
    run -0 on_terminal 'jm-mem --color never rows'
    same "$(xargs <<<"${lines[0]}")" 'ID USER STATE CPUS MEMORY PEAK USE CPU TIME'
    [ "$(wc -L <<<"$output")" -le 80 ]
    run -0 on_terminal 'jm-mem --color never -o +basis,cpus rows'
    has "${lines[0]}" CPUS BASIS
    mem 0 --format text rows
    has "${lines[0]}" USER CPUS BASIS
}

@test "the largest possible limit does not overflow the spread of the peaks" {
    mem 0 --suggest --format text <<'END'
{"kind":"status","job":"a","state":"failed","cause":"memory","memory_bytes":9223372036854775807}
END
    has "${lines[1]}" 'up to  1024 PiB'
}

@test "a suggestion covers what a job that still runs has used so far" {
    run -0 jm-mem --suggest <<'END'
JobID|JobName|State|Elapsed|NTasks|MaxRSS|AllocTRES
1|fit-1|COMPLETED|00:10:00|||cpu=1,mem=16G,node=1
1.batch|batch|COMPLETED|00:10:00|1|1G|cpu=1,mem=16G,node=1
2|fit-2|RUNNING|03:00:00|||cpu=1,mem=16G,node=1
2.0|fit|COMPLETED|02:00:00|1|10G|cpu=1,mem=16G,node=1
3|new|RUNNING|03:00:00|||cpu=1,mem=16G,node=1
END
    same "$(field '[.name, .jobs, .memory_bytes / 1073741824, .wall_time_s / 60]')" '["fit",1,12,271]'
}

@test "an HTCondor job that a signal ended does not show all that it needs" {
    ad() { printf '%s\n' 'ClusterId = 7' 'JobStatus = 4' 'RequestMemory = 2048' 'ResidentSetSize_RAW = 1024' "$@"; }
    same "$(ad 'ExitCode = 0' | jm-mem --suggest | jq .memory_bytes)" 67108864
    run jm-mem --suggest < <(ad 'ExitSignal = 9')
    lacks "$output" 67108864
}

@test "a sum lists its own columns, and a pipe gets its waste with no bar" {
    has "$(jm-mem --sum-by user --list-columns)" unused_mib_s
    mem 0 --sum-by user -o waste --no-header < <(echo "$HEADING"; ran 1 a u COMPLETED 60 500 2000)
    same "$output" 75%
}
