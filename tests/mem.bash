# What the suites of jm-mem share.
export MIB=$((1 << 20)) GIB=$((1 << 30))

# mem STATUS [OPTION...]: run jm-mem on standard input.
mem() {
    local expected=$1
    shift
    run "-$expected" --separate-stderr jm-mem "$@"
}

# in_mib KEY...: those keys of each record, with sizes in MiB.
in_mib() {
    local keys
    keys=$(printf ',.%s' "$@")
    field "with_entries(if (.key | endswith(\"_bytes\")) and .value then .value /= $MIB else . end)
        | [${keys#,}] | if length == 1 then .[0] else . end"
}
