# shellcheck shell=bash
# Real faults under a real watch, which keeps its history in the working directory.

start_watch() {
    "${WATCH:-$ROOT/pipelines/watch}" /proc --history history --to frames >verdicts 3>&- &
    # shellcheck disable=SC2034 # the tests end it
    watch=$!
    # A fault that is there from the first sample is another case.
    sleep 15
}

# named VERDICT SECONDS PATTERN: the watch gives it within so long from now, with the pattern in its
# culprit or evidence. So do its samples afterwards. Prints the delay.
named() {
    local began=$EPOCHREALTIME start=$SECONDS
    until tscat --salvage --where "predicted=$1" --print culprit --print evidence verdicts 2>/dev/null | grep -E -m 1 "$3" >named; [ -s named ]; do
        ((SECONDS - start <= $2)) || { tscat --salvage --print predicted --print evidence verdicts; return 1; }
        sleep 0.5
    done
    awk -v name="$1" "BEGIN { printf \"# %s after %.1f s: \", name, $EPOCHREALTIME - $began }" && cat named
}

# named_again VERDICT
named_again() { tscheck history | tscat --print faults | grep -w -- "$1" >/dev/null; }
