# shellcheck shell=bash
# Sourced by a pipeline. Makes the folder $work, which goes when the pipeline ends, and removes those
# of pipelines that were killed. Descriptor 9 holds the lock that tells the two apart.

for work in "${TMPDIR:-/tmp}"/vitals-scratch.??????; do
    if [[ -O $work && ! -L $work && -e $work/.claimed ]]; then
        flock -n "$work/.claimed" rm -rf -- "$work" 2>/dev/null || true
    fi
done
work=$(mktemp -d -t vitals-scratch.XXXXXX)
trap 'rm -rf "$work"' EXIT
exec 9>"$work/.claiming"
if flock 9 2>/dev/null; then mv "$work/.claiming" "$work/.claimed"; fi
