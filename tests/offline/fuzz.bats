#!/usr/bin/env bats
load ../common

@test "each fuzz target survives its kept inputs" {
    for source in "$ROOT"/tests/fuzz/*.c; do
        target=$(basename "$source" .c)
        [ "$target" = replay ] || "$JM_BUILD/tests/fuzz/$target" "$ROOT/tests/fuzz/inputs/$target"/*
    done
}
