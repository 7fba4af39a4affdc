#!/usr/bin/env bats
# tsproc's GPUs, through a stand-in for NVIDIA's library.
load helpers
load checks

setup_file() { cc -shared -fPIC -o "$BATS_FILE_TMPDIR/libnvidia-ml.so.1" "$BATS_TEST_DIRNAME/fake_nvml.c"; }

export LD_LIBRARY_PATH=$BATS_FILE_TMPDIR FAKE_NVML=gpus

# with LINE...: eight healthy GPUs, but for these lines.
with() { { cat "$DATA/healthy_gpus" && lines "$@"; } >gpus; }

# One sample's GPU columns, held for five minutes.
held() {
    tsproc --all -p 0.01 -n 1 --to csv | tscat --keep '*::gpu' --keep 'gpu*::top' --to csv |
        awk -F, -v OFS=, 'NR == 1; NR == 2 { for (t = 0; t < 300; t += 5) { $1 = 1800000000 + t; print } }'
}

last_verdict() { with "$@" && held | tscheck | tscat --print predicted --print action --print culprit | tail -n 1 | xargs; }

@test "each GPU's metrics are signals, with the process that holds it" {
    with "3 pid $$"
    held >samples
    is "$(tssignal --detail samples | columns gpu.count,gpu.listed,gpu7:gpu.busy,gpu7:gpu.memory,gpu7:gpu.power,gpu7:gpu.nvlinks | uniq)" 8,8,0.98,0.75,640,18
    is "$(columns gpu3:holder_pid::top,gpu3:holder_user::top,gpu4:holder_pid::top <samples | uniq | sed 's/,NaN$/,/')" "$$,$(id -un),"
}

@test "faults of one GPU name it, and healthy GPUs stay quiet" {
    is "$(last_verdict '0 reasons 4' '1 reasons 1' '1 busy 0' '1 megahertz 345')" 'healthy none'
    is "$(last_verdict '3 celsius 96' '3 reasons 0x48')" 'overheating drain gpu3'
    is "$(last_verdict '5 uncorrected 2')" 'hardware-error drain gpu5'
    is "$(last_verdict '5 pending 1')" 'hardware-error drain gpu5'
    is "$(last_verdict '7 lost 1')" 'gpu-lost drain gpu7'
    is "$(last_verdict '2 reasons 0x88' '2 megahertz 495')" 'gpu-slowdown drain gpu2'
    is "$(last_verdict '6 lanes 8')" 'link-degraded notify gpu6'
    is "$(last_verdict '6 lanes 8' '6 possible_lanes 8')" 'healthy none'
    is "$(last_verdict '1 nvlinks 16')" 'link-degraded notify gpu1'
    last_verdict '* busy 100' '* memory_busy 0' '* milliwatts 120000' '4 busy 0' "4 pid $$" | grep -x "hung-job notify .*, pid $$, .*on gpu4"
}

@test "a driver that is not loaded has no GPUs, and one that refuses has an unknown number" {
    with '* init 9'
    is "$(tsproc --all -p 0.01 -n 1 | columns gpu_count::gpu)" 0
    with '* init 4'
    is "$(tsproc --all -p 0.01 -n 1 | tssignal | columns gpu.listed)" NaN
}

@test "a driver that hangs stalls no sample and no exit, and is a verdict" {
    with '* hangs 1'
    ASAN_OPTIONS=detect_leaks=0 timeout 30 tsproc --all -p 0.1 -n 15 >samples
    holds "$(tssignal samples | columns gpu.driver_wait | tail -n 1) >= 1"
    is "$(log 1 900 cpu.steal=0 'gpu.driver_wait=f * r' | tscheck --changes | tscat --print predicted --print action | tr '\t' , | xargs)" \
        'healthy,none gpu-lost,notify gpu-lost,drain healthy,none'
    stays_healthy 'gpu.driver_wait=t < 20 ? t : 0'
}
