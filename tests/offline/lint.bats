#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets stderr
load ../common

# The files that the examples of --explain name.
stage_examples() {
    cp "$EXAMPLES"/{grid.cfg,partitions.txt} .
    printf '%s\n' Operations '{' Defaults '{' JobDescription '{' 'MaxInputData = 3' '}' '}' '}' >strict.cfg
    printf '#!/bin/sh\n' >fit.sh
    printf '#!/bin/sh\r\n' >crlf.sh
    truncate -s 11M large.tar.gz
}

# lint_example RULE Wrong|Right: the severities and rules found in that example, as it is printed.
lint_example() {
    local text options
    text=$(jm-jdl-lint --explain "$1")
    read -ra options < <(sed -n 's/^Wrong\( with \)\{0,1\}\(.*\):$/\2/p' <<<"$text")
    sed -n "/^$2.*:\$/,/^Right:\$/{/^[WR].*:\$/d;s/^    //;p}" <<<"$text" |
        LC_ALL=C sed 's/\\xef\\xbb\\xbf/\xef\xbb\xbf/;s/\\xe9/\xe9/;s/\\x0d$/\r/' |
        jm-jdl-lint "${options[@]}" --format gcc | sed -E 's/^[^ ]* (\w+): .*\[(.*)\]$/\1:\2/'
}

rules() { jm-jdl-lint --list-rules | cut -d ' ' -f 1; }

# finds JDL [OPTION...]: the severities and rules of its findings.
finds() {
    jm-jdl-lint --json "${@:2}" <<<"Executable = \"/bin/true\"; $1" |
        jq -r '.severity + ":" + .rule' | paste -sd ' '
}

@test "each rule fires on its wrong example" {
    stage_examples
    (($(rules | wc -l) > 70))
    for rule in $(rules); do
        has "$rule gave: $(lint_example "$rule" Wrong)"$'\n' ":$rule"$'\n'
    done
}

@test "each rule's right example draws no error or warning, and not that rule" {
    stage_examples
    (($(rules | wc -l) > 70))
    for rule in $(rules); do
        found=$(lint_example "$rule" Right)
        lacks "$found" ":$rule"
        same "$rule: $(grep -v '^note:\|:no-executable$' <<<"$found")" "$rule: "
    done
}

@test "each recorded mistake is found on its line, and sound files draw no alarm" {
    while IFS=$'\t' read -r file version local_files faults; do
        IFS=, read -ra names <<<"$local_files"
        rm -f -- *
        touch -- "${names[@]}"
        run jm-jdl-lint --json --dirac "$version" --grid "$DATA/jdl/grid.cfg" "$DATA/jdl/$file"
        same "$file $version $(jq -s --argjson faults "$faults" '
            map(select(.severity != "note")) as $found |
            if $faults == [] then $found == [] else all($faults[]; . as $fault | any($found[];
                (.line - $fault.line | fabs) <= 1 and
                (.severity == "error" or $fault.severity == "warning"))) end' <<<"$output")" \
            "$file $version true"
    done < <(jq -r '"\(.file)\t\(.version)\t\(.local_files | join(","))\t\(.faults)"' "$DATA/jdl/expected.jsonl")
}

@test "one mistake gives one message" {
    touch run.sh
    for file in c11 c13 c14 c17 c19 c22 c23 c26 c27 c28 c29 c31 c34 c38 c42 c56 c64; do
        run -1 jm-jdl-lint --format gcc "$DATA/jdl/$file"*
        same "$file ${#lines[@]}" "$file 1"
    done
}

@test "a comment's message names the attribute that is lost" {
    run -1 jm-jdl-lint --format gcc "$DATA/jdl/c14"*
    has "$output" "loses Site"
}

@test "a gcc line has file, line, column, severity and rule, and nothing else is printed" {
    run -1 --separate-stderr jm-jdl-lint --dirac 9 --format=gcc --stdin-filename é.jdl - \
        <<<$'[ Executable = "/é";\tMaxRAM = 16; ]'
    [[ $output == 'é.jdl:1:31: error: '*' [ram-unit]' ]]
    same "$stderr" ""
}

@test "a record holds the finding's place and edits" {
    run -1 jm-jdl-lint --json <<<$'Executable = "/x";\r\ncputime = 500;'
    same "$(field '[.line, .column, .end_column, .edits]')" \
        '[2,1,8,[{"line":2,"column":1,"end_line":2,"end_column":8,"text":"CPUTime","safe":true}]]'
}

@test "a terminal gets colour, unless it is not wanted" {
    run -1 on_terminal "jm-jdl-lint $EXAMPLES/typos.jdl"
    has "$output" $'\033[1;31merror[comment]'
    NO_COLOR=1 run -1 on_terminal "jm-jdl-lint $EXAMPLES/typos.jdl"
    lacks "$output" $'\033'
}

@test "the summary counts the jobs of a set" {
    run -0 jm-jdl-lint "$EXAMPLES/scan.jdl"
    same "$output" "1 file, 3 jobs, as DIRAC 9: no findings"
}

@test "a warning fails only with --strict, and --ignore lifts a rule" {
    run -0 jm-jdl-lint "$DATA/jdl/c33"*
    run -1 jm-jdl-lint --strict "$DATA/jdl/c33"*
    run -0 jm-jdl-lint --strict --ignore comment,duplicate "$DATA/jdl/c33"*
    run -2 jm-jdl-lint --ignore duplicates "$DATA/jdl/c33"*
    has "$output" "did you mean 'duplicate'?"
}

@test "a disable comment covers only the next attribute" {
    same "$(finds $'\n# jm-lint disable=unknown-name\nAlpha = 1;\nBeam = 2;')" note:unknown-name
    same "$(finds $'\n# jm-lint disable=nonsense\nJobName = a;')" warning:suppression
}

@test "the three traps teach" {
    run -0 jm-jdl-lint --format gcc <<<'Executable = "/x"; CPUTime = 259200; MaxRAM = 16;'
    has "$output" "at power 20 this is 3.6 h, not 72 h" "a need of 16 GB; to DIRAC 9 it is a ceiling"
    run -1 jm-jdl-lint --grid "$DATA/jdl/grid.cfg" --json <<<'Executable = "/x"; Platform = "el9";'
    has "$(field .help)" "did you mean EL9?" EL7 EL8
    same "$(finds 'Tags = {"16GBMemory"};' --grid "$DATA/jdl/grid.cfg")" error:memory-tag
}

@test "checks look at each job of a set, and say each thing once" {
    same "$(finds 'Parameters = {500, soon, later}; CPUTime = %s;')" error:not-integer
    same "$(finds 'Parameters = {"a,b"}; Arguments = "%s";')" error:comma-in-arguments
    same "$(finds 'Parameters = 50; ParameterStep = 1; InputSandbox = {"in_%s"};')" error:parameter-sandbox
    same "$(finds "Arguments = \"-c 'date +%s && printf %s x'\";")" ""
}

@test "a JDL from the server's web page draws only a note" {
    same "$(finds 'JobID = 7; Owner = a; OwnerDN = "/CN=a"; NumberOfProcessors = 4; MaxRAM = 16;
        Tags = {"4Processors", "MultiProcessor", "16GB"}; InputSandbox = {"gone.sh", "SB:SE|/x"};
        JobRequirements = [ CPUTime = 3600; Tags = {"16GB"}; ];')" note:copied-jdl
}

@test "a file in another language gets one message that names it" {
    for case in 'JHipster:entity Car {\n name String\n}' \
        'JAliEn:Executable = "a";\nTTL = "60";\nPackages = {"x"};' 'a script with no:#!/bin/sh\n#PBS -N a\nls' \
        'JSON:{"kind":"job"}'; do
        run -1 jm-jdl-lint --format gcc <<<"$(printf %b "${case#*:}")"
        same "${#lines[@]}" 1
        has "$output" "${case%%:*}"
    done
}

@test "many findings are counted, and notes do not hide an error" {
    { seq -f 'Attribute%g = 1;' 500 && echo 'Executable = "a b";'; } >many.jdl
    run -1 jm-jdl-lint many.jdl
    has "$output" "error[executable-words]" "1 error, 500 notes; 480 not shown"
}

@test "a fix keeps comments, layout, line ends and mode, follows a link, and settles" {
    printf '\357\273\277[ // job\r\n\texecutable = \342\200\234/bin/date\342\200\235 /* one\r\ntwo */\r\n\tMinRAM  = "2GB";;\r\n];\r\n' >real.jdl
    chmod 640 real.jdl
    ln -s real.jdl link.jdl
    run -0 jm-jdl-lint --fix link.jdl
    same "$(cat -A real.jdl)" '# job^M$
[^M$
^I# one^M$
^I#two^M$
^IExecutable = "/bin/date";^M$
^IMinRAM  = 2048;^M$
]^M$'
    [ -L link.jdl ]
    before=$(stat -c '%a %i' real.jdl)
    has "$before" "640 "
    run -0 jm-jdl-lint --fix link.jdl
    same "$(stat -c '%a %i' real.jdl) $(find . -type f)" "$before ./real.jdl"
}

@test "a fix that cannot be written leaves the file whole" {
    { cat "$EXAMPLES/typos.jdl" && seq -f '# %g' 2000; } >job.jdl
    cp job.jdl original
    run -3 sh -c 'ulimit -f 2; jm-jdl-lint --fix job.jdl'
    has "$output" "cannot rewrite 'job.jdl'"
    cmp job.jdl original
    same "$(find . -type f | wc -l)" 2
}

@test "--fix on standard input writes the file to standard output" {
    run -1 --separate-stderr jm-jdl-lint --fix <<<'jobname = "a";'
    same "$output" 'JobName = "a";'
    has "$stderr" no-executable
}

@test "guesses need --unsafe-fixes, and --diff changes nothing" {
    cp "$EXAMPLES/old.jdl" .
    run -1 jm-jdl-lint --dirac 9 --fix old.jdl
    run -1 --separate-stderr jm-jdl-lint --dirac 9 --diff --unsafe-fixes old.jdl
    has "$output" "-MaxRAM = 16;" "+MinRAM = 16384;"
    cmp old.jdl "$EXAMPLES/old.jdl"
    run -0 jm-jdl-lint --dirac 9 --fix --unsafe-fixes old.jdl
    grep -qx 'MinRAM = 16384;' old.jdl
}

@test "unsafe fixes turn a gLite file into DIRAC's" {
    touch a.py b.py
    run -0 --separate-stderr jm-jdl-lint --fix --unsafe-fixes <<'END'
Type = "Job";
JobType = "Parametric";
Executable = "/bin/ls -l";
Parameters = {x, y};
Tags = ["GPU"];
CPUNumber = 8;
InputSandbox = {"*.py"};
JobName = "run_PARAM_";
END
    same "$output" 'Executable = "/bin/ls"; Arguments = "-l";
Parameters = {x, y};
Tags = {"GPU"};
NumberOfProcessors = 8;
InputSandbox = {"a.py", "b.py"};
JobName = "run%s";'
}

@test "a safe fix leaves alone what would do harm under the right name" {
    for text in 'WholeNodes = False;' 'memory = "4G";' 'Environment = "production";' \
        'CpuNumber = 64; SMPGranularity = 8;' 'ExecutionEnvironment = "A=1 B=2";' \
        $'Arguments = in.root\n  mode=fast;' "Arguments = 'a','b';"; do
        run --separate-stderr jm-jdl-lint --fix --strict <<<"Executable = \"/x\"; $text"
        same "$status $output" "1 Executable = \"/x\"; $text"
    done
}

@test "a comment inside a value of several lines is moved out of it" {
    run -0 --separate-stderr jm-jdl-lint --fix <<<$'Executable = "/x";\nSite = LCG.A.org,\n LCG.B.org /* spare */;'
    same "$(jm-normalize --literal <<<"$output" | jq -c .sites)" '["LCG.A.org","LCG.B.org"]'
}

@test "slips that DIRAC takes without a word are found" {
    touch a.txt b.txt
    same "$(finds '; InputSandbox = {"a.txt"};')" error:extra-semicolon
    same "$(finds $'InputSandbox = {a.txt,\nb.txt};')" error:sandbox-comma
    same "$(finds 'Tags = "GPU"; Tag = "gpu";')" error:case-clash
    same "$(finds 'Parameters = {"a,b", c}; JobName = "%s";')" error:comma-in-value
    same "$(finds 'Tags = (a, b);')" error:square-list
    same "$(finds $'Arguments = "-a 1 \\\n -b 2";')" warning:line-break
    same "$(finds 'MinRAM = 16; Cores = 4;')" "warning:ram-unit warning:ignored-name"
    has "$(finds 'VirtualOrganization = "zz";' --grid "$EXAMPLES/grid.cfg")" error:server-attribute
}

@test "JDL that looks a little like a script is still JDL" {
    same "$(finds $'\nArguments = "in.txt -n 5"\n#SBATCH -n 1\nBeam = 1;')" \
        "error:missing-semicolon note:unknown-name"
}

@test "a long file is fixed whole, and findings keep their lines" {
    { yes '[ executable = "/x"; # c'$'\n]' | head -n 20000 && echo '[ JobName = a; ]'; } >many.jdl
    run -1 jm-jdl-lint --fix --format gcc many.jdl
    same "$(cut -d ' ' -f 1,2 <<<"$output" | paste -sd ' ')" "many.jdl:4:1: warning: many.jdl:30001:1: error:"
    same "$(grep -c '^\[ Executable = "/x";$' many.jdl)" 10000
}

@test "--fix counts each job and finding once, at its line in the fixed file" {
    printf '%s\n' '[ JobName = a; ]' '[ jobname = b; /* c */ ]' '[ JobName = d; ]' >three.jdl
    run -1 jm-jdl-lint --fix --format gcc three.jdl
    same "$output" "$(jm-jdl-lint --format gcc three.jdl)"
    same "$(grep no-executable <<<"$output" | cut -d : -f 2 | xargs)" "1 2 5"
    run -1 jm-jdl-lint --fix <<<'[ jobname = b; ] [ JobName = d; ]'
    has "$output" "1 file, 2 jobs, as DIRAC 9: 2 errors, 1 warning; 1 fixed"
}

@test "an attribute that is repeated very often is linted in linear time" {
    { echo 'Executable = "/x"; NodeNumber = 1;' && yes 'CpuNumber = 1;' | head -n 200000; } >many.jdl
    run -0 --separate-stderr timeout 10 jm-normalize many.jdl
    same "$(field .cpus)" 1
}

@test "a file that turns out not to be text is left as it is" {
    { yes '[ executable = "/x"; ]' | head -n 20000 && printf '\0'; } >many.jdl
    cp many.jdl original
    run -1 jm-jdl-lint --fix many.jdl
    cmp many.jdl original
}

@test "--fix keeps a file's ACL and its hard links" {
    echo "Executable = '/bin/true';" | tee a.jdl >b.jdl
    ln b.jdl link.jdl
    acl() { python3 -c "import os, struct; print(os.$1xattr('a.jdl', 'system.posix_acl_access', $2))"; }
    acl set 'struct.pack("<I" + "HHi" * 5, 2, 1, 6, -1, 2, 6, 61001, 4, 0, -1, 16, 6, -1, 32, 0, -1)' ||
        skip "this file system has no ACLs"
    before=$(acl get)
    jm-jdl-lint --fix a.jdl b.jdl
    same "$(acl get) $(cat a.jdl link.jdl | uniq) $(echo .jm-*)" "$before Executable = \"/bin/true\"; .jm-*"
}

@test "--fix does not overwrite what was saved while it worked" {
    yes "[ Executable = '/bin/true'; ]" | head -n 100000 >a.jdl
    jm-jdl-lint --fix a.jdl >/dev/null 2>said 3>&- &
    until [ -n "$(find "/proc/$!/fd" -lname '*/a.jdl')" ] && grep -qs '^pos:\s[1-9]' /proc/$!/fdinfo/[3-9]; do kill -0 $!; done
    kill -STOP $!
    echo '# saved' >>a.jdl
    kill -CONT $!
    wait $! || same $? 1
    same "$(sed -n '1p; $p' a.jdl)" $'[ Executable = \'/bin/true\'; ]\n# saved'
    has "$(<said)" "changed while it was being fixed"
}

@test "what DIRAC's own API writes draws no alarm" {
    local api='Arguments = "-p args=%(args)s -p InputData=%(InputData)s"; args = %(args)s;
        InputData = %(InputData)s; Parameters = 2; Parameters.args = {1, 2};
        Parameters.InputData = {{/vo/a,
        /vo/b}, {/vo/c, /vo/d}};
        NumberOfProcessors = 4; MaxNumberOfProcessors = 4; OutputSandbox = {"my plot.png"};'
    same "$(finds "$api")" ""
    run -0 jm-normalize --dirac 9 --to jdl -D jobs <<<"$api"
    has "$(cat jobs/*2*)" 'InputData={/vo/c,/vo/d}"'
    same "$(finds 'Tags = MultiProcessor;')" note:processor-tag
    same "$(finds 'NumberOfProcessors = 4; MaxNumberOfProcessors = 8;')" warning:processors
}

@test "values are judged as DIRAC 9 finds them, with the parameters filled in" {
    touch a b
    while IFS='|' read -r expected jdl; do
        same "$jdl $(finds "$jdl" --dirac 9)" "$jdl $expected"
    done <<'EOF'
error:comma-in-value|StdOutput = "a,b"; OutputSandbox = {"a*", "std.err"};
error:parameter-set|Arguments = "%s"; Parameters = {{"a", "b"}, {"c", "d"}};
|Arguments = %s; Parameters = {{"a", "b"}, {"c", "d"}};
error:comma-in-value|ExecutionEnvironment = {"A=%s", "B=1"}; Parameters = {"1,2", "3"};
error:sandbox-comma|InputSandbox = {a,"b"};
error:sandbox-comma|InputSandbox = {"a",b};
|InputSandbox = {a ,"b"};
error:space-in-item|InputSandbox = {"a b"};
error:parameter-sandbox|InputSandbox = {a, %s}; Parameters = {{LFN:/v/e, LFN:/v/f}, {LFN:/v/c, LFN:/v/d}};
|InputSandbox = {LFN:/v/x, %s}; Parameters = {{LFN:/v/a, LFN:/v/b}, {LFN:/v/c, LFN:/v/d}};
error:site-name|Site = "LCG.A.org,";
error:site-name|Site = {"LCG.A.org", ""};
|Site = {"LCG.A.org ",};
error:job-type|JobType = "User ";
EOF
}

@test "a placeholder that leaves the jobs of a set all alike is an error" {
    same "$(finds 'Parameters = 3; Arguments = "%s"; JobName = "run-%n";')" error:parameter-step
    same "$(finds 'Parameters = 3; Arguments = "%(seed)s";')" error:placeholder
    same "$(finds 'Parameters = 3; Arguments = "_PARAM_";')" error:placeholder
    same "$(finds 'Parameters = 3; Arguments = "%s %n";')" warning:parameter-step
}
