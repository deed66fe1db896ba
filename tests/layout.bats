#!/usr/bin/env bats
load common

@test "no folder of the library includes from one that its README lists later" {
    # shellcheck disable=SC2016 # Markdown's back quotes
    folders=$(sed -n 's,^| `\([a-z]*\)/`.*,\1,p' "$ROOT/lib/README.md")
    same "$(sort <<<"$folders")" "$(basename -a "$ROOT"/lib/*/ | sort)"
    allowed=
    for folder in $folders; do
        allowed+="${allowed:+|}$folder"
        same "$(grep -n '#include "' "$ROOT/lib/$folder"/* | grep -vE "#include \"($allowed)/")" ""
    done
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
