#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets stderr
load ../common

# reads JDL FILTER [OPTION...]: what FILTER gives for the jobs of JDL.
reads() {
    local text=$1 filter=$2
    shift 2
    jm-normalize "$@" <<<"$text" 2>/dev/null | jq -c "$filter" | paste -sd ' '
}

@test "however a JDL is typed it is the same job, and written JDL reads back unchanged" {
    run "$JM_BUILD/tests/unit/jdl"
    same "$status $(grep -v 'read with' <<<"$output")" "0 "
}

@test "sound files give the values that DIRAC arrived at" {
    while IFS=$'\t' read -r file version jobs first; do
        run -0 jm-normalize --dirac "$version" "$DATA/jdl/$file"
        same "$file ${#lines[@]}" "$file $jobs"
        same "$(jq -c '[.executable, .arguments, .name]' <<<"${lines[0]//%j/1001}")" "$first"
    done < <(jq -r 'select(.jobs) | "\(.file)\t\(.version)\t\(.jobs)\t\(.first)"' "$DATA/jdl/expected.jsonl")
}

@test "repairs are named in one line, and --literal makes none" {
    run -0 --separate-stderr jm-normalize "$EXAMPLES/typos.jdl"
    same "$(field '[.name, .cpus]')" '["clock",2]'
    same "$(wc -l <<<"$stderr")" 1
    has "$stderr" "3 repairs (comment, missing-semicolon, name-case)"
    run -1 jm-normalize --literal "$EXAMPLES/typos.jdl"
    same "$(reads 'Sites = "a"; CPUTime = "1h";' '[.sites, .extra]' --literal)" \
        '[null,{"Sites":"a","CPUTime":"1h"}]'
}

@test "a comment sign inside a word or a closed statement is text" {
    same "$(reads 'A = https://x.example/a#b; B = {dir/*.py, b}; JobName = fit #2;' '[.extra, .name]')" \
        '[{"A":"https://x.example/a#b","B":["dir/*.py","b"]},"fit #2"]'
}

@test "what has two meanings is refused" {
    run -1 jm-normalize <<<"Arguments = 'a b';"
    has "$output" "for the shell"
    run -1 jm-normalize <<<'Executable = "a"; Executable = "b";'
    has "$output" "one job or two"
}

@test "memory follows the version" {
    local both='[(.memory_bytes // 0) / 1048576, (.memory_limit_bytes // 0) / 1048576]'
    same "$(reads 'MaxRAM = 16;' "$both")" '[16384,0]'
    same "$(reads 'MaxRAM = 4000;' "$both")" '[0,4000]'
    same "$(reads 'MinRAM = 100; MaxRAM = 200;' "$both")" '[100,200]'
    same "$(reads 'MaxRAM = 512;' "$both" --dirac 9.0.14)" '[524288,0]'
    same "$(reads 'MaxRAM = 512;' "$both" --dirac 9.0.15)" '[0,512]'
    same "$(reads 'MaxRAM = "2.5 GB";' "$both" --dirac 8)" '[3072,0]'
    same "$(reads 'MaxRAM = "2.5 GB";' "$both" --dirac 9)" '[2560,0]'
    run -1 jm-normalize <<<'MaxRAM = 512;'
    has "$output" --dirac
    run -1 jm-normalize --dirac 9 <<<'MaxRAM = 16;'
    run -1 jm-normalize --dirac 8 <<<'MinRAM = 4000;'
}

@test "memory is written in the version's terms, rounded up" {
    run -0 jm-normalize -n --mem 100M --dirac 8 --to jdl
    has "$output" "MaxRAM = 2;"
    run -0 jm-normalize --dirac 9 --to jdl <<<'{"kind":"job","memory_limit_bytes":1048577}'
    has "$output" "MinRAM = 0;" "MaxRAM = 2;"
    run -1 jm-normalize -n --mem 4G --to jdl
    has "$output" --dirac
}

@test "work and wall time convert through the power, and DIRAC needs it" {
    same "$(reads 'CPUTime = 259200;' .wall_time_s --power 28)" 9258
    same "$(reads 'CPUTime = "1h";' .cpu_work --time 1h --power 12.7)" 45720
    run -1 jm-normalize -n --time 2h --to jdl
    has "$output" --power
    run -1 jm-normalize -n --time 100h --power 20 --dirac 8 --to jdl
    has "$output" "silently lower"
    run -1 jm-normalize -n --gpus 1 --to jdl
    has "$output" --tag
}

@test "processors are a number or a range" {
    same "$(reads '[MinNumberOfProcessors = 2] [MinNumberOfProcessors = 2; MaxNumberOfProcessors = 8]
        [NumberOfProcessors = 4; MinNumberOfProcessors = 2]' '[.cpus, .max_cpus]')" '[2,-1] [2,8] [4,null]'
}

@test "sequences advance as DIRAC's do" {
    same "$(reads 'Arguments = "%s"; Parameters = 4; ParameterStart = 0; ParameterStep = 0.1;' .arguments)" \
        '"0.0" "0.1" "0.2" "0.30000000000000004"'
    same "$(reads 'Arguments = "%s"; Parameters = 3; ParameterStart = 1e-5; ParameterFactor = 1e20;' .arguments)" \
        '"1e-05" "1000000000000000.1" "1.0000000000000002e+35"'
    same "$(reads 'JobName = "%n %%s %(X)s %j"; Parameters = 11;' .name | cut -d '"' -f 2,22)" \
        '00 %1 %(X)s %j"10 %1 %(X)s %j'
    same "$(reads 'Parameters = 2; Parameters.D = {{a, b}, c}; InputData = {%(D)s, z}; Tags = %(D)s;' \
        '[.input_data, .tags]')" '[["a","b","z"],["a","b"]] [["c","z"],["c"]]'
    run -1 jm-normalize <<<'Parameters = 100; ParameterFactor = 10;'
    has "$output" "too large"
}

@test "overrides replace, add and set" {
    same "$(reads 'MinRAM = 1; MaxRAM = 9000; MinNumberOfProcessors = 2; Platform = a; Tags = b; X = 1;' \
        'del(.kind, .source)' --mem 2G --cpus 3 --platform EL9 --tag c --set 'X={"p", "q"}' \
        --set 'arguments=a;b' --set MaxCPUTime=500)" \
        '{"arguments":"a;b","cpus":3,"memory_bytes":2147483648,"cpu_work":500,"platforms":["EL9"],"tags":["b","c"],"extra":{"X":["p","q"]}}'
    run -2 jm-normalize -n --set CPUTime=soon
    has "$output" "not a whole number"
}

@test "the dictionary of dirac-wms-job-get-jdl is a job, whose generated tags follow an override" {
    run -0 jm-normalize "$DATA/jdl/get-jdl.txt" "$DATA/jdl/get-jdl.txt"
    same "$(field '[.cpus, .memory_bytes / 1073741824, .tags[2], .extra.JobID]')" \
        '[4,16,"16GB","1"] [4,16,"16GB","1"]'
    run -0 jm-normalize --mem 4G "$DATA/jdl/get-jdl.txt"
    same "$(field .tags)" '["4Processors","MultiProcessor"]'
    run -1 sh -c "head -n 5 '$DATA/jdl/get-jdl.txt' | jm-normalize"
    has "$output" "not a whole dictionary"
}

@test "a value that JDL cannot carry is an error that names the rule" {
    for case in 'a;b semicolon-in-value' 'f[0] bracket-in-value' 'a,b comma-in-arguments' \
        '\"x quote-in-value' '{x} braces-in-value' 'a\nb line-break'; do
        run -1 --separate-stderr jm-normalize --to jdl <<<"{\"kind\":\"job\",\"arguments\":\"${case% *}\"}"
        same "$output" ""
        has "$stderr" "[${case#* }]"
    done
}

@test "several JDLs need a directory, where nothing is overwritten or escapes" {
    run -2 --separate-stderr jm-normalize --to jdl "$EXAMPLES/scan.jdl"
    same "$output" ""
    run -0 jm-normalize --to jdl -D out --set JobName=../up "$EXAMPLES/scan.jdl"
    same "$(find . -name '*.jdl' | sort | head -n 1)" ./out/00000001-.._up.jdl
    echo mine >out/00000001-.._up.jdl
    run -3 jm-normalize --to jdl -D out --set JobName=../up "$EXAMPLES/scan.jdl"
    same "$(cat out/00000001-.._up.jdl)" mine
}

@test "a stream of JDLs gives the same jobs wherever its blocks end" {
    for n in $(seq 3000); do
        printf '# job %d\n[\n JobName = "n%d"; /* a\n b */ Arguments = "x \n y";\n]\n' "$n" "$n"
    done >many.jdl
    run -0 --separate-stderr jm-normalize many.jdl
    same "${#lines[@]} $(jq -c '[.name, .arguments, .source]' <<<"${lines[2999]}")" \
        '3000 ["n3000","x  y","many.jdl:17996"]'
}

@test "an unquoted value goes on over lines only if a semicolon ends it" {
    same "$(reads $'Arguments = run.py\n  --events 5;' .arguments)" '"run.py  --events 5"'
    run -1 jm-normalize <<<$'Arguments = in.root\n  mode=fast;'
    run -1 jm-normalize <<<$'JobName = a\n  stray\nSite = x;'
    run -1 jm-normalize <<<'JobName = test StdOutput = std.out;'
}

@test "a set has as many jobs as DIRAC makes of it" {
    same "$(reads 'Parameters = {a,,c,}; Arguments = "%s";' .arguments)" '"a" "" "c"'
    run -1 jm-normalize <<<'Parameters = "a", "b";'
    has "$output" "list in braces"
}

@test "a request in extra is never dropped on the way to JDL" {
    run -1 jm-normalize --to jdl <<<'{"kind":"job","tags":["a"],"extra":{"Tags":["b"]}}'
    has "$output" "both by its key and in extra"
    run -1 jm-normalize --to jdl <<<'{"kind":"job","extra":{"Parameters":"3"}}'
}

@test "--set changes only what it names, and refuses a slip" {
    same "$(reads 'MinNumberOfProcessors = 2; MaxNumberOfProcessors = 8; CPUTime = 2h;' \
        '[.cpus, .max_cpus, .cpu_work, .sites]' --set MinNumberOfProcessors=4 --set CPUTime=500 \
        --set Site=a --set site=b)" '[4,8,500,["b"]]'
    run -2 jm-normalize -n --set CPUTme=4
    has "$output" "did you mean 'CPUTime'?"
}

@test "the files of -D are no more open than the file that was read" {
    umask 022
    echo 'Executable = "a"; Parameters = 2;' | tee open.jdl >private.jdl
    chmod 600 private.jdl
    for name in open private; do jm-normalize --to jdl -D $name $name.jdl; done
    same "$(stat -c %a open/* private/* | xargs)" "644 644 600 600"
}

@test "the scanner reads a job record as jansson does (a property test)" {
    "$JM_BUILD/tests/unit/scan"
}
