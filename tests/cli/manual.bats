#!/usr/bin/env bats
load helpers

# Runs a file of examples among the fixtures. There, `tail -F` ends with its file.
run_examples() {
    [ -s "$1" ]
    rm -rf work && cp -r "$FIXTURES" work
    mkdir -p bin
    for script in "$ROOT"/pipelines/*; do
        ln -sfn "$script" "bin/vitals-${script##*/}"
    done
    (cd work && PATH=$BATS_TEST_TMPDIR/bin:$PATH bash -euo pipefail -c 'tail() { command tail "${@/#-[fF]/-q}"; }; . "$1"' bash "../$1" >../shown)
}

@test "the examples of every page run" {
    for page in "$ROOT"/man/*.[17]; do
        echo "$page"
        sed -n '/^\.Sh EXAMPLES/,/^\.Sh SEE/{/^\.Bd -literal/,/^\.Ed/{/^\.[BE]d/!p}}' "$page" |
            sed 's/\\(aq/'\''/g; s/\\&//g; s/\\e/\\/g' >examples
        [[ $page == *.7 && ! -s examples ]] || run_examples examples
    done
}

@test "the README's pipelines run" {
    # shellcheck disable=SC2016 # the backquotes are Markdown's
    sed -n '/^```bash/,/^```$/{/^```/!p}' "$ROOT/README.md" >examples
    run_examples examples
    [ -s shown ]
}

@test "make install puts the tools and the pages under DESTDIR and PREFIX" {
    build=$(dirname "$(dirname "$(command -v tscat)")")
    make -s -C "$ROOT" -o all install BUILD="$build" DESTDIR="$PWD/stage" PREFIX=/opt/v
    is "$(lines a 1 | stage/opt/v/bin/tscat --to jsonl)" '{"a":1}'
    [ -f stage/opt/v/share/man/man5/vitals-stream.5 ]
    make -s -C "$ROOT" uninstall BUILD="$build" DESTDIR="$PWD/stage" PREFIX=/opt/v
    is "$(find stage ! -type d)" ''
}
