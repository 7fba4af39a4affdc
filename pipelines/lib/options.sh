# shellcheck shell=bash
# shellcheck disable=SC2154 # each script sets the variables that describe it
# The scripts' option parser. It takes the same forms as the tools' getopt_long, and gives the same
# messages. getopt(1) cannot leave a command's options in place for it.
#
# A script sets $name, $synopsis (its operands), $summary and $options, defines take_option, and
# calls parse_options. The options that it only hands to a tool it names with pass_on.
# $options is both the help and the table of options, with lines such as
#
#   -w, --window N    an option with a value; two spaces end its names
#       --skip-bad    a flag
#   -k N              an option with no long name
#       --slurm [--OPTION]...  a flag that is followed by long options for another program

options='' manual=''
declare -A receivers=() tool_help=()
standard_options='
  -h, --help              show this help
      --version           show the version'

print_help() {
    printf '%s\n' "Usage: $name [OPTION]... $synopsis" "$summary" "$options$standard_options" '' "See ${manual:-$name(1)}."
}

# pass_on ARRAY TOOL OPTION...: the script takes these long options of the tool, with the tool's own
# help, and collects them in the array.
pass_on() {
    local option entry
    [[ -v tool_help[$2] ]] || tool_help[$2]=$("$2" --help)
    for option in "${@:3}"; do
        entry=$'\n  (-., |    )'$option$'( [^\n]*)?(\n {26}[^\n]*)?\n'
        [[ ${tool_help[$2]} =~ $entry ]] || die "$2 has no $option; it is of another version"
        [[ -v receivers[$option] ]] || options+=${BASH_REMATCH[0]%?}
        receivers[$option]+=" $1"
    done
}

# The tools hold the version.
print_version() {
    local version
    version=$(tscat --version)
    echo "$name ${version#* }"
}

# Fills option_name, which maps each spelling of an option to its last one, and option_value.
read_option_table() {
    local line short long value
    declare -gA option_name=() option_value=()
    while IFS= read -r line; do
        [[ $line == '  -'* || $line == '      --'* ]] || continue
        line=-${line#*-} && line=${line%%  *}
        short=${line%%[, ]*} line=${line#-?, }
        read -r long value <<<"$line"
        option_name[$short]=$long option_name[$long]=$long option_value[$long]=$value
    done <<<"$options$standard_options"
}

# Sets $option to the option that this spelling names, or to nothing. A long option may be cut short
# as long as it fits only one.
find_option() {
    local candidate matches=()
    option=${option_name[$1]:-}
    [[ -z $option && $1 == --?* ]] || return 0
    for candidate in "${!option_value[@]}"; do
        [[ $candidate != "$1"* ]] || matches+=("$candidate")
    done
    [ ${#matches[@]} != 1 ] || option=${matches[0]}
}

# split_arguments COMMAND_AFTER ARGUMENT...: fills $operands, and $given_options with
# pairs of an option and its value.
split_arguments() {
    local command_after=$1 argument spelling option attached
    shift
    operands=() given_options=()
    while [ $# -gt 0 ]; do
        argument=$1 attached=()
        shift
        case $argument in
        --) break ;;
        --*=*) spelling=${argument%%=*} attached=("${argument#*=}") ;;
        --* | -?) spelling=$argument ;;
        -?*) spelling=${argument:0:2} attached=("${argument:2}") ;;
        *)
            operands+=("$argument")
            ((${#operands[@]} <= command_after)) || break
            continue
            ;;
        esac

        find_option "$spelling"
        if [ -z "$option" ]; then
            [[ $argument == --* ]] && spelling=$argument
            usage_error "unknown option $spelling"
        elif [[ ${option_value[$option]} == [!\[]* ]]; then
            set -- "${attached[@]}" "$@"
            [ $# -gt 0 ] || usage_error "$argument needs a value"
            given_options+=("$option" "$1")
            shift
        else
            if [ ${#attached[@]} -gt 0 ]; then
                [[ $argument != --* ]] || usage_error "$option takes no value"
                set -- "-${attached[0]}" "$@"
            fi
            [ "$option" != --help ] || { print_help; exit; }
            [ "$option" != --version ] || { print_version; exit; }
            given_options+=("$option" '')
            while [[ ${option_value[$option]} && ${1:-} == --?* ]]; do
                given_options+=("$option" "$1")
                shift
            done
        fi
    done
    operands+=("$@")
}

collect_option() {
    local array
    for array in ${receivers[$1]}; do
        local -n collected=$array
        collected+=("$1" ${option_value[$1]:+"$2"})
    done
}

# parse_options MODE ARGUMENT...: calls `take_option OPTION VALUE` for each own option, by its long name
# if it has one, and leaves the other arguments in $operands. MODE is one of
#
#   strict       every option is the script's own
#   command=N    a command follows N operands, and all from there on is left to it
#
# It has no local variables, as they would hide the script's own from take_option.
parse_options() {
    read_option_table
    case $1 in
    strict) split_arguments $# "${@:2}" ;;
    command=*) split_arguments "${1#*=}" "${@:2}" ;;
    esac
    set -- "${given_options[@]}"
    while [ $# -gt 0 ]; do
        if [[ -v receivers[$1] ]]; then collect_option "$1" "$2"; else take_option "$1" "$2"; fi
        shift 2
    done
}

# was_given OPTION...: succeeds if one was, and sets $given to it.
was_given() {
    local i
    for given; do
        for ((i = 0; i < ${#given_options[@]}; i += 2)); do [ "${given_options[i]}" != "$given" ] || return 0; done
    done
    return 1
}

# set_count VARIABLE OPTION VALUE LEAST [MOST]: sets the variable to a whole number, or refuses it.
set_count() {
    if [[ ! $3 =~ ^[0123456789]{1,18}$ ]] || ((10#$3 < $4 || 10#$3 > ${5:-10#$3})); then
        usage_error "$2 takes a whole number from $4${5:+ to $5}, not '$3'"
    fi
    printf -v "$1" %d $((10#$3))
}

# Options that several scripts pass on: those of tswin, and those with which every tool reads input.
# shellcheck disable=SC2034 # the scripts use them
window_options=(--keep --drop --counters --period --max-gap) \
    reading_options=(--set --header --time --node --node-from --job --dates --decimal --skip-bad)
