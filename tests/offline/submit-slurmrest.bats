#!/usr/bin/env bats
# The target slurmrest where the real server cannot serve: a site's warnings, TLS and lost replies.
# shellcheck disable=SC2154 # bats sets $stderr
load ../common
load ../submit

setup() {
    isolate
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test \
        -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem 2>/dev/null
    echo '[]' >jobs.json
    "$ROOT/tests/servers/slurmrest-stand-in" "$PWD" 3>&- &
    server=$!
    eventually test -s port
    unset "${!no_proxy@}" "${!NO_PROXY@}" "${!https_proxy@}" "${!HTTPS_PROXY@}" "${!all_proxy@}" "${!ALL_PROXY@}"
    URL=https://127.0.0.1:$(<port)
    export SLURM_JWT=sesame URL
    jq -n '{target: "rest", targets: {rest: {type: "slurmrest", url: env.URL, ca_path: (env.PWD + "/cert.pem")}}}' \
        >"$JM_CONFIG"
}
teardown() { kill "$server"; }

@test "a newer version gets its own forms, and its warnings are shown" {
    run -0 --separate-stderr jm-submit --mem 6G --cpus 4 --time 90m --gpus 1 --exec true
    has "$stderr" "Ignoring unknown field" "the site's own word"
    same "$(jq -c '.job | [.memory_per_node.number, .time_limit.number, .maximum_nodes, .tres_per_node,
        (.environment | type)]' submitted)" '[6144,90,1,"gres/gpu:1","array"]'
}

@test "a job that the accounting lacks does not hide the next" {
    run -1 jm-status 76 77
    same "$(field .state)" '"unknown" "done"'
}

@test "a request that may have arrived is not repeated, but looked up" {
    for case in "hang up:60" stall:4 502:60; do
        echo "${case%:*}" >fault
        : >submitted
        JM_TIMEOUT=${case#*:} run -3 jm-submit --exec true
        has "$output" "unknown whether sent"
        jq '[{job_id: 8, comment: .job.comment}]' submitted >jobs.json
        run -0 jm-submit --resume
        same "$(field .id) $(wc -l <submitted)" '"8" 1'
    done
}

@test "the certificate is verified, and the token never goes in the clear" {
    run -3 jm-submit -T slurmrest --option url="$URL" --exec true
    has "$output" certificate "no job was sent"
    run -2 jm-submit --option url="http://0.0.0.0:$(<port)" --exec true # the stand-in, by no loopback name
    has "$output" "in the clear"
    run -2 jm-submit --option url="${URL/\/\////me:sesame@}" --exec true
    lacks "$output" sesame
    [ ! -e submitted ]
}

@test "the user's proxy is used" {
    # The stand-in is no proxy, so the request fails there.
    https_proxy=${URL/https/http} run -3 jm-submit --exec true
    has "$output" "no job was sent"
    https_proxy=${URL/https/http} no_proxy=127.0.0.1 run -0 jm-submit --exec true
}

@test "a dry run shows the request but no secret, even with no token" {
    for token in sesame ''; do
        LANG=private SLURM_JWT=$token run -0 jm-submit --dry-run --exec true
        has "$output" "POST $URL/slurm/v0.0.4"
        lacks "$output" sesame
        lacks "$output" private
    done
}
