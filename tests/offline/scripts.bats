#!/usr/bin/env bats
# shellcheck disable=SC2154,SC2016 # bats sets stderr; the scripts hold a literal $
# Scripts with #SBATCH and #BSUB lines.
load ../common

# script LINE...: write job.sh. A line that begins with a dash is a directive for sbatch.
script() { printf '%s\n' '#!/bin/sh' "$@" | sed 's/^-/#SBATCH -/' >job.sh; }
finds() { script "$@" && jm-jdl-lint --json job.sh | jq -r '.severity + ":" + .rule' | paste -sd ' '; }
# gives FILTER LINE...
gives() { script "${@:2}" && jm-normalize job.sh | jq -c "$1"; }
# fixes LINE...: the script after --fix, less its first line.
fixes() {
    script "$@"
    jm-jdl-lint --fix job.sh >/dev/null || true
    sed 1d job.sh
}

@test "each recorded mistake is found near its line" {
    cd "$DATA/scripts"
    count=0
    while read -r file line accepted; do
        run jm-jdl-lint --json "$file"
        same "$file $(jq -s "any(.severity != \"note\" and ((.line - ($line // .line)) | fabs) <= 2)" \
            <<<"$output")" "$file true"
        [ "$accepted" != false ] || same "$file $status" "$file 1"
        count=$((count + 1))
    done < <(jq -r 'select(.verdict != "clean") | "\(.file) \(.line) \(.accepted)"' expected.jsonl)
    ((count > 60))
}

@test "each sound file draws no alarm, and gives the figures that its scheduler did" {
    cd "$DATA/scripts"
    count=0
    while read -r file wanted; do
        run -0 jm-jdl-lint --strict "$file"
        same "$file $(jm-normalize "$file" | jq -sc --argjson wanted "$wanted" '
            ({cpus: 1, tasks: 1, nodes: 1} + .[0]) as $job |
            [($wanted.job | keys) + ["memory_bytes", "wall_time_s"] | .[] |
                select($job[.] != $wanted.job[.])] + [(map(.copies // 1) | add) - $wanted.jobs]')" "$file [0]"
        count=$((count + 1))
    done < <(jq -r 'select(.verdict == "clean" and (.file | test("hetero") | not)) | "\(.file) \(.)"' expected.jsonl)
    ((count > 50))
}

@test "random requests give their true totals in each language" { "$JM_BUILD/tests/unit/scripts"; }

@test "a script is known by a directive far down, in a pipe that delivers it in pieces" {
    run -0 jm-normalize < <(printf '#' && sleep 0.1 && echo '!/bin/sh' && seq -f '# %g' 50000 &&
        printf '#SBA' && sleep 0.1 && echo 'TCH -c 3')
    same "$(field '[.cpus, .script, .executable, .source]')" '[3,null,null,"<stdin>:1"]'
}

@test "a JDL is still answered while its pipe is open" {
    mkfifo in out
    jm-normalize <in >out 3>&- &
    exec 7>in 8<out
    printf '# a remark\n[ Executable = "/bin/a"; ]\n[\n' >&7
    read -r -t 10 record <&8
    exec 7>&- 8<&-
    has "$record" /bin/a
}

@test "a script with no directive of its own gets one message, which points to --exec" {
    for body in ls $'sbatch <<END\n#SBATCH -n 1\nEND' '##SBATCH -n 1' '#PBS -N a' '# sbatch -n 1 job.sh'; do
        script "$body"
        run -1 jm-jdl-lint --format gcc job.sh
        same "${#lines[@]}" 1
        has "$output" --exec
    done
}

@test "what only looks like a mistake draws no alarm" {
    same "$(finds '-t 5' '#sbatch --array=1-3 job.sh' '#xSBATCH -n 2' '# SBATCH -t 9' '#SBATCH --time 5')" ""
    same "$(finds '-t 5' 'echo "#!/bin/sh' '#SBATCH -n 2" >next.sh' 'exit' '#SBATCH -n 3')" ""
    same "$(finds '-n 8 -N 1' './fit -j "${SLURM_CPUS_PER_TASK:-1}"')" ""
    same "$(finds $'--comment=it\xe2\x80\x99s' '--container-name=a')" warning:unknown-option
    same "$(finds '-t 30:00')" note:time-minutes
}

@test "one mistake gives one message" {
    cd "$DATA/scripts"
    for file in s3[3-9]* s[4-7]* l1* l20* c1[2-9]* c2*; do
        run jm-jdl-lint --format gcc "$file"
        same "$file ${#lines[@]}" "$file 1"
    done
}

@test "--fix mends what has one meaning, and leaves the guesses" {
    same "$(fixes '#SBATCH –job–name=“a b” –c 2' '--mem = 1.5G' '-time=2h' '--nice 5' '--gres=gpu:2:a100')" \
        "$(printf '#SBATCH %s\n' '--job-name="a b" -c 2' --mem=1536M --time=02:00:00 --nice=5 --gres=gpu:a100:2)"
    same "$(fixes '--mem=32 --time=24:00 --memory=1' ls '-c 2')" \
        $'#SBATCH --mem=32 --time=24:00 --memory=1\nls\n#SBATCH -c 2'
    jm-jdl-lint --fix --unsafe-fixes job.sh
    same "$(sed 1d job.sh)" $'#SBATCH --mem=32G --time=24:00:00 --mem=1G\n#SBATCH -c 2\nls'
}

@test "--fix mends a script as Windows saves it" {
    printf '\xef\xbb\xbf\r\n#!/bin/sh\r\n#SBATCH\xc2\xa0-c 2\r\nls\r\n' >job.sh
    run -0 jm-jdl-lint --fix job.sh
    same "$(cat job.sh)" $'#!/bin/sh\n#SBATCH -c 2\nls'
}

@test "the other tools stop on an error and repair nothing" {
    script '-t 5' '#SBTACH -c 2'
    run -1 --separate-stderr jm-normalize job.sh
    same "$(field .kind)" '"error"'
    has "$stderr" job.sh:3:1 '[ignored-directive]'
}

@test "--ignore and a comment lift a rule" {
    script '-t 5' ls '-c 2'
    run -0 jm-normalize --ignore late-directive job.sh
    same "$(field '[.wall_time_s, .cpus]')" '[300,null]'
    same "$(gives .stdout '# jm-lint disable=unexpanded' '-o $x')" '"$x"'
    run -0 jm-jdl-lint --strict job.sh
    same "$(finds '# jm-lint disable=unexpanded' '-o x')" warning:suppression
}

@test "among very many comments, each lifts its rule for the next line only" {
    { echo '#!/bin/sh' && yes $'# jm-lint disable=a,b,c,d,e,f,g,unexpanded\n#SBATCH -o$x' | head -n 180000; } >job.sh
    run -0 timeout 5 jm-normalize job.sh
    echo '#SBATCH -e$x' >>job.sh
    run -1 --separate-stderr timeout 5 jm-normalize job.sh
    has "$stderr" job.sh:180002:9
}

@test "--literal reads as sbatch would, and refuses what it would" {
    script -output=x '-J' '--mem=4G' '-N 2 -n 1' ls '-c 2'
    run -0 jm-normalize --literal job.sh
    same "$(field '[.stdout, .name, .nodes, .cpus, .memory_bytes]')" '["utput=x","--mem=4G",1,1,null]'
    script --mem=1.5G
    run -1 jm-normalize --literal --ignore option-value job.sh
}

@test "a count after = in --gres, which only newer releases take, is mended or read as written" {
    same "$(fixes --gres=gpu:a100=2)" '#SBATCH --gres=gpu:a100:2'
    script --gres=gpu=2
    run -0 jm-normalize --literal job.sh
    same "$(field .gpus)" 2
}

@test "a fault in what an override replaces does not stop the job" {
    script --mem=1.5G '-t 5'
    run -0 jm-normalize --mem 2G job.sh
    same "$(field '[.memory_bytes, .directives]')" '[2147483648,null]'
    run -1 jm-normalize --cpus 2 job.sh
}

@test "a total that the script leaves open is absent" {
    totals='[.tasks, .nodes, .max_nodes, .cpus, .gpus, .memory_bytes]'
    same "$(gives "$totals" '-n 8 --mem=1M --gres=gpu')" '[8,null,null,8,null,null]'
    same "$(gives "$totals" '-N 1-3 -c 2 --mem=1M')" '[null,1,3,null,null,null]'
    same "$(gives "$totals" '--ntasks-per-node=4 --mem=1M')" '[4,1,null,4,null,1048576]'
    same "$(gives "$totals" '-w a[1-2] --gres=gpu:2')" '[2,2,null,2,4,null]'
    same "$(gives "$totals" '-N 2 -n 4 --ntasks-per-node=4')" '[4,2,null,null,null,null]'
    same "$(gives '[.whole_node, .cpus, .memory_per_node_bytes, .memory_bytes]' '--exclusive -c 4 --mem=0')" \
        '[true,null,0,null]'
}

@test "a directive that no key holds travels along, under its full name" {
    same "$(gives .directives '--gres=gpu:a100:2 -D /tmp -t 0 --mail-type=END --mail-t FAIL -H --beam p')" \
        '{"--mail-type":["END","FAIL"],"--gres":"gpu:a100:2","--chdir":"/tmp","--time":"0","--hold":"","--beam":"p"}'
}

@test "each part of a heterogeneous job is linted, and the record has no totals" {
    same "$(finds '-c 2' '#SBATCH hetjob' '-c 4 --mem=1.5G')" error:option-value
    same "$(gives '[.cpus, .cpus_per_task, .directives]' '-c 2' '#SBATCH hetjob' '-c 4')" '[null,2,{"hetjob":""}]'
}

@test "an array is one record, with rising ranges" {
    same "$(gives '[.array, .copies]' '-a 20,5,2-9:3%2')" '["2-8:3,20%2",4]'
    same "$(gives '[.array, .copies]' '-a 0-999999')" '["0-999999",1000000]'
    run -0 jm-jdl-lint job.sh
    has "$output" "1 file, 1000000 jobs: 1 note"
    same "$(finds '-a 1-99999999999')" error:file-limit
}

@test "LSF's memory has a total only where no site could differ" {
    memory='[.memory_bytes, .memory_limit_bytes, .directives["-M"]]'
    same "$(gives "$memory" '#BSUB -M 2MB -R rusage[mem=1MB]')" '[1048576,2097152,null]'
    same "$(gives "$memory" '#BSUB -M 2000 -R rusage[mem=1000]')" '[null,null,"2000"]'
    same "$(gives "$memory" '#BSUB -n 2 -M 2MB -R rusage[mem=1MB]')" '[null,null,"2MB"]'
    same "$(gives '[.cpus, .max_cpus, .gpus]' '#BSUB -n 2,4 -n 9 -gpu num=1/task')" '[2,4,null]'
}

@test "JDL is not written for what it cannot ask, and what it loses is named" {
    script '-a 1-3'
    run -1 jm-normalize --to jdl job.sh
    has "$output" "cannot ask for an array"
    script '-c 2 -p long --mail-type=END'
    run -0 --separate-stderr jm-normalize --to jdl job.sh
    has "$output" "NumberOfProcessors = 2"
    has "$stderr" "queue, --mail-type"
}

@test "directives beyond the limit are refused at once" {
    { echo '#!/bin/sh' && yes '#SBATCH -H' | head -n 100001; } >job.sh
    run -1 timeout 10 jm-normalize job.sh
    has "$output" '[file-limit]'
}
