# The raw metrics of a node with 4 * k cores and 16 * k GiB, under a load that `seed` draws and that
# k multiplies. Each phase has one kind of stress, at a size from slight to severe.
BEGIN {
    srand(seed)
    OFS = ","; OFMT = "%.17g"; CONVFMT = "%.17g"
    cores = 4 * k; total = 16777216 * k; anon = 0.2; threads = 300; files = 2000
    print "time,cores_up,user,sys,idle,iowait,steal,procs_running,procs_blocked,context_switches,processes," \
        "MemTotal,MemAvailable,AnonPages,pgmajfault,pswpin,pswpout,pgpgin,pgpgout,thread_count,threads_max,open_files,file_max"
    for (t = 0; t < 3000; t++) {
        if (t % 150 == 0) { kind = int(10 * rand()); size = rand(); anon = 0.2; threads = 300; files = 2000 }
        queue = kind == 1 ? 4 + int(8 * size) : 1 + int(3 * rand())
        waiting = kind == 2 ? 0.9 * size : 0
        kernel = kind == 3 || kind == 4 ? 0.8 * size : 0.02
        stolen = kind == 5 ? 0.5 * size : 0
        busy = (queue >= 4 ? 1 : queue / 4) * (1 - waiting - kernel - stolen)
        anon = kind == 6 ? anon + size / 200 : kind == 7 ? 0.9 + size / 11 : anon
        threads += kind == 8 ? int(40 * size) : 0
        files += kind == 9 ? int(200 * size) : 0
        user += int(400 * busy); sys += int(400 * kernel); iowait += int(400 * waiting); steal += int(400 * stolen)
        idle += int(400 * (1 - busy - waiting - kernel - stolen))
        switches += kind == 3 ? int(400000 * size) : 2000
        forks += kind == 4 ? int(4000 * size) : 3
        faults += kind == 7 ? int(200 * size) : 0
        traffic += kind == 2 ? 50000 : 10
        print 1800000000 + t, cores, k * user, k * sys, k * idle, k * iowait, k * steal, k * queue + 1, k * int(6 * waiting),
            k * switches, k * forks, total, k * int(16777216 * (1 - anon)), k * int(16777216 * anon), k * faults, k * faults,
            k * faults, k * traffic, k * traffic, k * threads, k * 16384, k * files, k * 65536
    }
}
