# shellcheck shell=bash
# shellcheck disable=SC2034 # the test files use these variables
# Made-up logs for the checks, and what the tests ask of their verdicts.

# log PERIOD SECONDS NAME=EXPRESSION...: a CSV of one node, with the time from 0 as t in the awk
# expressions. The fault of most tests lasts from 300 s to 600 s, where f is 1 and r counts its seconds.
log() {
    local names=("${@:3}") values=("${@:3}")
    names=("${names[@]%%=*}") values=("${values[@]#*=}")
    awk -v OFS=, -v OFMT=%.17g "BEGIN { print \"time,node,$(IFS=, && echo "${names[*]}")\"
        for (i = 0; (t = i * $1) < $2; i++) {
            f = t >= 300 && t < 600; r = t < 300 ? 0 : t < 600 ? t - 300 : 300
            print 1800000000 + t, \"n1\", $(printf '(%s),' "${values[@]}" | sed 's/,$//') } }"
}

# Each change of verdict, as SECONDS VERDICT.
changes() { tscheck "$@" | vote -c 1 --changes | tscat --print end --print predicted | awk '{ print $1 - 1800000000, $2 }'; }

# names VERDICT NAME=EXPRESSION...: within 60 s, once, and clear within 65 s of its end.
names() {
    log 1 900 "${@:2}" | changes - | tee found
    is "$(cut -d' ' -f2 found | uniq)" healthy "$1" healthy
    holds "$(sed -n '2s/ .*//p' found) > 300 && $(sed -n '2s/ .*//p' found) <= 360"
    holds "$(sed -n '$s/ .*//p' found) <= 665"
}

stays_healthy() {
    log 1 900 "$@" | changes - | tee found
    is "$(cut -d' ' -f2 found)" healthy
}

# notes CHECK NAME=EXPRESSION...: it stays healthy, with that check at info within 60 s.
notes() {
    stays_healthy "${@:2}"
    log 1 360 "${@:2}" | tscheck | tscat --print info | tail -n 1 | grep -w -- "$1"
}

# said VERDICT COLUMN: in the first row with that verdict.
said() { tscat --where "predicted=$1" --print "$2" | sed -n 1p; }

GIB=1073741824
MEMORY=("mem.total=16 * $GIB")

forensics() { "$ROOT/pipelines/forensics" "$@"; }

# findings COLUMNS ARGUMENT...: of vitals-forensics, with a tab between the columns.
findings() {
    local name printed=()
    for name in ${1//,/ }; do printed+=(--print "$name"); done
    forensics --to frames "${@:2}" | tscat "${printed[@]}"
}

# no_alarm ARGUMENT...: every row of tscheck is healthy, and forensics finds nothing.
no_alarm() {
    tscheck "$@" | tscat --print predicted >verdicts
    is "$(uniq verdicts)" healthy
    forensics "$@" >summary
    grep '^Nothing unusual' summary
}
