#!/usr/bin/env bats
# jm-mem for LSF, whose samples follow its documentation, and for HTCondor, whose are recorded.
# shellcheck disable=SC2154 # bats sets $stderr
load ../common
load ../mem

PER_TASK=(--option unit=MB --option reserve=per_task)

excerpt() {
    printf '%s\n' "$1" 'Resource usage summary:' "    Max Memory :  $2" "    Total Requested Memory :  $3"
}

@test "a job report gives the reservation, the peak, and the limit that killed the job" {
    mem 0 "$DATA"/lsf/report-{no-usage,over-request-not-killed,per-host-flat-limit,runlimit-two-hosts}.txt
    same "$(in_mib id cpus nodes total_bytes peak_bytes limit_bytes)" \
        '["5005",1,1,20480,null,null] ["5003",2,1,1000,3300,null] ["5002",8,1,16000,2071,2000] ["5004[7]",8,2,12000,900,null]'
}

@test "reports are found among a job's own output" {
    printf '%s\n' '{"loss":1}' 'JobID ReqMem' 42 TERM_MEMLIMIT |
        cat - "$DATA/lsf/report-two-appended-old-layout.txt" >"$BATS_TEST_TMPDIR/job.out"
    mem 0 "$BATS_TEST_TMPDIR/job.out"
    same "$(in_mib id state peak_bytes)" '["5006","DONE",1190] ["5007","EXIT",640]'
}

@test "excerpts are read, quoted or not, and a bad size in one is a fault" {
    mem 0 < <(excerpt 'Exited with exit code 1.' '128 MB' '768.00 MB' | sed 's/^/> /'; excerpt '' '1 GB' '2 GB')
    same "$(in_mib id total_bytes peak_bytes)" '[null,768,128] [null,2048,1024]'
    mem 1 < <(excerpt '' '1,5 GB' '2 GB')
    has "$stderr" "<stdin>:3: cannot read '1,5 GB'"
}

@test "bjobs needs the site's settings, and gives bounds with only its unit" {
    mem 1 "$DATA/lsf/bjobs-o-memory.txt"
    same "$(in_mib total_bytes low_bytes peak_bytes limit_bytes)" '[null,null,1536,8192] [null,null,null,500] [null,null,373,null]'
    has "$stderr" '--option unit=' --learn
    mem 1 --option unit=MB "$DATA/lsf/bjobs-o-memory.txt"
    same "$(in_mib total_bytes low_bytes high_bytes)" '[null,2048,8192] [null,null,null] [4096,null,null]'
    echo '{"target":"hpc","targets":{"hpc":{"type":"lsf","unit":"MB","reserve":"per_task"}}}' >"$JM_CONFIG"
    mem 1 "$DATA/lsf/bjobs-o-memory.txt"
    same "$(in_mib total_bytes)" '8192 null 4096'
}

@test "bjobs is read with blanks between columns, and as JSON" {
    mem 0 "${PER_TASK[@]}" <<'END'
JOBID JOB_NAME SLOTS MAX_MEM EFFECTIVE_RESREQ
7 my fit[2] 4 1.5 Gbytes select[mem > 10] rusage[ngpus=1.00:mem=100.00]
END
    same "$(in_mib id total_bytes peak_bytes)" '["7[2]",400,1536]'
    mem 1 "${PER_TASK[@]}" <<'END'
Cannot connect to LSF. Please wait ...
{"COMMAND":"bjobs","JOBS":3,"RECORDS":[
 {"JOBID":"7","JOBINDEX":"2","EXEC_HOST":"a:a:b","EFFECTIVE_RESREQ":"rusage[mem=100.00/host] "},
 {"JOBID":"8","SLOTS":"2","EFFECTIVE_RESREQ":"rusage[mem=100.00 || mem=200.00]"},
 {"JOBID":"9","ERROR":"Job <9> is not found"}]}
END
    same "$(in_mib id cpus total_bytes)" '["7[2]",3,200] ["8",2,null]'
    has "$stderr" '<stdin>:5: the scheduler reports: Job <9> is not found'
}

@test "bjobs -l is read across its wrapped lines" {
    mem 0 "${PER_TASK[@]}" "$DATA/lsf/bjobs-l.txt"
    same "$(in_mib id partition cpus nodes total_bytes peak_bytes limit_bytes)" \
        '["811[3]","normal",6,2,9000,1536,2048] ["812","long",1,null,4096,null,null]'
}

@test "--learn gives settings that the configuration takes" {
    jm-mem --learn "$DATA/lsf/report-per-task-killed-at-total.txt" >learnt
    same "$(jq -c .targets.lsf learnt)" '{"type":"lsf","reserve":"per_task","enforce":"multiplied","unit":"MB"}'
    JM_CONFIG=learnt mem 0 --flags-for lsf --cpus 4 8000M
    same "$output$stderr" "-n 4 -R 'span[hosts=1] rusage[mem=2000]' -M 2000"
    mem 0 --json --learn "$DATA/lsf/report-per-host-flat-limit.txt"
    same "$(field '.settings | [.reserve, .enforce]')" '["per_host","job"]'
}

@test "--learn takes the flags that an excerpt lacks, and finds the unit" {
    excerpt TERM_MEMLIMIT: '128 MB' '768.00 MB' >report
    mem 1 --learn report
    has "$stderr" 'give its bsub flags after --'
    mem 0 --json --learn report -- -n 6 -hl -R 'rusage[mem=128]'
    same "$(field .settings)" '{"type":"lsf","reserve":"per_task","enforce":"job"}'
    mem 0 --json --learn report -- -n 6 -R 'rusage[mem=768]' -M 131072
    same "$(field .settings.unit)" '"unset"'
    mem 0 --json --learn -- -n2 -R 'rusage[mem=3]' -M2 < <(excerpt TERM_MEMLIMIT: '2 GB' '6144.00 MB')
    same "$(field .settings.unit)" '"GB"'
}

@test "where a report cannot tell, --learn prints a probe whose report can" {
    mem 1 --learn "$DATA/lsf/report-no-usage.txt"
    has "$stderr" 'look alike'
    mkdir bin
    printf '#!/bin/sh\ncat >script\n' >bin/bsub
    chmod +x bin/bsub
    PATH=$PWD/bin:$PATH sh -c "$output"
    for site in '300 200 per_host job' '600 400 per_task multiplied'; do
        read -r peak total reserve enforce <<<"$site"
        mem 0 --json --learn < <(cat script; excerpt TERM_MEMLIMIT: "$peak MB" "$total.00 MB")
        same "$(field '.settings | [.reserve, .enforce]')" "[\"$reserve\",\"$enforce\"]"
    done
    mem 1 --learn <<<'no report'
    has "$stderr" 'no LSF job report'
}

@test "Snakemake: a per-task site gets one task's share, and the whole limit" {
    mem 0 --json --flags-for lsf "${PER_TASK[@]}" --cpus 4 2000M
    same "$(in_mib flags reserved_bytes limit_bytes)" '[["-n","4","-R","span[hosts=1] rusage[mem=500]","-hl","-M","2000"],2000,2000]'
    mem 0 --json --flags-for lsf "${PER_TASK[@]}" --cpus 3 1000M
    same "$(in_mib reserved_bytes limit_bytes)" '[1002,1000]'
}

@test "Snakemake: a per-host site gets the total" {
    mem 0 --flags-for lsf --option unit=MB --option reserve=per_host --cpus 5 10000M
    has "$output" 'rusage[mem=10000]'
    same "$stderr" ''
}

@test "Nextflow: a job-wide limit is not divided by the CPUs" {
    mem 0 --flags-for lsf --option unit=MB --cpus 8 16G
    has "$output" '-hl -M 16384'
    has "$stderr" --learn
}

@test "Toil: with no unit set, the two flags count differently" {
    mem 0 --flags-for lsf --option unit=unset 3G
    has "$output" 'rusage[mem=3072]' '-M 3145728'
}

@test "Segway: a gigabyte site gets gigabytes in both flags" {
    mem 0 --flags-for lsf --option unit=GB 6G
    same "$output" "-n 1 -R 'span[hosts=1] rusage[mem=6]' -hl -M 6"
}

@test "Canu: a limit comes with its reservation" {
    mem 0 --flags-for lsf 12G
    has "$output" 'rusage[mem=12288MB]' '-M 12288MB'
}

@test "dask-jobqueue: a wall time is whole minutes, rounded up" {
    mem 0 --flags-for lsf --time 02:30:20 --gpus 2 1G
    has "$output" '-W 151 -gpu num=2'
}

@test "Galaxy: HTCondor counts in MiB" {
    mem 0 --flags-for htcondor --cpus 2 24G
    same "$output" "'request_cpus = 2' 'request_memory = 24576'"
}

@test "HTCondor's slot counts before the request, in -long and in JSON" {
    mem 0 "$DATA/htcondor/q-long.txt"
    same "$(in_mib id state total_bytes basis)" \
        '["2.0","Running",1536,"allocated"] ["5.0","Running",2176,"allocated"] ["7.0","Idle",65536,"requested"]'
    mem 0 "$DATA/htcondor/q-json-v25.json"
    same "$(field '[.id, .total_bytes, .peak_bytes]')" '["1.0",2147483648,315838464] ["5.0",2281701376,22163456]'
}

@test "condor_q -af is read with its heading or its columns" {
    mem 0 -o id,cpus,total_bytes,peak_bytes "$DATA/htcondor/q-af-headed.txt"
    same "${lines[2]}" $'2.0\t1\t1572864000\t106004480'
    same "$output" "$(jm-mem -o id,cpus,total_bytes,peak_bytes "$DATA/htcondor/q-af.txt" --columns \
        'ClusterId ProcId JobStatus RequestCpus RequestMemory MemoryUsage ResidentSetSize ResidentSetSize_RAW ImageSize')"
}

@test "an expression, or no memory at all, names the query that tells" {
    mem 1 < <(printf '%s\n' 'ClusterId = 5' 'RequestMemory = RequestCpus * 700')
    same "$(field .total_bytes)" null
    has "$stderr" 'condor_q -af'
    mem 1 "$DATA/htcondor/q-default.txt"
    has "$stderr" 'show no memory' 'condor_q -af'
}

@test "lines picked from several job reports stay apart" {
    mem 0 <<<$'Total Requested Memory : 100 MB\nTotal Requested Memory : 200 MB'
    same "$(in_mib total_bytes)" '100 200'
    mem 1 <<<$'Max Memory : -\nTotal Requested Memory : -\nMax Memory : 5 MB\nTotal Requested Memory : 9 MB'
    same "$(in_mib total_bytes peak_bytes)" '[null,null] [9,5]'
}

@test "bjobs -l reads the same indented, or with the deeper margin of dates with years" {
    local site=(--option unit=MB --option reserve=per_task) edit expected
    expected=$(jm-mem "${site[@]}" "$DATA/lsf/bjobs-l.txt")
    for edit in 's/^/    /' 's/^ {21}/&     /'; do
        mem 0 "${site[@]}" < <(sed -E "$edit" "$DATA/lsf/bjobs-l.txt")
        same "$output" "$expected"
    done
    mem 1 "${site[@]}" <<<$'JOBID|SLOTS|EFFECTIVE_RESREQ\n7|1|rusage[mem=15 00.00]'
    same "$(in_mib total_bytes)" null
}

@test "a range of tasks in bjobs -l is not taken for its upper end" {
    mem 0 --option unit=MB --option reserve=per_task <<'END'
Job <7>, User <u>, Status <RUN>
Tue Mar  4 09:00:00: Submitted from host <h>, 2-8 Task(s), Requested Resources <rusage[mem=100]>;
Tue Mar  4 09:00:02: Started 4 Task(s) on Host(s) <4*a>, Allocated 4 Slot(s) on Host(s) <4*a>;
END
    same "$(in_mib cpus total_bytes)" '[4,400]'
}

@test "bacct -l gives the hosts and the peak, and bhist -l what was reserved in the end" {
    mem 1 <<'END'
Job <91>, User <tam>, Project <default>, Status <DONE>, Queue <short>, Command <./solve>
Mon Feb  9 08:01:10 2026: Submitted from host <gate1>, CWD <$HOME>;
Mon Feb  9 08:01:12 2026: Dispatched 6 Task(s) on Host(s) <3*b11> <3*b12>, Allocated 6 Slot(s);
Mon Feb  9 08:31:40 2026: Completed <done>.

     CPU_T     WAIT     TURNAROUND   STATUS     HOG_FACTOR    MEM    SWAP
   9100.00        2           1830     done         4.9727   730M      0M
END
    same "$(in_mib cpus nodes peak_bytes elapsed_s cpu_s)" '[6,2,730,1828,9100]'
    mem 0 --option unit=MB --option reserve=per_task <<'END'
Job <55>, User <ann>, Project <default>, Command <./fit.sh>
Tue Mar  3 09:00:01: Submitted from host <login1>, 4 Task(s), Requested Resources <rusage[mem=1000]>;
Tue Mar  3 09:00:09: Dispatched 4 Task(s) on Host(s) <4*n07>, Effective RES_REQ <select[type == l
                     ocal] rusage[mem=3000.00] span[hosts=1] >;
Tue Mar  3 09:20:00: Done successfully. The CPU time used is 900.0 seconds;

MAX MEM: 2.5 GBytes;  AVG MEM: 1 GBytes
END
    same "$(in_mib state total_bytes peak_bytes cpu_s)" '["DONE",12000,2560,900]'
}

@test "HTCondor's rounded figures bound the peak, and its event log gives each job's last run" {
    mem 0 <<<$'ClusterId ProcId RequestMemory MemoryUsage\n2210 4 3000 4883'
    same "$(in_mib peak_bytes peak_high_bytes)" '[null,4883]'
    mem 1 <<'END'
000 (6402.000.000) 2026-03-02 10:00:01 Job submitted from host: <192.0.2.10:9618>
...
000 (6402.001.000) 2026-03-02 10:00:01 Job submitted from host: <192.0.2.10:9618>
...
001 (6402.000.000) 2026-03-02 10:00:30 Job executing on host: <192.0.2.31:9618>
...
005 (6402.000.000) 2026-03-02 10:25:00 Job terminated.
	(1) Normal termination (return value 0)
		Usr 0 00:20:00, Sys 0 00:00:09  -  Run Remote Usage
	Partitionable Resources :    Usage  Request Allocated
	   Cpus                 :     0.90        1         1
	   Memory (MB)          :     1210     3000      3072
...
END
    same "$(in_mib id state cpus total_bytes peak_bytes elapsed_s cpu_s)" \
        '["6402.0","done",1,3072,1210,1470,1209] ["6402.1","pending",null,null,null,null,null]'
}

@test "output that lists no jobs is refused by its name" {
    while IFS='|' read -r name text; do
        mem 1 < <(printf '%b\n' "$text")
        same "$output" ''
        has "$stderr" "$name" 'does not read'
    done <<'END'
sinfo|PARTITION AVAIL  TIMELIMIT  NODES  STATE NODELIST\nbatch* up infinite 3 idle cn[1-3]
reportseff|JobID State Elapsed MemEff MaxRSS ReqMem\n7 COMPLETED 00:00:13 79% 80M 100M
condor_status|Name OpSys Arch State Activity LoadAv Mem\nslot1@a LINUX X86_64 Unclaimed Idle 0.0 4096
better-analyze|The Requirements expression for job 1.000 is\n\n    RequestMemory = 100
bqueues|QUEUE: normal\n MEMLIMIT\n 8 G
qstat|Job Id: 7.server\n    Resource_List.mem = 4gb
END
}
