#!/usr/bin/env bats
# However a log is shifted, reversed, copied, cut or packed, every reader gives the same findings.
load helpers
load checks

# The files are named in a seeded order.
files_of() { find "$1" -type f | sort | shuf --random-source=<(yes "$1"); }

found_in() { findings node,predicted,severity,start,end "$@" 2>/dev/null | sort; }

told_in() { tscheck "$@" 2>/dev/null | vote -c 1 --changes | tscat --where 'predicted!=healthy'  --print predicted | sort; }

stays_alike() {
    local format folder files failed=()
    for format; do
        mkdir "$format" && cd "$format" || return
        python "$BATS_TEST_DIRNAME/rearrange_logs.py" "${SEED:-1}" "$format"
        found_in whole >found && told_in whole >told
        grep -q 'cpu-steal\|overheating' found
        grep -q 'cpu-steal\|overheating' told
        for folder in */; do
            mapfile -t files < <(files_of "$folder")
            { found_in "${files[@]}" | diff found - && told_in "${files[@]}" | diff told -; } || failed+=("$format/$folder")
        done
        cd ..
    done
    is_empty "${failed[*]}"
}

@test "tables" { stays_alike csv ldms jsonl long; }
@test "sysstat and vmstat" { stays_alike sadf sar iostat vmstat; }
@test "atop, nmon, dstat, collectl, collectd and nvidia-smi" { stays_alike atop nmon dstat collectl collectd nvidia-smi; }
@test "Prometheus and InfluxDB" { stays_alike prometheus exposition influx influx-csv; }
