#!/usr/bin/env bats
# The columns of the devices of LDMS and nvidia-smi, and a vmstat log that starts in the middle.
load helpers

# Prints standard input as every tool that takes samples reads it.
as_samples() { tsjoin --to csv s=- | sed 's/::s//g'; }

# store COLUMNS LINE...: each line is TIME,NODE,VALUES.
store() {
    echo "#Time,Time_usec,ProducerName,$1"
    lines "${@:2}" | sed 's/,/,0,/'
}

smi() {
    lines 'timestamp, index, temperature.gpu, clocks_throttle_reasons.active, clocks_throttle_reasons.hw_slowdown' \
        '2026/03/01 22:00:00.000, 0, 70, 0x0000000000000000, Not Active' \
        '2026/03/01 22:00:00.001, 1, 90, 0x0000000000000048, Active' \
        'Unable to determine the device handle for GPU0000:3B:00.0: Unknown Error' \
        '2026/03/01 22:00:10.000, 0, 71, 0x0000000000000001, Not Active' \
        '2026/03/01 22:00:10.001, 1, [GPU is lost], [GPU is lost], [Unknown Error]' \
        '2026/03/01 22:00:20.000, 0, 72, 0x0000000000000001, Not Active' \
        '2026/03/01 22:00:20.001, [GPU is lost], [GPU is lost], [GPU is lost], [GPU is lost]'
}

@test "an entry of a list keeps its columns when another goes" {
    store net_entry_idx,net_name,net_rx,ctxt 1,n1,0,veth,5,7 1,n1,1,ib0,100,7 2,n1,0,ib0,200,8 3,n1,0,ib0,300,9 >list
    is "$(as_samples <list)" time,node,ctxt,veth:rx,ib0:rx 1,n1,7,5,100 2,n1,8,NaN,200 3,n1,9,NaN,300
    is "$(columns ib0:rx <list | xargs)" '100 200 300'
}

@test "a decomposed list is folded by its names, and one without names by its numbers" {
    is "$(store cpu_list.name,cpu_list.user 1,n1,cpu,3 1,n1,cpu0,2 2,n1,cpu,5 2,n1,cpu0,4 | as_samples)" \
        time,node,cpu:user,cpu0:user 1,n1,3,2 2,n1,5,4
    is "$(store a_entry_idx,a_b 1,n1,0,3 1,n1,1,2 | as_samples)" time,node,a_b0,a_b1 1,n1,3,2
}

@test "the sets of a node's devices become one row, in any order and among other nodes'" {
    is "$(store gpu_id,temp 1.002,n1,1,85 1.001,n2,0,30 1.001,n1,0,40 1.002,n2,1,31 2.001,n1,0,41.5 2.001,n2,0,32 2.002,n1,1,86 | as_samples | sort)" \
        1.001,n1,85,40 1.001,n2,31,30 2.001,n1,86,41.5 2.001,n2,NaN,32 time,node,gpu1:temp,gpu0:temp
    is "$(store fs_name,llite,read 1,n1,home,home-ff,1 1,n1,work,work-fe,2 | as_samples)" time,node,home:read,work:read 1,n1,1,2
    is "$(store ca_name,port,link_downed 1,n1,mlx5_0,1,3 1,n1,mlx5_0,2,4 | as_samples)" \
        time,node,mlx5_0.1:link_downed,mlx5_0.2:link_downed 1,n1,3,4
}

@test "a large counter stays exact, though it grows large within a sample" {
    is "$(store gpu_id,energy 1,n1,0,5 1,n1,1,18446744073709551000 2,n1,0,6 2,n1,1,18446744073709551001 | as_samples | tail -n 2)" \
        1,n1,5,18446744073709551000 2,n1,6,18446744073709551001
}

@test "a followed store gives a row as soon as it has every device" {
    mkdir csv
    store gpu_id,temp 1,n1,0,40 1,n1,1,85 2,n1,0,41 2,n1,1,86 >csv/dcgm
    tsjoin --follow --to csv csv >out 3>&- &
    status=0
    eventually has_lines 3 out || status=1
    kill $!
    wait $! || true
    [ $status = 0 ]
    is "$(cat out)" time,node,gpu0:temp::dcgm,gpu1:temp::dcgm 1,n1,40,85 2,n1,41,86
}

@test "a lost GPU has missing values, and errors do not stop the reading" {
    is "$(smi | columns gpu0:temperature.gpu,gpu1:temperature.gpu 2>err)" 70,90 71,NaN 72,NaN
    grep -q 'stdin:4: skipped: an error of nvidia-smi' err
}

@test "throttling is numbers, and a lone GPU has its number" {
    wanted=gpu1:clocks_throttle_reasons.active,gpu1:clocks_throttle_reasons.hw_slowdown,gpu0:clocks_throttle_reasons.hw_slowdown
    is "$(smi | as_samples | columns $wanted)" 72,1,0 NaN,NaN,0 NaN,NaN,0
    is "$(smi | grep -v '\.001' | as_samples | columns gpu0:temperature.gpu)" 70 71 72
}

@test "vmstat is read from its next header on, or with --header" {
    cp "$DATA/collectors/vmstat.txt" timed
    sed -E 's/ -+timestamp-+//; s/ +PST$//; s/ 2026-.*//' timed >untimed
    for log in timed untimed; do
        is "$(sed 1,3d $log | columns r 2>err)" 3
        grep -q 'skipped until its next header' err
        is "$(sed 1,3d $log | tscat --header $log | columns r)" 2 3
        is "$(sed 1d $log | columns r)" 2 3
        refuses 1 "its lines have no header; name a file that has it with --header" tscat < <(tail -n 1 $log)
    done
    is "$(tail -n 1 timed | tscat --header timed | columns time)" 1772402401
    refuses 1 '/dev/null: there is no header in it' tscat --header /dev/null < <(tail -n 1 timed)
}
