# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # the test files use these variables, and bats sets those
bats_require_minimum_version 1.5.0

ROOT=$(realpath "$BATS_TEST_DIRNAME/../..")
DATA=$ROOT/tests/data
# Made once by setup_suite.bash, with the file names that the manual's examples use.
FIXTURES=$BATS_SUITE_TMPDIR/fixtures
export TZ=UTC LC_ALL=C VITALS_RULES_DIR=/nonexistent VITALS_HISTORY=/nonexistent

setup() {
    set -o pipefail
    cd "$BATS_TEST_TMPDIR" || return
}

python() {
    if python3 -c 'import msgpack' 2>/dev/null; then python3 "$@"; else /usr/bin/python3 "$@"; fi
}

# Prints its arguments, one a line.
lines() { printf '%s\n' "$@"; }

# is ACTUAL EXPECTED_LINE...
is() {
    [ "${*:2}" ] || { echo "a crash would print nothing too; use is_empty" && return 1; }
    diff <(lines "${@:2}") <(lines "$1")
}

# is_empty "$(COMMAND)": it succeeded, and printed nothing. A function starts with the status of the
# last substitution among its arguments, so give it only one.
is_empty() {
    local status=$?
    echo "status $status: $1"
    [ "$status" = 0 ] && [ -z "$1" ]
}

# columns NAMES: of the stream on standard input, as CSV with no header.
columns() {
    tscat --to csv | awk -F, -v wanted="$1" '
        BEGIN { count = split(wanted, names, ",") }
        NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i
                  for (i = 1; i <= count; i++) if (!(names[i] in at)) { print "no " names[i]; exit 1 }
                  next }
        { for (i = 1; i <= count; i++) printf "%s%s", $at[names[i]], i < count ? "," : "\n" }'
}

# refuses STATUS TEXT COMMAND...: the command ends with that status, and says that on standard error.
refuses() {
    local status=0
    "${@:3}" >refused.out 2>refused.err || status=$?
    cat refused.err
    [ "$status" = "$1" ] && grep -qF -- "$2" refused.err
}

# holds EXPRESSION: of numbers, as awk reads it.
holds() {
    echo "$1"
    awk "BEGIN { exit !($1) }"
}

# eventually COMMAND...: succeeds as soon as the command does. The limit is only against a hang.
eventually() {
    for _ in $(seq 600); do
        "$@" && return
        sleep 0.05
    done
    return 1
}

has_lines() { [ -f "$2" ] && [ "$(wc -l <"$2")" -ge "$1" ]; }

# figure NAME: one of tsscore's overall figures, of the predictions on standard input.
figure() { tsscore "${@:2}" | tscat --where "metric=$1" | columns value; }

# peak_kib COMMAND...: its output is thrown away.
peak_kib() {
    /usr/bin/time -f %M -o peak "$@" >/dev/null && tail -n 1 peak
}

needs_true_memory() { [ -z "${SANITIZED:-}" ] || skip "the sanitizers hold on to freed memory"; }

instruction_sets() {
    for level in scalar portable avx2 avx512; do
        if VITALS_CPU=$level tsfeat --list >/dev/null 2>&1; then echo $level; fi
    done
}
