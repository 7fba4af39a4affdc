# shellcheck shell=bash
# Bash completion for any command of vitals. It asks the command itself, so it has no list to keep.

# Prints the values that an option takes. The tool lists them when it refuses an empty one.
_vitals_choices() {
    [[ ${1##*/} == vitals* ]] || "$1" "$2" '' --help 2>&1 >/dev/null </dev/null |
        sed -En "s/.* takes ([^ ]+(, [^ ]+)* or [^ ]+), not ''.*/\\1/; T; s/,| or / /g; p"
}

_vitals() {
    local help words verb=() option=$3 commands='^Usage: [^ ]+ \[OPTION\]\.\.\. ([a-z]+(\|[a-z]+)+)'
    # Bash makes three words of --to=csv.
    [ "$option" != = ] || option=${COMP_WORDS[COMP_CWORD - 2]}
    [[ ${1##*/} != vitals || $COMP_CWORD == 1 ]] || verb=("${COMP_WORDS[1]}")
    [ "${verb[*]}" = help ] || help=$("$1" "${verb[@]}" --help 2>&1 </dev/null)
    if [ "${verb[*]}" = help ]; then
        words=$("$1" --pages | sed 's/^vitals-//; s/ .*//')
    elif [[ ${1##*/} == vitals && $COMP_CWORD == 1 ]]; then
        words=$(sed -En 's/^  ([a-z-]+)  .*/\1/p' <<<"$help")
    elif [[ $2 == -* ]]; then
        words=$(sed '/^Example:/,$d' <<<"$help" | grep -oE -- '--[a-z][a-z0-9-]*' | sort -u)
    elif [[ $option == -?* ]]; then
        words=$(_vitals_choices "$1" "$option")
    elif [[ $COMP_CWORD == 1 && $help =~ $commands ]]; then
        words=${BASH_REMATCH[1]//|/ }
    fi
    mapfile -t COMPREPLY < <(compgen -W "${words:-}" -- "$2")
}

# This file is installed under the name of each command, and loaded at its first use.
complete -o bashdefault -o default -F _vitals "${BASH_SOURCE[0]##*/}"
