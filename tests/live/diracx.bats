#!/usr/bin/env bats
# The target diracx, on a real DiracX behind a relay that speaks TLS and can fail.
# shellcheck disable=SC2154,SC2030,SC2031 # bats sets $stderr, and runs each test in a shell of its own

load ../common
load ../servers/grid

setup_file() {
    [ -s "$JM_DIRACX_PREFIX/sandbox-packages" ] || return 0
    export RELAY=$BATS_FILE_TMPDIR SERVER=$BATS_FILE_TMPDIR/server
    openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=relay -addext subjectAltName=IP:127.0.0.1 \
        -keyout "$RELAY/key.pem" -out "$RELAY/cert.pem" 2>/dev/null
    "$ROOT/tests/servers/diracx-relay" "$RELAY" &>"$RELAY/log" 3>&- &
    export RELAY_PID=$!
    until [ -s "$RELAY/url" ]; do kill -0 "$RELAY_PID" && sleep 0.05; done
    "$ROOT/tests/servers/diracx-sandbox" start "$SERVER" "$JM_DIRACX_PREFIX" \
        "DIRACX_SERVICE_AUTH_TOKEN_ISSUER=$(<"$RELAY/url")" >/dev/null
    cp "$SERVER/url" "$RELAY/upstream"
    cp "$SERVER/credentials.json" "$RELAY/login.json"
}

teardown_file() {
    [ -n "${RELAY_PID:-}" ] || return 0
    kill "$RELAY_PID"
    server stop
}

setup() {
    isolate
    [ -n "${SERVER:-}" ] || missing DiracX
    eval "$(server env)"
    DIRACX_URL=$(<"$RELAY/url")
    export DIRACX_URL DIRACX_CA_PATH=$RELAY/cert.pem
    unset GRID_PROXY_FILE
    rm -f "$RELAY/faults" "$X509_USER_PROXY"
    : >"$RELAY/requests"
    cp "$RELAY/login.json" "$DIRACX_CREDENTIALS_PATH"
    echo '{"target": "diracx"}' >"$JM_CONFIG"
}

server() { "$ROOT/tests/servers/diracx-sandbox" "$1" "$SERVER" "${@:2}"; }
fault() { for kind in "${@:2}"; do echo "$1 $kind"; done >>"$RELAY/faults"; }
requests() { grep -c "$1\$" "$RELAY/requests" || true; }
send_one() { jobs_named 1 "$@" | jm-submit -o id --no-header; }

# stored PREFIX: "id name" of each job of that name, from the server's own table.
stored() {
    python3 -c 'import sqlite3, sys
for row in sqlite3.connect(sys.argv[1]).execute("SELECT JobID, JobName FROM Jobs WHERE JobName LIKE ?", [sys.argv[2] + "-%"]):
    print(*row)' "$SERVER/JobDB.db" "$1"
}

# set_status ID STATUS: in that table.
set_status() {
    python3 -c 'import sqlite3, sys
with sqlite3.connect(sys.argv[1]) as db:
    db.execute("UPDATE Jobs SET Status = ? WHERE JobID = ?", [sys.argv[3], sys.argv[2]])' "$SERVER/JobDB.db" "$1" "$2"
}

# each_once COUNT PREFIX: the server has each job once, under the id that the journal has.
each_once() {
    same "$(stored "$2" | cut -d' ' -f2 | sort -V)" "$(seq -f "$2-%g" "$1")"
    same "$(jm-status --recent -o id,job --no-header | tr '\t' ' ' | sort -n)" "$(stored "$2" | sort -n)"
}

@test "jobs go twenty to a request, in version 9's units, with one upload for all" {
    mkdir -p 'my data/deep' && echo 1 >'my data/deep/é.txt' && echo 2 >run.sh
    jobs_named 45 many 'executable: "run.sh", input_sandbox: ["run.sh", "my data/", "LFN:/demo/a"], job_group: "mine"' >batch.jsonl
    run -0 --separate-stderr jm-submit --mem 1.5G --cpus 4 --time 1h --power 10 batch.jsonl
    same "$stderr" ""
    each_once 45 many
    same "$(requests /jdl) $(requests /sandbox)" "3 1"
    run -0 server jdl "$(jq -r .id <<<"${lines[44]}")"
    has "$output" 'MinRAM = 1536;' 'NumberOfProcessors = 4;' 'CPUTime = 36000;' 'JobGroup = "mine";' LFN:/demo/a std.err
    "$SERVER/venv/bin/python" -c 'import asyncio, sys, tarfile; from diracx.api.jobs import download_sandbox as get
if not hasattr(tarfile, "data_filter"):  # DiracX passes a filter, which the Python of Debian 12 lacks
    extract = tarfile.TarFile.extractall
    tarfile.TarFile.extractall = lambda tar, path, filter: extract(tar, path)
asyncio.run(get(*sys.argv[1:]))' "$(grep -o 'SB:[^", ]*' <<<"$output")" got
    same "$(cat 'got/my data/deep/é.txt' got/run.sh)" $'1\n2'
}

@test "the same files make the same sandbox, which the store gets once" {
    echo "$RANDOM $$" >a && echo b >b && chmod 644 a b
    uploads=$(grep -c 'POST /sandboxes' "$SERVER/log" || true)
    first=$(send_one same 'input_sandbox: ["a", "b"]')
    touch -d yesterday a && chmod 664 b
    second=$(send_one same 'input_sandbox: ["b", "a"]')
    same "$(server jdl "$first" "$second" | grep -o 'SB:[^", ]*' | uniq -c | awk '{print $1}')" 2
    same "$(grep -c 'POST /sandboxes' "$SERVER/log")" $((uploads + 1))
}

@test "what the server would take and garble, or refuse without a reason, is explained first" {
    mkdir other && touch x other/x && ln -s nowhere other/link
    while IFS='|' read -r keys message; do
        run -1 --separate-stderr jm-submit < <(jobs_named 1 sound && jobs_named 1 unsound "$keys")
        has "$stderr" "$message" 'no job was sent'
    done <<'END'
cpu_work: 500001|above 500000
priority: 11|above 10
job_type: "user"|did you mean User
input_data: ["/demo/\(range(101))"]|DIRAC takes 100
vo: "other"|no VO 'other'
platforms: ["EL7"]|no platform EL7
name: ("n" * 129)|stores 128
job_group: ("g" * 33)|stores 32
arguments: "a; b"|[semicolon-in-value]
wall_time_s: 60|--power
gpus: 1|--tag GPU
input_sandbox: ["absent"]|cannot read the sandbox file 'absent'
input_sandbox: ["x", "other/x"]|one name
input_sandbox: ["other"]|cannot copy 'other/link'
END
    same "$(requests /jdl)" 0
}

@test "a Platform is sent, and the server's refusal of it explained" {
    run -1 --separate-stderr jm-submit --platform EL9 --exec /bin/true
    has "$stderr" 'refuses every Platform' 'no job was sent'
    same "$(requests /jdl)" 1
}

@test "a lone ceiling, and an executable that is not shipped, get a note" {
    touch run.sh
    run -0 --separate-stderr jm-submit < <(jobs_named 2 noted 'memory_limit_bytes: 4294967296, executable: "run.sh"')
    has "$stderr" 'asks for no memory' '--mem 4G' '[executable-not-shipped]'
    same "${#stderr_lines[@]}" 2
}

@test "a dry run sends nothing, and needs no server" {
    touch run.sh
    run -0 --separate-stderr jm-submit --dry-run --mem 2G --exec ./run.sh
    has "$output" 'MinRAM = 2048;' 'upload of ["./run.sh"]'
    same "$(<"$RELAY/requests")" 'GET /api/config/'
    DIRACX_URL='' run -0 --separate-stderr jm-submit --dry-run --set CPUTime=900000 --exec ./run.sh
    has "$output" 'CPUTime = 900000;'
    has "$stderr" 'limits were not checked' 'usual limits'
}

@test "status follows pages, keeps the order asked, and a group is the user's own" {
    jobs_named 20 paged 'job_group: "paged"' | jm-submit -f ids >/dev/null
    server login --user bob
    send_one bobs 'job_group: "paged"'
    cp "$RELAY/login.json" "$DIRACX_CREDENTIALS_PATH"
    : >"$RELAY/requests"
    fault /api/jobs/search page page page
    run -1 jm-status 999999 "$(tac ids)" -o id,state --no-header
    same "$output" "$(printf '999999\tunknown\n' && tac ids | sed 's/$/\tpending/')"
    same "$(requests /search)" 4 # three pages, and the id that is not in the journal
    same "$(jm-status -g paged -o id --no-header)" "$(<ids)"
    id=$(head -1 ids)
    same "$(XDG_STATE_HOME=$PWD/empty jm-status "$id" -o job --no-header)" paged-1
    same "$(jm-status --format dirac "$id")" "JobID=$id ApplicationStatus=Unknown; MinorStatus=Job accepted; Status=Received; Site=ANY; "
}

@test "a kill spares ended jobs, passes over another user's, and outlasts a slow clock" {
    server login --user bob
    foreign=$(send_one bobs)
    cp "$RELAY/login.json" "$DIRACX_CREDENTIALS_PATH"
    ended=$(send_one ended) first=$(send_one first) second=$(send_one second)
    server finish "$ended" Done
    run -1 jm-kill "$ended" "$foreign" "$first"
    same "$(field '[.result, .state]')" '["spared","done"] ["failed","pending"] ["killed","cancelled"]'
    same "$(jm-status "$ended" -o reason --no-header)" 'Execution Complete'
    : >"$RELAY/requests"
    fault /api/jobs/search slow-clock slow-clock slow-clock
    run -0 jm-kill --format dirac "$second"
    same "$output $(requests /status)" "Killed jobs $second 2"
    same "$(jm-status "$second" -o native_state --no-header)" Killed
}

@test "a kill leaves alone a job that only awaits its uploads" {
    id=$(send_one completed)
    set_status "$id" Completed
    run -1 jm-kill "$id"
    has "$output" 'only awaits its uploads'
    same "$(jm-status "$id" -o reason --no-header)" 'Job accepted'
}

@test "a stalled job gets a note, whether it is named or listed" {
    id=$(send_one silent)
    set_status "$id" Stalled
    named=$(jm-status "$id" 2>&1) listed=$(jm-status --mine 2>&1)
    set_status "$id" Killed
    has "$named" "job $id has stalled"
    has "$listed" "job $id has stalled"
}

@test "output is fetched whole or not at all" {
    good=$(send_one good) none=$(send_one none) linked=$(send_one linked)
    echo 42 >résultat && ln -s ../outside link
    server finish "$good" Done résultat
    server finish "$none" Failed
    server finish "$linked" Done résultat link
    fault '/api/jobs/sandbox?' corrupt
    run -1 jm-output -D out "$good"
    has "$output" 'does not match its checksum'
    fault '/api/jobs/sandbox?' 422
    run -1 jm-output -D out "$good" "$none"
    has "$output" 'does not hold its sandbox' 'has no output'
    LC_ALL=C run -1 jm-output -D out "$good" "$none" "$linked"
    has "$output" 'has no output' "'link' in its sandbox leads outside"
    same "$(find out -mindepth 1 ! -name .jm-output | sort)" "out/$good"$'\n'"out/$good/résultat"
    cmp résultat "out/$good/résultat"
}

@test "after a lost reply, --resume finds the jobs by their mark and sends the rest" {
    fault /api/jobs/jdl none lose
    run -3 --separate-stderr jm-submit < <(jobs_named 45 lost)
    has "$stderr" 'unknown whether sent: 20 jobs' --resume
    same "${#lines[@]}" 20
    run -0 jm-submit --resume
    same "${#lines[@]}" 25
    each_once 45 lost
}

@test "in the user's own group, earlier jobs of the same names do not pass for a send" {
    jobs_named 3 again 'job_group: "again"' >batch.jsonl
    jm-submit batch.jsonl >/dev/null
    fault /api/jobs/jdl drop
    JM_TIMEOUT=2 run -3 jm-submit batch.jsonl
    run -0 jm-submit --resume
    same "$(stored again | wc -l)" 6
    fault /api/jobs/jdl lose
    run -3 jm-submit batch.jsonl
    run -0 jm-submit --resume -o id,job --no-header
    same "${output//$'\t'/ } $(stored again | wc -l)" "$(stored again | tail -3) 9"
}

@test "a later batch of the same group and names does not pass for a send that never arrived" {
    jobs_named 2 alike 'job_group: "alike"' >batch.jsonl
    fault /api/jobs/jdl drop
    run -3 jm-submit batch.jsonl
    jm-submit --set Arguments=other batch.jsonl >/dev/null
    run -3 jm-submit --resume
    has "$output" "another batch's"
    run -0 jm-submit --resend
    same "$(stored alike | wc -l)" 4
}

@test "a lone job of the same group and name is never taken for a send" {
    jobs_named 1 lone 'job_group: "lone"' >batch.jsonl
    fault /api/jobs/jdl drop
    run -3 jm-submit batch.jsonl
    XDG_STATE_HOME=$PWD/elsewhere jm-submit --set Arguments=other batch.jsonl >/dev/null
    run -3 --separate-stderr jm-submit --resume
    same "$output" ""
    has "$stderr" "may be another send's"
}

@test "under another login, or where two sends cannot be told apart, --resume does not guess" {
    jobs_named 2 twin 'job_group: "twins"' >batch.jsonl
    fault /api/jobs/jdl lose
    run -3 jm-submit batch.jsonl
    server login --user bob
    run -3 jm-submit --resume
    has "$output" 'owner is alice@'
    cp "$RELAY/login.json" "$DIRACX_CREDENTIALS_PATH"
    XDG_STATE_HOME=$PWD/elsewhere jm-submit batch.jsonl >/dev/null
    run -3 jm-submit --resume
    has "$output" "may be another send's" --resend
    same "$(stored twin | wc -l)" 4
}

@test "--resume does not send the rest of a batch as another user" {
    fault /api/jobs/jdl none 403
    run -3 jm-submit < <(jobs_named 21 owned)
    server login --user bob
    run -3 jm-submit --resume
    has "$output" 'owner is alice@' 'not bob@' 'not sent: 1 job'
    cp "$RELAY/login.json" "$DIRACX_CREDENTIALS_PATH"
    run -0 jm-submit --resume
    each_once 21 owned
}

@test "a request that the server is still working on is waited for" {
    fault /api/jobs/jdl late
    run -3 jm-submit < <(jobs_named 3 late)
    run -0 jm-submit --resume
    each_once 3 late
    same "$(requests /jdl)" 1
}

@test "a killed jm-submit loses no job" {
    jobs_named 45 crash >batch.jsonl
    fault /api/jobs/jdl none kill
    run -137 as_victim "$RELAY/victim" jm-submit batch.jsonl
    run -1 jm-submit batch.jsonl
    has "$output" --resume
    run -0 jm-submit --resume
    each_once 45 crash
}

@test "a submission is repeated after DiracX's own 503, but not after a web server's error" {
    fault /api/jobs/jdl busy busy
    run -0 jm-submit < <(jobs_named 2 busy)
    each_once 2 busy
    fault /api/jobs/jdl 502
    run -3 jm-submit < <(jobs_named 2 gateway)
    has "$output" 'answered 502' 'unknown whether sent'
    same "$(requests /jdl)" 4
}

@test "a server that is slow or hangs up gives status 3" {
    fault /api/jobs/search hang
    JM_TIMEOUT=1 run -3 jm-status 1
    has "$output" 'no answer from' 'try again later'
    fault /api/config/ drop
    run -3 jm-submit --exec /bin/true
    has "$output" 'no answer from' 'no job was sent'
}

@test "commands that meet an expired token refresh it once, and the official client goes on" {
    id=$(send_one fresh)
    server login --expired
    inode=$(stat -c '%i %a' "$DIRACX_CREDENTIALS_PATH")
    run -0 sh -c "for n in 1 2 3 4 5 6; do jm-status $id -o state --no-header & done; wait"
    same "$(uniq -c <<<"$output" | xargs) $(requests /token)" '6 pending 1'
    same "$(stat -c '%i %a' "$DIRACX_CREDENTIALS_PATH")" "$inode"
    jq -c '.expires_on = 0' "$DIRACX_CREDENTIALS_PATH" >due && cp due "$DIRACX_CREDENTIALS_PATH"
    has "$(DIRACX_URL=$(<"$SERVER/url") dirac jobs search)" '"JobID"'
}

@test "a token that the server rejects is refreshed" {
    id=$(send_one rejected)
    server login
    fault /api/jobs/search 401
    run -0 jm-status "$id"
    same "$(requests /token)" 1
}

@test "a refresh that may have arrived is never repeated" {
    for kind in lose 503; do
        server login --expired
        fault /api/auth/token "$kind"
        run -3 jm-status 1
        has "$output" 'cannot renew the login' 'dirac login'
        run -3 jm-status 1
        has "$output" 'login has expired'
    done
    same "$(requests /token)" 2
}

@test "a refresh that cannot have arrived leaves the login as it was" {
    id=$(send_one kept)
    server login --expired
    DIRACX_CA_PATH='' run -3 jm-status "$id"
    has "$output" certificate
    run -0 jm-status "$id"
}

@test "without a login, the tokens in a proxy serve, and it is not rewritten" {
    id=$(send_one proxied)
    : >"$DIRACX_CREDENTIALS_PATH"
    server login --proxy --expired
    cp "$X509_USER_PROXY" before
    run -0 jm-status "$id"
    cmp before "$X509_USER_PROXY"
    rm "$X509_USER_PROXY"
    for command in 'jm-submit --exec /bin/true' "jm-status $id" "jm-kill $id" "jm-output $id" 'jm-status -g x'; do
        run -3 sh -c "$command"
        has "$output" 'not logged in' 'dirac login'
    done
}

@test "a token goes only to its issuer, over verified TLS" {
    DIRACX_CA_PATH='' run -3 jm-status 1
    has "$output" certificate DIRACX_CA_PATH
    DIRACX_URL=http://0.0.0.0:${DIRACX_URL##*:} run -2 jm-status 1
    has "$output" 'must start with https://'
    DIRACX_URL='' run -2 jm-status 1
    has "$output" DIRACX_URL
    same "$(<"$RELAY/requests")" ''

    # The server behind the relay names the relay as its issuer, so the call goes there.
    DIRACX_URL=$(<"$SERVER/url")/ run -1 jm-status 999999
    same "$(<"$RELAY/requests")" 'POST /api/jobs/search'

    : >"$RELAY/requests"
    claims=$(printf '{"iss":"%s/other","exp":4000000000}' "$DIRACX_URL" | base64 -w0)
    echo "{\"access_token\": \"e30.$claims.x\"}" >"$DIRACX_CREDENTIALS_PATH"
    run -3 jm-status 1
    has "$output" "logged in to $DIRACX_URL/other, not to"
    same "$(<"$RELAY/requests")" 'GET /.well-known/openid-configuration'
}

@test "no token is printed, journalled or sent with a job" {
    touch data
    server login --expired
    fault /api/jobs/jdl lose
    jobs_named 2 secret 'input_sandbox: ["data"]' >batch.jsonl
    { jm-submit --dry-run batch.jsonl && ! jm-submit batch.jsonl && jm-submit --resume -o id --no-header >ids; } &>said
    xargs "$ROOT/tests/servers/diracx-sandbox" jdl "$SERVER" <ids >jdls
    grep -q eyJ "$DIRACX_CREDENTIALS_PATH"
    run -1 grep -r eyJ said jdls "$XDG_STATE_HOME"
}

@test "--mine lists the user's jobs, --why says what it could not check, and a failed job goes again" {
    waiting=$(send_one own) failed=$(send_one lost)
    echo 'it broke' >std.out
    server finish "$failed" Failed std.out
    same "$(jm-status --mine --name 'own-*' --state pending -o id --no-header)" "$waiting"
    run --separate-stderr jm-status --why "$waiting"
    has "$(field 'select(.kind == "match") | [.id, .unchecked]')" "\"$waiting\"" "not checked"
    has "$(jm-output --tail "$failed")" 'it broke'
    run -0 --separate-stderr jm-submit --again "$failed"
    same "$(field '[.job, .retry_of]')" "[\"lost-1\",\"$failed\"]"
}
