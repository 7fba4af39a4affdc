#!/usr/bin/env bats
load helpers

# run_examples NAME: runs the file `examples` in a copy of the fixtures. There, `tail -F` ends with its
# file, and a watch after a second. Messages are shown only on a failure.
run_examples() {
    [ -s examples ]
    cp -r "$FIXTURES" "$1"
    mkdir -p bin
    for script in "$ROOT"/pipelines/*; do
        ln -sfn "$script" "bin/vitals-${script##*/}"
    done
    cat >bin/vitals <<END
#!/bin/sh
[ "\$1" = watch ] || exec "$ROOT/pipelines/vitals" "\$@"
XDG_STATE_HOME=\$PWD timeout 1 "$ROOT/pipelines/vitals" "\$@" || [ \$? = 124 ]
END
    chmod +x bin/vitals
    (cd "$1" && PATH=$BATS_TEST_TMPDIR/bin:$PATH bash -euo pipefail -c 'tail() { command tail "${@/#-[fF]/-q}"; }; . ../examples' >../shown 2>../notes) ||
        { echo "$1 failed with status $?" && tail -n 20 notes && return 1; }
    rm -rf "$1"
}

@test "the examples of every page run" {
    for page in "$ROOT"/man/*.[17]; do
        sed -n '/^\.Sh EXAMPLES/,/^\.Sh SEE/{/^\.Bd -literal/,/^\.Ed/{/^\.[BE]d/!p}}' "$page" |
            sed 's/\\(aq/'\''/g; s/\\&//g; s/\\e/\\/g' >examples
        [[ $page == *.7 && ! -s examples ]] || run_examples "${page##*/}"
    done
}

@test "the README's pipelines run" {
    # shellcheck disable=SC2016 # the backquotes are Markdown's
    sed -n '/^```bash/,/^```$/{/^```/!p}' "$ROOT/README.md" >examples
    run_examples README
    [ -s shown ]
}

@test "make install puts the tools and the pages under DESTDIR and PREFIX" {
    build=$(dirname "$(dirname "$(command -v tscat)")")
    make -s -C "$ROOT" -o all install BUILD="$build" DESTDIR="$PWD/stage" PREFIX=/opt/v
    is "$(lines a 1 | stage/opt/v/bin/tscat --to jsonl)" '{"a":1}'
    [ -f stage/opt/v/share/man/man5/vitals-stream.5 ]
    make -s -C "$ROOT" uninstall BUILD="$build" DESTDIR="$PWD/stage" PREFIX=/opt/v
    is_empty "$(find stage ! -type d)"
}
