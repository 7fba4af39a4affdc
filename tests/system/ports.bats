#!/usr/bin/env bats
load ../cli/helpers

# build NAME MAKE_ARGUMENT...: the tools that need no library of their own, and the tests of the kernels.
build() {
    local port=$BUILT/$1 tools
    mapfile -t tools < <(basename -s .c "$ROOT"/cmd/*.c | grep -vx 'svmtrain\|mlptrain')
    make -s -C "$ROOT" -j "$(nproc)" BUILD="$port" CFLAGS='-O2 -Werror' "${@:2}" \
        "${tools[@]/#/$port/bin/}" "$port"/unit/{base,feature,stream,text,tree}_test
}

# results FOLDER: of the tools on PATH. The last bits of a feature may differ with the C library, so
# the forest grows from given features, while the verdicts come from the samples.
results() {
    mkdir "$1"
    tsjoin "$FIXTURES"/runs/1/* | tswin --trim 20 | tslabel "$FIXTURES/labels.csv" -o "$1/windows"
    chisel -k 200 -o "$1/selected" "$FIXTURES/features.zst"
    rftrain --trees 20 -o "$1/forest" "$1/selected"
    tsjoin "$FIXTURES"/new/1/* | tswin --trim 20 -o new
    for model in *.model; do
        tsfeat -m "$model" new | rfpredict -m "$model" | columns job,start,predicted >"$1/$model.verdicts"
    done
    tsstates "$FIXTURES/nagios.log" | trueexplain predict -m states | columns node,time,predicted >"$1/states.verdicts"
}

# agrees FOLDER: its tools give this build's windows, forest and verdicts.
agrees() {
    chisel -k 200 -o selected "$FIXTURES/features.zst"
    for trainer in rftrain gbtrain mlptrain svmtrain; do $trainer -o $trainer.model selected; done
    tsfeat -f efficient "$FIXTURES/windows.zst" | chisel | rftrain -o efficient.model
    tsstates "$FIXTURES/nagios.log" | tslabel "$FIXTURES/drains.csv" | trueexplain train -o states
    results here
    PATH=$1:$PATH results there
    has_lines 100 here/efficient.model.verdicts
    diff -r here there
}

@test "with clang and msgpack-c 6, models give the same verdicts" {
    msgpack=$BUILT/msgpack-6
    [ -d "$msgpack/lib" ] || micromamba create -qy -p "$msgpack" -c conda-forge libmsgpack-c=6
    export PKG_CONFIG_PATH=$msgpack/lib/pkgconfig
    build clang CC=clang LDFLAGS="-Wl,-rpath,$msgpack/lib"
    ldd "$BUILT/clang/bin/tscat" | grep "$msgpack/lib/libmsgpack-c.so"
    for unit in "$BUILT"/clang/unit/*; do (cd "$ROOT" && "$unit"); done
    agrees "$BUILT/clang/bin"
}

@test "on aarch64, with NEON, models give the same verdicts" {
    sysroot=$BUILT/arm64-root
    msgpack=(libmsgpack-dev libmsgpackc2)
    if apt-cache show libmsgpack-c-dev >/dev/null 2>&1; then msgpack=(libmsgpack-c-dev libmsgpack-c2); fi
    "$ROOT/.ci/sysroot" "$sysroot" arm64 libzstd{-dev,1} zlib1g{-dev,} liblzma{-dev,5} libbz2{-dev,-1.0} libcsv{-dev,3} libyajl{-dev,2} \
        libcmocka{-dev,0} "${msgpack[@]}"
    libraries=$sysroot/usr/lib/aarch64-linux-gnu:$sysroot/lib/aarch64-linux-gnu
    export PKG_CONFIG_LIBDIR=$sysroot/usr/lib/aarch64-linux-gnu/pkgconfig PKG_CONFIG_SYSROOT_DIR=$sysroot
    build aarch64 CC=aarch64-linux-gnu-gcc AR=aarch64-linux-gnu-ar CPPFLAGS="-isystem $sysroot/usr/include" \
        LDFLAGS="-L$sysroot/usr/lib/aarch64-linux-gnu -Wl,-rpath,$libraries"
    aarch64-linux-gnu-objdump -d "$BUILT"/aarch64/obj/lib/feature/kernel/*.portable.o >kernels
    holds "$(grep -cE 'fmul\s+v[0-9]+\.2d' kernels) > 100"
    mkdir bin
    for program in "$BUILT"/aarch64/{bin,unit}/*; do
        printf '#!/bin/sh\nexec qemu-aarch64 -L /usr/aarch64-linux-gnu "%s" "$@"\n' "$program" >"bin/${program##*/}"
    done
    chmod +x bin/*
    for unit in "$PWD"/bin/*_test; do (cd "$ROOT" && "$unit"); done
    agrees "$PWD/bin"
}
