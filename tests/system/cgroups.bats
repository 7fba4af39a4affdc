#!/usr/bin/env bats
# Jobs of a real Slurm in real cgroups, and a frozen file system, in a qemu guest that has no network.
# shellcheck disable=SC2034 # guest.sh reads these variables
load ../cli/helpers

@test "the watch names a leak against --mem, a kill, a CPU quota, a leftover and a frozen file system" {
    # shellcheck disable=SC2153 # the helpers set it
    make -s -C "$ROOT" -o all install BUILD="$BUILT" DESTDIR="$PWD" PREFIX=/usr
    here=$ROOT/tests/bench/recording work=$PWD kernel=$BUILT/kernel
    # shellcheck source=tests/bench/recording/guest.sh
    . "$here/guest.sh"
    start() { timeout 800 "${@:2}" >"$1" 2>&1 3>&- & }
    PATH=$PATH:/usr/sbin
    fetch_kernel
    mke2fs -q -t ext4 disk 64M >/dev/null
    truncate -s 1M swap
    make_initramfs "$ROOT/tests/system/in-cgroups" "$PWD"
    boot_guest tcg
    tail -n 5 console.log && cat checked
    grep '^#' checked >&3
    grep -qx passed checked
}
