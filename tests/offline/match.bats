# jm-match on small grids: reports, both stages, questions for administrators, and bad input.
# shellcheck disable=SC2154 # bats sets $stderr
load ../common

setup() {
    isolate
    cp "$EXAMPLES"/{grid.cfg,small.cfg,tiers.cfg,reco.jdl,big.jdl,mix.jdl} .
}

# grid VERSION QUEUES [CE_OPTIONS [TREE]]: write g.json, with one CE. The arguments are jq objects.
grid() {
    jq -n "{DIRAC: (if $1 == 8 then {Setup: \"S\"} else {} end),
        Resources: {Computing: {OSCompatibility: {EL7: \"x86_64_CentOS_7\", EL9: \"x86_64_Alma_9\"}},
            Sites: {LCG: {A: {CEs: {ce: ({CEType: \"HTCondorCE\",
                Queues: ($2 | map_values({maxCPUTime: 2880, SI00: 2500} + .))} + ${3:-{\}})}}}}}}
        * ${4:-{\}}" >g.json
}

@test "a job that fits nowhere has blockers with need, offer and count" {
    run -1 jm-match --grid grid.cfg --mem 100G reco.jdl
    same "$(field '.blockers[0] | [.check, .need_bytes, .offer_bytes, .stops]')" \
        '["memory",107374182400,67108864000,5]'
    same "$(field '[.advice[].changes[].line]')" '["MinRAM = 64000;","MaxRAM = 102400"]'
}

@test "advice goes to the nearest queue, and to one whose pilots take the job if there is one" {
    grid 9 '{a: {MaxRAM: 4000}, b: {MaxRAM: 16000}, c: {MaxRAM: 8000}}'
    run -1 jm-match --grid g.json -n --mem 16G
    same "$(field '[.advice[].resource]')" '["A/ce/b","A/ce/b"]'
    grid 9 '{a: {MaxRAM: 4000}, b: {MaxRAM: 16000}, c: {MaxRAM: 8000, LocalCEType: "Pool"}}'
    run -1 jm-match --grid g.json -n --mem 16G
    same "$(field '.advice[0].resource')" '"A/ce/c"'
}

@test "rounding up to a CPU segment is named as the cause, with hours at the queue's power" {
    run -1 jm-match --grid grid.cfg -q short --set CPUTime=100000 reco.jdl
    has "$(field '.blockers[0].message')" "4.8 h against 4 h" "100000 would fit" segment
    run -1 jm-match --grid grid.cfg -q short --set CPUTime=150000 reco.jdl
    lacks "$output" segment
}

@test "--explain has every check of every resource" {
    run -0 jm-match --grid grid.cfg -F reco.jdl
    same "$(field '[.explanation[] | [.checks[] | select(.ok | not).check]]')" \
        '[["time"],["memory"],[],["platform"],[]]'
}

@test "the table of --explain keeps within the terminal, and loses no figure" {
    grid 9 '{"nordugrid-Condor-medium": {MaxRAM: 4000, SI00: 7000, maxCPUTime: 2500, Tag: "HighIO", RequiredTag: "HighIO"}}'
    for width in 120 100 80; do
        COLUMNS=$width run -1 jm-match --grid g.json -F --format text -n --mem 16G --cpus 4 --platform EL9 --tag apptainer
        has "$output" "min of 41.7 h" "x no apptainer" "x requires HighIO" nordugrid-Condor-medium
        same "$(awk -v most=$width 'length > most' <<<"$output")" ""
    done
}

@test "advice to take another group does not speak of the JDL" {
    grid 8 '{q: {}}' '{}' '{Registry: {Groups: {ops: {VO: "v"}, user: {VO: "v", Properties: "NormalUser"}}}}'
    run -1 jm-match --grid g.json --format text -n --group ops
    has "$output" "To fit A/ce/q:" "dirac-proxy-init -g user"
}

@test "colour adds nothing that the text lacks" {
    run -1 on_terminal 'jm-match --grid grid.cfg -F --mem 100G reco.jdl'
    has "$output" $'\e[1;31mx 7.8 GiB'
    same "$(sed -E $'s/\e\\[[0-9;]*m//g' <<<"$output")" \
        "$(jm-match --grid grid.cfg -F --mem 100G --format text reco.jdl)"
}

@test "jobs with the same fate are one entry, and names stay text" {
    run -0 jm-match --grid tiers.cfg --format text mix.jdl
    has "$output" "70 jobs (small-00, small-01, ...)" "100 jobs: 100 fit"
    run -0 jm-match --grid grid.cfg --format text <<<'{"kind":"job","name":"a\u001b[2J","executable":"x"}'
    has "$output" 'a\x1b[2J: fits'
}

@test "-o gives columns" {
    run -1 jm-match --grid small.cfg --no-header -o job,verdict,count,reason big.jdl
    same "$output" $'big\tnowhere\t0\tmemory (needs 16 GiB; the largest queue has 7.8 GiB)'
}

@test "a fit warns if version 9's pilots cannot take the job, and a pool ends that" {
    grid 9 '{q: {MaxRAM: 32000}}'
    run -0 jm-match --grid g.json -n --mem 16G
    has "$(field .warnings)" "wait for ever" "LocalCEType = Pool"
    grid 9 '{q: {MaxRAM: 32000}}' '{LocalCEType: "Pool"}'
    run -0 jm-match --grid g.json -n --mem 16G
    same "$(field .warnings)" null
}

@test "a fit warns if the CE's system is not the job's" {
    grid 8 '{q: {}}' '{OS: "CentOS_7"}'
    run -0 jm-match --grid g.json -n --platform EL9
    has "$(field .warnings)" "runs on EL9; on offer: EL7"
}

@test "a fit warns if one huge queue hides the job from version 8's SiteDirector" {
    grid 8 '{q: {MaxRAM: 32000}, huge: {MaxRAM: 2000000}}'
    run -0 jm-match --grid g.json -n --mem 16G
    has "$(field .warnings)" "A/ce/huge has over 1024 GB"
    run -0 jm-match --grid g.json -n
    same "$(field .warnings)" null
}

@test "a fault earlier in the pipe is passed on" {
    run -1 --separate-stderr jm-match --grid grid.cfg <<<'{"kind":"error","message":"lost"}'
    has "$(field '[.kind, .message]')" '"error"' lost
}

@test "nowhere says that a passing pilot may take the job, in version 8 only" {
    grid 8 '{q: {}}'
    run -1 jm-match --grid g.json -n --mem 16G
    has "$(field .warnings)" "no memory set aside"
    run -1 jm-match --grid g.json --dirac 9 -n --mem 16G
    same "$(field '[.warnings, [.advice[1].changes[].line]]')" '[null,["MaxRAM = 16384","LocalCEType = Pool"]]'
}

@test "a lone ceiling is warned of" {
    run -0 jm-match --grid grid.cfg <<<'Executable = "x"; MaxRAM = 100000;'
    has "$(field .warnings)" MinRAM
}

@test "GridPP's aliases name a pilot's platform, and AnyPlatform lifts the constraint" {
    echo '{"Site":"A","CPUTime":999999,"Platform":"Linux_x86_64_glibc-2.34","DIRACVersion":"8.0.86"}' >p.json
    grid 8 '{q: {Platform: "EL7"}}'
    run -1 jm-match --grid g.json --pilot p.json -n --platform EL9
    run -1 jm-match --grid g.json -n --platform AnyPlatform
    same "$(field .verdict)" '"refused"'
    grid 8 '{q: {Platform: "EL7"}}' '{}' \
        '{Resources: {Computing: {GridPP_NodeCompatibility: {EL9: "Linux_x86_64_glibc-2.34"}}}}'
    run -0 jm-match --grid g.json --pilot p.json -n --platform EL9
    same "$(field .resources)" '["p.json:1"]'
    run -0 jm-match --grid g.json -n --platform AnyPlatform
}

@test "a request that DIRAC would silently lower is refused, unless it is literal" {
    run -1 jm-match --grid small.cfg -n --time 72h --power 28
    has "$(field '[.verdict, .reason]')" refused "7257600 to 500000"
    run -0 jm-match --grid small.cfg --literal <<<'Executable = "x"; CPUTime = 7257600;'
    run -1 --separate-stderr jm-match --grid small.cfg -n --time 72h
    has "$stderr" --power
}

@test "early releases of 9 match memory as 8 does" {
    run -0 jm-normalize --dirac 9.0.14 --to requirements big.jdl
    same "$(field .requirements.Tags)" '["16GB"]'
}

@test "a banned site draws pilots only in version 8, for a Test job that names it" {
    grid 8 '{q: {}}'
    run -1 jm-match --grid g.json --banned A -n --set JobType=Test
    run -1 jm-match --grid g.json --banned A -n --set JobType=User --set Site=A
    run -0 jm-match --grid g.json --banned A -n --set JobType=Test --set Site=A
    run -1 jm-match --grid g.json --banned A -n --set JobType=Test --set Site=A --dirac 9
    has "$(field '.advice[0].remark')" "its site is banned"
}

@test "one queue with a bad SI00 stops the pilots of all" {
    grid 9 '{good: {}, bad: {SI00: "fast"}}'
    run -1 jm-match --grid g.json -q good -n
    has "$output" "stops at A/ce/bad"
}

@test "a pilot that names an owner, or a job id, takes only those jobs" {
    echo '[{"Site":"A","CPUTime":999999,"Owner":"u1","PilotReference":"own"},
           {"Site":"A","CPUTime":999999,"JobID":7,"PilotReference":"one"},
           {"Site":"A","CPUTime":1,"Owner":"u1","OwnerGroup":["g","h"],"PilotReference":"defect"}]' >p.json
    run -1 jm-match --dirac 9 --pilot p.json <<<'[Executable=x; Owner=u1; OwnerGroup=g]
        [Executable=x; Owner=u2; JobID=7] [Executable=x; Owner=u2; JobID=8]'
    same "$(field .resources)" '["own","defect"] ["one"] []'
}

@test "a grid's sole VO has a say in the look-ups that otherwise take no VO" {
    local own='Operations: {one: {JobDescription: {MaxCPUTime: 900000},
        JobScheduling: {taskQueueCPUTimeIntervals: "1000, 700000"}}}'
    grid 9 '{q: {}}' '{}' "{$own, Registry: {Groups: {g: {VO: \"one\"}}}}"
    run -1 jm-match --grid g.json -n --set CPUTime=600000
    grid 9 '{q: {}}' '{}' "{$own, DIRAC: {VirtualOrganization: \"one\"}}"
    run -0 jm-match --grid g.json -F -n --set CPUTime=600000
    same "$(field '.explanation[].checks[].need_work | values')" 700000
}

@test "a running limit of 0 closes a value, breaks the site, or is ignored, by its attribute" {
    while IFS='|' read -r limits wanted; do
        grid 9 '{q: {}}' '{}' "{Operations: {Defaults: {JobScheduling: {RunningLimit: {A: $limits}}}}}"
        run jm-match --grid g.json --group g -n --set JobType=User --platform EL9
        same "$limits $(field '.blockers[0].check // .verdict')" "$limits \"$wanted\""
    done <<'EOF'
{JobType: {User: 0}}|running_limit
{JobType: {User: 0}, JobGroup: {x: 0}}|running_limit
{JobType: {User: 0}, OwnerGroup: {other: 0}}|fits
{OwnerGroup: {g: 0}}|running_limit
{OwnerGroup: {g: 0, other: 0}}|fits
{JobGroup: {x: 0}}|state
{Jobtype: {User: 0}}|fits
{Platform: {EL9: 0}}|fits
EOF
}

@test "an empty Platform is a name in version 8, but with CheckPlatform it is none" {
    grid 8 '{q: {Platform: ""}}'
    run -1 jm-match --grid g.json -n --platform EL9
    run -0 jm-match --grid g.json --check-platform -n --platform EL9
}

@test "a pilot with an owner and no group has all groups of its VO" {
    grid 9 '{q: {}}' '{}' '{Registry: {Groups: {z: {VO: "v", Properties: "JobSharing"}, a: {VO: "v"}}}}'
    echo '{"Site":"A","CPUTime":999999,"Owner":"u1","VirtualOrganization":"v","DIRACVersion":"9.1.22"}' >p.json
    run -1 jm-match --grid g.json --pilot p.json <<<'[Executable=x; Owner=u2; OwnerGroup=z]
        [Executable=x; Owner=u2; OwnerGroup=a]'
    same "$(field .verdict)" '"fits" "nowhere"'
}

@test "version 9's pilots keep five minutes back, and advice for the queue allows for that" {
    grid 9 '{q: {maxCPUTime: 146}}'
    run -0 jm-match --grid g.json -n
    has "$(field .warnings)" "wait for ever" "CPUTime 84600"
    run -0 jm-match --grid g.json --dirac 8 -n
    same "$(field .warnings)" null
    grid 9 '{q: {maxCPUTime: 60}}'
    run -1 jm-match --grid g.json -n
    same "$(field '.advice[1].changes[].line')" '"maxCPUTime = 149"'
}

@test "a report gives the cause of each change that it advises, at the queue that it names" {
    grid 9 '{far: {MaxRAM: 2000}, near: {MaxRAM: 16000, maxCPUTime: 720}}' '{LocalCEType: "Pool"}'
    run -1 jm-match --grid g.json --format text -n --mem 16G --set CPUTime=500000
    has "$output" "the largest queue has 15.6 GiB" "needs CPUTime 518400" "CPUTime = 345600;"
}

@test "a misspelt CE or tag is named as such" {
    grid 9 '{q: {Tag: "cvmfs"}}'
    run -1 jm-match --grid g.json -n --tag cvmsf
    has "$(field '.blockers[0].message')" "did you mean 'cvmfs'"
    run -1 jm-match --grid grid.cfg -n --set GridCE=ce.alpa.example.org
    has "$(field '.blockers[0].message')" "did you mean 'ce.alpha.example.org'"
}

@test "the VO comes from the job, its group or --vo, and is never guessed" {
    grid 9 '{q: {VO: "one"}}' '{}' '{Registry: {Groups: {g1: {VO: "one"}, g2: {VO: "two"}}}}'
    run -1 --separate-stderr jm-match --grid g.json -n
    has "$stderr" --vo "one, two"
    run -0 jm-match --grid g.json -n --vo one
    run -1 jm-match --grid g.json -n --group g2
    run -0 jm-match --grid g.json -n --vo two --set VirtualOrganization=one
    run -2 jm-match --grid g.json -n --vo onw
    has "$output" "did you mean 'one'"
}

@test "the configuration names the grid, and its version wins over the file's" {
    echo '{"grid":"small.cfg","dirac":9}' >"$JM_CONFIG"
    run -0 jm-match -n
    same "$(field .dirac)" 9
}

@test "oversized counts smaller queues that --queue leaves out, and a remedy follows" {
    run -0 jm-match --grid tiers.cfg --by resource -q mem16 mix.jdl
    same "$(field '[.kind, .jobs, .oversized, .advice[0].changes[-1].line]')" \
        '["load",100,90,null] ["remedy",null,null,"RequiredTag = 16GB"]'
}

@test "loads stay exact when there are more classes than are kept" {
    grid 9 '{small: {MaxRAM: 10000}, large: {MaxRAM: 50000}}'
    run -0 jm-match --grid g.json --by resource -o jobs,oversized --no-header \
        <<<'Executable = "x"; Parameters = 60000; ParameterStep = 1; MinRAM = %s; GridCE = {ce, "c%s"};'
    same "$output" $'10000\t0\n50000\t10000'
    # Each class twice in a row, so that keeping them pays.
    seq 30000 | sed 's/.*/[Executable = "x"; MinRAM = &;]/; p' >twice.jdl
    run -0 jm-match --grid g.json --by resource -o jobs,oversized --no-header twice.jdl
    same "$output" $'20000\t0\n60000\t20000'
}

@test "--select passes on what fits, names the rest, and relays a fault" {
    run -1 --separate-stderr jm-match --grid small.cfg --select mix.jdl absent.jdl
    same "$(jq -r .kind <<<"$output" | uniq -c | xargs)" "90 job 1 error"
    has "$stderr" "large-9: left out" "needs 16 GiB"
}

@test "--against shows only jobs that change, and fails if one loses its last queue" {
    sed 's/MaxRAM = 16000/MaxRAM = 8000/' tiers.cfg >new.cfg
    run -1 jm-match --grid new.cfg --against tiers.cfg mix.jdl
    same "$(jq -c '[.was, .verdict, (.lost | length), .gained]' <<<"$output" | uniq -c | xargs)" "10 [fits,nowhere,1,[]]"
    run -0 jm-match --grid tiers.cfg --against new.cfg mix.jdl
    same "${#lines[@]}" 10
}

@test "--audit finds each kind of flaw, and nothing in a sound grid" {
    run -0 jm-match --grid grid.cfg --audit
    same "$output" ""
    grid 9 '{a: {MaxRAM: 16}, b: {MaxRAM: 4000, Tags: "x", maxram: 1}, c: {}, d: {MaxRAM: "4 GB"},
        e: {MaxRAM: 4000, Platform: "EL10"}, f: {MaxRAM: 4000, LocalCEType: "InProcess"},
        g: {MaxRAM: 4000, maxCPUTime: 1440, SI00: 250}, h: {MaxRAM: 4000, NumberOfProcessors: 2048}}' \
        '{LocalCEType: "Pool", maxCPUTime: 60}'
    run -1 jm-match --grid g.json --audit
    same "$(jq -r '(.path | sub(".*/ce/(Queues/)?"; "")) + ":" + .rule' <<<"$output" | xargs)" \
        "maxCPUTime:ignored-option a/MaxRAM:max-ram-unit b/Tags:ignored-option b/maxram:ignored-option c:no-max-ram \
d/MaxRAM:no-jobs e/Platform:unlisted-platform f:pilot-differs g:missed-segment h/NumberOfProcessors:too-large"
}

@test "a grid file as editors save it gives the same answer" {
    run -0 jm-match --grid grid.cfg reco.jdl
    same "$(field '[.resources[] | sub(".*/"; "")]')" '["himem","el9"]'
    local clean=$output
    { printf '\xef\xbb\xbf' && sed 's/$/ \r\n/; s/^ */\t/' grid.cfg; } >saved.cfg
    tr '\n' '\r' <grid.cfg >mac.cfg
    sed -z 's/\n *{/ {/g' grid.cfg >braces.cfg
    for file in saved.cfg mac.cfg braces.cfg; do
        same "$(jm-match --grid $file reco.jdl)" "$clean"
    done
}

@test "a cut or malformed grid file is an error with its line, and no verdict" {
    while IFS='|' read -r text place cause; do
        printf %b "$text" >bad.cfg
        run -1 --separate-stderr jm-match --grid bad.cfg reco.jdl
        same "$output" ""
        has "$stderr" "bad.cfg$place" "$cause"
    done <<'EOF'
A\n{\n B\n {\n }\n|:5:|'A' of line 1 has no closing
A {\n}\n}\n|:3:|closes no section
A {\n}\nA {\n}\n|:3:|already defined on line 1
A {\nx += 1\n}\n|:2:|not set yet
A { x = 1 }\n|:1:|share a line
Our grid\nDIRAC\n{\n}\n|:1:|neither an option nor
{"Resources": {\n|:2|bad JSON
Executable = "x";\n|:|no sections
DIRAC {\n}\n| has no queues|dirac-configuration-dump-local-cache
EOF
}

@test "a cut log, or one with no description, is an error" {
    head -n 8 "$DATA/dirac/v9-matcher.log.txt" >cut.log
    head -c 300 "$DATA/dirac/v9-pilot.log.txt" >cut-line.log
    for file in cut.log cut-line.log; do
        run -1 jm-match --pilot $file reco.jdl
        has "$output" "$file:" cut
    done
    for file in reco.jdl grid.cfg; do
        run -1 jm-match --pilot $file reco.jdl
        has "$output" VERBOSE
        same "${#lines[@]}" 1
    done
}

@test "unknown names and options that clash are bad usage" {
    run -2 jm-match --grid grid.cfg -S LCG.Alpah.org reco.jdl
    has "$output" "did you mean 'LCG.Alpha.org'"
    run -2 jm-match --grid grid.cfg -q hiemm reco.jdl
    has "$output" "did you mean 'himem'"
    run -2 jm-match --grid grid.cfg --banned LCG.Bta.org reco.jdl
    run -2 jm-match --grid grid.cfg --select --by resource reco.jdl
    run -2 jm-match reco.jdl
    has "$output" --grid --partitions
}

@test "--grid live reads the client's dump, and knows one that was made with no proxy" {
    mkdir bin
    printf '#!/bin/sh\nexec cat dump.cfg\n' >bin/dirac-configuration-dump-local-cache
    chmod +x bin/*
    cp "$DATA/dirac/v8-dump.cfg" dump.cfg
    PATH=$PWD/bin:$PATH run -0 jm-match --grid live "$DATA/dirac/v8-get-jdl.txt"
    same "$(field .resources)" '["LCG.Beta.example/ce.beta.example/big"]'
    printf 'DIRAC\n{\n}\n' >dump.cfg
    PATH=$PWD/bin:$PATH run -3 jm-match --grid live reco.jdl
    has "$output" dirac-proxy-init
}

@test "DIRAC's rare rules for queues hold" {
    local user='Executable = "x"; JobType = "User";'
    while IFS='|' read -r expected version queue ce tree job; do
        grid "$version" "{q: $queue}" "$ce" "$tree"
        same "$queue $ce $tree $(jm-match --literal --grid g.json -o verdict --no-header <<<"${job:-$user}")" \
            "$queue $ce $tree $expected"
    done <<'EOF'
fits|9|{CEQueueName: "nordugrid-SLURM-long"}|{CEType: "AREX"}
nowhere|9|{}|{CEType: "AREX"}
nowhere|8|{MaxTotalJobs: 0}
nowhere|9|{MaxWaitingJobs: 0}
nowhere|9|{NumberOfGPUs: ""}
fits|8|{NumberOfGPUs: ""}
nowhere|8|{WaitingToRunningRatio: "0,5"}
nowhere|8|{NumberOfPayloadProcessors: "many"}
fits|9|{MaxRAM: -1}
nowhere|9|{MaxRAM: -1}|||Executable = "x"; MaxRAM = 4000;
fits|9|{}||{Resources: {Computing: {CEDefaults: {MaxRAM: "4000.0"}}}}|Executable = "x"; MinRAM = 4000;
nowhere|8|{}||{Resources: {Computing: {CEDefaults: {MaxRAM: "4000.0"}}}}
fits|9|{}||{Resources: {Computing: {CEDefaults: {Architecture: "EL7"}, HTCondorCE: {Platform: "EL9"}}}}|Executable = "x"; Platform = "EL 7";
fits|9|{}|||Executable = "x"; GridCE = ""; GridRequiredCEs = "other"; VirtualOrganization = "";
nowhere|9|{}||{Operations: {Defaults: {JobScheduling: {RunningLimit: {A: {JobType: {User: 0}}}}}}}
fits|9|{}||{Operations: {Defaults: {JobScheduling: {RunningLimit: {A: {JobType: {User: 0, Test: "1 # x"}}}}}}}
refused|9|{}||{Operations: {Defaults: {JobDescription: {ChoicesJobType: "Mine"}}}}|Executable = "x"; JobType = "Mine";
fits|8|{}||{Operations: {Defaults: {JobDescription: {ChoicesJobType: "Mine"}}}}|Executable = "x"; JobType = "Mine";
nowhere|9|{}||{Resources: {Sites: {LCG: {B: {CEs: {ce: {CEType: "SSH", Queues: {q: {CPUTime: 900000}}}}}}}}}|Executable = "x"; Site = "A";
EOF
}

@test "DIRAC's rare rules for pilots hold" {
    while IFS='|' read -r expected version pilot tree; do
        grid "$version" '{q: {}}' '' "$tree"
        jq -n "{Site: \"A\", CPUTime: 900000, DIRACVersion: \"$version.0.86\"} + $pilot" |
            sed 's/"4000.0"/4000.0/' >pilot.json
        same "$pilot $tree $(jm-match --grid g.json --pilot pilot.json -n -o verdict --no-header)" \
            "$pilot $tree $expected"
    done <<'EOF'
fits|8|{MaxRAM: "4000.0"}
nowhere|9|{MaxRAM: "4000.0"}
nowhere|9|{Site: ["A"]}
nowhere|9|{OwnerGroup: ""}
nowhere|9|{}|{Operations: {Defaults: {Pilot: {Project: "Mine"}}}}
fits|9|{ReleaseProject: "Mine"}|{Operations: {Defaults: {Pilot: {Project: "Mine"}}}}
fits|8|{}|{Operations: {Defaults: {Pilot: {Version: "v8r0p85, v8r0p86"}}}}
nowhere|8|{}|{Operations: {Defaults: {Pilot: {Version: "v8r0p85"}}}}
EOF
}

@test "a job whose only queue is banned or drained is told so first" {
    for version in 8 9; do
        grid $version '{big: {MaxRAM: 32000}}' '' \
            '{Resources: {Sites: {LCG: {B: {CEs: {b: {CEType: "SSH", Queues: {small: {CPUTime: 900000, MaxRAM: 4000}}}}}}}}}'
        run -1 jm-match --grid g.json --banned A -n --mem 16G --set JobType=User
        same "$(field '.blockers[0].message')" '"it would fit A/ce/big, but its site is banned"'
    done
    grid 9 '{q: {MaxTotalJobs: 0}}'
    run -1 jm-match --grid g.json -n
    has "$(field '.blockers[0].message')" "it would fit A/ce/q, but it is drained"
}

@test "--against reports a ban, and a job that fits but may now wait for ever" {
    grid 8 '{q: {MaxRAM: 32000}}' && mv g.json old.json
    run -1 jm-match --grid old.json --against old.json --banned A -n
    same "$(field '[.was, .verdict, .lost]')" '["fits","nowhere",["A/ce/q"]]'
    grid 9 '{q: {MaxRAM: 32000}}'
    run -1 jm-match --grid g.json --against old.json -n --mem 16G
    has "$(field '[.verdict, .warnings]')" fits LocalCEType
    run -0 jm-match --grid g.json --against g.json -n --mem 16G
    same "$output" ""
}

@test "advice names an attribute as the file does, and only a group that the owner is in" {
    grid 9 '{q: {}}'
    while IFS='|' read -r job changes; do
        run -1 --separate-stderr jm-match --grid g.json <<<"Executable = \"x\"; $job"
        same "$(field '[.advice[0].changes[].line]')" "$changes"
    done <<'EOF'
Tag = "GPU";|["remove Tag"]
Tags = "GPU"; Tag = "big";|["remove Tags","remove Tag"]
BannedSite = "A";|["remove BannedSite"]
GridRequiredCEs = "b";|["GridRequiredCEs = {\"b\", \"ce\"};"]
CpuNumber = 8;|["CpuNumber = 1;"]
EOF
    grid 8 '{q: {}}' '' '{Registry: {Groups: {ops: {VO: "v"}, a: {VO: "v", Properties: "NormalUser", Users: "u2"},
        b: {VO: "v", Properties: "NormalUser", Users: "u1, u2"}}}}'
    run -1 jm-match --grid g.json <<<'Executable = "x"; Owner = "u1"; OwnerGroup = "ops";'
    same "$(field '[.advice[0].changes[].value]')" '["b"]'
}

@test "the audit doubts a time or a speed in the wrong unit" {
    grid 9 '{a: {maxCPUTime: 172800}, b: {maxCPUTime: 48}, c: {SI00: 12}, d: {SI00: 160000},
        e: {maxCPUTime: 99999}, f: {maxCPUTime: 60}}' '{LocalCEType: "Pool"}'
    run jm-match --grid g.json --audit
    same "$(jq -r 'select(.rule == "time-unit").path | sub(".*Queues/"; "")' <<<"$output" | xargs)" \
        "a/maxCPUTime b/maxCPUTime c/SI00 d/SI00"
    has "$output" "write maxCPUTime = 2880" "write SI00 = 3000"
}

@test "a need just above an offer does not read as the same size" {
    run -1 jm-match --grid grid.cfg -n --mem 64001M
    same "$(field '.blockers[0] | [.need, .offer, .message]')" \
        '["64001 MiB","64000 MiB","needs 64001 MiB; the largest queue has 64000 MiB"]'
    run -1 jm-match --grid grid.cfg -n --mem 64001M --explain --format text
    has "$(grep -F '(the job)' <<<"$output")" '64001 MiB'
}

@test "--gpus changes the total of a script that asks for memory for each GPU" {
    printf '#!/bin/sh\n#SBATCH --gres=gpu:1 --mem-per-gpu=10G\nrun\n' >job.sh
    run -0 jm-normalize --gpus 4 job.sh
    same "$(field '[.gpus, .memory_bytes / 1073741824]')" '[4,40]'
    run -0 jm-normalize --gpus 4 --mem 8G job.sh
    same "$(field '[.memory_bytes, .memory_per_gpu_bytes] | map(. / 1073741824)')" '[8,2]'
}

@test "a backlog in which no job waits is a success, and empty input is not" {
    echo 'No jobs in the system' >none
    sed 's/JobState=PENDING/JobState=RUNNING/' "$EXAMPLES/waiting.txt" >running
    for file in none running; do
        for question in --by=job --select "--against=$EXAMPLES/partitions.txt"; do
            run -0 --separate-stderr jm-match --partitions "$EXAMPLES/partitions.txt" "$question" <$file
            same "$output|$stderr" '|jm-match: no job is waiting'
        done
    done
    sed 's/^JobStatus = .*/JobStatus = 2/' "$DATA/htcondor/q-long.txt" >ads
    run -0 jm-match --slots "$DATA/htcondor/status-long.txt" ads
    same "$output" 'jm-match: no job is waiting'
    run -1 jm-match --grid grid.cfg </dev/null
    same "$output" 'jm-match: the input holds no job'
}

@test "a scheduler's table or JSON gets one message, which names the command to use" {
    echo '{"jobs":[{"job_id":1}]}' >new.json
    printf 'JOBID   USER  STAT  QUEUE   FROM_HOST  EXEC_HOST  JOB_NAME\n7 ann PEND long a - x\n' >bjobs
    while IFS='|' read -r file advice; do
        run -1 --separate-stderr jm-match --partitions "$EXAMPLES/partitions.txt" <"$file"
        same "$(field .kind) ${#stderr_lines[@]}" '"error" 1'
        has "$stderr" "$advice"
    done <<EOF
$DATA/slurm/running/squeue-long.txt|'scontrol show job'
$DATA/slurm/running/squeue.json|without --json
new.json|without --json
$DATA/htcondor/q-default.txt|'condor_q -long'
bjobs|#BSUB
EOF
}
