#!/usr/bin/env bats
# shellcheck disable=SC2016 # the files hold a literal $
# Reading HTCondor's submit files.
load ../common

submit_file() { printf '%s\n' 'executable = /bin/true' "$@" >job.sub; }
finds() { submit_file "$@" && jm-jdl-lint --json job.sub | jq -r '.severity + ":" + .rule' | paste -sd ' '; }
# gives FILTER LINE...
gives() { submit_file "${@:2}" && jm-normalize job.sub | jq -c "$1" | paste -sd ' '; }

@test "a record has every command in force, expanded, and no macro that was used" {
    same "$(gives .directives 'n = 2' 'RequestCpus = $(n)' '+Beam = "p$(Process)"' 'LOG = a.log' queue)" \
        '{"executable":"/bin/true","request_cpus":"2","MY.Beam":"\"p0\"","log":"a.log"}'
}

@test "what only condor_submit can evaluate stays as written, with the macros that it needs" {
    left='$(Cluster) $$(Cpus) $ENV(HOME) $RANDOM_CHOICE(a,b) $(DOLLAR)(x) $SUBSTR(f,1)'
    same "$(gives '.directives | [.arguments, .f]' 'f = abc' "arguments = $left" queue)" "[\"$left\",\"abc\"]"
    same "$(gives .stdout 'output = $(DOLLAR)(x).$(ClusterId)' queue)" '"$(x).$(ClusterId)"'
}

@test "each queue statement uses the commands above it, and may set one itself" {
    same "$(gives '[.cpus, .arguments]' 'request_cpus = 2' 'queue arguments in (a b)' 'request_cpus = 3' queue)" \
        '[2,"a"] [2,"b"] [3,null]'
}

@test "conditions, includes and additions to a macro are followed" {
    echo 'a = $(a) two' >more.inc
    same "$(gives .arguments 'a = one' 'if defined a' 'include : more.inc' else 'a = no' endif \
        'arguments = $(a)' queue)" '"one two"'
}

@test "a blank line in a file of items makes a job, with a warning" {
    printf 'a\n\nb\n' >items
    same "$(gives .arguments 'arguments = x$(Item)' 'queue from items')" '"xa" "x" "xb"'
    same "$(finds 'arguments = x$(Item)' 'queue from items')" warning:queue-items
}

@test "no command is run to read a file" {
    for line in 'queue from touch ran |' $'include command : touch ran\nqueue' $'include : touch ran |\nqueue'; do
        same "$(finds "$line")" warning:not-evaluated
        run -1 jm-normalize --ignore not-evaluated job.sub
        [ ! -e ran ]
    done
}

@test "an endless macro, include or queue is refused at once" {
    mkfifo pipe
    doubling=$(yes 'a = $(a)$(a)' | head -n 80)
    for case in $'endless-macro|a = $(b)\nb = $(a)\narguments = $(a)\nqueue' \
        "endless-macro|$doubling"$'\narguments = $(a)\nqueue' 'file-limit|include : job.sub' \
        'file-limit|queue 1000001' $'file-limit|queue 600000\nqueue 600000' 'missing-file|queue from pipe'; do
        submit_file 'universe = vanilla' "${case#*|}"
        run -1 timeout 10 jm-normalize job.sub
        has "$output" "[${case%%|*}]"
        lacks "$output" '"job"'
    done
}

@test "a million jobs stream" {
    submit_file 'arguments = $(Process)' 'queue 1000000'
    same "$(timeout 10 jm-normalize job.sub | head -n 2 | jq -r .arguments | paste -sd ' ')" "0 1"
}

@test "a fault in a later job is found, once" {
    same "$(finds 'request_memory = $(Item)' 'queue in (1GB 2GiB 3GiB)')" error:option-value
}

@test "what only looks like a mistake draws no alarm" {
    same "$(finds 'request_tpus = 1' 'ShouldTransferFiles = yes' '+Wanted = RequestCpus' \
        'rank = (a is "x # y") ? 1.5e3 : -b' 'initialdir = $ENV(HOME)' 'output = $$(Name).out' 'queue 2')" ""
}

@test "--fix mends what has one meaning" {
    submit_file 'request_memory = 4GiB # much' 'output = "a.out"' 'allowed_job_duration = 2h' queue
    run -0 jm-jdl-lint --fix job.sub
    same "$(sed 1d job.sub)" $'# much\nrequest_memory = 4G\noutput = a.out\nallowed_job_duration = 7200\nqueue'
}

@test "an override or a comment lets a faulty request through" {
    submit_file 'request_memory = 4GiB' queue
    run -0 jm-normalize --mem 1G job.sub
    same "$(field '[.memory_bytes, .directives.request_memory]')" '[1073741824,null]'
    same "$(gives .directives.request_disks '# jm-lint disable=misspelt-command' 'request_disks = 1' queue)" '"1"'
}

@test "the ad of a job is no submit file" {
    run jm-normalize <<<$'ClusterId = 7\nRequestMemory = 100\nCmd = "/bin/true"'
    lacks "$output" incomplete-submit
}
