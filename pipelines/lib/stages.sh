# shellcheck shell=bash
# Ends a script's stages with it.

# The tools that the script starts then end even if it is killed outright.
end_tools_with_script() {
    local status=''
    read -r status 2>/dev/null </proc/$$/stat || true
    [[ ! ${status##*) } =~ ^.\ [0-9]+\ ([0-9]+) ]] || export VITALS_SCRIPT_GROUP=${BASH_REMATCH[1]}
    export VITALS_SCRIPT_PID=$$
}

# between_pipes IN OUT COMMAND...: for a stage in the background. If the script is killed before the
# other ends of these named pipes are open, the stage would wait for them for ever.
between_pipes() {
    local stage=$BASHPID
    { while kill -0 $$; do sleep 0.1; done && kill -KILL "$stage"; } >/dev/null 2>&1 &
    exec <"$1" >"$2"
    { kill -KILL $! && wait $!; } 2>/dev/null || true
    "${@:3}"
}

# find_descendants PID [CHILD]: adds all but that child to $stages, each before its own.
find_descendants() {
    local child children=()
    read -ra children 2>/dev/null <"/proc/$1/task/$1/children" || true
    for child in "${children[@]}"; do
        [ "$child" = "${2-}" ] || { stages+=("$child") && find_descendants "$child"; }
    done
}

# ends_within TENTHS PID...: of a second. A zombie has ended.
ends_within() {
    local tenths=$1 pid status
    for pid in "${@:2}"; do
        while read -r status 2>/dev/null <"/proc/$pid/stat" && [[ ${status##*) } != Z* ]]; do
            ((tenths-- > 0)) || return 1
            sleep 0.1
        done
    done
}

# end_stages TENTHS: a terminal, timeout(1) and systemd signal every stage, and a second signal would
# cut a stage short. So only those that run on for this long are signalled here.
end_stages() {
    # A signal may come while bash is halfway through starting a pipeline. It would wait for that
    # after its next command, unless that command puts it in the background.
    : &
    local stages=()
    find_descendants $$ $!
    [ ${#stages[@]} != 0 ] || return 0
    trap '' INT TERM
    ends_within "$1" "${stages[@]}" && return 0
    kill -TERM "${stages[@]}" 2>/dev/null || true
    ends_within 50 "${stages[@]}" || true
}

# Bash loses the status of a stage that ends just as a signal comes, and may run the trap only later.
wait_for() {
    wait "$1" && return
    local status=$?
    ((status == 127 || status < 0)) || return $status
}

# await_pipeline: the latest job. Its status is the script's, unless SIGTERM ends it.
await_pipeline() {
    local last=$! signal='' status=0
    # The traps end the stages themselves, as a signal that comes just before the wait does not end it.
    trap 'signal=INT && end_stages 20' INT
    trap 'signal=TERM && end_stages 20' TERM
    wait_for $last || status=$?
    [ "$signal" ] || return $status
    if [ "$signal" = INT ]; then
        # A stage that has had no row yet ends at once, and closes its pipe.
        wait_for $last || { status=$? && ((status == 141)) || return $status; }
        return 0
    fi
    trap - TERM
    kill -TERM $$
}
