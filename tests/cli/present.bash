# shellcheck shell=bash
# A made-up node for vitals-check, in place of this machine.

TSCHECK=$(command -v tscheck)

check() { "$ROOT/pipelines/check" "$@"; }

# stand_in COMMAND SCRIPT
stand_in() {
    mkdir -p bin
    printf '#!/bin/bash\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
    [[ $PATH == "$PWD/bin:"* ]] || PATH=$PWD/bin:$PATH
}

# present NAME=EXPRESSION...: tsproc gives two seconds of an idle node of four cores, but for these.
# A quiet log takes the place of the kernel's.
present() {
    local -A columns=([cpu.cores]=4 [cpu.busy]=0.1 [cpu.runnable]=0.25 [cpu.load]=0.1 [cpu.pressure]=0 [cpu.recent_pressure]=0
        [mem.total]=$((16 << 30)) [mem.available]=0.75 [mem.pressure]=0 [mem.recent_pressure]=0 [/tmp:fs.used]=0.5 [/tmp:fs.read_only]=0)
    local column given=()
    for column; do columns[${column%%=*}]=${column#*=}; done
    for column in "${!columns[@]}"; do given+=("$column=${columns[$column]}"); done
    log 0.25 2.25 "${given[@]}" >present.csv
    stand_in tsproc "exec tscat '$PWD/present.csv'"
    echo '[    0.000000] Linux version 6.1.0' >quiet.log
    stand_in tscheck "exec '$TSCHECK' --boot 1700000000 \"\${@/#\\/dev\\/kmsg/quiet.log}\""
}

# watched AGE NAME=EXPRESSION...: a history of ten minutes, which ended so many seconds ago.
watched() {
    log 5 600 "${@:2}" | awk -F, -v OFS=, -v shift=$((EPOCHSECONDS - $1 - 1800000600)) 'NR > 1 { $1 += shift } 1' |
        tsstore history | tscheck --detail | tsstore --name verdicts history >/dev/null
}
