#!/usr/bin/env bats
# The journal, and each fault of a send, with a stand-in for sbatch that counts what it is given.
# shellcheck disable=SC2016,SC2154 # the stand-ins are shell text; bats sets $stderr
load ../common
load ../submit

setup() {
    isolate
    job '({name: "a"}, {name: "b", cpus: 2}, {name: "c", cpus: 2}, {name: "d", cpus: 3})' >jobs.jsonl
    export QUEUE=$PWD/queue
    touch queue
    echo one >cluster
    fake scontrol '[ "$*" = "show config" ] && printf "%s\n" "ClusterName = $(cat "${QUEUE%/*}/cluster")" \
        "MessageTimeout = 0 sec" "MinJobAge = 300 sec" "AccountingStorageType = accounting_storage/none"'
    fake squeue '[ ! -e "${QUEUE%/*}/down" ] && [ -z "$SQUEUE_PARTITION" ] && "$ROOT/tests/servers/slurm-rows" "$@" <"$QUEUE"'
    # $FAULT is what happens to the first send of two cores.
    fake sbatch 'take() {
            number=$(($(wc -l <"$QUEUE") + 1))
            echo "$number PENDING Comment=$(echo "$*" | grep -o "jm[a-z0-9]\{10\}") seed=$SEED words=$(echo "$*" | tr " " ,)" >>"$QUEUE" && echo "$number"
        }
        time_out() { echo "sbatch: error: Socket timed out on send/recv operation" >&2; exit 1; }
        case $* in *task=2*) ! mkdir "${QUEUE%/*}/struck" 2>/dev/null || eval "$FAULT" ;; esac
        take "$@"'
}

submit() { jm-submit -T slurm --option check_partition=no jobs.jsonl; }
sends() { wc -l <queue; }

@test "a refusal is shown in the scheduler's words, with what went and what did not" {
    FAULT='echo "sbatch: error: QOSMaxCpuPerJobLimit" >&2; exit 1' run -1 --separate-stderr submit
    same "$(field .job)" '"a"'
    has "$stderr" QOSMaxCpuPerJobLimit "sent: 1 job (a)" "not sent: 3 jobs (b, c, d)" --resume
    same "$(find jm-jobs -name .jm-run | wc -l) $(stat -c %a "$(unfinished)")" "1 600"
    run -0 jm-submit --resume
    same "$(field '[.job, .id]') $(sends)" '["b","2_0"] ["c","2_1"] ["d","3"] 3'
}

@test "a batch of which nothing went is not unfinished" {
    fake sbatch 'echo "sbatch: error: Invalid account" >&2; exit 1'
    run -1 submit
    has "$output" "no job was sent"
    same "$(unfinished)" ""
}

@test "a lost reply is looked up, and an unfinished batch is not sent again" {
    SQUEUE_PARTITION=other FAULT='take "$@" >/dev/null; time_out' run -3 submit
    has "$output" "unknown whether sent: 2 jobs (b, c)"
    run -1 submit
    has "$output" --resume
    run -0 jm-submit --resume
    same "$(field .id) $(sends)" '"2_0" "2_1" "3" 3'
    run -0 submit
    same "$(sends)" 6
}

@test "a lost request is sent again" {
    FAULT=time_out run -3 submit
    run -0 jm-submit --resume
    same "$(field .job) $(sends)" '"b" "c" "d" 3'
}

@test "a scheduler that hangs is given up on" {
    JM_TIMEOUT=1 FAULT='exec sleep 600' run -3 submit
    has "$output" "did not answer in time" "unknown whether sent"
}

@test "what cannot be told waits for --resend" {
    FAULT=time_out run -3 submit
    touch down
    run -3 --separate-stderr jm-submit --resume
    same "$(field .job)" '"d"'
    has "$stderr" "unknown whether sent: 2 jobs (b, c)" --resend --abandon
    rm down
    echo two >cluster
    run -3 jm-submit --resume
    has "$output" "cluster is one, which cannot be reached from two"
    run -2 jm-submit --resume --option cluster=two
    has "$output" "may have been sent"
    echo one >cluster
    age_journal 400
    run -3 jm-submit --resume
    has "$output" "forgets jobs"
    same "$(sends)" 2
    run -0 --separate-stderr jm-submit --resend
    same "$(field .job) $(sends) $(unfinished)" '"b" "c" 3 '
}

@test "a job that the scheduler has forgotten is found by the trace of its start" {
    FAULT='echo 77_1 >1/.jm-id; time_out' run -3 submit
    age_journal 400
    run -0 jm-submit --resume
    same "$(field .id)" '"77_0" "77_1" "2"'
}

@test "--abandon sends nothing, and may name its batch" {
    FAULT=time_out run -3 submit
    name=${output##*--abandon=}
    run -1 jm-submit --abandon=other
    run -2 jm-submit --abandon -T slurm
    run -0 jm-submit --abandon="$name"
    has "$output" "not sent: 3"
    same "$(sends) $(unfinished)" "1 "
}

@test "--abandon drops no batch of several unless it is named" {
    FAULT=time_out run -3 submit
    first=${output##*--abandon=}
    rmdir struck
    job '({name: "e"}, {name: "f", cpus: 2})' >jobs.jsonl
    FAULT=time_out run -3 submit
    run -2 jm-submit --abandon
    has "$output" "--abandon=$first: a and others, from $PWD to slurm" ": e and others"
    same "$(unfinished | wc -l)" 2
    jm-submit --abandon="$first"
    jm-submit --abandon
    same "$(unfinished)" ""
}

@test "--abandon gives the receipts of jobs that did go, or else their mark" {
    FAULT='take "$@" >/dev/null; time_out' run -3 submit
    run -0 --separate-stderr jm-submit --abandon
    same "$(field .id) $(sends)" '"2_0" "2_1" 2'
    rmdir struck
    FAULT='take "$@" >/dev/null; time_out' run -3 submit
    touch down
    run -0 jm-submit --abandon
    has "$output" "unknown whether sent: 2" "the mark $(tail -n 1 queue | grep -om 1 'jm[a-z0-9]\{10\}' | head -n 1)"
    same "$(unfinished)" ""
}

@test "a group that is only partly sent does not pass for a whole one" {
    FAULT=time_out run -3 jm-submit -T slurm --set JobGroup=g jobs.jsonl
    sed -i s/PENDING/COMPLETED/ queue
    for tool in jm-status 'jm-status --wait' jm-output; do
        # shellcheck disable=SC2086 # several words
        run -1 $tool -g g
        has "$output" "3 more jobs in an unfinished batch"
    done
    run -1 jm-submit -T slurm --set JobGroup=other jobs.jsonl
    same "$(sends)" 1
}

@test "waiting for a group includes the jobs that are still being sent" {
    job '{job_group: "g", cpus: 9999, executable: "sleep", arguments: "1"} | (., ., .)' >slow.jsonl
    jm-submit -T local slow.jsonl >receipts 2>/dev/null 3>&- &
    eventually test -s receipts
    run -0 --separate-stderr jm-status -g g --wait
    same "$(field .state)" '"done" "done" "done"'
    wait $!
}

@test "--resume waits for a submit command that has outlived jm-submit" {
    FAULT='kill -KILL $PPID; sleep 3' run -137 submit
    run -0 --separate-stderr jm-submit --resume
    same "$(field .id) $(sends)" '"2_0" "2_1" "3" 3'
}

@test "two --resumes at once send each job once" {
    FAULT=time_out run -3 submit
    jm-submit --resume >first 3>&- &
    jm-submit --resume >second
    wait $!
    same "$(cat first second | jq -r .job | xargs) $(sends)" "b c d 3"
}

@test "Ctrl-C lets the send at hand finish, and says how to go on" {
    FAULT='kill -INT $PPID' run -130 --separate-stderr \
        env --default-signal=INT jm-submit -T slurm jobs.jsonl
    same "$(field .job)" '"a" "b" "c"'
    has "$stderr" "not sent: 1 job (d)" --resume
}

@test "wherever the disk fills up, each job is sent once" {
    submit
    size=$(cat "$XDG_STATE_HOME"/jm/*/*.jsonl | wc -c)
    fake sbatch "exec prlimit --fsize=unlimited: sh -c '$(tail -n +3 "$(command -v sbatch)")' sbatch \"\$@\""
    ((size > 1000))
    for ((limit = 100; limit < size; limit += 60)); do
        : >queue
        rm -r "$XDG_STATE_HOME"
        mkdir -p "$XDG_STATE_HOME/jm"
        run -3 --separate-stderr env -i PATH="$PATH" QUEUE="$QUEUE" ROOT="$ROOT" XDG_STATE_HOME="$XDG_STATE_HOME" \
            SLURM_CONF=/dev/null prlimit --fsize=$limit: sh -c \
            'jm-submit -T slurm --option check_partition=no jobs.jsonl 2>&1' 3>&-
        has "$output" "File too large"
        if [ -n "$(unfinished)" ]; then jm-submit --resume; else submit; fi
        same "$(sends) $(unfinished)" "3 "
    done
}

@test "receipts that could not be written come with --resume; a reader may leave early" {
    run -3 sh -c 'jm-submit -T slurm jobs.jsonl >/dev/full'
    run -0 --separate-stderr jm-submit --resume
    same "$(field .job) $(sends)" '"a" "b" "c" "d" 3'
    submit | true
    same "$(sends) $(unfinished)" "6 "
}

@test "a journal of version 1, cut in its last line, is resumed" {
    mkdir -p "$XDG_STATE_HOME/jm"
    sed "s|/home/user/work|$PWD|g" "$DATA/journal/version-1.jsonl" >"$XDG_STATE_HOME/jm/unfinished-0123456789.jsonl"
    printf '%s\n' "1 PENDING Comment=jmaaaaaaaaaa" "2 PENDING Comment=jmbbbbbbbbbb" >queue
    run -1 submit
    has "$output" "unfinished batch 0123456789"
    echo two >cluster
    run -3 jm-submit --resume
    has "$output" "sent to the cluster one"
    echo one >cluster
    run -0 --separate-stderr jm-submit --resume
    same "$(field '[.job, .id]')" '["b","2_0"] ["c","2_1"] ["d","3"]'
    has "$stderr" "has not kept its environment"
    same "$(jm-status --recent -o job --no-header | xargs)" "a b c d"
}

@test "a damaged journal, or a newer one, is named and left alone" {
    FAULT=time_out run -3 submit
    sed -i '7s/.*/{}/' "$(unfinished)"
    run -3 jm-submit --resume
    has "$output" "line 7 is damaged"
    sed -i '1s/"version":2/"version":3/' "$(unfinished)"
    run -3 jm-submit --resume
    has "$output" "newer jm"
    same "$(sends)" 1
}

@test "finished batches go after a month, and unfinished ones stay" {
    FAULT=time_out run -3 submit
    touch -d '90 days ago' "$(unfinished)"
    old=$XDG_STATE_HOME/jm/$(date -ud '40 days ago' +%F) young=$XDG_STATE_HOME/jm/$(date -ud '20 days ago' +%F)
    mkdir "$old" "$young"
    touch "$old/1.jsonl"
    mkdir "$XDG_STATE_HOME/jm/ends"
    touch -d '40 days ago' "$XDG_STATE_HOME"/jm/ends/{gone,"$(jq -rs '.[0].name' "$(unfinished)")"}.jsonl
    jm-submit -T local --exec true
    [ ! -e "$old" ]
    [ -d "$young" ]
    same "$(find "$XDG_STATE_HOME/jm/ends" -type f -mtime +30 -printf 'unfinished-%f')" "$(basename "$(unfinished)")"
    [ -n "$(unfinished)" ]
}

REFUSAL='echo "sbatch: error: Invalid qos specification" >&2; exit 1'

@test "no setting, request or target lets the jobs of an unfinished batch go again" {
    FAULT=$REFUSAL run -1 submit
    head -n 1 jobs.jsonl >first.jsonl
    for words in "-T slurm -q other jobs.jsonl" "-T slurm --mem 1G jobs.jsonl" "-T local jobs.jsonl" "-T slurm first.jsonl"; do
        # shellcheck disable=SC2086 # several words
        run -1 jm-submit $words
        has "$output" "unfinished batch"
    done
    same "$(sends)" 1
    jm-submit -T slurm --set Arguments=other first.jsonl
    mkdir elsewhere && cd elsewhere
    jm-submit -T slurm ../first.jsonl
}

@test "the same jobs may be sent twice at once, but not once their jm-submit is gone" {
    FAULT='touch "${QUEUE%/*}/sending"; until [ -e "${QUEUE%/*}/go" ]; do sleep 0.05; done' \
        jm-submit -T slurm jobs.jsonl >first 3>&- &
    eventually test -e sending
    submit
    kill -KILL $! && wait $! || same $? 137
    run -1 submit # while its sbatch still runs
    touch go
    jm-submit --resume
    same "$(sends)" 6
}

@test "--resume sends with the first environment, which is private and then removed" {
    SEED=first SLURM_JWT=secret FAULT=$REFUSAL run -1 submit
    same "$(stat -c %a "$XDG_STATE_HOME"/jm/environment-*)" 600
    run ! grep -ra secret "$XDG_STATE_HOME"
    lacks "$(cat "$(unfinished)")" SEED
    SEED=second jm-submit --resume
    same "$(grep -c seed=first queue)" 3
    run ! grep -ra SEED "$XDG_STATE_HOME"
}

@test "--resume takes settings, and keeps them for the next time" {
    FAULT=$REFUSAL run -1 jm-submit -T slurm --option qos=wrong --native=--nice=5 jobs.jsonl
    fake sbatch "case \$* in *task=3*) [ -e $PWD/mended ] || { $REFUSAL; } ;; esac; $(tail -n +3 "$(command -v sbatch)")"
    run -1 jm-submit --resume --option qos=right --option native=
    touch mended
    run -0 --separate-stderr jm-submit --resume
    same "$(field .settings.qos) $(grep -c qos=right queue) $(grep -c nice queue)" '"right" 2 1'
}

@test "an array that a limit on submitted jobs refuses goes in smaller ones" {
    fake sbatch "case \$* in *--array=0-[3-9]*) echo 'sbatch: error: AssocMaxSubmitJobLimit' >&2; exit 1 ;; esac
        $(tail -n +3 "$(command -v sbatch)")"
    run -0 --separate-stderr jm-submit -T slurm <<<'Executable = "/bin/true"; Parameters = 10;'
    same "$(field .id)" '"1_0" "1_1" "1_2" "2_0" "2_1" "2_2" "3_0" "3_1" "3_2" "4"'
    same "$(find jm-jobs -name .jm-run | wc -l)" 10
}

@test "the journal has each job as it was asked, and as it was sent" {
    touch run.sh
    jm-submit -T slurm --option power=10 <<<'Executable = "run.sh"; CPUTime = 6000;'
    same "$(jq -c 'select(.kind == "job") | [.executable, .wall_time_s, .asked]' "$XDG_STATE_HOME"/jm/2*/*)" \
        '["./run.sh",600,{"executable":"run.sh","wall_time_s":null,"input_sandbox":null,"output_sandbox":null}]'
}

@test "a crash before a send leaves no directory that outlasts --resume or --abandon" {
    echo data >input
    for how in --resume --abandon; do
        jm-submit -T slurm <<<'Executable = "/bin/true"; Parameters = 3000; InputSandbox = "input";' >receipts 3>&- &
        until compgen -G 'jm-jobs/*/0' >/dev/null; do :; done
        kill -KILL $! && wait $! || same $? 137
        jm-submit $how >>receipts
        for dir in jm-jobs/*; do
            [ ! -e "$dir" ] || grep -rqF "${dir##*/}" "$XDG_STATE_HOME"
        done
        rm -r jm-jobs
    done
}

@test "--resume gives the remaining jobs the files that the first ones got" {
    mkdir work && cd work
    echo first >input
    FAULT=$REFUSAL run -1 jm-submit -T slurm --workdir "$OLDPWD/jobs" --set InputSandbox=input ../jobs.jsonl
    cd .. && rm -r work
    run -0 --separate-stderr jm-submit --resume
    dir=$(jq -rs '.[-1].dir' <<<"$output")
    sh "$dir/.jm-run" 3
    same "$(cat "$dir/input")" first
}

@test "killing a group keeps its unsent jobs from going, and finds those in doubt" {
    fake scancel 'sed -i "/^${1%_*} /s/PENDING/CANCELLED/" "$QUEUE"'
    FAULT='take "$@" >/dev/null; sed -i "\$s/^2 /2_[0-1] /" "$QUEUE"; time_out' \
        run -3 jm-submit -T slurm --set JobGroup=g jobs.jsonl
    run -1 --separate-stderr jm-kill -g g
    same "$(field .result)" '"killed"'
    has "$stderr" "2 jobs of the group may have been sent" "stopped 1 job"
    fake scancel 'sed -i s/PENDING/CANCELLED/ "$QUEUE"'
    run -0 jm-submit --resume
    same "$(cut -d ' ' -f 2 queue | xargs) $(unfinished)" "CANCELLED CANCELLED "
}

@test "a batch's name is not a pattern" {
    FAULT=$REFUSAL run -1 submit
    run -1 jm-submit --abandon='*'
    [ -n "$(unfinished)" ]
}
