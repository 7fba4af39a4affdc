"""rearrange_logs.py SEED FORMAT: writes a made-up log as `whole`, and rearranged in a folder each.

Each node has a fault at a seeded time: stolen CPU time, or for nvidia-smi a hot GPU.
"""

import bz2
import gzip
import json
import lzma
import random
import sys
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from itertools import groupby, pairwise
from pathlib import Path

PERIOD, COUNT, START = 5, 360, 1772359200


@dataclass(frozen=True)
class Sample:
    node: str
    time: int
    steal: int  # percent
    stolen: int  # ticks so far, of
    ticks: int

    @property
    def idle(self):
        return 90 - self.steal

    def at(self, form):
        return datetime.fromtimestamp(self.time, UTC).strftime(form)


def table(header, line):
    return lambda samples: [header(samples[0]), *map(line, samples)]


def ticks(s):
    return {"user": s.ticks // 10, "steal": s.stolen, "idle": s.ticks * 9 // 10 - s.stolen}


def shares(s):
    return {"user": 10, "steal": s.steal, "idle": s.idle}


def each(line, values):
    return lambda samples: [line(s, *item) for s in samples for item in values(s).items()]


def banner(s):
    return f"Linux 6.1.0 ({s.node}) \t{s.at('%Y-%m-%d')} \t_x86_64_\t(1 CPU)\n"


def prometheus(samples):
    series = [
        {
            "metric": {
                "__name__": "node_cpu_seconds_total",
                "cpu": "0",
                "mode": mode,
                "instance": node,
            },
            "values": [[s.time, str(ticks(s)[mode] / 100)] for s in samples if s.node == node],
        }
        for node in sorted({s.node for s in samples})
        for mode in ("user", "steal", "idle")
    ]
    return [json.dumps({"status": "success", "data": {"resultType": "matrix", "result": series}})]


def scrape(s):
    cpu = [f'node_cpu_seconds_total{{cpu="0",mode="{m}"}} {n / 100}' for m, n in ticks(s).items()]
    node = f'node_uname_info{{nodename="{s.node}"}} 1'
    return "\n".join([*cpu, f"node_time_seconds {s.time}", node, "# EOF"])


def nmon(samples):
    lines = [
        f"AAA,progname,nmon\nAAA,host,{samples[0].node}\nAAA,interval,{PERIOD}",
        "CPU_ALL,CPU Total,User%,Sys%,Wait%,Idle%,Steal%,Busy,CPUs",
    ]
    for i, s in enumerate(samples, 1):
        lines.append(f"ZZZZ,T{i:04},{s.at('%H:%M:%S,%d-%b-%Y').upper()}")
        lines.append(f"CPU_ALL,T{i:04},10,0,0,{s.idle},{s.steal},,1")
    return lines


def since_boot(write):
    """These collectors start with means since the boot, which are left out."""
    return lambda samples: write([replace(samples[0], time=samples[0].time - PERIOD), *samples])


# Each has how many nodes one file may hold, and its writer. With 0 it names none.
FORMATS = {
    "csv": (
        3,
        table(lambda _: "time,node,cpu.steal", lambda s: f"{s.time},{s.node},{s.steal / 100}"),
    ),
    "ldms": (
        3,
        table(
            lambda _: "#Time,Time_usec,ProducerName,cores_up,user,steal,idle",
            lambda s: f"{s.time},0,{s.node},1," + ",".join(map(str, ticks(s).values())),
        ),
    ),
    "jsonl": (
        3,
        lambda samples: [
            json.dumps({"time": s.time, "node": s.node, "cpu.steal": s.steal / 100})
            for s in samples
        ],
    ),
    "long": (
        3,
        lambda samples: [
            "time,host,metric,value",
            *each(lambda s, m, n: f"{s.time},{s.node},%{m},{n}", shares)(samples),
        ],
    ),
    "sadf": (
        3,
        table(
            lambda _: "# hostname;interval;timestamp;CPU;%user;%steal;%idle",
            lambda s: f"{s.node};{PERIOD};{s.at('%F %T UTC')};-1;10.00;{s.steal};{s.idle}",
        ),
    ),
    "sar": (
        1,
        table(
            lambda s: (
                f"{banner(s)}\n{replace(s, time=s.time - PERIOD).at('%T')}"
                "  CPU  %user  %steal  %idle"
            ),
            lambda s: f"{s.at('%T')}  all  10.00  {s.steal}.00  {s.idle}.00",
        ),
    ),
    "iostat": (
        1,
        since_boot(
            table(
                banner,
                lambda s: (
                    f"{s.at('%FT%T+0000')}\navg-cpu:  %user   %steal   %idle\n"
                    f"          10.00  {s.steal}.00  {s.idle}.00\n"
                ),
            )
        ),
    ),
    "vmstat": (
        0,
        since_boot(
            table(
                lambda _: (
                    "procs -----memory---- ------cpu----- -----timestamp-----\n"
                    " r  b   swpd   free us sy id wa st                 UTC"
                ),
                lambda s: f" 0  0      0    900 10  0 {s.idle}  0 {s.steal} {s.at('%F %T')}",
            )
        ),
    ),
    "atop": (
        1,
        lambda samples: [
            f"CPU {s.node} {s.time} {s.at('%Y/%m/%d %T')} {PERIOD} 100 1 0 50 0 {5 * s.idle} 0 0 0 "
            f"{5 * s.steal} 0 5192 100 0 0\nSEP"
            for s in samples
        ],
    ),
    "nmon": (1, nmon),
    "dstat": (
        1,
        since_boot(
            table(
                lambda s: (
                    f'"Dstat 0.7.4 CSV output"\n"Host:","{s.node}",,,,"User:","root"\n\n'
                    '"epoch","total cpu usage",,\n"epoch","usr","idl","stl"'
                ),
                lambda s: f"{s.time},10,{s.idle},{s.steal}",
            )
        ),
    ),
    "collectl": (
        1,
        table(
            lambda s: (
                f"{'#' * 80}\n# Collectl:   V4.3.1-1\n# Host:       {s.node}  DaemonOpts:\n"
                "#Date Time [CPU]User% [CPU]Steal% [CPU]Idle%"
            ),
            lambda s: f"{s.at('%Y%m%d %T')} 10 {s.steal} {s.idle}",
        ),
    ),
    "collectd": (
        3,
        each(lambda s, m, n: f"PUTVAL {s.node}/cpu-0/cpu-{m} interval=5 {s.time}:{n}", ticks),
    ),
    "nvidia-smi": (
        0,
        table(
            lambda _: "timestamp, index, temperature.gpu",
            lambda s: f"{s.at('%Y/%m/%d %T.000')}, 0, {(96 if s.steal else 60) + s.ticks % 3}",
        ),
    ),
    "prometheus": (3, prometheus),
    "exposition": (1, lambda samples: list(map(scrape, samples))),
    "influx": (
        3,
        lambda samples: [
            f"cpu,cpu=cpu-total,host={s.node} "
            + ",".join(f"usage_{m}={n}" for m, n in shares(s).items())
            + f" {s.time}000000000"
            for s in samples
        ],
    ),
    "influx-csv": (
        3,
        lambda samples: [
            ",result,table,_time,_value,_field,_measurement,cpu,host",
            *each(
                lambda s, m, n: f",,0,{s.at('%FT%TZ')},{n},usage_{m},cpu,cpu-total,{s.node}", shares
            )(samples),
        ],
    ),
}


def make_samples(nodes):
    samples = []
    for node in nodes:
        first, stolen = random.randrange(100, 200), 0
        for i in range(COUNT):
            steal = 40 if first <= i < first + 80 else 0
            stolen += steal * PERIOD
            samples.append(Sample(node, START + i * PERIOD, steal, stolen, i * 100 * PERIOD))
    return sorted(samples, key=lambda s: s.time)


def arrangements(samples, nodes):
    def cut(overlap=0):
        ends = [START, *sorted(random.sample(range(START + 200, START + 1600, 100), 3)), 2 * START]
        return [
            [s for s in samples if start - overlap <= s.time < end] for start, end in pairwise(ends)
        ]

    def shifted(rows, at, seconds):
        return [replace(s, time=s.time + seconds * (i == at)) for i, s in enumerate(rows)]

    middle = random.randrange(20, 90) * len(nodes)
    rotated = ["log.3.xz", "log.2.bz2", "log.1.gz", "log"]
    parts = cut()
    yield "one-row-early", {"log": shifted(samples, middle, -3600)}
    yield "one-row-late", {"log": shifted(samples, middle, 3600)}
    yield "first-row-early", {"log": shifted(samples, 0, -3600)}
    yield (
        "late-at-a-cut",
        {"1": shifted(parts[0], len(parts[0]) - 1, 3600)}
        | {str(i): part for i, part in enumerate(parts[1:], 2)},
    )
    yield "reversed", {"log": samples[::-1]}
    yield "each-row-twice", {"log": [s for s in samples for _ in range(2)]}
    yield "all-twice", {"log": samples + samples}
    yield "copied", {"log": samples, "log.gz": samples, "copy": samples}
    yield "by-hour", {f"log-{hour}": part for hour, part in zip((9, 10, 11, 0), cut(), strict=True)}
    yield "by-weekday", dict(zip(("wed", "thu", "fri", "sat"), cut(), strict=True))
    yield "overlapping", {f"part{i}": part for i, part in enumerate(cut(overlap=30))}
    yield "rotated", dict(zip(rotated, cut(), strict=True))
    if len(nodes) > 1:
        yield "by-node", {n: [s for s in samples if s.node == n] for n in nodes}
        yield (
            "by-node-and-hour",
            {
                f"{n}-{i}": [s for s in part if s.node == n]
                for i, part in enumerate(cut())
                for n in nodes
            },
        )


def save(folder, files, most_nodes, write):
    """A format of one node has a folder for each."""
    for name, rows in files.items():
        place = (lambda s: s.node) if most_nodes == 1 else (lambda _: "all")
        for node, own in groupby(sorted(rows, key=place), key=place):
            path = Path(folder, node, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            packer = {".gz": gzip, ".xz": lzma, ".bz2": bz2}.get(path.suffix)
            data = "\n".join([*write(list(own)), ""]).encode()
            path.write_bytes(packer.compress(data) if packer else data)


def main():
    random.seed(sys.argv[1] + sys.argv[2])
    most_nodes, write = FORMATS[sys.argv[2]]
    nodes = ["n1", "n2", "n3"] if most_nodes else ["n1"]
    samples = make_samples(nodes)
    for name, files in [("whole", {"log": samples}), *arrangements(samples, nodes)]:
        # sar's lines have only a time of day, so their order is all that tells the date.
        if sys.argv[2] != "sar" or name not in ("reversed", "all-twice"):
            save(name, files, most_nodes, write)


if __name__ == "__main__":
    main()
