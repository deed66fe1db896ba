#!/usr/bin/env bats
# jm-submit and its companions, where no scheduler is needed: on the target local.
# shellcheck disable=SC2154 # bats sets $stderr
load ../common
load ../submit

sleeper() { jm-submit -T local --exec sleep 600 >receipts 2>errors 3>&- & }

@test "jobs run with their sandbox, and hostile text stays text" {
    enter_hostile_directory
    run -1 jm-submit -T local < <(hostile_jobs 3)
    echo "$output" >receipts
    same "$(field .kind)" '"receipt" "receipt" "receipt" "status" "status" "status"'
    check_hostile receipts
    run -1 on_terminal 'jm-status --color never 1 2 3'
    lacks "$output" $'\033[2J'
    hostile_jobs 1 >one.jsonl
    run -0 on_terminal 'jm-submit -T local --dry-run one.jsonl'
    lacks "$output" $'\033'
}

@test "Arguments is shell text, and the words of --exec are not" {
    # shellcheck disable=SC2016 # for the job's shell
    job '{executable: "echo", arguments: "$((6 * 7)) $DIRAC_PROCESSORS && echo two"}' | jm-submit -T local
    # shellcheck disable=SC2016 # it must stay text
    jm-submit -T local --exec echo '$HOME' 'a\nb' %j --help
    jm-output 1 2
    same "$(cat 1/std.out)" $'42 1\ntwo'
    # shellcheck disable=SC2016 # it must stay text
    same "$(cat 2/std.out)" '$HOME a\nb %j --help'
}

@test "an executable's name is text, whatever the arguments" {
    printf '#!/bin/sh\necho "$#"\n' | tee 100%job.sh a=b >./-x
    job '{executable: ("100%job.sh", "a=b", "-x"), arguments: ("a  b", "\"a  b\"")}' | jm-submit -T local
    jm-output 1 2 3 4 5 6
    same "$(cat {1..6}/std.out | xargs)" "2 1 2 1 2 1"
}

@test "Slurm's flags keep their values, and its jobs stay on the cluster that is asked" {
    run -0 --separate-stderr jm-submit -T slurm --dry-run --native '--nice 5' --native -A --exec true
    has "$output" " --nice=5 -A <<"
    SBATCH_CLUSTERS=other run -2 jm-submit -T slurm --dry-run --exec true
    has "$output" SLURM_CLUSTERS
}

@test "an executable is shipped, by its path or from a directory; --exec's bare name is not" {
    mkdir -p tools/bin
    printf '#!/bin/sh\necho shipped\n' | tee tools/bin/tool >./basename
    job '({executable: "tools/bin/tool"}, {executable: "tools/bin/tool", input_sandbox: ["tools/"]},
        {executable: "basename"})' | jm-submit -T local
    run -0 jm-submit -T local --exec basename /a/b
    has "$output" "write ./basename"
    jm-output 1 2 3 4
    same "$(cat {1,2,3,4}/std.out | xargs)" "shipped shipped shipped b"
}

@test "a job inherits the environment but for Slurm's token, and none of it is stored" {
    SECRET=swordfish SLURM_JWT=token run -0 jm-submit -T local --exec env
    mv jm-jobs/*/std.out printed
    has "$(cat printed)" SECRET=swordfish JOBID=1
    lacks "$(cat printed)" SLURM_JWT
    run ! grep -r swordfish jm-jobs "$XDG_STATE_HOME"
}

@test "one faulty job means that none runs" {
    mkdir a b
    touch a/x b/x std.out
    printf '#!/bin/sh\r\n' >dos.sh
    while IFS='|' read -r keys message; do
        run -1 jm-submit -T local < <(job '{executable: "touch", arguments: "../../ran"}' && job "$keys")
        has "$output" "<stdin>:2" "$message" "no job was sent"
    done <<'END'
{input_sandbox: ["absent.dat"]}|absent.dat
{input_sandbox: ["a/x", "b/x"]}|one name
{input_sandbox: ["std.out"]}|overwritten
{input_sandbox: ["LFN:/vo/x"]}|grid storage
{input_data: ["/vo/x"]}|InputData
{extra: {OutputData: "x"}}|OutputData
{tags: ["GPU"]}|--gpus
{executable: null}|no Executable
{executable: "bin/absent"}|neither here
{executable: "/bin/echo hi"}|belong in Arguments
{executable: "echo hi"}|no program's name
{executable: "dos.sh"}|dos2unix
{environment: {"A B": "x"}}|cannot name a variable
{arguments: ("x" * 200000)}|limit
{kind: "error", message: "unreadable"}|unreadable
END
    [ ! -e ran ]
    [ ! -e jm-jobs ]
    run -1 jm-submit -T local </dev/null
    has "$output" "no job"
    run -1 jm-submit -T local --exec echo $'\xff'
    has "$output" UTF-8
}

@test "what a target cannot honour is said once" {
    run -0 --separate-stderr jm-submit -T local --dry-run \
        <<<'Executable = "/bin/true"; Parameters = 3; Site = "A"; Priority = 2; CPUTime = 7200;'
    same "$(wc -l <<<"$stderr")" 2
    has "$stderr" "Site, Priority" "CPUTime counts as seconds"
    [ ! -e jm-jobs ]
    [ ! -e "$XDG_STATE_HOME" ]
}

@test "a request that follows --exec is said to be the program's" {
    run -0 --separate-stderr jm-submit -T local --dry-run --cpus 1 --exec true --mem=4G --cpus 1
    same "$stderr" "jm-submit: note: --mem goes to the program; jm's own options come before --exec"
}

@test "there is no default target but the configuration's" {
    run -2 jm-submit --exec true
    has "$output" "no target" slurmrest
    run -2 jm-submit -T slrum --exec true
    has "$output" "did you mean 'slurm'"
    echo '{"target":"here","targets":{"here":{"type":"local","power":10}}}' >"$JM_CONFIG"
    run -0 jm-submit -o target,options --no-header --exec true
    [[ $output == here$'\t--mem '*' --time 1m --set CPUTime=600' ]]
}

@test "a job is ended at its wall time, with all that it started" {
    run -1 jm-submit -T local --time 1s --exec sh -c 'setsid sleep 600 & echo $! >../../pid; wait'
    same "$(field 'select(.kind == "status") | [.state, .reason, .options]')" \
        '["failed","out of time at 1 s","--time 2s"]'
    is_gone "$(cat pid)"
    jm-submit -T local --exec sh -c '(setsid sleep 600 & echo $! >../../pid)'
    is_gone "$(cat pid)"
}

@test "the peak is that of all the job's processes together" {
    hold='import os, time
kept = b"x" * (60 << 20)
os.mkdir(f"held{os.getpid()}")
while sum(name.startswith("held") for name in os.listdir()) < 2: time.sleep(0.05)
time.sleep(2)'
    run -0 jm-submit -T local -o peak_bytes --no-header \
        --exec sh -c "python3 -c '$hold' & python3 -c '$hold'; wait"
    ((output > 120 << 20 && output < 240 << 20))
}

@test "jobs that the machine cannot hold together take turns" {
    run -0 --separate-stderr jm-submit -T local < <(job '{executable: "sh", cpus: 100000, name: "big",
        arguments: "-c \"mkdir ../../busy && sleep 0.2 && rmdir ../../busy\""} * ({}, {}, {})')
    has "$stderr" "big asks for more" "runs alone"
}

@test "a running job shows as that, has no output yet, and can be killed" {
    sleeper
    eventually has_state running 1
    run -1 jm-output 1
    same "$(field .result)" '"none"'
    run -0 jm-kill 1
    same "$(field '[.result, .state]')" '["killed","cancelled"]'
    wait $! || same $? 1
    run -0 jm-kill 1
    same "$(field .result)" '"spared"'
}

@test "a job outlives a killed jm-submit, and its end is still recorded" {
    sleeper
    eventually test -s receipts
    kill -KILL $!
    has_state running 1
    jm-kill 1
    has_state cancelled 1
}

@test "an interrupt ends the running jobs, and --resume runs the rest" {
    job '{executable: "sh", whole_node: true} + ({arguments: "-c \"exec sleep 600\""},
        {arguments: "-c \"echo >>../../ran\""})' >jobs.jsonl
    jm-submit -T local jobs.jsonl >receipts 2>errors 3>&- &
    eventually has_state running 1
    kill -TERM $!
    wait $! || same $? 143
    has "$(cat errors)" "not sent: 1 job (jobs.jsonl:2)" "--resume"
    has_state cancelled 1
    run -1 jm-submit -T local <jobs.jsonl
    has "$output" unfinished --resume
    run -2 jm-submit --resume --abandon
    (cd / && jm-submit --resume) || same $? 1 # the first job was cancelled
    same "$(wc -l <ran) $(unfinished)" "1 "
}

@test "jm-output takes patterns and directories, and overwrites nothing" {
    job '{executable: "sh", arguments: "-c \"mkdir d; touch d/x a.dat b.dat; echo hi >&2\"",
        stdout: "logs/all.%j", stderr: "logs/all.%j", output_sandbox: ["*.dat", "d", "logs/*", "absent"]}' |
        jm-submit -T local >receipts
    run -0 --separate-stderr jm-output -D out <receipts
    same "$(cd out && find . -type f ! -name '.jm*' | sort | xargs)" "./1/a.dat ./1/all.1 ./1/b.dat ./1/d/x"
    has "$stderr" "left no 'absent'"
    echo edited >out/1/all.1
    run -0 jm-output -D out 1
    same "$(field .result) $(cat out/1/all.1) $(ls -A out)" '"kept" edited 1'
}

@test "a sandbox directory that holds the job's own is refused, not copied for ever" {
    run -1 jm-submit -T local < <(job "{input_sandbox: [\"$PWD\"]}")
    has "$output" "cannot copy" "no job was sent"
    same "$(ls jm-jobs)" ""
}

@test "jobs are found by receipt, id, id file, group and --recent, in the order asked" {
    job '({name: "a", job_group: "x"}, {name: "b"}, {name: "c", job_group: "x"})' |
        jm-submit -T local -f ids >receipts
    same "$(xargs <ids)" "1 2 3"
    printf '\357\273\277# mine\r\n3, 1\r\n\r\nJobID = [2]\r\n' >typed
    cd /
    for case in "3 1:c a" "-f $OLDPWD/typed:c a b" "-g x:a c" "--recent:a b c"; do
        # shellcheck disable=SC2086 # several words
        same "$(jm-status -o job --no-header ${case%:*} | xargs)" "${case#*:}"
    done
    rm -r "$XDG_STATE_HOME"
    run -0 jm-status <"$OLDPWD/receipts"
    same "$(field .state)" '"done" "done" "done"'
}

@test "a job that cannot be told gets a message, and the others go on" {
    jm-submit -T local --exec true
    run -2 env PATH="$JM_BUILD/bin" jm-status 1 99
    has "$output" '"state":"done"' "name its target with -T"
    run -1 jm-status receipts.jsonl
    has "$output" "no job id" -f
    run -1 jm-status -T local 99
    same "$(field .state)" '"unknown"'
    run -1 jm-kill -T local -- 0 00 -1 ../x
    same "$(grep -c 'is not the id of a job\|is no job id' <<<"$output")" 4
    run -1 jm-status -g nobody
    run -1 jm-status < <(job)
    has "$output" "no receipt"
}

@test "a bare id is the journal's job, and where two targets have it, the configured one's" {
    fake sbatch 'echo 1'
    echo '{"target":"slurm"}' >usual.json
    jm-submit -T local --exec true
    JM_CONFIG=usual.json has_state "done" 1
    echo "1 RUNNING Comment=$(jm-submit -T slurm -o mark --no-header --exec true)" >queue
    fake_rows squeue queue
    JM_CONFIG=usual.json has_state running 1
    run -2 jm-kill 1
    has "$output" "both slurm and local"
}

@test "--wait outlasts a scheduler that fails for a while, also at the first query" {
    # shellcheck disable=SC2016 # for the stand-in
    fake squeue 'echo >>asked
        case $(wc -l <asked) in 1 | 3) exit 1 ;; 2) state=PENDING ;; *) state=COMPLETED ;; esac
        echo "7 $state" | "$ROOT/tests/servers/slurm-rows" "$@"'
    run -0 --separate-stderr jm-status -T slurm --wait 7
    same "$(field '[.state, .native_state]')" '["done","COMPLETED"]'
    has "$stderr" "trying again"
}

@test "--format dirac prints the lines that scripts around dirac-wms-job-* read" {
    echo 'Executable = "/bin/echo"; Parameters = 2;' >set.jdl
    echo 'Executable = "/bin/false";' >one.jdl
    run -1 jm-submit -T local --format dirac set.jdl set.jdl one.jdl
    same "$output" $'JobID = [1, 2]\nJobID = [3, 4]\nJobID = 5'
    run -0 jm-status --format dirac 1
    same "$output" 'JobID=1 ApplicationStatus=Unknown; MinorStatus=Execution Complete; Status=Done; Site=local; '
    run -0 jm-output --format dirac -D out 1
    same "$output" 'Job output sandbox retrieved in out/1/'
    run -0 --separate-stderr jm-kill --format dirac 1
    same "$output" 'Killed jobs '
}

@test "a dry run of many jobs keeps only a few words of each in memory" {
    ! grep -q __asan "$JM_BUILD/bin/jm-submit" || skip "the sanitizers need more memory"
    run -0 sh -c 'ulimit -d 32768; jm-submit -T slurm --dry-run 2>/dev/null | grep -c "^sbatch"' \
        <<<'Executable = "/bin/echo"; Arguments = "%n"; Parameters = 200000;'
    same "$output" 200
}

# shellcheck disable=SC2016 # for the jobs' own shells
@test "--each never writes a line into code" {
    echo 'a;touch hit' >list
    for words in 'sh -c' '/bin/bash -lc' 'bash -o pipefail -c' 'env A=1 python3.11 -c' 'Rscript -e' \
        'bash -c --' 'perl -E'; do
        # shellcheck disable=SC2086 # they are several
        run -2 jm-submit -T local --here --each list --exec $words 'echo %s'
        has "$output" "would run each line as code"
    done
    for words in 'python3 -u train.py -c' 'python3 -m tool -c' 'perl -w a.pl -file' 'echo --host node01 -e'; do
        # shellcheck disable=SC2086 # they are several
        jm-submit -T local --dry-run --each list --exec $words %s
    done
    echo 'echo "$2" >>seen' >script
    jm-submit -T local --here --each list --exec sh script -c %s
    jm-submit -T local --here --each list --exec sh -c 'printf "%%s\n" "$1" >>seen' sh %s
    same "$(cat seen)" $'a;touch hit\na;touch hit'
    [ ! -e hit ]
}

@test "auto needs a name for the jobs of an interpreter" {
    jm-submit -T local --name fit --exec sh -c true
    run -2 jm-submit -T local --mem auto --exec sh -c true
    has "$output" "--name"
    jm-submit -T local --name fit --mem auto --exec sh -c true
}
