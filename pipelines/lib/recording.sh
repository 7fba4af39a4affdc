# shellcheck shell=bash
# shellcheck disable=SC2154 # the script sets $work, its folder for unfinished files
# The parts of a recording: bounded background processes, private namespaces and the collectors.
# Source it after common.sh.

PATH=$PATH:/usr/sbin:/usr/lib/sysstat:/usr/lib64/sa
started=()

# need COMMAND PACKAGE
need() { command -v "$1" >/dev/null || die "it needs $1; install the package $2"; }

# start LOG COMMAND...: runs it in the background for at most $time_limit seconds, and leaves its id
# in $!. timeout gives it a process group, and ends the group when this script dies in any way.
start() {
    setpriv --pdeathsig TERM timeout -k 5 "$time_limit" "${@:2}" </dev/null >"$1" 2>&1 &
    started+=($!)
}

is_running() { kill -0 "$1" 2>/dev/null; }

# stop ID...: ends what `start` started, with all its children.
stop() {
    local pid index
    for pid; do
        # A child that is still a copy of this shell would catch the signal, and lose it.
        while [ "/proc/$pid/exe" -ef "/proc/$$/exe" ]; do sleep 0.01; done
        kill "$pid" 2>/dev/null || true
    done
    for pid; do
        wait "$pid" 2>/dev/null || true
        kill -KILL -- "-$pid" 2>/dev/null || true
        for index in "${!started[@]}"; do [ "${started[index]}" != "$pid" ] || unset 'started[index]'; done
    done
    started=("${started[@]}")
}

# suspend_processes ID: stops all but timeout itself, which wakes the others when it ends them.
suspend_processes() { kill -STOP -- "-$1" && kill -CONT "$1"; }

# pause SECONDS: sleeps so that a signal is handled at once.
pause() {
    start /dev/null sleep "$1"
    wait $!
    stop $!
}

# processes_of ID: prints the pid and the command name of each live process that it stands for.
processes_of() { pgrep -l -g "$1" -r D,R,S,T | grep -v "^$1 " || true; }

# field_list N: prints the distinct values of one field of standard input, separated by spaces.
field_list() { cut -d' ' -f"$1" | sort -u | paste -sd' '; }

# Prints the Unix time to the millisecond, with a point in any locale.
now() { date +%s.%3N; }

# Sets $unshare to the command that makes namespaces of these kinds, mount or net.
set_unshare() {
    unshare=(unshare "${@/#/--}")
    [ "$(id -u)" = 0 ] || unshare+=(--map-root-user)
}

# in_namespaces KIND COMMAND...
in_namespaces() { set_unshare "$1" && "${unshare[@]}" "${@:2}"; }

is_unshared() { [ "${VITALS_UNSHARED:-}" = $$ ]; }

# enter_namespaces 'KIND...' SCRIPT [ARGUMENT]...: starts the script again, in new namespaces. When it
# gets here the second time, it goes on.
enter_namespaces() {
    local refusal
    [[ $1 != *net* ]] || need ip iproute2
    if is_unshared; then
        [[ $1 != *net* ]] || ip link set lo up
        return
    fi
    # shellcheck disable=SC2086 # one word a kind
    set_unshare $1
    refusal=$("${unshare[@]}" true 2>&1) || die "it needs root or user namespaces: $refusal"
    VITALS_UNSHARED=$$ exec "${unshare[@]}" "$BASH" "${@:2}"
}

# mount_tmpfs DIRECTORY MIB, in the recording's mount namespace. sadc passes over a file system unless
# its source starts with a slash.
mount_tmpfs() { mkdir -p "$1" && mount --no-mtab -t tmpfs -o "size=$2m" "/${1##*/}" "$1"; }

exporter_port=9100

# drop_packets MATCH: drops the TCP packets that match, other than scrapes, in the recording's network
# namespace until restore_packets.
drop_packets() {
    nft "table ip vitals { chain input { type filter hook input priority 0;
        tcp sport != $exporter_port tcp dport != $exporter_port $1 drop; }; }"
}

restore_packets() { nft delete table ip vitals; }

# need_collector sadc|node_exporter
need_collector() {
    need zstd zstd
    case $1 in
    sadc) need sadc sysstat ;;
    node_exporter)
        need curl curl
        exporter=node_exporter
        command -v $exporter >/dev/null || exporter=prometheus-node-exporter
        need $exporter prometheus-node-exporter
        ;;
    esac
}

# start_collector sadc|node_exporter: samples each second, and adds to its file in $work.
start_collector() {
    local url=http://127.0.0.1:$exporter_port/metrics
    case $1 in
    sadc) start "$work/sadc.log" sadc -S XALL 1 "$time_limit" "$work/sadc" ;;
    node_exporter)
        start "$work/node_exporter.log" "$exporter" --web.listen-address="127.0.0.1:$exporter_port"
        until curl -q -sf --noproxy '*' -o /dev/null "$url"; do
            is_running $! || die "node_exporter failed: $(tail -n 3 "$work/node_exporter.log")"
            sleep 0.2
        done
        # One curl makes all the scrapes, so that they add no forks to the recording. It marks the end
        # of each. zstd ignores SIGTERM, and so finishes its frame when curl ends.
        # shellcheck disable=SC2016 # the inner shell expands them
        start "$work/curl.log" bash -c 'trap : TERM; curl "${@:2}" | (trap "" TERM; exec zstd -q --single-thread >>"$1")' \
            scrape "$work/node_exporter" -q -sfN --noproxy '*' --rate 1/s -w '\n#end %{exitcode}\n' "$url?[1-$time_limit]"
        ;;
    esac
}

# save_collector sadc|node_exporter FILE: writes the samples of a stopped collector as compressed text.
save_collector() {
    case $1 in
    # sadf has status 2 after the whole records, if sadc was stopped within one.
    sadc) LC_ALL=C sadf -d "$work/sadc" -- -A || [ $? = 2 ] ;;
    node_exporter)
        # Only whole scrapes are kept.
        zstd -dc <"$work/node_exporter" | awk '
            $1 == "#end" { for (i = 0; $2 == 0 && i < count; i++) print lines[i]; count = 0; next }
            NF { lines[count++] = $0 }'
        ;;
    esac | zstd -q -9 >"$work/saved"
    mv -- "$work/saved" "$2"
    rm -- "$work/$1"
}
