# shellcheck shell=bash
# shellcheck disable=SC2154 # the scripts set $prometheus
# Fetches the scrapes that the signals need from the Prometheus at $prometheus, as they were stored.

# ask_prometheus TIME QUERY: leaves the answer in $work/answer, and its HTTP status in $http_status.
ask_prometheus() {
    http_status=$(curl --silent --show-error --globoff --compressed --netrc-optional --proto '=http,https' \
        --connect-timeout 10 --max-time 300 --output "$work/answer" --write-out '%{http_code}' \
        --data "time=$1" --data-urlencode "query=$2" --url "${prometheus%/}/api/v1/query") ||
        die "cannot ask Prometheus; check the URL"
}

refused() { die "Prometheus answered with status $http_status: $(head -c 200 "$work/answer" | tr -cd ' -~')"; }
has_series() { grep -q '"metric":' "$work/answer"; }

# Prints a regular expression for the metrics of the signals.
signal_metrics() {
    tssignal --list --to frames | tscat --print from | grep -oE "(^| )($1)_[A-Za-z0-9_*]+" |
        sed 's/^ //; s/\*/.*/g' | sort -u | paste -sd '|'
}

# fetch_piece SELECTOR FIRST LAST: prints the answers. A piece that is past the server's limit of
# samples is halved.
fetch_piece() {
    local seconds=$(($3 - $2))
    # A range holds both its ends before Prometheus 3, and no scrape should come twice.
    ask_prometheus "$3" "$1[$((1000 * seconds - 1))ms]"
    if [[ $http_status == 422 || $http_status == 503 ]] && ((seconds > 60)); then
        fetch_piece "$1" "$2" $(($2 + seconds / 2))
        fetch_piece "$1" $(($2 + seconds / 2)) "$3"
    elif [ "$http_status" != 200 ]; then
        refused
    elif has_series; then
        cat "$work/answer"
    fi
}

# is_wanted NODE PATTERN...: with no pattern, every node is.
is_wanted() {
    local pattern
    # shellcheck disable=SC2053 # it is a pattern
    for pattern in "${@:2}"; do [[ $1 != $pattern && ${1%%.*} != $pattern ]] || return 0; done
    [ $# = 1 ]
}

# fetch_prometheus FIRST LAST [NODE]...: adds the samples of those seconds to $operands.
fetch_prometheus() {
    local targets instance node hosts from to own others count=0 piece=21600
    command -v curl >/dev/null || die "--prometheus needs curl"
    need_scratch Prometheus
    own=$(signal_metrics node) others=$(signal_metrics 'DCGM|ipmi')
    ask_prometheus "$2" "label_join(max by (instance, nodename) (last_over_time(node_uname_info[$(($2 - $1))s])), 'node', ' ', 'instance', 'nodename')"
    [ "$http_status" = 200 ] || refused
    has_series || die "Prometheus has no node_uname_info of that time; check --since, and that it scrapes node_exporter"
    targets=$(tscat --print node "$work/answer")
    mkdir "$work/prometheus"
    while read -r instance node; do
        # These go into a query, and an exporter chooses the second.
        [[ $instance$node != *[\`\\]* ]] || continue
        is_wanted "$node" "${@:3}" || continue
        hosts="\\Q${instance%:*}\\E|\\Q$node\\E"
        for ((from = $1; from < $2; from = to)); do
            to=$((from + piece < $2 ? from + piece : $2))
            {
                fetch_piece "{__name__=~'$own', instance=\`$instance\`}" $from $to
                fetch_piece "{__name__=~'$others', instance=~\`($hosts)(:[0-9]+)?\`}" $from $to
            } >"$work/piece"
            [ ! -s "$work/piece" ] || tscat --set "node=$node" -z -o "$work/prometheus/scrapes-$((++count)).zst" "$work/piece"
        done
    done <<<"$targets"
    ((count > 0)) || die "Prometheus has no samples of those nodes at that time"
    operands+=("$work/prometheus")
}
