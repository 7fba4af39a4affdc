# shellcheck shell=bash
# shellcheck disable=SC2154 # each script sets its $name
# What every script sources first: strict mode, messages, a scratch folder, arithmetic and the option
# parser. `make install` rewrites the line that sources it, as lib/ is then in share/vitals.
set -euo pipefail

# The folder that holds lib/ and experiments/.
share=${BASH_SOURCE[0]%/lib/common.sh}
# shellcheck source=pipelines/lib/options.sh
. "$share/lib/options.sh"
# shellcheck source=pipelines/lib/stages.sh
. "$share/lib/stages.sh"

# An installed script finds the tools beside it, even if they are not on PATH.
PATH+=:$(dirname "$(realpath "$0")")
end_tools_with_script
work=''
at_exit() {
    end_stages 2
    [ -z "$work" ] || rm -rf "$work"
}
trap at_exit EXIT

say() { echo "$name: $*" >&2; }
die() { say "$@" && exit 1; }
usage_error() { say "$1; see $name --help" && exit 2; }

# fail_as_pipeline STATUS...: ends the script after a pipeline has failed. A tool that refused an
# option has status 2, and that wins over the 1 of the stages that failed because of it.
fail_as_pipeline() {
    local status last=1
    for status; do
        [ "$status" != 2 ] || exit 2
        [ "$status" = 0 ] || last=$status
    done
    exit "$last"
}

# make_scratch FILE...: makes the folder $work, which is removed when the script ends, and removes
# those of scripts that were killed. Descriptor 9 holds the lock that tells the two apart. The tools'
# messages call its files by the names of the user's, from which they are made.
make_scratch() {
    local old
    for old in "${TMPDIR:-/tmp}"/vitals-scratch.??????; do
        if [[ -O $old && ! -L $old && -e $old/.claimed ]]; then
            flock -n "$old/.claimed" rm -rf -- "$old" 2>/dev/null || true
        fi
    done
    work=$(mktemp -d -t vitals-scratch.XXXXXX)
    export VITALS_SCRATCH=$work/ VITALS_SCRATCH_NAME=$1
    [ "$1" != - ] || VITALS_SCRATCH_NAME=stdin
    [ $# = 1 ] || VITALS_SCRATCH_NAME+=" and $(($# - 1)) more"
    exec 9>"$work/.claiming"
    if flock 9 2>/dev/null; then mv "$work/.claiming" "$work/.claimed"; fi
}

# quietly COMMAND...: its messages are shown only if it fails. It needs the scratch folder.
quietly() { "$@" 2>"$work/log.$BASHPID" || { cat "$work/log.$BASHPID" >&2 && false; }; }

# command_path VERB: in the source, the scripts have no prefix.
command_path() { [ -x "$share/$1" ] && echo "$share/$1" || echo "vitals-$1"; }

# Starts $rule_options with the site's own rules, to which the command line may add.
find_site_rules() {
    local file
    rule_options=()
    for file in "${VITALS_RULES_DIR:-/etc/vitals}"/*.rules; do
        [ ! -e "$file" ] || rule_options+=(--add-rules "$file")
    done
}

# Where the shipped unit keeps its history.
# shellcheck disable=SC2034 # the scripts use it
own_history=${VITALS_HISTORY:-/var/lib/vitals/history}

# The kernel may refuse it whatever the file's mode.
can_read_kernel_log() { { : </dev/kmsg; } 2>/dev/null; }

# calculate FORMAT EXPRESSION [VARIABLE=NUMBER]...: floating-point arithmetic, which bash lacks.
# Some awks read and write decimal commas unless the locale is C.
calculate() {
    local variable variables=()
    for variable in "${@:3}"; do variables+=(-v "$variable"); done
    LC_ALL=C awk "${variables[@]}" "BEGIN { printf \"$1\\n\", ($2) }"
}

# distinct COLUMN [FILE]...: prints each of its values once, in order of first appearance.
distinct() { tsgroup --by "$1" "${@:2}" | tscat --print "$1"; }

count_rows() { tsgroup "$@" | tscat --print count; }

# figure METRIC [FILE]: prints one overall figure of tsscore's table, or nothing if it is undefined.
figure() { tscat --where "metric=$1" --print value "${@:2}"; }
