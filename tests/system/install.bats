#!/usr/bin/env bats
load ../cli/helpers

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

teardown() { [ -z "${installed:-}" ] || as_root dpkg --purge vitals; }

# works_from PREFIX: with nothing of the checkout but its data, in a bare environment.
works_from() {
    rm -rf elsewhere && mkdir elsewhere
    cp -r "$DATA/node" "$DATA/nagios" elsewhere
    env -i -C elsewhere PATH="$1/bin:/usr/bin:/bin" prefix="$1" bash -euxo pipefail <<'END'
[ "$(command -v rftrain)" = "$prefix/bin/rftrain" ]
tsjoin node/train/* | tswin --trim 20 | tslabel node/labels.csv | tsfeat -o features
chisel features | rftrain -o node.model
tsjoin node/test/* | tswin -m node.model --trim 20 | tslabel node/labels.csv | tsfeat -m node.model |
    rfpredict -m node.model | vote -c 3 -o verdicts
vitals-crossval --folds 2 -k 20 features >predictions
vitals-experiment node results TRIM=20 SET=minimal SHARDS=2 PARTS=2 -j 2 sharded.csv
tsstates nagios/nagios.log | tslabel nagios/drains.csv | trueexplain train -o drain.model
vitals-gaussians drain.model beliefs.svg
for pipeline in "$prefix"/bin/vitals-*; do
    vitals "${pipeline##*/vitals-}" --help >/dev/null
    ls "$prefix/share/man/man1/${pipeline##*/}".1*
done
set +eux
. /usr/share/bash-completion/bash_completion
XDG_DATA_DIRS=$prefix/share __load_completion vote
complete -p vote
END
    holds "$(figure macro_f1 <elsewhere/verdicts) > 0.8"
}

@test "the package installs, does the main job, and leaves nothing when it is removed" {
    if dpkg -s vitals >/dev/null 2>&1; then skip "vitals is installed here already"; fi
    rm -f "$BUILT"/vitals_*.deb
    make -s -C "$ROOT" deb BUILD="$(realpath --relative-to "$ROOT" "$BUILT")"
    dpkg-deb --field "$BUILT"/vitals_*.deb Depends | grep libzstd
    installed=yes
    as_root dpkg --install "$BUILT"/vitals_*.deb
    works_from /usr
    as_root dpkg --purge vitals
    [[ ! -e /usr/bin/rftrain && ! -e /usr/share/vitals ]]
}

@test "the static tools need no library, and none of glibc's modules" {
    make -s -C "$ROOT" static BUILD="$(realpath --relative-to "$ROOT" "$BUILT")"
    mkdir root
    tar -C root -xf "$BUILT"/vitals-*-static.tar.gz
    works_from "$PWD/root/vitals"
    lines node,a é€,1 >expected
    for encoding in WINDOWS-1252 UTF-16; do
        iconv -f UTF-8 -t $encoding expected | as_root chroot root /vitals/bin/tscat --to csv | cmp - expected
    done
}

@test "a clone has the tarball's files, and once installed does the main job without them" {
    git clone -q "$ROOT" clone
    make -s -C clone dist BUILD="$PWD"
    tar -xf vitals-*.tar.gz
    diff -r --exclude .git clone vitals-*/
    make -s -C clone -j "$(nproc)" install PREFIX="$PWD/my prefix"
    rm -rf clone
    works_from "$PWD/my prefix"
}
