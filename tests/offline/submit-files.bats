#!/usr/bin/env bats
# The files of a job: the snapshot of its input, who may read what, and the folders of jm-output.
# shellcheck disable=SC2016,SC2154 # jobs are shell text; bats sets $stderr
load ../common
load ../submit

# The files under the directories that any user could read, and that hold the word "secret".
leaks() { find "$@" -type d ! -perm -o=x -prune -o -type f -perm -o=r -exec grep -l secret {} + || true; }

@test "every job gets the input as it was submitted, and the snapshot goes with the last" {
    printf '#!/bin/sh\necho first\necho "echo edited" >%q\n' "$PWD/run.sh" >run.sh
    job '{executable: "run.sh", whole_node: true} + ({}, {}, {})' | jm-submit -T local
    same "$(cat jm-jobs/*/std.out | xargs) $(echo jm-jobs/input-*)" "first first first jm-jobs/input-*"
}

@test "jobs that wait share one copy, which stays until all are known to have ended" {
    fake sbatch 'echo 7'
    head -c 100K /dev/urandom >model
    jm-submit -T slurm <<<'Executable = "/bin/true"; Parameters = 3; InputSandbox = "model";' >receipts
    same "$(find jm-jobs -name model | wc -l)" 1
    printf "7_%s Comment=$(jq -rs '.[0].mark' receipts)\n" '0 COMPLETED' '1 FAILED' '2 PENDING' >queue
    fake_rows squeue queue
    run -1 jm-status <receipts
    same "$(find jm-jobs -name model | wc -l)" 1
    sed -i s/PENDING/CANCELLED/ queue
    tail -n 1 receipts | jm-status || same $? 1
    same "$(find jm-jobs -name model | wc -l)" 0
}

@test "a fault deep in a sandbox directory is found before any job goes" {
    mkdir -p links/src pipes/src
    ln -s gone 'links/src/.#main.c'
    mkfifo pipes/src/pipe
    for case in 'links:leads nowhere' 'pipes:neither a file nor a directory'; do
        for mode in --wait --dry-run; do
            run -1 jm-submit -T local $mode < <(job "({}, {input_sandbox: [\"${case%:*}\"]})")
            has "$output" "<stdin>:2" "${case#*:}" "no job was sent"
        done
    done
    [ ! -e jm-jobs ]
}

@test "what was private stays private, however it was guarded" {
    umask 022
    mkdir -m 700 closed
    mkdir open
    echo secret | tee closed/{a,b,c} own group >/dev/null
    chmod 600 own && chmod 640 group
    ln -s ../closed/c open/link
    echo public >open/file
    job '{input_sandbox: ["closed", "closed/b", "open", "own", "group"], environment: {KEY: "secret"},
        output_sandbox: ["*"]}' | jm-submit -T local | jm-output -D out
    same "$(leaks jm-jobs out)" ""
    same "$(cd out/1 && stat -c %a open open/file open/link group | xargs)" "755 644 600 640"
    fake sbatch 'echo 7'
    job '{input_sandbox: ["closed", "closed/b", "open", "own"]}' | jm-submit -T slurm
    same "$(leaks jm-jobs) $(grep -rl secret jm-jobs/input-* | wc -l)" " 6"
}

@test "output from a private directory is private in an open one" {
    umask 022
    mkdir -m 700 closed
    jm-submit -T local --workdir closed/jobs --exec echo secret | jm-output -D out
    same "$(leaks out) $(cat out/1/std.out)" " secret"
}

@test "an output's name is not taken for a pattern" {
    job '{executable: "sh", arguments: "-c \"echo mine; touch run1.log\"", stdout: "run[1].log", stderr: "a\\b"}' |
        jm-submit -T local | jm-output -D out
    same "$(cd out/1 && echo * && cat 'run[1].log')" $'a\\b run[1].log\nmine'
}

@test "a fault in one job's output is that job's alone" {
    jq -cn 'range(3) | {kind: "job", executable: "sh", output_sandbox: ["r"],
        arguments: "-c \"mkdir r; touch r/v; [ \(.) != 1 ] || ln -s /gone r/latest\""}' | jm-submit -T local >receipts
    run -1 jm-output -D out <receipts
    same "$(field .result) $(cd out && find . -maxdepth 1 | sort | xargs)" '"fetched" "none" "fetched" . ./1 ./3'
    has "$output" "r/latest"
}

@test "only a job's own output is kept; anything else in its way is named" {
    jm-submit -T local --exec echo first >first.jsonl
    rm "$XDG_STATE_HOME/jm/last-local-id"
    jm-submit -T local --exec echo second >second.jsonl
    run -1 jm-output -D out -f first.jsonl -f second.jsonl -f first.jsonl
    same "$(field .result) $(cat out/1/std.out)" '"fetched" "none" "kept" first'
    has "$output" "another job with this id"
    rm -r jm-jobs
    run -0 jm-output -D out -f first.jsonl
    same "$(field .result)" '"kept"'
    rm out/1/.jm-output
    run -1 jm-output -D out -f first.jsonl
    has "$output" "is in the way"
}

@test "a job of which no end is known has no output" {
    fake sbatch 'echo 7'
    jm-submit -T slurm --exec echo half >receipt
    sh "$(jq -r .dir receipt)/.jm-run" 7
    forget_jobs
    run -1 jm-output -D out <receipt
    same "$(field '[.state, .result]') $(echo out/*)" '["unknown","none"] out/*'
}

@test "two jm-outputs at once leave one whole folder for each job" {
    jm-submit -T local <<<'Executable = "/bin/echo"; Parameters = 30;' >receipts
    jm-output -D out <receipts >first 3>&- &
    jm-output -D out <receipts >second
    wait $!
    same "$(cat first second | jq -r .result | sort | uniq -c | xargs) $(find out -mindepth 1 -maxdepth 1 | wc -l)" \
        "30 fetched 30 kept 30"
}

@test "the first release's local jobs keep their ends and their output" {
    old=$DATA/journal/first-release
    mkdir -p "$XDG_STATE_HOME/jm/$(date -u +%F)"
    cp -r "$old/directories" jm-jobs
    sed "s|/home/user/work|$PWD|g" "$old/local.jsonl" >"$XDG_STATE_HOME/jm/$(date -u +%F)/1798893095.000000000-1.jsonl"
    sed "s|/home/user/work|$PWD|g" "$old/local-receipts.jsonl" >receipts
    for words in --recent '1 2' '-f receipts'; do
        # shellcheck disable=SC2086 # several words
        same "$(jm-status -o job,state --no-header $words | xargs)" "good done bad failed"
    done
    jm-output -D out <receipts
    rm -r "$XDG_STATE_HOME"
    run -0 jm-output -D out <receipts
    same "$(field .result) $(cat out/1/std.out)" '"kept" "kept" hello'
}

@test "dots among the outputs name directories, and no pattern takes jm's own files" {
    job '{executable: "sh", arguments: "-c \"mkdir out; touch a .hidden out/b\""} +
        ({output_sandbox: ["."]}, {output_sandbox: ["./out/.", ".*", ".."]})' | jm-submit -T local >receipts
    run -0 jm-output -D got <receipts
    same "$(cd got && find . -type f ! -name .jm-output | sort | xargs)" \
        "./1/a ./1/out/b ./1/std.err ./1/std.out ./2/.hidden ./2/out/b"
}
