# shellcheck shell=bash
# Runs the steps of a Makefile as Slurm job arrays.
#
# make does the planning. With QUEUE set, a step only writes down its command and fails, so `make -k`
# lists just the steps whose inputs are ready. A step that dies leaves no file, and is listed again.
set -euo pipefail
shopt -s nullglob
state=work/slurm
most_tries=3

say() { echo "vitals-experiment: $*" >&2; }

# enqueue QUEUE TARGET VARIABLES COMMAND...
enqueue() {
    # shellcheck disable=SC2086 # one word a variable
    { declare -p $3 && printf '%q ' exec "${@:4}"; } >"$1/${2//\//_}"
    exit 1
}

# The jobs of this folder, whichever run sent them. A controller that restarts is waited for.
await_jobs() {
    local jobs polls=0 failures=0
    while :; do
        if jobs=$(squeue --noheader --user "$(id -un)" --name "$job_name" --format %i); then
            [ -n "$jobs" ] || return 0
            failures=0
        elif ((++failures == 30)); then
            say "Slurm does not answer; the same command goes on when it does" && exit 1
        fi
        sleep $((++polls < 200 ? 1 + polls / 20 : 10)) &
        wait $!
    done
}

cancel() {
    say "cancelling the jobs; the same command goes on from here"
    scancel --user "$(id -un)" --name "$job_name"
    trap - "$1"
    kill -"$1" $$
}

# submit STEP...: as one array, of which task N runs the Nth.
submit() {
    local id
    printf '%s\n' "$@" >$state/tasks
    id=$(sbatch --parsable --output "$state/slurm.log" --open-mode append "${sbatch_options[@]}" --export ALL \
        --chdir "$PWD" --job-name "$job_name" --array "0-$(($# - 1))" --no-requeue <<END
#!/bin/sh
step=\$(sed -n "\$((SLURM_ARRAY_TASK_ID + 1))p" $state/tasks)
exec bash "$state/queue/\$step" >"$state/\$step.log" 2>&1
END
    )
    say "job ${id%;*}: $# ready, from $1"
}

count_try() {
    local tried=${tries[$1]:-0}
    if ((tried == most_tries)); then
        tail -n 20 "$state/$1.log" >&2 || true
        say "$1 failed $most_tries times; see $PWD/$state/$1.log, and sacct" && exit 1
    fi
    ((tried == 0)) || say "$1 did not finish, and goes again"
    tries[$1]=$((tried + 1))
}

# drive [SBATCH_OPTION]... -- MAKE_COMMAND...
drive() {
    local -A tries
    local steps step most_tasks
    sbatch_options=()
    while [ "$1" != -- ]; do sbatch_options+=("$1") && shift; done
    shift
    command -v sbatch >/dev/null || { say "--slurm needs sbatch; run this on a login node, or use -j" && exit 1; }
    most_tasks=$(scontrol show config | awk '$1 == "MaxArraySize" { print $3 }')
    ((most_tasks > 0)) || { say "this cluster allows no job arrays; use -j within one job" && exit 1; }
    job_name=vitals-$(pwd -P | cksum | cut -d' ' -f1)
    trap 'cancel INT' INT
    trap 'cancel TERM' TERM
    while :; do
        await_jobs
        rm -rf $state/queue && mkdir -p $state/queue
        "$@" -k QUEUE=$state/queue 2>$state/make.log && return
        steps=("$state"/queue/*)
        [ ${#steps[@]} -gt 0 ] || { cat $state/make.log >&2 && exit 2; }
        steps=("${steps[@]:0:most_tasks}")
        steps=("${steps[@]##*/}")
        for step in "${steps[@]}"; do count_try "$step"; done
        submit "${steps[@]}"
    done
}

"$@"
