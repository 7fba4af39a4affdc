"""Wall time of the checks and of forensics on all cores, beside loading the same files."""

from pathlib import Path

import duckdb
import numpy as np
import polars as pl
from harness import LARGEST, ROOT, SCRATCH, Targets, best_seconds, command_seconds, shell, usage
from week import write_week

FORENSICS = f"'{ROOT}/pipelines/forensics'"
COUNTERS = ["sys", "iowait", "context_switches", "processes", "pgfault", "pgmajfault", "pgpgin"]
GAUGES = ["MemFree", "Cached", "Dirty", "Shmem", "SUnreclaim"]


def write_fleet(folder: Path, days: int, nodes_a_rack: int) -> None:
    """The simulated fleet, with more of LDMS's metrics: 21 in all."""
    shell(f"python3 {ROOT}/tests/cli/simulate_week.py 8 {folder} {days} {nodes_a_rack}")
    rows, random = pl.read_csv(folder / "store.csv"), np.random.default_rng(8)
    noise = {name: random.integers(900, 1000, len(rows)) for name in COUNTERS + GAUGES}
    rows = rows.with_columns(**noise).with_columns(pl.col(COUNTERS).cum_sum().over("node"))
    rows.with_columns(pl.col(GAUGES) * 500).write_csv(folder / "store.csv")


def write_many_nodes(week: Path, path: Path, nodes: int) -> None:
    """Half a day of each node. Each half of a day of the week's nodes stands for others."""
    rows, half = pl.read_csv(week), 12 * 3600
    start = rows["time"].min()
    rows = rows.with_columns(part=(pl.col("time") - start) // half)
    rows = rows.with_columns(pl.col("time") - pl.col("part") * half)
    copies = [
        rows.with_columns(
            pl.format("{}-{}-{}", "node", "part", pl.lit(copy)).alias("node"),
            pl.when(pl.col("job") > 0).then(pl.col("job") + 10**4 * (pl.col("part") + 100 * copy)),
        )
        for copy in range(nodes // rows.n_unique(["node", "part"]) + 1)
    ]
    rows = pl.concat(copies).drop("part")
    kept = rows["node"].unique(maintain_order=True).head(nodes).implode()
    rows.filter(pl.col("node").is_in(kept)).sort("time", maintain_order=True).write_csv(path)


def load_seconds(files: list[Path]) -> float:
    polars = best_seconds(lambda: [pl.read_csv(file) for file in files], 3)
    duck = best_seconds(
        lambda: [duckdb.sql(f"create or replace table t as from read_csv('{f}')") for f in files], 2
    )
    cat = command_seconds(f"cat {' '.join(map(str, files))} >/dev/null", 3)
    print(f"  polars {polars:.2f} s, DuckDB {duck:.2f} s, cat {cat:.2f} s")
    return polars


def main() -> None:
    targets = Targets()
    print("a week of one node at 1 Hz")
    write_week(LARGEST, SCRATCH)
    load = load_seconds(sorted((SCRATCH / "store").iterdir()))
    targets.at_most("forensics over polars", command_seconds(f"{FORENSICS} store", 2) / load, 0.7)
    shell("rm -r store")

    print("a week of 128 nodes")
    write_fleet(SCRATCH / "week", 7, 32)
    load = load_seconds([SCRATCH / "week" / "store.csv"])
    logs = "week/store.csv week/sacct.txt week/syslog"
    checks, one = (
        command_seconds(f"tscheck {j} week/store.csv >/dev/null", 3) for j in ("", "-j1")
    )
    whole = command_seconds(f"{FORENSICS} {logs}", 2)
    job = command_seconds(f"'{ROOT}/pipelines/job' 1800 {logs}", 3)
    print(f"  tscheck {checks:.2f} s, forensics {whole:.2f} s, a job {job:.2f} s")
    targets.at_most("tscheck over polars", checks / load, 2)
    targets.at_most("forensics over polars", whole / load, 6)
    targets.at_least("one thread over all, in tscheck", one / checks, 1.7)
    targets.at_most("a job over the whole", job / whole, 0.1)
    day = command_seconds(f"{FORENSICS} --since 1798675200 {logs}", 2)
    print(f"  forensics of the last day {day:.2f} s")
    one = command_seconds(f"tsfindings -j1 {logs}", 2) / command_seconds(f"tsfindings {logs}", 2)
    targets.at_least("one thread over all, in forensics", one, 1.7)

    print("half a day of 10,000 nodes")
    write_many_nodes(SCRATCH / "week" / "store.csv", SCRATCH / "many.csv", 10_000)
    read, many = (
        usage(f"{tool} many.csv >/dev/null", [tool]).iloc[0] for tool in ("tscat", "tsfindings")
    )
    print(f"  CPU time: tscat {read.seconds:.1f} s, forensics {many.seconds:.1f} s")
    targets.at_most("forensics over reading", many.seconds / read.seconds, 5)
    targets.at_most("memory", many.mib, 500, " MiB")
    targets.exit()


if __name__ == "__main__":
    main()
