#!/usr/bin/env bats
# A job has one verdict, whichever tool is asked.
# shellcheck disable=SC2154 # bats sets $stderr
load ../common
load ../submit

LONG_GROUP='JobGroup = "reconstruction-of-the-winter-data-set";'

setup() {
    isolate
    echo '{"CPUTime": 500000, "Site": "LCG.A.org"}' >pilot.json
}

# A dry run for DIRAC 9, with no client to ask.
dry_run() { PATH=/nonexistent "$JM_BUILD/bin/jm-submit" -T dirac --dirac 9 --dry-run "$@"; }

verdict() { jm-match --dirac 9 --pilot pilot.json -o verdict --no-header "$@"; }

@test "on random jobs, lint, match and submit agree on what is refused" {
    run -0 "$BATS_TEST_DIRNAME/check-agreement"
    same "$(field '[.sent, .stopped, .refused, .lifted] | min > 5')" true
}

@test "what DIRAC refuses is refused by each tool, with the rule's name" {
    echo "Executable = \"/bin/true\"; $LONG_GROUP" >job.jdl
    run -1 jm-jdl-lint --json job.jdl
    same "$(field '[.rule, .effect]')" '["too-long","refused"]'
    run -1 jm-match --dirac 9 --pilot pilot.json job.jdl
    has "$(field '[.verdict, .reason]')" refused '[too-long]'
    run jm-normalize --dirac 9 --to requirements job.jdl
    same "$(field .queued)" false
    run -1 dry_run job.jdl
    has "$output" '[too-long]'
}

@test "a job that is doomed on the worker is matched, but not sent" {
    echo 'Executable = "/bin/echo hello";' >job.jdl
    same "$(verdict job.jdl)" fits
    run -1 dry_run job.jdl
    has "$output" '[executable-words]'
}

@test "a comment or --ignore lifts a rule in every tool, also down a pipe, but not for --literal" {
    printf '%s\n' 'Executable = "/bin/true";' "$LONG_GROUP" >plain.jdl
    sed '2i # jm-lint disable=too-long' plain.jdl >lifted.jdl
    for words in lifted.jdl '--ignore too-long plain.jdl'; do
        read -ra given <<<"$words"
        run -0 jm-jdl-lint "${given[@]}"
        same "$(verdict "${given[@]}")" fits
        same "$(verdict --literal "${given[@]}")" refused
        run -0 dry_run < <(jm-normalize "${given[@]}")
        has "$output" winter-data-set
    done
    same "$(jm-normalize --to jdl lifted.jdl | verdict)" fits
}

@test "a comment lifts its rule for one attribute only" {
    printf '%s\n' 'Executable = "/bin/true";' '# jm-lint disable=too-long' 'JobName = "a";' "$LONG_GROUP" >job.jdl
    same "$(verdict job.jdl)" refused
}

@test "a tag that collides with one that DIRAC makes is an error" {
    run -1 jm-jdl-lint --dirac 9 --json <<<'Executable = "/bin/true"; NumberOfProcessors = 4; Tags = "multiprocessor";'
    has "$(field 'select(.severity == "error").rule')" case-clash
}

@test "a tag that asks for memory is advised as memory" {
    run -1 jm-match --grid "$EXAMPLES/grid.cfg" <<<'Executable = "/bin/true"; Tags = "16GBMemory";'
    has "$(field '.advice[0].changes[].line')" 'MinRAM = 16384;'
}

@test "overrides that can both hold are both kept, and those that clash are bad usage" {
    run -0 jm-normalize -n --dirac 9 --mem 2G --set MaxRAM=8000 --time 1m --set CPUTime=1200 --to jdl
    has "$output" 'MinRAM = 2048;' 'MaxRAM = 8000;' 'CPUTime = 1200;'
    run -2 jm-normalize -n --cpus 2 --set NumberOfProcessors=4
    has "$output" "--cpus and --set"
}

@test "a grid job whose data is cleared runs here" {
    echo 'Executable = "/bin/true"; InputData = {"/demo/in"}; OutputData = {"out"};' >job.jdl
    run -1 jm-submit -T local --set InputData= job.jdl
    run -0 jm-submit -T local --set InputData= --set OutputData= job.jdl
}

@test "an argument that only looks like an escape of JSON is passed as it is" {
    jm-submit -T local --exec /bin/echo '\ufffd' >/dev/null
    same "$(cat jm-jobs/*/std.out)" '\ufffd'
}

@test "a column that is asked for is shown, even if it is empty" {
    jm-submit -T local --exec true >receipts
    run -0 jm-status --format text -o +reason <receipts
    has "${lines[0]}" REASON
}

@test "a state of Slurm means the same by its name and by its code" {
    for state in REQUEUED RQ REQUEUE_FED RF SPECIAL_EXIT SE RESV_DEL_HOLD RD; do
        run -0 jm-mem -o basis --no-header <<<"JOBID|STATE|TRES_ALLOC
7|$state|cpu=1,mem=4G,node=1"
        same "$state $output" "$state requested"
    done
}

@test "JM_TIMEOUT holds for every command that jm runs" {
    for command in scontrol squeue dirac-configuration-dump-local-cache; do
        fake "$command" 'exec sleep 600'
    done
    for words in 'jm-match --partitions live -n' 'jm-match --grid live -n' 'jm-mem --squeue'; do
        # shellcheck disable=SC2086
        JM_TIMEOUT=1 run -3 $words
        has "$output" "did not answer in time"
    done
}
