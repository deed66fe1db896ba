#!/usr/bin/env bats
# jm-mem on recorded Slurm listings, and on the cases that other tools got wrong.
# shellcheck disable=SC2154 # bats sets $stderr
load ../common
load ../mem

# agrees SCENE TEST: there are records in $output, and the jq TEST holds for each, with its $truth.
agrees() {
    [ -n "$output" ]
    same "$(jq -c --slurpfile all "$DATA/slurm/$1/truth.jsonl" ". as \$job
        | first((\$all[] | select(.id == \$job.id or .number == \$job.id)), null) as \$truth
        | select(\$truth and ($2) | not)" <<<"$output")" ''
}

# shellcheck disable=SC2016 # jq's variables
EXACT='.total_bytes == $truth.total' PEAK='.peak_bytes == $truth.peak'
# shellcheck disable=SC2016
BOUNDED='(.low_bytes // 0) <= $truth.total and $truth.total <= (.high_bytes // infinite)
    and (.total_bytes // $truth.total) == $truth.total'

@test "TRES give each job's total, in every form" {
    for file in squeue-O-wide.txt squeue-O-pipes-noconvert.txt squeue.json scontrol.txt scontrol-o.txt; do
        mem 1 "$DATA/slurm/running/$file" # 1036 waits, and may get more nodes
        agrees running "(.id == \"1036\" or $EXACT) and .basis == if \$truth.state == \"PENDING\" then \"requested\" else \"allocated\" end"
    done
    mem 1 "$DATA/slurm/running/squeue-O-wide.txt"
    same "${#lines[@]}" "$(wc -l <"$DATA/slurm/running/truth.jsonl")"
}

@test "%m and cut columns give bounds, never a wrong total" {
    for file in squeue-{fixed,fixed-cut,m-C,pipes-noconvert,all,O-cut}.txt; do
        run --separate-stderr jm-mem "$DATA/slurm/running/$file"
        same "${#lines[@]}" "$(sed 1d "$DATA/slurm/running/$file" | wc -l)"
        agrees running "\$truth.state == \"PENDING\" or $BOUNDED"
    done
}

@test "sacct's steps are folded into their jobs" {
    for file in sacct-{P,P-noconvert,plain-wide}.txt sacct.json; do
        mem 0 "$DATA/slurm/finished/$file"
        agrees finished "$EXACT and $PEAK"
    done
    same "$(field '[.id, .peak_high_bytes]')" '["3002",155508736] ["3008_10",null] ["3009+1",null]'
}

@test "rounded sizes give bounds, and cut ones nothing" {
    mem 1 "$DATA/slurm/finished/sacct-P-unitsG.txt"
    agrees finished "$BOUNDED and (.total_bytes or .high_bytes)"
    same "$(in_mib id low_bytes high_bytes | cut -d ' ' -f 2)" '["3002",1992,2001]'
    mem 1 "$DATA/slurm/finished/sacct-plain-cut.txt"
    agrees finished "$BOUNDED and .peak_bytes == null"
    mem 1 < <(printf '%s\n' 'JobID|ReqMem' '1|16?' '2|18014398509481984G' '3|0n' '4|0.50G')
    same "$(in_mib total_bytes low_bytes)" '[null,null] [null,null] [null,null] [null,507]'
}

@test "a step whose id is cut before its dot is still a step" {
    mem 0 <<'END'
JobID            ReqMem     MaxRSS 
------------ ---------- ---------- 
12345678_100         4G            
12345678_10+                    1G 
END
    same "$(in_mib id total_bytes peak_bytes)" '["12345678_100",4096,1024]'
}

@test "a step is not given to another job" {
    mem 1 < <(printf '%s\n' 'JobID|ReqMem|MaxRSS' '1|4G|' '2.batch||1G')
    same "$(in_mib id total_bytes peak_bytes)" '["1",4096,null] ["2",null,1024]'
}

@test "older and newer versions are read" {
    for file in squeue-v39.json squeue-v41.json squeue-v41-complex.json; do
        mem 0 "$DATA/slurm/versions/$file"
        same "$(in_mib id state total_bytes)" '["501","RUNNING",7680] ["502","PENDING",6000] ["503","RUNNING",192000]'
    done
    mem 0 "$DATA/slurm/versions/sacct-v40.json" "$DATA/slurm/versions/scontrol-24.11-excerpt.txt"
    same "$(in_mib total_bytes peak_bytes)" '[8192,700] [40960,null]'
    mem 1 "$DATA/slurm/versions/sacct-20.11-P.txt"
    same "$(in_mib total_bytes)" '9216 15000 null 1400 4096'
}

@test "jobs that jq has picked out are read" {
    mem 1 < <(jq '.jobs[] | select(.job_state == "PENDING")' "$DATA/slurm/running/squeue.json")
    same "$(field '[.id, .tasks]')" '["1036",null] ["1029_[3-7%2]",5]'
}

@test "a name or comment cannot pass for scontrol's keys" {
    mem 0 <<<'JobId=7 JobName=x TRES=mem=9G UserId=bob(1) JobState=RUNNING TRES=mem=1G Comment=y AllocTRES=mem=8G'
    same "$(in_mib name user total_bytes)" '["x TRES=mem=9G","bob",1024]'
    mem 1 <<<'NodeName=cn01 AllocTRES=cpu=4,mem=8G'
    has "$stderr" 'is not about jobs'
}

@test "the basis is given only where the row tells it" {
    mem 0 < <(printf '%s\n' 'JOBID|TRES_ALLOC' '1|mem=1G' 'JOBID|ST|NODELIST|TRES_ALLOC' '2|CA||mem=1G' '3|CA|n1|mem=1G')
    same "$(field .basis)" 'null "requested" "allocated"'
}

@test "where memory is not scheduled, nothing is allocated" {
    mem 0 < <(printf '%s\n' 'JobID|State|ReqMem|AllocTRES' '4002|RUNNING|4G|billing=2,cpu=2,node=2')
    same "$(in_mib total_bytes basis)" '[4096,"requested"]'
}

@test "--per settles %m, with nodes counted from a host list" {
    printf '%s\n' NODELIST,MIN_MEMORY,CPUS 'b[1,5-6],c7,1G,8' >rows
    mem 0 --per node rows
    same "$(in_mib nodes total_bytes basis min_memory_bytes)" '[4,4096,"derived",1024]'
    mem 0 --per cpu rows
    same "$(in_mib total_bytes)" 8192
}

@test "%m is not multiplied where GPUs or idle threads change its meaning" {
    mem 1 --per cpu < <(printf '%s\n' 'ST|MIN_MEMORY|CPUS|TRES_PER_NODE|THREADS_PER_CORE' 'PD|4000M|1|gres:gpu:2|*' 'R|2000M|8|N/A|1')
    same "$(in_mib total_bytes high_bytes)" '[null,null] [null,16000]'
}

@test "Open OnDemand: the same %m is 5 GiB or 20 GiB" {
    mem 1 < <(printf '%s\n' JOBID,MIN_MEMORY,CPUS,NODES 11,5G,4,1 12,5G,4,1)
    same "$(in_mib total_bytes low_bytes high_bytes)" '[null,5120,20480] [null,5120,20480]'
    same "${#stderr_lines[@]}" 1
    has "$stderr" tres-alloc
}

@test "Open OnDemand: TRES have decimals" {
    mem 0 <<<'cpu=3,mem=1.50G,node=1,billing=3'
    same "$output" 1610612736
}

@test "reportseff: MaxRSS is one task's" {
    mem 0 -o peak_high_bytes,use --to G --no-header < <(printf '%s\n' 'JobID|NTasks|ReqMem|MaxRSS' '21||12G|' '21.0|6||1.50G')
    same "$output" $'9\t12-75%'
}

@test "seff-array: ReqMem with and without its old ending" {
    mem 0 < <(printf '%s\n' 'JobID|AllocCPUS|NNodes|ReqMem' '31|6|2|500Mc' '32|6|2|500Mn' '33|6|2|500M')
    same "$(in_mib total_bytes)" '3000 1000 500'
}

@test "seff-array: ReqMem is not divided by the cores" {
    mem 0 -o use --no-header < <(printf '%s\n' 'JobID|AllocCPUS|ReqMem|MaxRSS' '41_0|10|5G|' '41_0.batch|10||4G')
    same "$output" 80%
}

@test "slurm-mail: zero has no unit, and is not an amount" {
    mem 0 < <(printf '%s\n' 'JOBID MIN_MEMORY TRES_ALLOC' '51 0 cpu=2,mem=187.50G,node=1')
    same "$(field .total_bytes)" 201326592000
    mem 1 < <(printf '%s\n' 'JOBID MIN_MEMORY CPUS' '51 0 1' '52 1G 1' 'JobID|NCPUS|ReqMem' '53|2|0c')
    same "$(in_mib total_bytes)" 'null 1024 null'
}

@test "Snakemake: request and use are on different rows" {
    mem 0 < <(printf '%s\n' 'JobID|ReqMem|MaxRSS' '61|4000M|' '61.batch||1000M')
    same "$(in_mib id total_bytes peak_bytes)" '["61",4000,1000]'
}

@test "pcocc: scontrol prints round sizes in G" {
    mem 0 < <(printf '%s\n' 'NumNodes=1 NumCPUs=2' 'MinCPUsNode=1 MinMemoryCPU=3G MinTmpDiskNode=0')
    same "$(in_mib min_memory_bytes total_bytes)" '[3072,6144]'
}

@test "SkyPilot: a fraction is neither cut off nor passed on" {
    mem 0 --flags-for slurm 0.75GiB
    same "$output" '--nodes=1 --ntasks=1 --cpus-per-task=1 --mem=768M'
    mem 0 --flags-for slurm 1K
    has "$output" --mem=1M
    mem 1 --flags-for slurm 0
}

@test "host lists, time limits and sizes are read as Slurm reads them" {
    "$JM_BUILD/tests/unit/slurm_values"
}

@test "steps are not counted as jobs when sacct shows no id" {
    local job=billing=1,cpu=1,mem=2G,node=1 step=cpu=1,mem=2G,node=1 column
    for column in User Partition; do
        mem 0 <<<"$column|AllocTRES"$'\n'"x|$job"$'\n'"|$step"$'\n'"y|$step"
        same "$(in_mib total_bytes)" '2048 2048'
    done
    mem 0 <<<$'User|JobName|ReqMem\nbob|batch|1G\n|batch|'
    same "$(in_mib name total_bytes)" '["batch",1024]'
    mem 1 <<<$'State|AllocTRES\n'"FAILED|$job"$'\n'"FAILED|$step"
    same "$(in_mib total_bytes)" '2048 null'
    has "$stderr" 'add JobID'
}

@test "a fraction of .50 is exact only if the listing rounds no size, before or after" {
    mem 1 <<<$'JobID|ReqMem\n1|1.50G\n2|1.95G\n3|1.50G\n4|2G'
    same "$(in_mib total_bytes low_bytes high_bytes)" \
        '[null,1531,1541] [null,1992,2001] [null,1531,1541] [2048,null,null]'
    mem 0 <<<$'JobID|ReqMem\n1|1.5 G\n2|2.5GB'
    same "$(in_mib total_bytes)" '1536 2560'
}

@test "bounds that would print alike are shown as one figure" {
    mem 1 --format text -o total_bytes --no-header <<<$'JobID|ReqMem\n1|62.51G'
    same "$output" 'about 62.5 GiB'
}

@test "a cut MaxRSS does not leave a smaller step's as the peak" {
    mem 0 <<<$'JobID|ReqMem|MaxRSS\n1|9G|\n1.batch||4M\n1.0||6756+\n1.1||5M\n2|1G|\n2.0||7M'
    same "$(in_mib peak_bytes)" 'null 7'
}

@test "a waiting remainder whose id is cut at its underscore is not summed as one job" {
    mem 1 --sum-by state <<<$'   JOBID ST TRES_ALLOC\n1234567_ PD mem=1G\n1234567_  R mem=2G'
    same "$(in_mib state total_bytes)" '["R",2048] ["PD",null]'
}

@test "scontrol's jobs without their ids, and its steps, are refused" {
    mem 1 < <(grep -E 'NumNodes=| TRES=' "$DATA/slurm/running/scontrol.txt")
    same "$output" ''
    has "$stderr" 'keep the JobId= lines'
    mem 1 <<<$'StepId=7.0 UserId=0\n   TRES=cpu=1,mem=1G,node=1 Nodes=1'
    has "$stderr" 'is not about jobs'
    mem 0 <<<$'JobId=7 JobName=a\n   TRES=mem=1G\n   SubmitLine=sbatch --wrap "x NodeName=b"'
    same "$(in_mib total_bytes)" 1024
}

@test "a row whose values can pass for their neighbours gives no wrong figure" {
    local listing
    for listing in \
        $'JOBID,NAME,TRES_ALLOC,PRIORITY\n7,cpu=1,mem=9G,cpu=2,mem=4G,node=1,billing=2,42' \
        $'JOBID,NAME,TRES_ALLOC\n7,x,lr=1,mem=9G,cpu=2,mem=4G,node=1' \
        $'JOBID|FEATURES|MIN_CPUS|CPUS|COMMENT|MIN_MEMORY\n7|a|b|1|12|x|500M' \
        $'MIN_MEMORY NODELIST MIN_CPUS JOBID CPUS COMMENT\n1.50G  1 7 12 2 4G'; do
        mem 1 <<<"$listing"
        same "$output" ''
        has "$stderr" 'cannot cut'
    done
}

@test "where headings touch, values are cut by position" {
    mem 1 <<<$'JOBID NAME    NODESMIN_MEMORY\n7     run 2       2100G      '
    same "$(in_mib id name nodes min_memory_bytes)" '["7","run 2",2,102400]'
}

@test "a waiting job that may get more nodes, or whole ones, has bounds" {
    mem 1 <<'END'
JOBID|STATE|CPUS|NODES|MIN_MEMORY|OVER_SUBSCRIBE|TRES_ALLOC
1|PENDING|100|2|10G|OK|cpu=100,mem=10G,node=1
2|PENDING|100|2|1G|OK|cpu=100,mem=100G,node=1
3|PENDING|2|1|1G|NO|cpu=2,mem=2G,node=1
4|PENDING|2|1|1G|NO|cpu=2,mem=1G,node=1
5|RUNNING|64|1|1G|NO|cpu=64,mem=64G,node=1
END
    same "$(in_mib total_bytes low_bytes high_bytes)" \
        '[null,20480,1024000] [102400,null,null] [null,2048,null] [1024,null,null] [65536,null,null]'
    has "$stderr" 'known once it starts'
    mem 1 <<<'JobId=7 JobState=PENDING NumNodes=2-3 NumCPUs=2 ReqTRES=cpu=2,mem=2G,node=2 MinMemoryNode=1G'
    same "$(in_mib low_bytes high_bytes)" '[2048,3072]'
}

@test "%m tells nothing of a job with GPUs, and a count that fills its column may be cut" {
    mem 1 <<<$'JOBID|ST|MIN_MEMORY|CPUS|NODES|TRES_PER_NODE\n24|R|3G|1|1|gres/gpu:2\n25|R|3G|1|1|N/A'
    same "$(in_mib total_bytes)" 'null 3072'
    mem 1 --per cpu <<<$'JOBID MIN_MEMORY CPUS NODES\n7     1G         1280 100\n8     1G         128  1'
    same "$(in_mib cpus total_bytes)" '[null,null] [128,131072]'
    mem 1 --per cpu <<<$'  JOBID MIN_MEMORY CPUS  NODES\n      7         1G 1280    100'
    same "$(in_mib total_bytes)" null
}

@test "a list of tasks that ends in dots is no step" {
    mem 0 <<<'JobId=33 ArrayJobId=33 ArrayTaskId=1,3,5... JobName=scan UserId=a(1) JobState=PENDING ReqTRES=mem=1G'
    same "$(in_mib name total_bytes)" '["scan",1024]'
}

@test "an old sacct's steps, which repeat ReqMem, are not added to their job" {
    mem 1 --sum-by state <<<$'State|AllocCPUS|ReqMem|NNodes\nCOMPLETED|1|4Gn|1\nCOMPLETED|1|4Gn|1'
    same "$(in_mib total_bytes low_bytes)" '[null,4096]'
}

@test "the hint names the column that is missing" {
    mem 1 <<<$'JobID|State|AllocTRES\n72|PENDING|'
    has "$stderr" 'add ReqTRES'
    mem 1 <<<$'JobID|ReqMem\n72|3Gc'
    has "$stderr" 'add AllocTRES'
    mem 0 <<<$'JobID|ReqCPUS|ReqNodes|ReqMem\n1|6|2|3Gc\n2|6|2|3Gn'
    same "$(in_mib total_bytes)" '18432 6144'
}

@test "sacct may have any delimiter, with a heading or without" {
    for d in '^|^' '::' '||' '@' '<->' '~' ' ; ' '§'; do
        rows="${d}7${d}${d}20G${d}"$'\n'"${d}7.batch${d}900M${d}${d}"
        mem 0 <<<"AdminComment${d}JobID${d}MaxRSS${d}ReqMem${d}"$'\n'"$rows"
        same "$d $(in_mib id total_bytes peak_bytes)" "$d"' ["7",20480,900]'
        mem 0 --columns AdminComment,JobID,MaxRSS,ReqMem <<<"$rows"
        same "$d $(in_mib id total_bytes peak_bytes)" "$d"' ["7",20480,900]'
    done
}

@test "squeue's format may hold quotes and words" {
    mem 0 --columns '{"job": %A, "name": "%j", "n": %D, "c": %C, "ram": "%m"}' \
        <<<'{"job": 4410, "name": "a, "b"", "n": 1, "c": 1, "ram": "30G"}'
    same "$(in_mib id name total_bytes)" '["4410","a, \"b\"",30720]'
    mem 0 --per node --columns 'job %.6i has %m on %D' <<<'job     12 has 2G on 3'
    same "$(in_mib id total_bytes)" '["12",6144]'
}

@test "seff's report gives bounds, and an estimate is only an upper one" {
    report() {
        printf '%s\n' "Job ID: $1" 'User/Group: noor/lab' 'State: COMPLETED (exit code 0)' "$2" "$3" \
            'CPU Utilized: 01:10:00' 'CPU Efficiency: 87.50% of 01:40:00 core-walltime' \
            'Job Wall-clock time: 00:20:00' "Memory Utilized: $4" "Memory Efficiency: 20.31% of $5"
    }
    mem 1 < <(report 7 'Array Job ID: 5_2' 'Cores: 5' '3.25 GB' '16.00 GB'
        report 8 'Nodes: 2' 'Cores per node: 2' '1.00 GB (estimated maximum)' '4000.00 MB (800.00 MB/core)')
    same "$(in_mib id cpus total_bytes low_bytes peak_bytes peak_high_bytes elapsed_s cpu_s)" \
        '["5_2",5,null,16379,3328,null,1200,4200] ["8",5,4000,null,null,1024,1200,4200]'
}
