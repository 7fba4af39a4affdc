"""Each tool's CPU time and memory at ten times the rows, columns or nodes, on made-up data.

Input is a pipe or CSV, as a mapped file would count as memory, and every tool
has one thread. Ten times the nodes is also ten times the rows. Arguments choose
the inputs, such as `scrapes`.
"""

import datetime
import os
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from harness import SCRATCH, Targets, shell

# The most that a cost may grow. A linear one has room for data that outgrows the CPU's caches.
FLAT, INPUT, LINEAR, SORTING = 1.5, 12.0, 15.0, 25.0
# LIBLINEAR visits the rows in random order, so it loses far more to the caches.
SCATTERED = 40.0
AXES = ("rows", "columns", "nodes")


@dataclass(frozen=True)
class Size:
    rows: int  # of each node
    columns: int
    nodes: int


@dataclass(frozen=True)
class Job:
    command: str
    reads: str
    holds: tuple[str, ...]  # the axes that its memory has to grow with
    time: float = LINEAR


def write_csv(name: str, header: str, lines: Iterable[str]) -> None:
    with (SCRATCH / name).open("w") as file:
        file.write(header + "\n")
        file.writelines(line + "\n" for line in lines)


def names(prefix: str, count: int) -> str:
    return ",".join(f"{prefix}{i}" for i in range(count))


def instants(size: Size) -> Iterable[tuple[int, int]]:
    return ((time, node) for time in range(size.rows) for node in range(size.nodes))


def texts(values: np.ndarray) -> list[str]:
    return [",".join(map(str, row)) for row in values.tolist()]


def make_samples(size: Size) -> None:
    pool = texts(np.random.default_rng(0).integers(0, 9999, (997, size.columns)))
    lines = (f"{t},n{n},{pool[(t + 31 * n) % 997]}" for t, n in instants(size))
    write_csv("samples.csv", "time,node," + names("m", size.columns), lines)
    spans = (f"n{n},{t},{t + 100},c{n % 4}" for t, n in instants(size) if t % 100 == 0)
    write_csv("labels.csv", "node,start,end,label", spans)
    write_csv("queries.csv", "node,start,end,predicted", ["n0,15,75,c0"])
    shell("tscat -o samples samples.csv; tswin -o windows samples; printf s >keys")
    shell("tslabel -o labelled labels.csv windows")


def make_counters(size: Size) -> None:
    """The columns are node_exporter's, of as many disks."""
    disks = ",".join(
        f"node_disk_io_time_weighted_seconds_total{{device=d{i}}}" for i in range(size.columns)
    )
    lines = (f"{t},n{n}" + f",{t}" * size.columns for t, n in instants(size))
    write_csv("counters.csv", "time,node," + disks, lines)
    shell("tscat -o counters counters.csv")


def make_features(size: Size) -> None:
    """One column in ten tells of the class, through noise."""
    classes = np.arange(size.rows * size.nodes) % size.nodes % 4
    values = np.random.default_rng(0).integers(0, 1000, (len(classes), size.columns))
    values[:, ::10] += 300 * classes[:, None]
    labels = ["healthy", "a", "b", "c"]
    lines = (
        f"{t},n{n},{n}.{t // 20},{labels[n % 4]},{text}"
        for (t, n), text in zip(instants(size), texts(values), strict=True)
    )
    header = ",".join(f"m{i}__median" for i in range(size.columns))
    write_csv("features.csv", "time,node,run,label," + header, lines)
    shell("tscat -o features features.csv; head -n 1001 features.csv | rftrain -o model")


def make_predictions(size: Size) -> None:
    """The columns are the classes."""
    shares = np.random.default_rng(0).dirichlet(np.ones(size.columns), 997).round(4)
    pool = [
        f"c{row.argmax()},{row.max()},{text}"
        for row, text in zip(shares, texts(shares), strict=True)
    ]
    lines = (
        f"n{n},{15 * t},{15 * t + 60},c{n % 4},{pool[(t + 31 * n) % 997]}"
        for t, n in instants(size)
    )
    write_csv(
        "scores.csv",
        "node,start,end,label,predicted,confidence," + names("p_c", size.columns),
        lines,
    )
    shell("tscat -o predictions scores.csv; tslabel --clear -o pool predictions")


def make_states(size: Size) -> None:
    states = np.random.default_rng(0).choice(
        ["OK", "WARNING", "CRITICAL"], (997, size.columns), p=[0.9, 0.05, 0.05]
    )
    pool = [
        f"{int(row[0] != 'OK')},{text}" for row, text in zip(states, texts(states), strict=True)
    ]
    lines = (f"{900 * t},n{n},{pool[(t + 31 * n) % 997]}" for t, n in instants(size))
    write_csv("states.csv", "time,node,label," + names("s", size.columns), lines)
    events = (
        f"{900 * t},n{n},s{s},{'CRITICAL' if (t + s) % 7 == 0 else 'OK'}"
        for t, n in instants(size)
        for s in range(t % 10, size.columns, 10)
    )
    write_csv("events.csv", "time,node,service,state", events)
    shell("tscat -o states states.csv; head -n 1001 states.csv | trueexplain train -o beliefs")


def make_log(size: Size) -> None:
    """One line in `columns` is an event."""
    with (SCRATCH / "kern.log").open("w") as file:
        for t, n in instants(size):
            kill = f"Killed process {t} (lmp) total-vm:9kB"
            text = "usb 1-1: new device" if t % size.columns else kill
            file.write(f"{1772323200 + t}.0 n{n} kernel: {text}\n")


def make_jobs(size: Size) -> None:
    """One job in `columns` fails."""
    lines = (
        f"{t * size.nodes + n}|{'COMPLETED' if t % size.columns else 'OUT_OF_MEMORY'}|"
        f"{1772323200 + 600 * t}|{1772323700 + 600 * t}|n{n}"
        for t, n in instants(size)
    )
    write_csv("sacct.txt", "JobID|State|Start|End|NodeList", lines)


def make_scrapes(size: Size) -> None:
    """Each scrape has a container's link that no other has."""
    with (SCRATCH / "scrapes").open("w") as file:
        for t in range(size.rows * size.nodes):
            file.write(f"# TYPE node_time_seconds gauge\nnode_time_seconds {1772323200 + 15 * t}\n")
            for link in (*(f"eth{i}" for i in range(size.columns)), f"veth{t}"):
                for kind in "receive", "transmit":
                    file.write(f'node_network_{kind}_packets_total{{device="{link}"}} {t}\n')


def make_node_files(size: Size) -> None:
    for node in range(size.nodes):
        lines = (
            f"{1772323200 + 5 * t},n{node},0" + f",{t % 7}" * size.columns for t in range(size.rows)
        )
        write_csv(f"n{node}.node", "time,node,cpu.steal," + names("m", size.columns), lines)


def make_daily_reports(size: Size) -> None:
    """The rows are days, and the columns disks, of which one changes each day."""
    clock = [f"{m // 60:02}:{m % 60:02}:01" for m in range(0, 1440, 10)]
    for day in range(size.rows):
        date = datetime.date(2026, 1, 1) + datetime.timedelta(day)
        disks = [*(f"sd{i}" for i in range(size.columns)), f"usb{day % 3}"]
        for node in range(size.nodes):
            banner = f"Linux 6.1.0 (n{node}) \t{date} \t_x86_64_\t(2 CPU)\n"
            lines = (f"{at}  {d}  {i % 5}.00" for i, at in enumerate(clock[1:]) for d in disks)
            write_csv(f"n{node}-{day}.sar", f"{banner}\n{clock[0]}  DEV  %util", lines)


def make_kills(size: Size) -> None:
    """Each is a minute after the last on its node."""
    with (SCRATCH / "kills.log").open("w") as file:
        for t, n in instants(size):
            kill = f"Out of memory: Killed process {t} (p{t % size.columns}) total-vm:9kB"
            file.write(f"{1772323200 + 60 * t}.0 n{n} kernel: {kill}\n")


WIDTH, SERIES = ("columns",), ("columns", "nodes")
GROUPS: list[tuple[Callable[[Size], None], Size, list[Job]]] = [
    (
        make_samples,
        Size(1000, 50, 20),
        [
            Job("tscat", "samples.csv", WIDTH),
            Job("tscat --to csv", "samples", WIDTH),
            Job("tsgroup --by node -s count -s sd(m0)", "samples", SERIES),
            Job("tsjoin a=/dev/stdin b=samples.csv", "samples", SERIES),
            Job("tstee /dev/null", "samples", WIDTH),
            Job("tsstore --every 5 history", "samples", SERIES),
            Job("tswin", "samples", SERIES),
            Job("tsdetect -s 1", "samples", SERIES),
            Job("tspeers", "samples", SERIES),
            Job("tsfindings", "samples", AXES),
            Job("tsdrains", "samples", AXES),
            Job("tslabel labels.csv", "samples", AXES),
            Job("tsaugment", "labelled", WIDTH),
            Job("tsexamples labels.csv", "samples", SERIES),
            Job("tsfeat", "windows", WIDTH),
            Job("alstretch", "windows", AXES),
            Job("allabel --keys keys --windows /dev/stdin asked.csv queries.csv", "windows", AXES),
        ],
    ),
    (
        make_counters,
        Size(1000, 50, 20),
        [Job("tssignal", "counters", SERIES), Job("tscheck", "counters", SERIES)],
    ),
    (
        make_features,
        Size(100, 200, 20),
        [
            Job("chisel -k 100", "features", WIDTH),
            Job("tssplit", "features", AXES),
            Job("rftrain --trees 30", "features", AXES, SORTING),
            Job("gbtrain --trees 5", "features", AXES, SORTING),
            Job("mlptrain --epochs 2", "features", AXES),
            Job("svmtrain --cost 0.01", "features", AXES, SCATTERED),
            Job("normtrain", "features", AXES, SORTING),
            Job("rfpredict -m model", "features", WIDTH),
        ],
    ),
    (
        make_predictions,
        Size(500, 4, 100),
        [
            Job("vote", "predictions", SERIES),
            Job("tsassess", "predictions", SERIES),
            Job("tsboard --healthy c0", "predictions", SERIES),
            Job("tsscore --healthy c0", "predictions", WIDTH),
            Job("tsalert --healthy c0 --prometheus out.prom", "predictions", SERIES),
            Job("tsreport --healthy c0", "predictions", AXES, SORTING),
            Job("alquery", "pool", WIDTH),
        ],
    ),
    (make_log, Size(10000, 4, 20), [Job("tsevents --sort", "kern.log", ("nodes",), SORTING)]),
    (
        make_jobs,
        Size(500, 4, 20),
        [Job(f"{tool} sacct.txt", "/dev/null", AXES, INPUT) for tool in ("tsfindings", "tsjob 1")],
    ),
    (make_kills, Size(500, 4, 20), [Job("tsfindings kills.log", "/dev/null", AXES, INPUT)]),
    (
        make_scrapes,
        Size(2000, 4, 1),
        [
            Job(tool, "scrapes", holds, INPUT)
            for tool, holds in (("tscheck", WIDTH), ("tsdetect", WIDTH), ("tsfindings", AXES))
        ],
    ),
    (
        make_node_files,
        Size(200, 4, 1000),
        [
            Job(f"{tool} *.node", "/dev/null", SERIES, INPUT)
            for tool in ("tscheck", "tsjoin", "tswin")
        ],
    ),
    (make_daily_reports, Size(36, 8, 1), [Job("tsdetect *.sar", "/dev/null", SERIES, INPUT)]),
    (
        make_states,
        Size(2000, 50, 20),  # with fewer rows, the buffers of tsstates are not yet full
        [
            Job("tsstates events.csv", "/dev/null", SERIES),
            Job("trueexplain train", "states", AXES),
            Job("trueexplain predict -m beliefs", "states", SERIES),
        ],
    ),
]


def cost(job: Job, folder: Path) -> tuple[float, float]:
    """CPU seconds, and the peak of memory in MiB."""
    (folder / "asked.csv").unlink(missing_ok=True)
    words = [
        name
        for word in shlex.split(job.command)
        for name in (sorted(path.name for path in folder.glob(word)) if "*" in word else [word])
    ]
    command = [
        "prlimit",
        "--nofile=1024",
        "/usr/bin/time",
        "-f",
        "%M",
        "-o",
        "peak",
        *words,
        "-j",
        "1",
    ]
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(["cat", job.reads], cwd=folder, stdout=subprocess.PIPE) as feeder,
    ):
        tool = subprocess.Popen(
            command, cwd=folder, stdin=feeder.stdout, stdout=subprocess.DEVNULL, stderr=log
        )
        _, tool.returncode, used = os.wait4(tool.pid, 0)
    if tool.returncode:
        sys.exit(f"{job.command} failed:\n{(folder / 'log').read_text()}")
    return used.ru_utime + used.ru_stime, int((folder / "peak").read_text()) / 1024


def prepare(make: Callable[[Size], None], size: Size, name: str) -> Path:
    make(size)
    shell(f"rm -rf {name}; mkdir {name}; find . -maxdepth 1 -type f -exec mv -t {name} {{}} +")
    return SCRATCH / name


def measure(job: Job, folders: list[Path]) -> list[tuple[float, float]]:
    """The sizes take turns, as the machine's speed drifts."""
    rounds = [[cost(job, folder) for folder in folders] for _ in range(3)]
    return [min(costs) for costs in zip(*rounds, strict=True)]


def main() -> None:
    print("Growth of CPU time, and of memory; ! marks one that is more than the job needs")
    print(f"{'':22}{'usual size':>20}" + "".join(f"{'10x ' + axis:>18}" for axis in AXES))
    misses = 0
    for make, size, jobs in GROUPS:
        if sys.argv[1:] and make.__name__.removeprefix("make_") not in sys.argv[1:]:
            continue
        print(f"{size.nodes} nodes of {size.rows} rows, {size.columns} columns")
        folders = [prepare(make, size, "usual")] + [
            prepare(make, replace(size, **{axis: 10 * getattr(size, axis)}), axis) for axis in AXES
        ]
        for job in jobs:
            (seconds, mib), *grown = measure(job, folders)
            line = f"  {job.command[:19]:20}{1000 * seconds:7.0f} ms{mib:6.1f} MiB"
            for axis, (more_seconds, more_mib) in zip(AXES, grown, strict=True):
                time, memory = more_seconds / seconds, more_mib / mib
                slow, large = time > job.time, memory > (LINEAR if axis in job.holds else FLAT)
                misses += slow + large
                line += f"{time:9.1f}x{'!' if slow else ' '}{memory:5.1f}x{'!' if large else ' '}"
            print(line, flush=True)
    targets = Targets()
    targets.at_most("costs that grow faster than their job needs", misses, 0, "")
    targets.exit()


if __name__ == "__main__":
    main()
