#!/usr/bin/env bats
# The journal, and each fault of a send, with a stand-in for sbatch that counts what it is given.
# shellcheck disable=SC2016,SC2154 # the stand-ins are shell text; bats sets $stderr
load common
load submit

setup() {
    isolate
    job '({name: "a"}, {name: "b", cpus: 2}, {name: "c", cpus: 2}, {name: "d", cpus: 3})' >jobs.jsonl
    export QUEUE=$PWD/queue
    touch queue
    fake scontrol '[ "$*" = "show config" ] && printf "%s\n" "ClusterName = ${CLUSTER:-one}" \
        "MessageTimeout = 0 sec" "MinJobAge = 300 sec" "AccountingStorageType = accounting_storage/none"'
    fake squeue '[ -z "$DOWN$SQUEUE_PARTITION" ] && cat "$QUEUE"'
    # $FAULT is what happens to the send of two cores.
    fake sbatch 'take() {
            number=$(($(wc -l <"$QUEUE") + 1))
            echo "$number $(echo "$*" | grep -o "jm[a-z0-9]\{10\}")" >>"$QUEUE" && echo "$number"
        }
        time_out() { echo "sbatch: error: Socket timed out on send/recv operation" >&2; exit 1; }
        case $* in *task=2*) eval "$FAULT" ;; esac
        take "$@"'
}

submit() { jm-submit -T slurm --option check_partition=no jobs.jsonl; }
sends() { wc -l <queue; }

@test "a refusal is shown in the scheduler's words, with what went and what did not" {
    FAULT='echo "sbatch: error: QOSMaxSubmitJobPerUserLimit" >&2; exit 1' run -1 --separate-stderr submit
    same "$(field .job)" '"a"'
    has "$stderr" QOSMaxSubmitJobPerUserLimit "sent: 1 job (a)" "not sent: 3 jobs (b, c, d)" --resume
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
    FAULT='take "$@" >/dev/null; time_out' run -3 submit
    has "$output" "unknown whether sent: 2 jobs (b, c)"
    run -1 submit
    has "$output" --resume
    SQUEUE_PARTITION=other run -0 jm-submit --resume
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
    DOWN=1 run -3 --separate-stderr jm-submit --resume
    same "$(field .job)" '"d"'
    has "$stderr" "unknown whether sent: 2 jobs (b, c)" --resend --abandon
    CLUSTER=two run -3 jm-submit --resume
    has "$output" "sent to the cluster one"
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
    has "$output" "unknown whether sent: 2" "not sent: 1"
    same "$(sends) $(unfinished)" "1 "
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
    for ((limit = 100; limit < size; limit += 60)); do
        : >queue
        rm -r "$XDG_STATE_HOME"
        mkdir -p "$XDG_STATE_HOME/jm"
        run -3 --separate-stderr prlimit --fsize=$limit: sh -c \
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
    printf '%s\n' "1 jmaaaaaaaaaa" "2 jmbbbbbbbbbb" >queue
    run -0 --separate-stderr jm-submit --resume
    same "$(field '[.job, .id]')" '["b","2_0"] ["c","2_1"] ["d","3"]'
    jq -e . "$XDG_STATE_HOME"/jm/*/*.jsonl
}

@test "a damaged journal, or a newer one, is named and left alone" {
    FAULT=time_out run -3 submit
    sed -i '7s/.*/{}/' "$(unfinished)"
    run -3 jm-submit --resume
    has "$output" "line 7 is damaged"
    sed -i '1s/"version":1/"version":2/' "$(unfinished)"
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
    jm-submit -T local --exec true
    [ ! -e "$old" ]
    [ -d "$young" ]
    [ -n "$(unfinished)" ]
}
