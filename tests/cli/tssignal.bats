#!/usr/bin/env bats
# Each collector's signals, from made-up samples, against values that follow from its units.
load helpers

# samples 'NAME FIRST [SECOND]'...: two samples, ten seconds apart. One value stands for both.
samples() {
    lines "$@" | awk '
        { first = second = $NF; sub(/ [^ ]+$/, "")
          if ($NF ~ /^[0-9.e]+$/ && NF > 1) { first = $NF; sub(/ [^ ]+$/, "") }
          names = names ",\"" $0 "\""; a = a "," first; b = b "," (second == "-" ? "" : second) }
        END { print "time" names; print 1772323200 a; print 1772323210 b }'
}

# gives SIGNAL=VALUE...: in the last row of the signals on standard input. NaN means missing.
gives() {
    tscat --to csv | awk -F, -v wanted="$*" '
        NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
        { last = $0 }
        END {
            split(last, cells)
            for (n = split(wanted, pairs, " "); n > 0; n--) {
                split(pairs[n], pair, "=")
                got = pair[1] in at ? cells[at[pair[1]]] : "no such column"
                if (pair[2] == "NaN" ? got != "NaN" : got !~ /^[-0-9]/ || (got - pair[2]) ^ 2 > 1e-12 * pair[2] ^ 2 + 1e-24) {
                    print pair[1] " is " got ", not " pair[2]
                    wrong = 1
                }
            }
            exit wrong
        }'
}

@test "LDMS: meminfo, vmstat, procstat and loadavg" {
    samples 'MemTotal 1000' 'MemAvailable 600' 'AnonPages 200' 'Shmem 50' 'SUnreclaim 10' \
        'SwapTotal 500' 'SwapFree 400' 'pgpgin 10 110' 'pswpout 5 25' 'pgscan_direct 1 31' \
        'pgscan_direct_throttle 1 901' 'workingset_refault_anon 1 11' 'workingset_refault_file 1 41' \
        'cores_up 4' 'user 100 1900' 'nice 100 300' 'guest 100 900' 'sys 100 500' 'irq 100 200' \
        'softirq 100 400' 'idle 100 900' 'iowait 100 300' 'steal 100 300' 'processes 10 80' \
        'context_switches 100 4100' 'procs_running 7' 'runnable 9' 'load1min 2' \
        'scheduling_entities 300' 'mc0_ce_count 1 11' 'mc1_ce_count 1 21' 'mc0_csrow0_ce_count 1 11' |
        tssignal | gives mem.total=1024000 mem.available=0.6 mem.anon=0.2 mem.shared=0.05 \
        mem.slab=0.01 mem.swap=0.1 io.read=10240 mem.swap_out=8192 mem.reclaim=3 mem.refaults=5 \
        cpu.user=0.5 cpu.system=0.2 cpu.iowait=0.05 cpu.steal=0.05 cpu.busy=0.75 proc.forks=7 \
        cpu.switches=100 cpu.runnable=1.5 cpu.load=0.5 proc.threads=300 ecc.corrected=3
}

@test "LDMS: procstat2's first entry is all CPUs, and is no core" {
    samples 'cpu_list_user0 1 1501' 'cpu_list_idle0 1 501' 'cpu_list_user1 1 1001' 'cpu_list_idle1 1 1' \
        'cpu_list_user2 1 501' 'cpu_list_idle2 1 501' 'ctxt 1 1001' | tssignal |
        gives cpu.cores=2 cpu.user=0.75 cpu.switches=50
    samples 'cpu:user 1 1501' 'cpu:idle 1 501' 'cpu0:user 1 1001' 'cpu0:idle 1 1' \
        'cpu1:user 1 501' 'cpu1:idle 1 501' | tssignal | gives cpu.cores=2 cpu.user=0.75
}

@test "LDMS: disks, links, InfiniBand and Lustre" {
    samples 'sect_read#sda 10 210' 'sect_read#sda1 10 210' 'sect_read#loop0 10 9000' \
        'reads_comp#sda 1 31' 'writes_comp#sda 1 11' 'time_read#sda 1 101' 'time_write#sda 1 701' \
        'time_ios#sda 1 2501' 'time_ios#loop0 1 9001' 'weighted_time#sda 1 30001' \
        'rx_bytes#eth0 1 1001' 'lo:rx_bytes 1 9001' 'eth1:rx_bytes 1 501' \
        'ib.port_xmit_data#mlx5_0.1 1 1001' 'ib.port_xmit_data.rate#mlx5_0.1 100' \
        'home:read_bytes.sum 1 101' 'scratch:read_bytes.sum 1 201' \
        'client.write_bytes#llite.home 1 71' | tssignal --detail |
        gives io.read=10240 disk.await=0.02 disk.busy=0.25 disk.queue=3 net.receive=150 \
            eth1:net.receive=50 mlx5_0.1:net.send=400 lustre.read=30 lustre.write=7
}

@test "LDMS: DCGM, where an Xid is not among a GPU's series" {
    samples 'gpu0:gpu_temp 40' 'gpu0:power_usage 100' 'gpu0:novelty 1' 'gpu0:xid_errors 79' \
        'gpu1:gpu_temp 85' 'gpu1:power_usage 250' 'gpu1:novelty 1 -' 'gpu1:fb_used 30' 'gpu1:fb_free 90' |
        tssignal --detail | gives gpu.temp=85 gpu.power=350 gpu.memory=0.25 gpu.xid=79 \
        gpu0:gpu.series=3 gpu1:gpu.series=4 gpu.count=2
}

@test "LDMS: DCGM's blank values are missing" {
    samples 'gpu0:gpu_temp 40 9223372036854775794' 'gpu0:power_usage 100 140737488355328' \
        'gpu0:ecc_dbe_volatile_total 0 2147483632' 'gpu0:total_energy_consumption 3e12' | tssignal |
        gives gpu.temp=NaN gpu.power=NaN gpu.uncorrected=NaN gpu.series=1
}

# activity NAMES VALUES...: a block of sadf -d.
activity() {
    echo "# hostname;interval;timestamp;$1"
    printf 'n1;10;2026-03-01 00:00:10 UTC;%s\n' "${@:2}"
}

@test "sysstat: -u and -u ALL give the same, alone or together" {
    activity 'CPU;%user;%nice;%system;%iowait;%steal;%idle' '-1;40;10;20;5;5;20' >summary
    activity 'CPU;%usr;%nice;%sys;%iowait;%steal;%irq;%soft;%guest;%gnice;%idle' \
        '-1;30;6;12;5;5;3;5;10;4;20' >detail
    samples '%user 40' '%nice 10' '%system 20' '%usr 30' '%sys 12' '%irq 3' '%soft 5' '%guest 10' \
        '%iowait 5' '%steal 5' '%idle 20' >both
    for file in summary detail both; do
        tssignal $file | gives cpu.user=0.5 cpu.system=0.2 cpu.iowait=0.05 cpu.busy=0.75
    done
}

@test "sysstat: queues, paging, disks, file systems and links" {
    {
        activity 'CPU;%user;%idle' '-1;50;50' '0;100;0' '1;0;100'
        activity 'runq-sz;plist-sz;ldavg-1;blocked' '3;200;1;4'
        activity 'pgpgin/s;majflt/s;pswpin/s' '100;7;2'
        activity 'DEV;rkB/s;aqu-sz;await;%util' 'sda;90;2.5;30;40' 'loop0;5;9;90;99'
        activity 'FILESYSTEM;MBfsfree;MBfsused;%ufsused;Ifree;Iused' \
            '/dev/sda1;600;400;60;750;250' '/dev/loop0;0;50;100;0;10'
        activity 'IFACE;rxpck/s;txpck/s;rxkB/s' 'lo;9;9;9' 'eth0;3;4;2'
        activity '%scpu-10;%scpu' '1;25'
    } | tssignal | gives cpu.cores=2 cpu.runnable=1.5 cpu.load=0.5 io.blocked=4 proc.threads=200 \
        io.read=102400 mem.major_faults=7 mem.swap_in=8192 disk.queue=2.5 disk.await=0.03 \
        disk.busy=0.4 fs.used=0.5 fs.inodes=0.25 net.packets=7 net.receive=2048 cpu.pressure=0.25
    activity 'DEV;rkB/s;await' 'sda;90;30' | tssignal | gives io.read=92160 disk.await=0.03
}

@test "sysstat: the size of memory is exact however a version counts what is in use" {
    names='kbmemfree;kbavail;kbmemused;%memused;kbbuffers;kbcached;kbslab'
    for used in '12345;1.23' '37655;3.77' '200000;20.00'; do
        activity "$names" "800000;962345;$used;7655;150000;30000" | tssignal |
            gives mem.total=1024000000 mem.available=0.962345
    done
    activity 'kbmemfree;kbmemused;%memused' '100;500;50.00' | tssignal | gives mem.total=1024000
}

@test "sysstat: NFS's retransmissions are not TCP's" {
    activity 'call/s;retrans/s;oseg/s' '100;7;50' | tssignal | gives tcp.retransmits=NaN tcp.segments=50
    activity 'atmptf/s;retrans/s' '0;3' | tssignal | gives tcp.retransmits=3
    samples 'retrans/s 7' 'atmptf/s 0' 'retrseg/s 3' | tssignal | gives tcp.retransmits=3
}

@test "vmstat" {
    lines 'procs -----------memory---------- ---swap-- -----io---- -system-- -------cpu-------' \
        ' r  b   swpd   free   buff  cache   si   so    bi    bo   in   cs us sy id wa st gu' \
        ' 1  0      0      1      1      1    0    0     0     0    1    1  1  1 98  0  0  0' \
        ' 7  2    128    256     64    192    3    4     5     6  400  800 30 20 25  5  0 20' |
        tssignal --cores 4 --memory 1M | gives cpu.runnable=1.5 io.blocked=2 mem.swap=0.125 \
        mem.available=0.5 mem.swap_in=3072 io.write=6144 cpu.interrupts=100 cpu.switches=200 \
        cpu.user=0.5 cpu.system=0.2 cpu.busy=0.7
}

@test "dstat and dool" {
    samples 'total cpu usage:usr 50' 'total cpu usage:sys 10' 'total cpu usage:idl 30' \
        'total cpu usage:hiq 4' 'total cpu usage:siq 6' 'procs:run 6' 'memory usage:used 400' \
        'memory usage:buff 100' 'memory usage:cach 200' 'memory usage:free 300' 'paging:in 4096' \
        'dsk/total:read 700' 'dsk/sda:read 700' 'net/total:recv 90' 'net/eth0:recv 90' 'net/lo:recv 5' |
        tssignal --cores 4 | gives cpu.user=0.5 cpu.system=0.2 cpu.runnable=1.5 mem.total=1000 \
        mem.available=0.6 mem.swap_in=4096 io.read=700 net.receive=90
    samples 'memory usage:used 400' 'memory usage:free 300' 'memory usage:cach 200' 'memory usage:avai 524288' |
        tssignal --memory 1M | gives mem.total=1048576 mem.available=0.5
}

@test "collectl" {
    samples '[CPU]User% 45' '[CPU]Nice% 5' '[CPU]Guest% 20' '[CPU]Sys% 10' '[CPU]Soft% 10' '[CPU]Idle% 30' \
        '[CPU]RunTot 6' '[CPU]ProcRun 5' '[CPU]ProcQue 300' '[MEM]Tot 1000' '[MEM]Free 300' \
        '[MEM]Cached 400' '[MEM]Shared 100' '[MEM]SwapIn 2' '[MEM]PageIn 3' '[DSK]ReadKBTot 3' \
        '[DSK:sda]Wait 25' '[DSK:sda]Util 80' '[NET]RxKBTot 2' | tssignal --cores 4 |
        gives cpu.user=0.5 cpu.system=0.2 cpu.runnable=1.5 proc.threads=300 mem.total=1024000 \
            mem.available=0.6 mem.swap_in=8192 io.read=3072 disk.await=0.025 disk.busy=0.8 net.receive=2048
}

@test "nvidia-smi, with one GPU and with one of two lost" {
    header='timestamp, index, utilization.gpu [%], memory.used [MiB], memory.total [MiB], temperature.gpu, clocks.current.sm [MHz]'
    lines "$header" '2026/03/01 00:00:00.000, 0, 90 %, 100 MiB, 400 MiB, 70, 1400 MHz' >one
    tssignal one | gives gpu.busy=0.9 gpu.memory=0.25 gpu.temp=70 gpu.series=5
    lost='[GPU is lost]'
    lines '2026/03/01 00:00:00.001, 1, 10 %, 300 MiB, 400 MiB, 50, 1400 MHz' \
        '2026/03/01 00:00:10.000, 0, 80 %, 200 MiB, 400 MiB, 71, 1400 MHz' \
        "2026/03/01 00:00:10.001, 1, $lost, $lost, $lost, $lost, $lost" | cat one - |
        tssignal --detail | gives gpu.busy=0.8 gpu.memory=0.5 gpu0:gpu.series=5 gpu1:gpu.series=0 gpu.count=1
}

@test "node_exporter: CPUs, memory and the kernel" {
    cpu=node_cpu_seconds_total
    samples "$cpu{cpu=0,mode=user} 1 9" "$cpu{cpu=0,mode=system} 1 2" "$cpu{cpu=0,mode=idle} 1 2" \
        "$cpu{cpu=1,mode=user} 1 3" "$cpu{cpu=1,mode=softirq} 1 4" "$cpu{cpu=1,mode=idle} 1 6" \
        'node_cpu_guest_seconds_total{cpu=0,mode=user} 1 5' 'node_procs_running 4' \
        'node_memory_MemTotal_bytes 1000' 'node_memory_MemAvailable_bytes 600' \
        'node_vmstat_pgpgout 1 11' 'node_disk_written_bytes_total{device=sda} 1 10241' \
        'node_pressure_io_waiting_seconds_total 1 3' 'node_pressure_io_stalled_seconds_total 1 2' \
        'node_processes_max_threads 900' 'node_processes_max_processes 800' \
        'node_processes_state{state=Z} 3' 'node_processes_state{state=S} 90' \
        'node_edac_correctable_errors_total{controller=0} 1 21' \
        'node_edac_csrow_correctable_errors_total{controller=0,csrow=0} 1 21' | tssignal |
        gives cpu.cores=2 cpu.user=0.5 cpu.system=0.2 cpu.busy=0.7 cpu.runnable=1.5 mem.available=0.6 \
            io.write=1024 io.pressure=0.2 proc.thread_limit=800 proc.zombies=3 ecc.corrected=2
}

@test "node_exporter: devices" {
    root='{device=/dev/sda1,fstype=ext4,mountpoint=/}' image='{device=/dev/loop0,fstype=squashfs,mountpoint=/opt}'
    samples "node_filesystem_size_bytes$root 1000" "node_filesystem_free_bytes$root 600" \
        "node_filesystem_avail_bytes$root 400" "node_filesystem_size_bytes$image 50" \
        "node_filesystem_free_bytes$image 0" "node_filesystem_avail_bytes$image 0" \
        'node_disk_read_bytes_total{device=sda} 1 501' 'node_disk_read_bytes_total{device=md0} 1 501' \
        'node_disk_reads_completed_total{device=sda} 1 101' 'node_disk_read_time_seconds_total{device=sda} 1 3' \
        'node_network_receive_bytes_total{device=lo} 1 901' 'node_network_receive_bytes_total{device=eth0} 1 101' \
        'node_infiniband_port_data_received_bytes_total{device=mlx5_0,port=1} 1 401' \
        'node_infiniband_state_id{device=mlx5_0,port=1} 1' \
        'node_hwmon_temp_celsius{chip=platform_coretemp_0,sensor=temp1} 70' \
        'node_hwmon_temp_crit_celsius{chip=platform_coretemp_0,sensor=temp1} 100' \
        'node_hwmon_temp_celsius{chip=nvme_nvme0,sensor=temp1} 75' | tssignal --detail |
        gives fs.used=0.5 io.read=50 disk.await=0.02 net.receive=50 mlx5_0/1:net.receive=40 \
            mlx5_0/1:net.up=0 temp.cpu=70 temp.sensor=75 temp.margin=30
}

@test "dcgm-exporter and ipmi_exporter" {
    gpu='{UUID=GPU-a,device=nvidia1,gpu=1}'
    samples "DCGM_FI_DEV_GPU_UTIL$gpu 90" "DCGM_FI_DEV_FB_USED$gpu 10" "DCGM_FI_DEV_FB_FREE$gpu 30" \
        "DCGM_FI_DEV_THERMAL_VIOLATION$gpu 1e9 6e9" "DCGM_FI_DEV_ROW_REMAP_FAILURE$gpu 0 1" \
        "DCGM_FI_PROF_SM_ACTIVE$gpu 0.5" "DCGM_FI_DEV_XID_ERRORS$gpu 79" \
        'ipmi_dcmi_power_consumption_watts 600' 'ipmi_temperature_celsius{id=4,name=Inlet Temp} 24' |
        tssignal --detail | gives gpu1:gpu.busy=0.9 gpu.memory=0.25 gpu.throttled=0.5 gpu.wants_reset=1 \
        gpu.series=6 gpu.xid=79 power.draw=600 temp.inlet=24
}

@test "Telegraf" {
    all='{cpu=cpu-total}' root='{fstype=ext4,mode=rw,path=/}'
    samples "cpu_usage_user$all 40" "cpu_usage_guest$all 10" "cpu_usage_system$all 20" "cpu_usage_idle$all 30" \
        'cpu_usage_user{cpu=cpu0} 100' 'cpu_usage_idle{cpu=cpu0} 0' 'cpu_usage_idle{cpu=cpu1} 60' \
        'system_load1 3' 'mem_total 1000' 'mem_available 600' 'swap_used 100' 'swap_used_percent 5' \
        'swap_in 1 40961' 'kernel_vmstat_pswpin 1 11' 'pressure_total{resource=io,type=some} 1e6 3e6' \
        'pressure_total{resource=io,type=full} 1e6 2e6' "disk_used$root 400" "disk_free$root 400" \
        "disk_total$root 1000" 'diskio_io_time{name=sda} 1 5001' 'diskio_read_bytes{name=sda} 1 701' \
        'diskio_read_bytes{name=sda1} 1 701' 'net_bytes_recv{interface=eth0} 1 101' \
        'net_tcp_retranssegs{interface=all} 1 31' 'infiniband_port_xmit_data{device=mlx5_0,port=1} 1 11' \
        'nvidia_smi_temperature_gpu{index=0} 70' 'nvidia_smi_fan_speed{index=0} 30' | tssignal |
        gives cpu.cores=2 cpu.user=0.5 cpu.busy=0.7 cpu.load=1.5 mem.total=1000 mem.available=0.6 \
            mem.swap=0.1 mem.swap_in=4096 io.pressure=0.2 fs.used=0.5 disk.busy=0.5 io.read=70 \
            net.receive=10 tcp.retransmits=3 net.send=4 gpu.temp=70 gpu.series=2
}

@test "Ganglia, and a BMC that numbers the GPUs otherwise" {
    samples 'cpu_num 4' 'cpu_user 45' 'cpu_nice 5' 'cpu_system 20' 'cpu_wio 5' 'cpu_idle 25' 'cpu_aidle 99' \
        'proc_run 6' 'mem_total 1000' 'mem_free 400' 'mem_cached 200' 'bytes_in 70' 'part_max_used 85' \
        'Gpu2_gpu_temp 60' 'Gpu2_sm_clock 1400' 'Gpu2_xid_errors 43' 'gpu3_core_temp 61' 'gpu3_mem_temp 66' \
        'ambient 23' 'p0_core3_temp 50' 'p1_core20_temp 55' 'dimm12_temp 35' 'total_power 700' \
        'ps0_input_voltag 228' 'ps1_input_voltag 0' | tssignal --detail |
        gives cpu.user=0.5 cpu.busy=0.7 cpu.runnable=1.5 mem.total=1024000 mem.available=0.6 net.receive=70 \
            fs.used=0.85 gpu.count=1 gpu.series=2 gpu2:gpu.temp=60 gpu2:gpu.memory_temp=66 temp.inlet=23 \
            temp.cpu=55 temp.memory=35 power.draw=700 ps0:power.supply=228 power.supply=0
}

@test "plain names are known, but not those that could be anything" {
    samples 'gpu_temp 61' 'oom_kill 0 1' 'bytes_recv 100 600' 'load1 3' 'user 10 20' 'idle 90 80' 'r 9' |
        tssignal --cores 2 |
        gives gpu.temp=61 mem.oom_kills=0.1 net.receive=50 cpu.load=1.5 cpu.user=NaN cpu.runnable=NaN
}
