#!/usr/bin/env bats
load helpers

# offers WORD...: what bash would offer for the last of them.
offers() {
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    # shellcheck source=pipelines/deploy/completion.bash
    . "$ROOT/pipelines/deploy/completion.bash"
    _vitals "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}" || true
    echo "${COMPREPLY[*]}"
}

@test "completion offers options, their choices and subcommands, and else leaves it to file names" {
    is "$(offers vote --ch)" --changes
    is "$(offers vote --rule '')" 'majority consecutive'
    is "$(offers tscat --to = j)" jsonl
    is "$(offers trueexplain '')" 'train predict show'
    is "$(offers "$ROOT/pipelines/learn" --no)" --no-spread
    is "$(offers "$ROOT/pipelines/vitals" fo)" forensics
    is "$(offers "$ROOT/pipelines/vitals" watch --det)" --detect
    is "$(offers "$ROOT/pipelines/vitals" help tsgr)" tsgroup
    is_empty "$(offers rftrain -o '')"
    is_empty "$(offers chisel -k '')"
    is_empty "$(offers tscat '')"
    is_empty "$(offers tsproc --proc '')"
    is_empty "$(ls)"
}
