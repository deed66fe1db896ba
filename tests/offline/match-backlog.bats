#!/usr/bin/env bats
# jm-match on waiting jobs as their schedulers print them, on HTCondor's slots, and on changed partitions.
# shellcheck disable=SC2154 # bats sets $stderr
load ../common

setup() {
    isolate
    cat "$DATA"/partitions/scontrol-{partition,node}.txt >old.txt
    SLOTS=$DATA/htcondor/status-long.txt
    GRID=$DATA/dirac/small-grid.cfg
}

# waiting ID TIME [SED]: a job in the partition batch, as scontrol shows it.
waiting() { sed "s/JobId=322/JobId=$1/; s/TimeLimit=5-00:00:00/TimeLimit=$2/; s/=PartitionTimeLimit/=Priority/; ${3:-}" "$DATA/partitions/scontrol-job.txt"; }

@test "a job from scontrol keeps its id, and the advice is the command that mends it" {
    run -1 jm-match --partitions old.txt "$DATA/partitions/scontrol-job.txt"
    same "$(field '[.id, .job, .verdict, (.blockers[] | .check, .need_s, .offer_s)]')" '["322","toolong","nowhere","time",432000,172800]'
    has "$(field '.advice[].command')" "scontrol update JobId=322 Partition=long" "scontrol update JobId=322 TimeLimit=2-00:00:00"
}

@test "like jobs each get their own id in the advice" {
    run -1 jm-match --partitions old.txt < <(waiting 1 5-00:00:00 && waiting 2 5-00:00:00)
    same "$(field '.advice[0].command | split(" ")[2]')" '"JobId=1" "JobId=2"'
}

@test "a waiting job's memory, cores, GPUs and features are checked" {
    {
        waiting 1 10:00 's/=1G/=900G/'
        waiting 2 10:00 's/NumCPUs=1/NumCPUs=100/; s,CPUs/Task=1,CPUs/Task=100,; s/cpu=1/cpu=100/'
        waiting 3 10:00 's,billing=1,&\,gres/gpu=1,; s/Power=/TresPerNode=gres:gpu:1/'
        waiting 4 10:00 's/Features=(null)/Features=bigmem/'
        waiting 5 10:00 's/Features=(null)/Features=el8/'
    } >backlog
    run -1 jm-match --partitions old.txt backlog
    same "$(field '.blockers[0].check')" '"memory" "cores" "gpus" "features" null'
}

@test "only pending and held jobs are matched, on one line each or on many" {
    {
        waiting 1 10:00 s/=PENDING/=RUNNING/
        waiting 2 10:00 s/Reason=PartitionTimeLimit/Reason=JobHeldUser/
        waiting 3 10:00 s/=PENDING/=COMPLETED/
        waiting 4 10:00
    } >backlog
    run -0 jm-match --partitions old.txt backlog
    same "$(field .id)" '"2" "4"'
    many=$output
    run -0 jm-match --partitions old.txt < <(tr -s ' \n' ' ' <backlog | sed 's/ JobId=/\nJobId=/g; s/$/\n/')
    same "$output" "$many"
}

@test "the waiting tasks of an array count each" {
    run -0 jm-match --partitions old.txt "$DATA/slurm/running/scontrol.txt"
    same "$(field '[.id, .copies]')" '["1036",null] ["1029_[3-7%2]",5]'
    run -0 jm-match --partitions old.txt --by resource "$DATA/slurm/running/scontrol.txt"
    same "$(jq -s 'map(select(.kind == "load").jobs) | add' <<<"$output")" 6
}

@test "a job that is cut short is an error, and the others are still matched" {
    run -1 --separate-stderr jm-match --partitions old.txt < <(waiting 1 10:00 && waiting 2 10:00 | head -n 4)
    same "$(field '[.kind, .id]')" '["match","1"] ["error",null]'
    has "$stderr" "this job is cut short"
}

@test "--against shows the waiting jobs that a lower limit would strand, or a higher one free" {
    sed 's/MaxTime=2-00:00:00/MaxTime=1-00:00:00/' old.txt >new.txt
    { waiting 1 10:00 && waiting 2 1-06:00:00 && waiting 3 5-00:00:00; } >backlog
    run -1 jm-match --partitions new.txt --against old.txt backlog
    same "$(field '[.kind, .id, .was, .verdict, .lost]')" '["change","2","fits","nowhere",["batch"]]'
    run -0 jm-match --partitions old.txt --against new.txt backlog
    same "$(field '[.id, .was, .verdict, .gained]')" '["2","nowhere","fits",["batch"]]'
    run -0 --separate-stderr jm-match --partitions old.txt --against old.txt backlog
    same "$output" ""
}

@test "--against reports a partition that is stopped, and nodes that are drained" {
    waiting 1 10:00 >backlog
    for change in s/State=UP/State=DOWN/ 's/State=\(MIXED\|ALLOCATED\)/&+DRAIN/'; do
        sed "$change" old.txt >new.txt
        run -1 jm-match --partitions new.txt --against old.txt backlog
        same "$(field '[.kind, .id]')" '["change","1"]'
    done
}

@test "--against counts a job that only has to wait apart from one that loses its partition" {
    waiting 1 10:00 >backlog
    run -1 jm-match --partitions <(sed s/State=UP/State=DOWN/ old.txt) --against old.txt backlog --format text
    same "${lines[-1]}" "1 job: 1 changed, 0 newly left with no partition, 1 may have to wait (see the warnings)"
}

@test "a drained partition still starts the jobs that wait in it" {
    sed s/State=UP/State=DRAIN/ old.txt >new.txt
    run -0 --separate-stderr jm-match --partitions new.txt --against old.txt < <(waiting 1 10:00)
    same "$output" ""
    run -1 jm-match --partitions new.txt -n --mem 1G
}

@test "--against does not call a job lost whose time may be only its partition's limit" {
    sed 's/MaxTime=\(14\|2\)-00:00:00/MaxTime=1-00:00:00/' old.txt >new.txt
    # Unlike long, batch has a DefaultTime.
    { waiting 1 14-00:00:00 s/=batch/=long/ && waiting 2 13-00:00:00 s/=batch/=long/ && waiting 3 2-00:00:00; } >backlog
    run -1 jm-match --partitions new.txt --against old.txt backlog
    same "$(field '[.verdict, .lost]')" '["fits",[]] ["nowhere",["long"]] ["nowhere",["batch"]]'
    has "$(field .warnings)" "If the job asked for no time"
}

@test "MaxMemPerNode stops neither memory for each GPU nor tasks that may spread" {
    sed 's/MaxMemPerNode=UNLIMITED/MaxMemPerNode=64000/' old.txt >new.txt
    gpu='s/=batch/=gpu/; s/Power=/TresPerNode=gres:gpu:1 MemPerTres=gres:gpu:102400/; s/mem=1G/mem=100G/'
    tasks='s/=batch/=gpu/; s/NumCPUs=1 NumTasks=1/NumCPUs=10 NumTasks=10/; s/MinMemoryNode=1G/MinMemoryCPU=10G/'
    {
        waiting 1 10:00 "$gpu; s/MinMemoryNode=1G/MinMemoryCPU=4000M/"
        waiting 2 10:00 "$gpu; s/MinMemoryNode=1G/MinMemoryTRES=100G/"
        waiting 3 10:00 "$tasks"
        waiting 4 10:00 "$tasks; s/NumNodes=1/&-1/"
        waiting 5 10:00 "$tasks; s/NumNodes=1/&-1/; s/=Priority/=JobHeldUser/"
    } >backlog
    run -1 jm-match --partitions new.txt --against old.txt backlog
    same "$(field '[.id, .verdict]')" '["4","nowhere"]'
}

@test "one command is shown for jobs that share their advice, and it names the first" {
    run -1 jm-match --partitions old.txt --format text < <(waiting 1 5-00:00:00 && waiting 2 5-00:00:00)
    has "$output" "scontrol update JobId=1 " "That is for the first job"
}

@test "a limit that Slurm would not write is named, with the right form" {
    run -1 jm-match --partitions <(sed 's/MaxTime=00:30:00/MaxTime=30m/' old.txt) -n
    has "$output" "cannot read MaxTime=30m; write minutes"
}

@test "--against fails on a file that is missing or holds no partitions" {
    waiting 1 10:00 >backlog
    echo nonsense >bad.txt
    for file in nowhere.txt bad.txt; do
        run ! --separate-stderr jm-match --partitions old.txt --against $file backlog
        same "$output" ""
        has "$stderr" $file
    done
}

@test "--slots counts a divided slot whole and once, from -long and from -json" {
    for file in "$SLOTS" "$DATA/htcondor/status-json.json"; do
        run -0 jm-match --slots "$file" -n --mem 1G
        same "$(field .resources)" '["slot1@node1.sandbox.test"]'
        has "$(field .warnings)" "does not evaluate Requirements"
        run -0 jm-match --slots "$file" -n --mem 16G
        run -1 jm-match --slots "$file" -n --mem 16385M
        same "$(field '[.blockers[].check, .advice[0].changes[0].line]')" '["memory","--mem 16G"]'
    done
}

@test "--slots checks cores and GPUs" {
    printf '%s\n' 'Name = "a"' 'Cpus = 8' 'Memory = 4096' '' 'Name = "b"' 'Cpus = 2' 'Memory = 4096' 'GPUs = 1' >slots
    run -0 jm-match --slots slots -n --cpus 8
    same "$(field .resources)" '["a"]'
    run -0 jm-match --slots slots -n --gpus 1
    same "$(field .resources)" '["b"]'
    run -1 jm-match --slots slots -n --gpus 2
    same "$(field '[.blockers[].check]')" '["gpus"]'
}

@test "--slots refuses other text, and a second kind of resource" {
    run -1 jm-match --slots "$DATA/htcondor/q-default.txt" -n
    has "$output" "give what condor_status -long or -json prints"
    run -2 jm-match --slots "$SLOTS" --partitions old.txt -n
    has "$output" "give only one of"
}

@test "condor_q's idle and held jobs are matched, and mended with condor_qedit" {
    run -1 jm-match --slots "$SLOTS" "$DATA/htcondor/q-long.txt"
    same "$(field '[.id, [.blockers[].check], .advice[0].command]')" '["7.0",["memory"],"condor_qedit 7.0 RequestMemory=16384"]'
    jq -n '[[1, 1, 100], [2, 2, 100], [3, 5, 99999], [4, 4, 100]]
        | map({ClusterId: .[0], ProcId: 0, JobStatus: .[1], RequestCpus: 1, RequestMemory: .[2]})' >queue.json
    run -1 jm-match --slots "$SLOTS" queue.json
    same "$(field '[.id, .verdict]')" '["1.0","fits"] ["3.0","nowhere"]'
}

@test "each of DIRAC's task queues counts for its jobs" {
    run -1 jm-match --grid "$GRID" --dirac 8 "$DATA/dirac/v8-task-queues-v.txt"
    same "$(field '[.id, .verdict, .copies]')" '["TQ1","fits",494] ["TQ3","nowhere",1]'
    run -0 jm-match --grid "$GRID" --dirac 9 --by resource "$DATA/dirac/v9-task-queues-v.txt"
    same "$(field .jobs)" 119
}

@test "a task queue is stranded by a ban, and a bad figure in one is an error" {
    run -1 jm-match --grid "$GRID" --against "$GRID" --banned LCG.Alpha.example --dirac 9 "$DATA/dirac/v9-task-queues-v.txt"
    same "$(field '[.kind, .id, .copies]')" '["change","TQ1",119]'
    run -1 jm-match --grid "$GRID" --dirac 9 < <(sed s/2048/much/ "$DATA/dirac/v9-task-queues-v.txt")
    has "$output" "its MinRAM is not a number"
}

@test "task queues of another version, or without -v, are not judged" {
    run -1 jm-match --dirac 9 --grid "$EXAMPLES/grid.cfg" "$DATA/dirac/v8-task-queues-v.txt"
    has "$output" "give --dirac 8"
    lacks "$output" verdict
    run -1 jm-match --grid "$EXAMPLES/grid.cfg" <<<'TaskQueue Jobs CPUTime Owner'
    has "$output" "show-task-queues -v"
}

@test "a waiting job's type of GPU counts, however it asked for it" {
    for key in Node Job Task Socket; do
        waiting 1 10:00 "s/Partition=batch/Partition=gpu/; s/Power=/TresPer$key=gres:gpu:a100:1/"
    done >backlog
    run -0 jm-match --partitions old.txt backlog
    run -1 jm-match --partitions <(sed s/a100/h100/ old.txt) --against old.txt backlog
    same "$(field .verdict)" '"nowhere" "nowhere" "nowhere" "nowhere"'
}

@test "a job is stranded if a drained node has its feature, or leaves it too few nodes" {
    {
        waiting 1 10:00 's/Features=(null)/Features=el8/'
        waiting 2 10:00 's/NumNodes=[0-9-]*/NumNodes=3-3/; s/node=1/node=3/; s/NumTasks=1/NumTasks=3/'
        waiting 3 10:00 's/NumNodes=[0-9-]*/NumNodes=3-5/; s/node=1/node=2/; s/NumTasks=1/NumTasks=2/'
        waiting 4 10:00 's/Features=(null)/Features=el9/'
    } >backlog
    run -0 jm-match --partitions <(sed '/^NodeName=cn03/,/^$/s/State=[A-Z]*/State=IDLE+DRAIN/' old.txt) backlog
    same "$(field .stranded)" 'true true null null'
}

@test "an edited file may spell a state in any case, but not give a key or a partition twice" {
    run -0 jm-match --partitions <(sed s/State=UP/State=down/ old.txt) -q batch -n
    has "$(field .warnings)" "batch is DOWN"
    run -1 jm-match --partitions <(sed s/State=UP/State=CLOSED/ old.txt) -n
    has "$output" "cannot read State=CLOSED"
    run -1 jm-match --partitions <(sed 's/State=UP/& MaxTime=10/' old.txt) -n
    has "$output" "batch has MaxTime twice"
    run -1 jm-match --partitions <(cat old.txt old.txt) -n
    has "$output" "batch is described twice"
}

@test "a waiting job that takes all the memory of several nodes fits them" {
    run -0 jm-match --partitions old.txt < <(waiting 1 10:00 's/NumNodes=[0-9-]*/NumNodes=3/; s/NumCPUs=1/NumCPUs=150/
        s/NumTasks=1/NumTasks=150/; s/cpu=1,mem=1G/cpu=150,mem=250G/; s/MinMemoryNode=1G/MinMemoryNode=0/')
    same "$(field .verdict)" '"fits"'
}
