"""simulate_week.py SEED FOLDER [DAYS [NODES_A_RACK]]: four racks, their jobs, and planted faults.

It writes what a site has, store.csv, sacct.txt, syslog and events.txt, and what only it knows:
causes.csv has each planted cause, and blame.csv whose doing each failed or slowed job was. Times
are in minutes. The drains of events.txt are only recorded, and move no job.
"""

import random
import sys
import time
from dataclasses import dataclass
from pathlib import Path

seed, folder = int(sys.argv[1]), Path(sys.argv[2])
END = 1440 * (int(sys.argv[3]) if len(sys.argv) > 3 else 7)
RACK = int(sys.argv[4]) if len(sys.argv) > 4 else 32
EPOCH, CORES, KIB = 1798156800, 64, 256 << 20
NODES = [f"r{rack}n{slot:02}" for rack in range(1, 5) for slot in range(1, RACK + 1)]
USERS = [f"user{letter}" for letter in "abcdefghijkl"]
rng = random.Random(seed)


@dataclass
class Job:
    number: int
    user: str
    nodes: list
    start: int
    end: int
    limit: int
    busy: float
    memory: float
    cpus: int = CORES
    state: str = "COMPLETED"
    code: str = "0:0"
    fault: str = ""
    party: str = ""
    odd: str = ""
    cpu_minutes: float = 0
    peak: float = 0


jobs, causes, log = [], [], []


def stamp(minute):
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(EPOCH + 60 * minute))


def kernel(minute, node, message):
    log.append((minute, f"{stamp(minute)}+00:00 {node} kernel: {message}"))


def plant(name, nodes, start, end):
    causes.append(f"{name},{' '.join(nodes)},{EPOCH + 60 * start},{EPOCH + 60 * end}")


def moment(early, late):
    return rng.randrange(int(early * END), int(late * END))


outage, hang, death = moment(0.3, 0.4), moment(0.55, 0.65), moment(0.88, 0.95)
outage_end, hang_end = outage + rng.randrange(40, 120), hang + rng.randrange(25, 60)
rack = [node for node in NODES if node.startswith("r3")]
dead, offender = rng.sample([node for node in NODES if node not in rack], 2)
errors = [moment(share, share + 0.05) for share in (0.1, 0.22, 0.45, 0.75)]
down = {node: (outage, outage_end + rng.randrange(4)) for node in rack} | {dead: (death, END)}


def cut_short(job):
    """Ends the job at the first fault of its nodes, if it has one."""
    for node in job.nodes:
        if node in down and job.start <= down[node][0] < job.end:
            job.end, job.state, job.code = down[node][0] + 5, "NODE_FAIL", "1:0"
            job.party = "node" if node == dead else "shared"
    for error in errors:
        if offender in job.nodes and job.start <= error < job.end:
            job.end, job.state, job.code, job.party = error + 1, "FAILED", "135:0", "node"
    return bool(job.party)


def add_neighbour(job):
    """Both have half of the node, and the second starts far too many threads."""
    start = rng.randrange(job.start + 20, job.start + (job.end - job.start) // 3 + 21)
    end = rng.randrange((start + job.end) // 2, job.end - 10)
    job.cpus, job.memory, job.party = CORES // 2, 0.2, "neighbour"
    other = Job(
        len(jobs) + 1001, rng.choice(USERS), job.nodes, start, end, 1440, 1, 0.2, CORES // 2
    )
    other.fault = "threads"
    jobs.append(other)
    plant("neighbour", job.nodes, start, end)


def add_fault(job):
    """Those that an operator could not tell from the outage of the file server are not planted."""
    length, draw, node = job.end - job.start, rng.random(), rng.choice(job.nodes)
    if job.start < hang_end + 30 and job.end > hang - 30:
        lost = min(job.end, hang_end) - max(job.start, hang)
        job.party = "shared" if lost >= length / 10 else ""
    elif draw < (0.15 if job.user == USERS[0] else 0.004):
        job.state, job.code, job.party = "FAILED", "139:0", "job"
        words = "segfault at 0 ip 000055 sp 00007f error 4 in libc.so.6[400000+1000]"
        kernel(job.end - rng.random() / 2, node, f"{job.user}_app[{job.number}]: {words}")
        plant("crash", [node], job.end - 1, job.end)
    elif draw > 0.98:
        job.state, job.code, job.party = "FAILED", "1:0", "job"
    elif draw > 0.97:
        job.state, job.fault, job.party, job.limit = "TIMEOUT", "waste", "job", length
    elif draw > 0.962:
        job.state, job.code, job.fault, job.party = "OUT_OF_MEMORY", "0:125", "leak", "job"
        words = "total-vm:270000000kB, anon-rss:250000000kB, file-rss:0kB, shmem-rss:0kB"
        kernel(job.end - 0.2, node, f"Out of memory: Killed process 77 ({job.user}_app) {words}")
        plant("leak", job.nodes, job.start, job.end)
    elif draw > 0.94 and len(job.nodes) >= 4:
        job.fault, job.party, job.odd = rng.choice(["hot", "slow"]), "node", node
        if rng.random() < 0.5:
            job.state, job.limit = "TIMEOUT", length
        plant("straggler", [node], job.start, job.end)
    elif draw > 0.95 and len(job.nodes) == 1 and length > 120:
        add_neighbour(job)


def schedule():
    free = dict.fromkeys(NODES, 0)
    while min(free.values()) < END:
        nodes = sorted(NODES, key=free.get)[: rng.choice([1, 1, 1, 1, 2, 2, 4, 4, 8, RACK // 2])]
        start = max(free[node] for node in nodes) + rng.randrange(1, 4)
        away = [n for n in nodes if n in down and down[n][0] - 2 <= start < down[n][1] + 5]
        if start >= END or away:
            free.update({n: max(down[n][1] + 5, free[n] + 1) for n in away} or {nodes[0]: END})
            continue
        length = int(min(max(rng.lognormvariate(5, 0.8), 30), 900))
        busy, memory = rng.uniform(0.75, 0.98), rng.uniform(0.1, 0.7)
        user, limit = rng.choice(USERS), 60 * (length // 60 + rng.choice([1, 2, 8]))
        job = Job(len(jobs) + 1001, user, nodes, start, start + length, limit, busy, memory)
        jobs.append(job)
        if not cut_short(job) and job.end < END:
            add_fault(job)
        free.update(dict.fromkeys(nodes, job.end))


def load_of(job, node, minute):
    """The job's share of the CPUs, its running tasks, and its share of memory."""
    busy, age = job.busy * job.cpus / CORES, minute - job.start + 1
    memory = job.memory * min(age / 3, 1)
    if job.fault == "waste":
        busy = 1 / CORES
    elif job.fault == "leak":
        memory = 0.1 + 0.87 * age / (job.end - job.start)
    elif job.odd:
        busy = 0.99 if node == job.odd else 0.55
    if hang <= minute < hang_end or (job.state == "NODE_FAIL" and minute >= job.end - 5):
        busy = 0.002
    busy = min(busy * rng.gauss(1, 0.01), 1)
    return busy, 4 * CORES if job.fault == "threads" else busy * CORES, memory


def samples_of(node):
    running = [[] for _ in range(END)]
    for job in jobs:
        for minute in range(job.start, min(job.end, END)) if node in job.nodes else ():
            running[minute].append(job)
    user = idle = 10**9
    for minute, own in enumerate(running):
        if node in down and down[node][0] <= minute < down[node][1]:
            user = idle = 10**4
            continue
        loads = [load_of(job, node, minute) for job in own]
        for job, load in zip(own, loads, strict=True):
            job.cpu_minutes += load[0] * CORES
            job.peak = max(job.peak, load[2])
        busy, tasks, memory = (sum(load[i] for load in loads) for i in range(3))
        busy = 1 if tasks > CORES else min(busy + 0.001, 1)
        user, idle = user + int(6000 * CORES * busy), idle + int(6000 * CORES * (1 - busy))
        stuck = CORES if own and hang <= minute < hang_end else 0
        is_hot = any(job.fault == "hot" and job.odd == node for job in own)
        celsius = 97 if is_hot else 35 + 40 * busy + rng.gauss(0, 1)
        anon = int(KIB * (0.01 + memory))
        yield (
            minute,
            f"{EPOCH + 60 * minute},{node},{own[0].number if own else 0},{CORES},{user},{idle},"
            f"{round(tasks) + 1},{tasks + stuck:.1f},{KIB},{KIB - anon - KIB // 100},{anon},"
            f"{celsius:.0f}\n",
        )


def clock(minutes):
    days, rest = divmod(int(60 * minutes), 86400)
    return f"{days}-" * (days > 0) + time.strftime("%H:%M:%S", time.gmtime(rest))


def accounting(job):
    has_ended, count = job.end <= END, len(job.nodes)
    state, end = (job.state, stamp(job.end)) if has_ended else ("RUNNING", "Unknown")
    shared = f"{state}|{job.code}|{stamp(job.start)}|{end}|{','.join(job.nodes)}|{job.cpus * count}"
    used, memory = clock(job.cpu_minutes * has_ended), 250 * job.cpus // CORES * count
    yield f"{job.number}|{job.user}_run|{job.user}|{shared}|{memory}G|{clock(job.limit)}|{used}||"
    yield f"{job.number}.0|{job.user}_app||{shared}|||{used}|{int(KIB * job.peak)}K|{count}"


def write(name, header, lines):
    (folder / name).write_text("".join(f"{line}\n" for line in [*header, *lines]))


schedule()
plant("rack", rack, outage, outage_end)
plant("server", NODES, hang, hang_end)
plant("dead", [dead], death, END)
for error in errors:
    words = "1 UE memory read error on CPU_SrcID#0_MC#0_Chan#1_DIMM#0 (channel:1 slot:0 page:0x1)"
    kernel(error + rng.random() / 2, offender, f"EDAC MC0: {words}")
    plant("offender", [offender], error, error + 1)
for node in {node for job in jobs if job.start < hang < job.end for node in job.nodes}:
    late = random.Random(f"{seed}{node}").random()
    kernel(hang + 3 + late, node, "nfs: server home01 not responding, still trying")
    kernel(hang_end + late / 4, node, "nfs: server home01 OK")

folder.mkdir(exist_ok=True)
minutes = [[] for _ in range(END)]
for node in NODES:
    for minute, line in samples_of(node):
        minutes[minute].append(line)
with (folder / "store.csv").open("w") as store:
    store.write("time,node,job,cores_up,user,idle,procs_running,load1min,")
    store.write("MemTotal,MemAvailable,AnonPages,temp.cpu\n")
    store.writelines(line for lines in minutes for line in lines)
fields = "JobID|JobName|User|State|ExitCode|Start|End|NodeList|AllocCPUS|ReqMem|Timelimit|TotalCPU"
write("sacct.txt", [f"{fields}|MaxRSS|NTasks"], (line for job in jobs for line in accounting(job)))
drains = [(offender, error + 30, error + 90, "memory errors") for error in errors]
drains += [(j.odd, j.end - 5, j.end, "too hot") for j in jobs if j.fault == "hot"]
drains += [(dead, death + 5, END, "Not responding")]
drains += [(node, outage + 5, down[node][1], "Not responding") for node in rack]
events = (f"{node}|{stamp(a)}|{stamp(b)}|DRAIN|{reason}" for node, a, b, reason in drains)
write("events.txt", ["NodeName|TimeStart|TimeEnd|State|Reason"], events)
write("syslog", [], (line for _, line in sorted(log)))
write("causes.csv", ["cause,nodes,start,end"], causes)
blamed = [job for job in jobs if job.party and job.end < END]
write(
    "blame.csv", ["job,party,fault"], (f"{j.number},{j.party},{j.fault or j.state}" for j in blamed)
)
