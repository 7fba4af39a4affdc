"""A simulated week of a live store: memory must stay flat, and the verdicts be a batch run's.

Jobs turn over, files roll over, ldmsd restarts in the midst of a line, nodes go down and come back,
one source is late and for a while dead, and whoever reads the verdicts stops reading.
"""

import os
import random
import shlex
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

import pandas as pd
from fleet import EPOCH, SOURCES, Fleet
from harness import LARGEST, SCRATCH, Targets, shell

MINUTE, HOUR, DAY = 60, 3600, 86400
NODES, METRICS, DAYS = 6, 24, int(os.environ.get("SOAK_DAYS", "7"))
LONGEST_JOB = min(9 * MINUTE, 160 if LARGEST.trim else HOUR)
LATE_SOURCE, LATENESS = "vmstat", 20
STAGES = "tswin -m soak.model | tsfeat -m soak.model | rfpredict -m soak.model | vote -c 3 --to csv"


class Cluster:
    """Writes the store, as ldmsd would."""

    def __init__(self, fleet: Fleet, folder: Path) -> None:
        self.fleet, self.folder, self.random = fleet, folder, random.Random(0)
        self.jobs = [(0, 0, 0)] * NODES  # each node's job, its start and its end
        self.unwritten: dict[str, list[str]] = {source: [] for source in SOURCES}
        self.events: Counter[str] = Counter()
        self.dead_until = 0
        folder.mkdir()
        self.roll_over(0)

    def append(self, source: str, text: str) -> None:
        with (self.folder / f"{source}.{EPOCH + self.rolled}").open("a") as file:
            file.write(text)

    def roll_over(self, second: int) -> None:
        self.rolled = second
        self.events["rollovers"] += 1
        for source in SOURCES:
            self.append(source, self.fleet.header(source))

    def restart(self, second: int) -> None:
        self.events["restarts"] += 1
        for source in SOURCES:
            cut = self.fleet.line(source, second, 0, 1, 0)[: self.random.randrange(1, 40)]
            self.append(source, cut + self.fleet.header(source))

    def sample(self, second: int) -> None:
        lines = {source: "" for source in SOURCES}
        for node, (job, start, end) in enumerate(self.jobs):
            if second >= end:
                goes_down = self.random.random() < 0.005
                self.events.update(jobs=1, outages=goes_down)
                job, start = self.events["jobs"], second + goes_down * HOUR
                self.jobs[node] = job, start, start + self.random.randrange(30, LONGEST_JOB)
            for source in SOURCES if second >= start else []:
                lines[source] += self.fleet.line(source, second, node, job, second - start)
        for source, text in lines.items():
            if source != LATE_SOURCE or second >= self.dead_until:
                self.unwritten[source].append(text)

    def flush(self, lateness: int) -> None:
        for source, seconds in self.unwritten.items():
            due = max(0, len(seconds) - (lateness if source == LATE_SOURCE else 0))
            self.append(source, "".join(seconds[:due]))
            del seconds[:due]

    def run_hour(self, hour: int) -> None:
        if hour and hour % 6 == 0:
            self.roll_over(hour * HOUR)
        if hour % 24 == 10:
            self.events["deaths of a source"] += 1
            self.dead_until = hour * HOUR + 10 * MINUTE
        for minute in range(hour * HOUR, (hour + 1) * HOUR, MINUTE):
            if self.random.random() < 0.003:
                self.flush(0)
                self.restart(minute)
                continue
            for second in range(minute, minute + MINUTE):
                self.sample(second)
            self.flush(LATENESS)


def resident_mib(session: int) -> float:
    sizes = shell(f"ps -o rss= --sid {session}").split()
    return sum(map(int, sizes)) / 1024


def wait_for_verdicts(second: int) -> None:
    """Until those of about that time are out, so that the watch is at the store's end."""
    for _ in range(6000):
        ends = shell("tail -n 2 live.csv | head -n 1 | cut -d, -f5").strip()
        if ends.isdigit() and int(ends) >= EPOCH + second - 5 * MINUTE:
            return
        time.sleep(0.05)
    raise TimeoutError("the watch has stopped giving verdicts")


def soak(cluster: Cluster) -> list[float]:
    """Gives the memory of all stages at the end of each day."""
    command = ["bash", "-o", "pipefail", "-c", f"trap : TERM; tsjoin --follow store | {STAGES}"]
    with (SCRATCH / "live.csv").open("w") as verdicts, (SCRATCH / "notes").open("w") as notes:
        watch = subprocess.Popen(
            command, cwd=SCRATCH, stdout=subprocess.PIPE, stderr=notes, start_new_session=True
        )
        reader = subprocess.Popen(["cat"], stdin=watch.stdout, stdout=verdicts)
    memory = []
    try:
        for hour in range(DAYS * 24):
            stalled = 2 <= hour % 48 < 20
            reader.send_signal(signal.SIGSTOP if stalled else signal.SIGCONT)
            cluster.run_hour(hour)
            if not stalled:
                wait_for_verdicts((hour + 1) * HOUR)
            if hour % 24 == 23:
                memory.append(resident_mib(watch.pid))
        cluster.flush(0)
        time.sleep(2)
    finally:
        reader.send_signal(signal.SIGCONT)
        shell(f"pkill --session {watch.pid} --exact tsjoin")
    assert watch.wait() == 0 and reader.wait() == 0, (SCRATCH / "notes").read_text()
    return memory


def main() -> None:
    fleet = Fleet.of(LARGEST, METRICS, LONGEST_JOB)
    keep = shlex.join(f"--keep={m}::{s}" for s in SOURCES for m in fleet.metrics[s])
    shell(LARGEST.windows("train", keep) + " | tsfeat | chisel -k 200 | rftrain -o soak.model")
    cluster = Cluster(fleet, SCRATCH / "store")
    memory = soak(cluster)
    shell(f"tsjoin --skip-bad store/* | {STAGES} >batch.csv")
    live, batch = (
        Counter((SCRATCH / name).read_text().splitlines()) for name in ("live.csv", "batch.csv")
    )
    verdicts = pd.read_csv(SCRATCH / "live.csv").predicted.value_counts()
    print(f"{DAYS} days of {NODES} nodes:", *(f"{n} {what};" for what, n in cluster.events.items()))
    print("verdicts:", *(f"{n} {verdict};" for verdict, n in verdicts.items()))
    print("MiB of all stages after each day:", *(f"{mib:.1f}" for mib in memory))
    targets = Targets()
    targets.at_most("memory of the last day over the first", memory[-1] / memory[0], 1.1)
    differing = (live - batch) + (batch - live)
    targets.at_most("rows that differ from a batch run's", differing.total(), 0, "")
    print(*sorted(differing)[:10], sep="\n", end="")
    targets.exit()


main()
