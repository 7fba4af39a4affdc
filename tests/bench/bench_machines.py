"""vitals-forensics and tscheck on other people's machines, beside node-mixin and pmie.

The peers judge the same samples, as tssignal gives them, with their own waits.
"""

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import node_mixin
import pandas as pd
import pmie
from bench_checks import alarms_of, count_episodes
from harness import SHARED, Targets, findings, quoted, shared_seconds, table, wide_table
from incidents import DAY

MACHINES = SHARED / "machines"
MOST_A_DAY = 3


@dataclass(frozen=True)
class Log:
    """Files that tell of the same nodes."""

    pattern: str
    is_held_out: bool
    size: str = ""
    reading: str = ""

    @property
    def files(self) -> list[Path]:
        return sorted(MACHINES.glob(self.pattern))

    def through(self, tool: str) -> str:
        return f"{tool} {self.size} {self.reading} {quoted(self.files)}"


MYSQL = "--cores 56 --memory 256G"
LOGS = [
    Log("idle-month/sar*", False),
    Log("spark/session1*", False),
    Log("spark/session2*", True),
    *(Log(f"mysql-tpcc/*.BP{n}.*", n not in (5, 30), MYSQL) for n in (5, 10, 20, 30, 40, 50)),
    *(Log(f"postgres-thp/{n}-1-{c}.*", n == 3000) for n in (3000, 7000) for c in (64, 128)),
    Log("postgres-xl/pgxl2*", True),
    Log("postgres-xl/pgxl4*", True),
    Log("monetdb/*", True),
    Log("java-service/*", False),
    Log("workstations/bozo*", False),
    Log("workstations/20180416*", False),
    Log("workstations/20180606*", True),
    Log("workstations/20201109*", True),
    Log("sosreports/moban*", False),
    Log("sosreports/server02*", True),
    Log("sosreports/288cpu*", True),
    Log("sosreports/4cpu*", True, reading="--dates mdy"),
    Log("nmon/sampleC*", True),
    Log("nmon/sampleD*", True),
    Log("gpu-training/h100*", True),
    Log("gpu-training/ters*", True),
]
# The faults that the data's README takes for real: the log, the verdict, how many, and their hours.
REAL_FAULTS = [
    ("workstations/bozo*", "memory-pressure", 1, 2),
    ("workstations/20180416*", "io-saturation", 1, 0.5),
    ("sosreports/moban*", "no-data", 2, 0),
]


def by_node(rows: Any) -> list[Any]:
    nodes = rows.node.fillna("") if "node" in rows else pd.Series("", rows.index)
    return [own.reset_index(drop=True) for _, own in rows.groupby(nodes)]


def is_on_idle_cpus(finding: Any, signals: Any) -> bool:
    during = signals[signals.time.between(finding.start, finding.end)]
    if "node" in during and during.node.nunique() > 1:
        during = during[during.node == finding.node]
    return bool(during["cpu.busy"].mean() < 0.5)


def judge(log: Log) -> tuple[dict[str, Any], Any]:
    """Returns the log's counts, and its findings."""
    found = findings(log.files, f"{log.size} {log.reading}")
    signals = wide_table(log.through("tssignal --detail"), TZ="UTC")
    live = by_node(table(log.through("tscheck"), TZ="UTC"))
    mixin = [node_mixin.evaluate(node_mixin.from_signals(own)) for own in by_node(signals)]
    inferred = [pmie.evaluate(own) for own in by_node(signals)]
    steps = pd.concat(live)
    contention = found[found.predicted == "cpu-contention"]
    counts = {
        "log": log.pattern,
        "held_out": log.is_held_out,
        "days": (steps.end - steps.start)[steps.predicted != "no-data"].sum() / DAY,
        "findings": len(found),
        "live": sum(map(count_episodes, live)),
        "pages": sum(
            count_episodes(own.assign(predicted=own.predicted.where(pages, "healthy")))
            for own in live
            for pages in [(own.severity == "critical") | (own.action == "drain")]
        ),
        "node-mixin": sum(map(count_episodes, mixin)),
        "pmie": sum(map(count_episodes, inferred)),
        "worst_day": max(
            found.groupby([found.node.fillna(""), found.start // DAY]).size(), default=0
        ),
        "leaks": found.predicted.str.endswith("-leak").sum(),
        "idle": sum(is_on_idle_cpus(row, signals) for row in contention.itertuples()),
        "drains": (found.action == "drain").sum() + (steps.action == "drain").sum(),
    }
    for name, rows in ("node-mixin", pd.concat(mixin)), ("pmie", pd.concat(inferred)):
        counts[f"{name} says"] = set(rows.predicted[alarms_of(rows)])
    return counts, found


def dbsherlock(targets: Targets) -> None:
    labels = pd.read_csv(MACHINES / "dbsherlock" / "labels.csv")
    found = findings([MACHINES / "dbsherlock" / "runs.csv"], "--cores 4")
    named = sum(
        shared_seconds(own[own.predicted == fault.label], fault.start, fault.end).any()
        for fault in labels.itertuples()
        for own in [found[found.node == fault.node]]
    )
    targets.at_least("dbsherlock's injected faults named", named, len(labels), "")


def main() -> None:
    if not MACHINES.is_dir():
        print(f"no public data in {shlex.quote(str(MACHINES))}")
        return
    targets, judged = Targets(), {log.pattern: judge(log) for log in LOGS}
    logs = pd.DataFrame(counts for counts, _ in judged.values()).set_index("log")
    counted = ["findings", "live", "pages", "node-mixin", "pmie"]
    print(logs[["held_out", "days", *counted]].round(2).to_string())
    for pattern, (_, found) in judged.items():
        for row in found.itertuples():
            print(f"  {pattern} {row.predicted}, {row.severity}: {row.evidence[:100]}")
    for name, part in ("held out", logs[logs.held_out]), ("all", logs):
        days = part.days.sum()
        rates = ", ".join(f"{what} {part[what].sum() / days:.2f}" for what in counted)
        print(f"{name}, a machine-day in {days:.1f}: {rates}")
    targets.at_most("leaks", logs.leaks.sum(), 0, "")
    targets.at_most("contention on CPUs that are mostly idle", logs.idle.sum(), 0, "")
    targets.at_most("drains, found or live", logs.drains.sum(), 0, "")
    targets.at_most("findings of one node in a day", logs.worst_day.max(), MOST_A_DAY, "")
    for pattern, verdict, count, hours in REAL_FAULTS:
        counts, found = judged[pattern]
        own = found[(found.predicted == verdict) & (found.end - found.start >= 3600 * hours)]
        targets.at_least(f"{verdict} in {pattern}", len(own), count, "")
        peers = [name for name in ("node-mixin", "pmie") if verdict in counts[f"{name} says"]]
        print(f"  also by: {', '.join(peers) or 'neither peer'}")
    dbsherlock(targets)
    targets.exit()


if __name__ == "__main__":
    main()
