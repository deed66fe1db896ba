#!/usr/bin/env bats
# jm-mem: sizes, tables in any shape, sums and the terminal.
# shellcheck disable=SC2154 # bats sets $stderr
load ../common
load ../mem

SQUEUE_TOTALS='["1001",8192] ["1002",65536] ["1003",966480] ["1004",192000] ["1005_[3-7]",1500]'

@test "sizes become bytes, another unit rounded up, or readable" {
    mem 0 1.50G '16 GB' 0 9007199254740993B
    same "${lines[*]}" '1610612736 17179869184 0 9007199254740993'
    mem 0 --to M 1025K
    same "$output" 2
    mem 0 --from M --to human 966480
    same "$output" '943.8 GiB'
    mem 0 --json 2K
    same "$output" '{"kind":"size","size_bytes":2048}'
}

@test "a bad size leaves an empty line and says why" {
    mem 1 --to M < <(printf '16X\n1G\r\n\n4027\n8,5G\n-4G\n99999999999P\n2G\n')
    same "$(paste -sd / <<<"$output")" '/1024//////2048'
    has "$stderr" "<stdin>:1: '16X' is not a size" ":4: '4027' has no unit" ':5:' comma negative 'too large'
    lacks "$stderr" ':3:'
}

@test "an operand is a file if there is one, else a size" {
    echo 3K >1G
    mem 1 1G 2G queue.txt
    same "${lines[*]}" '3072 2147483648'
    has "$stderr" "'queue.txt' names no file"
}

@test "an empty queue gives no rows" {
    for text in '' $'\n\n' 'JOBID MIN_MEMORY' 'JOBID PARTITION NAME USER' 'No jobs in the system' \
        'No unfinished job found' '[]' '{"jobs":[]}' '{"COMMAND":"bjobs","JOBS":0,"RECORDS":[]}'; do
        mem 0 <<<"$text"
        same "$output$stderr" ''
    done
}

@test "titles, warnings, blank lines, CRLF, a byte-order mark and repeated headings change nothing" {
    {
        printf '\xef\xbb\xbfsqueue: warning: something\nJob name and user, by JOBID\n\n'
        head -n 3 "$EXAMPLES/squeue.txt"
        printf '\nCLUSTER: second\nSat Jan 02 10:08:09 2027\n'
        sed 2,3d "$EXAMPLES/squeue.txt"
    } | sed 's/$/\r/' >messy
    mem 0 messy
    same "$(in_mib id total_bytes)$stderr" "$SQUEUE_TOTALS"
    same "$output" "$(jm-mem "$EXAMPLES/squeue.txt")"
}

@test "rows that sort put above their heading are not lost" {
    mem 0 < <(LC_ALL=C sort "$EXAMPLES/squeue.txt")
    same "$(in_mib id total_bytes)" "$SQUEUE_TOTALS"
}

@test "rows too far above their heading are a fault" {
    mem 1 < <(yes '7 4G 1 1' | head -n 300000; echo JOBID MIN_MEMORY CPUS NODES)
    has "$stderr" 'too far above the heading'
}

@test "any separator, letter case or quoting gives the same figures" {
    for text in 'JOBID,CPUS,TRES_ALLOC\n7,2,cpu=2,mem=3G,node=1' 'jobid;cpus;tres_alloc\n7;2;cpu=2,mem=3G' \
        'JOBID\tCPUS\tTRES_ALLOC\n7\t2\tcpu=2,mem=3G' 'TRES_ALLOC CPUS|JOBID\ncpu=2,mem=3G 2|7' \
        '"JobID","NCPUS","AllocTRES"\n"7",2.0,"cpu=2,mem=3G"' 'JobID::ReqMem::NCPUS\n7::3G::2' \
        '| JobID | NCPUS | ReqMem |\n|---|---|---|\n| 7 | 2 | 3G |' \
        'JobID,JobName,ReqTRES,AllocTRES\n7,a,b,cpu=2,mem=1G,cpu=2,mem=3G'; do
        mem 0 < <(printf '%b\n' "$text")
        same "$(in_mib id cpus total_bytes)" '["7",2,3072]'
    done
}

@test "a name may hold separators and look like a size" {
    mem 0 --per cpu < <(printf '%s\n' 'JOBID NAME USER MIN_MEMORY CPUS' '7 my 9G job bob 1G 2' \
        'JOBID,NAME,NODELIST,MIN_MEMORY,CPUS' '8_[1,3],a,,1G,3' 'JOBID|NAME|TRES_ALLOC' '9|a|mem=9G|mem=4G')
    same "$(in_mib id name total_bytes)" '["7","my 9G job",2048] ["8_[1,3]","a",3072] ["9","a|mem=9G",4096]'
}

@test "a row that fits its columns in two ways is refused" {
    mem 1 < <(printf '%s\n' 'JOBID NAME MIN_MEMORY COMMENT' '7 a 1G 2G b')
    same "$output" ''
    has "$stderr" '<stdin>:2: cannot cut' 'separate them with |'
}

@test "full columns and headings may touch" {
    mem 0 < <(printf '%s\n' 'TRES_ALLOC          JOBID     ' 'cpu=2,mem=1500M,node1029      ' \
        'JOBID     MIN_MEMORYCPUS  NODES ' '7         4G        2     2     ')
    same "$(in_mib id total_bytes)" '["1029",1500] ["7",8192]'
}

@test "a count that may be cut is not multiplied" {
    mem 1 --per cpu < <(printf '%s\n' 'JOBID MIN_MEMORY CP' '    7         1G 12' '    8         1G  4')
    same "$(in_mib cpus total_bytes)" '[null,null] [4,4096]'
}

@test "--columns takes each command's own format" {
    while IFS='@' read -r format row; do
        mem 0 --option unit=MB --columns "$format" <<<"$row"
        same "$(in_mib id total_bytes)" '["7",2048]'
    done <<'END'
%i %m %C %D@7 1G 2 2
%.4i%.6j%.4m%.3C%.3D@   7 a b c  1G  2  2
id=%i;%D;%C;%m@id=7;2;2;1G
JobID:|,tres-alloc:@7|cpu=1,mem=2G
JobID,tres-alloc@7                   cpu=1,mem=2G,node=1,
JobID,ReqMem@7|2G|
JobID,MaxRSS,ReqMem%5@7                          2G 
jobid slots eresreq delimiter='^'@7^1^order[r15s] rusage[mem=2048.00]
ClusterId RequestMemory@7 2048
END
    mem 2 --columns '%i %C' </dev/null
    has "$stderr" 'has no memory column'
}

@test "rows with no heading, or no memory, say what to add" {
    mem 1 "$DATA/slurm/running/squeue-m-C-D-noheader.txt"
    has "$stderr" --columns
    mem 1 "$DATA/slurm/running/squeue-long.txt"
    same "$output${#stderr_lines[@]}" 1
    has "$stderr" tres-alloc --squeue
    mem 1 < <(printf 'JobID\xc2\xa0ReqMem\n')
    has "$stderr" 'no-break spaces'
}

@test "a bad row is reported with its line, and the others go on" {
    mem 1 < <(printf '%s\n' 'JobID|ReqMem' '1|1G' '2|lots' '3' '4|4G')
    same "$(field .id)" '"1" "4"'
    has "$stderr" "<stdin>:3: cannot read 'lots' as ReqMem" "<stdin>:4: cannot cut '3'"
}

@test "cut, deep, foreign and failed JSON are faults" {
    mem 1 < <(head -c 4000 "$DATA/slurm/running/squeue.json")
    same "$(field .id)" '"1002"'
    has "$stderr" 'the JSON is cut'
    mem 1 < <(printf '{"jobs":[{"a":'; printf '[%.0s' {1..40})
    has "$stderr" 'limit of 32'
    mem 1 <<<'{"nodes":[]}'
    has "$stderr" 'no job of a scheduler'
    mem 1 <<<'{"jobs":[],"errors":[{"error":"Unable to query"}]}'
    has "$stderr" 'the scheduler reports: Unable to query'
}

@test "a job is printed before the input ends" {
    mkfifo in out
    for start in $'JOBID|TRES_ALLOC\n7|mem=1G' '{"jobs":[{"job_id":7,"tres_alloc_str":"mem=1G"},'; do
        jm-mem <in >out 2>/dev/null 3>&- &
        exec 5>in 6<out
        echo "$start" >&5
        read -r -t 20 record <&6
        exec 5>&- 6<&-
        wait $! || true
        has "$record" '"id":"7"'
    done
}

@test "sums multiply a remainder by its tasks, and count the rows that they lack" {
    mem 0 --sum-by user "$EXAMPLES/squeue.txt"
    same "$(in_mib kind user jobs cpus total_bytes)" '["sum","alice",7,258,982172] ["sum","bob",2,10,257536]'
    mem 1 --sum-by job < <(printf '%s\n' 'JOBID MIN_MEMORY CPUS NODES' '1+0 1G 1 1' '1+1 1G 4 1' '2_[1,3, 1G 1 1')
    same "$(in_mib job total_bytes low_bytes high_bytes unknown_rows)" '["1",null,2048,5120,1] ["2",null,1024,null,1]'
    has "$stderr" SLURM_BITSTR_LEN
}

@test "-o gives columns in a pipe, in the unit of --to" {
    mem 0 -o id,total_bytes,use --to G "$EXAMPLES/sacct.txt"
    same "$output" $'id\ttotal_bytes\tuse\n3001\t4\t25%\n3002\t12\t12-75%'
    mem 0 -o total_bytes --no-header --to human "$EXAMPLES/sacct.txt"
    same "$output" $'3.9 GiB\n12 GiB'
}

@test "a terminal gets a table with use, bounds and a total" {
    run -0 on_terminal "jm-mem --color never $EXAMPLES/sacct.txt"
    has "$output" '1000 MiB  #.... 25%' '####. 12-75%'
    has "${lines[-1]}" total '15.9 GiB'
    printf 'JOBID,NAME,MIN_MEMORY,CPUS\n1,\033[2J,5G,4\n2,b,0,1\n' >rows
    run -1 on_terminal 'jm-mem --color never -o +name rows'
    has "$output" '5 GiB to 20 GiB' unknown 'at least 5 GiB' '\x1b[2J'
}

@test "options that do not go together are bad usage" {
    for options in '--squeue --learn' '--cpus 2 1G' '--per core' '--to X' '--sum-by x' '-o x -' \
        '--flags-for slurm' '--flags-for local 1G' '--flags-for slrum 1G'; do
        read -ra words <<<"$options"
        mem 2 "${words[@]}" </dev/null
        has "$stderr" 'jm-mem: '
    done
}

@test "random tables give their true totals" { "$JM_BUILD/tests/unit/listing"; }
@test "skimmed JSON equals parsed JSON without the other keys" { "$JM_BUILD/tests/unit/skim"; }
@test "jansson reads back any text that jm writes as JSON" { "$JM_BUILD/tests/unit/json_text"; }
