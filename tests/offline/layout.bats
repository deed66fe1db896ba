#!/usr/bin/env bats
# The library keeps the order that lib/README.md gives.
load ../common

# includes_only FOLDERS FILE...: the files include from no folder but these, a regular expression.
includes_only() {
    grep -q '#include "' "${@:2}"
    same "$(grep -n '#include "' "${@:2}" | grep -vE "#include \"($1)/[^/]*\"")" ""
}

@test "no folder of the library includes from one that its README lists later" {
    cd "$ROOT/lib"
    # shellcheck disable=SC2016 # Markdown's back quotes
    folders=$(sed -n 's,^| `\([a-z/]*\)/`.*,\1,p' README.md)
    same "$(sort <<<"$folders")" "$(find . -mindepth 1 -type d -printf '%P\n' | sort)"
    allowed=
    for folder in $folders; do
        allowed+="${allowed:+|}$folder"
        includes_only "$allowed" "$folder"/*.*
    done
}

@test "a system uses no other, except that DiracX builds on DIRAC" {
    cd "$ROOT/lib/systems"
    same "$(grep -roE '#include "systems/[a-z]+/' -- * | sed -E 's,/.*systems/, ,' | sort -u |
        grep -vE '^([a-z]+) \1/$')" "diracx dirac/"
}

@test "the engines name no scheduler" {
    cd "$ROOT/lib"
    run -1 grep -rniE 'slurm|squeue|sacct|sbatch|scontrol|(\b|_)lsf|bsub|bjobs|condor|dirac' \
        script/*.[ch] listing match target
    same "$output" ""
}

@test "all headers compile together, and each alone" {
    cd "$ROOT/lib"
    read -ra flags <<<"-std=c11 -D_GNU_SOURCE -I. -Werror -fsyntax-only $(pkg-config --cflags jansson)"
    mapfile -t headers < <(find . -name '*.h' -printf '%P\n')
    ((${#headers[@]} > 50))
    printf '#include "%s"\n' "${headers[@]}" | cc "${flags[@]}" -x c -
    cc "${flags[@]}" -x c "${headers[@]}"
}

@test "only the commands and their shared parsers exit" {
    same "$(cd "$ROOT/lib" && grep -rlE '\b(exit|errx?)\(' . | grep -v '^./cli/')" ./base/common.c
}

@test "the tools that need no network link neither libcurl nor libarchive" {
    for tool in jm-jdl-lint jm-normalize jm-match jm-mem; do
        run -0 ldd "$JM_BUILD/bin/$tool"
        lacks "$output" libcurl
        lacks "$output" libarchive
    done
}
