"""tscheck at its defaults, beside node-mixin's conditions and pmie on the same samples.

RECORDINGS may name a folder of other recordings, each made by recording/record-plan.
"""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import node_mixin
import numpy as np
import pandas as pd
import pmie
from harness import HPAS, ROOT, SHARED, Targets, quoted, table, wide_table

RECORDINGS = Path(os.environ.get("RECORDINGS", ROOT / "tests" / "data" / "faults"))
HPAS_NAMES = {
    "cachecopy": "cpu-contention",
    "cpuoccupy": "cpu-contention",
    "memleak": "memory-leak",
}
COLLECTORS = {
    "tsproc": "tsproc.zst",
    "sysstat": "sadf.txt.zst",
    "node_exporter": "node_exporter.txt.zst",
}
# Seconds after a fault in which an alarm is neither right nor wrong, and in which it must come.
SETTLING, DEADLINE = 45, 60
# The rules were set with the other recordings in view.
HARM, WORK = "harm*", "work*"
# In this recording the limit of tasks was over half an hour away, so its leaks of them are info.
SLIGHT = ("harm", "process-leak")


def alarms_of(rows: Any) -> Any:
    return ~rows.predicted.isin(["healthy", "no-data"])


def count_episodes(rows: Any) -> int:
    """An episode is a run of adjacent rows that raise an alarm."""
    alarms = alarms_of(rows)
    goes_on = alarms.shift(fill_value=False) & (rows.start <= rows.end.shift())
    return int((alarms & ~goes_on).sum())


@dataclass
class Score:
    faults: int = 0
    delays: list[float] = field(default_factory=list)
    blamed: list[bool] = field(default_factory=list)
    missed: list[str] = field(default_factory=list)
    false_alarms: list[str] = field(default_factory=list)
    healthy_seconds: float = 0
    alarm_seconds: float = 0

    def add_fault(self, rows: Any, fault: Any, deadline: float) -> None:
        """It is named if it is the verdict, or if it is slight and at info."""
        self.faults += 1
        during = rows[(rows.end > fault.start) & (rows.end <= fault.start + deadline)]
        named = during[during.predicted == fault.label]
        if named.empty and getattr(fault, "is_slight", False) and "info" in rows:
            noted = during[during["info"].fillna("").astype(str).str.contains(fault.label)]
            # A healthy row has no culprit, but its evidence names the process.
            named = noted.assign(culprit=noted.evidence.str.replace(")", ","))
        if len(named):
            self.delays.append(named.end.iloc[0] - fault.start)
        else:
            self.missed.append(f"{fault.label} ({' '.join(during.predicted.unique())})")
        pids = str(getattr(fault, "pids", "nan")).split()
        if (
            "culprit" in rows
            and rows.culprit.astype(str).str.contains("pid").any()
            and pids != ["nan"]
            and fault.label != "idle-job"
        ):
            culprit = f"{named.culprit.iloc[0]}," if len(named) else ""
            self.blamed.append(any(f"pid {int(float(pid))}," in culprit for pid in pids))

    def add_healthy(self, rows: Any, start: float, end: float, name: str) -> None:
        during = rows[(rows.start >= start) & (rows.start < end)]
        seconds = during.end - during.start
        self.healthy_seconds += seconds.sum()
        self.alarm_seconds += seconds[alarms_of(during)].sum()
        begins = alarms_of(rows) & ~alarms_of(rows).shift(fill_value=False)
        self.false_alarms += [f"{verdict} ({name})" for verdict in during.predicted[begins]]

    @property
    def named(self) -> float:
        return len(self.delays) / self.faults

    @property
    def alarm_share(self) -> float:
        return self.alarm_seconds / self.healthy_seconds

    def show(self, who: str, in_detail: bool = True) -> None:
        line = f"  {who}: "
        if self.faults:
            line += f"{len(self.delays)} of {self.faults} named"
            line += f", median {np.median(self.delays):.0f} s; " if self.delays else "; "
        if self.blamed:
            line += f"the process in {sum(self.blamed)} of {len(self.blamed)}; "
        line += f"{len(self.false_alarms)} false alarms in {self.healthy_seconds / 60:.0f} min"
        print(line + (f", {self.alarm_share:.1%} of that time" if self.healthy_seconds else ""))
        for what, names in (("missed", self.missed), ("false", self.false_alarms)):
            if names and in_detail:
                print(f"    {what}: {', '.join(names)}")


def add_healthy_spans(score: Score, rows: Any, labels: Any, names: Any) -> None:
    last_fault = -np.inf
    for span, name in zip(labels.itertuples(), names, strict=True):
        if span.label == "healthy":
            score.add_healthy(rows, max(span.start, last_fault + SETTLING), span.end, name)
        else:
            last_fault = span.end


def ldms_hpas(targets: Targets) -> None:
    labels = pd.read_csv(HPAS.labels).replace({"label": HPAS_NAMES})
    ours, peer, hastened = Score(), Score(), Score()
    for run in HPAS.runs("test"):
        files = quoted(sorted(run.iterdir()))
        samples = table(f"tsjoin {files} | tscat --drop 'per_core_*'")
        samples.columns = [name.split("::")[0] for name in samples.columns]
        own = labels[labels.run == run.name]
        for score, rows in (
            (ours, table(f"tscheck {files}")),
            (peer, node_mixin.evaluate(node_mixin.from_ldms(samples))),
            (hastened, node_mixin.evaluate(node_mixin.from_ldms(samples), 60)),
        ):
            for fault in own[own.label.notna() & (own.label != "healthy")].itertuples():
                if fault.end - fault.start >= 90:
                    score.add_fault(rows, fault, fault.end - fault.start)
            add_healthy_spans(score, rows, own, own.run)
    print("ldms-hpas, test runs, faults of 90 s or more")
    ours.show("tscheck")
    peer.show("node-mixin", False)
    hastened.show("node-mixin, with a sixtieth of its waits", False)
    targets.at_least("rightly named", 100 * ours.named, 100, "%")
    targets.at_most("alarms in healthy time", 100 * ours.alarm_share, 3, "%")


def labels_of(folder: Path) -> Any:
    labels = pd.read_csv(folder / "labels.csv", dtype={"pids": str})
    is_slight = (folder.name == SLIGHT[0]) & (labels.label == SLIGHT[1])
    return labels.assign(is_slight=is_slight | (not folder.match(HARM)))


def with_jobs(folder: Path, file: str) -> str:
    """A shell command. On the host a load is in no job's cgroup, so sacct tells the job."""
    return f"tslabel {quoted([folder / 'sacct.txt', folder / file])}"


def add_recording(score: Score, rows: Any, labels: Any, states: Any) -> None:
    """A fault counts if its check had its signals. With no `states`, all count."""
    for fault in labels[labels.label != "healthy"].itertuples():
        if states is None or (states[fault.label] != "UNKNOWN").any():
            score.add_fault(rows, fault, max(DEADLINE, fault.end - fault.start))
    add_healthy_spans(score, rows, labels, labels.load)


def score_recordings(folders: list[Path]) -> dict[str, Score]:
    scores = {name: Score() for name in COLLECTORS}
    peers = {name: Score() for name in ("node-mixin", "node-mixin / 60", "pmie")}
    for folder in folders:
        labels = labels_of(folder)
        for name, file in COLLECTORS.items():
            check = f"{with_jobs(folder, file)} | tscheck"
            add_recording(scores[name], table(check), labels, table(f"{check} --states"))
        scrapes = wide_table(f"tscat {quoted([folder / COLLECTORS['node_exporter']])}")
        signals = wide_table(f"tssignal --detail {quoted([folder / COLLECTORS['tsproc']])}")
        add_recording(peers["node-mixin"], node_mixin.evaluate(scrapes), labels, None)
        add_recording(peers["node-mixin / 60"], node_mixin.evaluate(scrapes, 60), labels, None)
        add_recording(peers["pmie"], pmie.evaluate(signals), labels, None)
    for name, score in scores.items():
        score.show(f"tscheck on {name}")
    for name, score in peers.items():
        score.show(name, False)
    return scores


def recordings(targets: Targets) -> None:
    folders = sorted(file.parent for file in RECORDINGS.glob("*/labels.csv"))
    harm, work = ([f for f in folders if f.match(pattern)] for pattern in (HARM, WORK))
    print("faults down to slight ones, as the verdict or at info")
    scores = score_recordings([f for f in folders if f not in harm + work])
    targets.at_least("named from tsproc", 100 * scores["tsproc"].named, 100, "%")
    print("faults that do harm, as the verdict")
    scores = score_recordings(harm)
    targets.at_least("named from tsproc", 100 * scores["tsproc"].named, 100, "%")
    targets.at_least("the right process", 100 * float(np.mean(scores["tsproc"].blamed)), 90, "%")
    print("heavy look-alikes")
    scores = score_recordings(work)
    targets.at_least("time recorded", scores["tsproc"].healthy_seconds / 60, 60, " min")
    rows = pd.concat(
        table(f"tscheck {quoted([f / file])}") for f in work for file in COLLECTORS.values()
    )
    grave = (rows.severity == "critical") | (rows.action == "drain")
    targets.at_most("steps that are critical or drain", grave.sum(), 0, "")
    print(f"  whose the warnings are: {rows.scope.value_counts().to_dict()}")
    agreement(folders, targets)


def agreement(folders: list[Path], targets: Targets) -> None:
    """Of 10 s means: the median difference from tsproc, as a share of the signal's range."""
    means = {}
    for name, file in COLLECTORS.items():
        signals = pd.concat(table(f"tssignal {quoted([folder / file])}") for folder in folders)
        means[name] = signals.filter(like=".").groupby(signals.time // 10).mean()
    own = means.pop("tsproc")
    scale = own.abs().quantile(0.99).replace(0, np.nan)
    for name, other in means.items():
        gaps = ((other - own).abs().median() / scale).dropna().sort_values(ascending=False)
        worst = ", ".join(f"{signal} {gap:.1%}" for signal, gap in gaps.head(4).items())
        print(f"  {name} beside tsproc, {len(gaps)} signals; the furthest apart: {worst}")
        targets.at_least(f"{name}'s signals within 5%", 100 * (gaps <= 0.05).mean(), 90, "%")


def show_alarm_rate(name: str, runs: list[Any]) -> None:
    rows = pd.concat(runs)
    days = (rows.end - rows.start)[rows.predicted != "no-data"].sum() / 86400
    episodes = sum(map(count_episodes, runs))
    kinds = pd.concat(run[run.predicted != run.predicted.shift()] for run in runs)
    counts = kinds.predicted[alarms_of(kinds)].value_counts().to_dict()
    print(f"{name}: {episodes / days:.2f} alarms a node-day in {days:.0f} node-days; {counts}")
    print(f"  of which drain: {kinds.predicted[kinds.action == 'drain'].value_counts().to_dict()}")


def gwdg(targets: Targets) -> None:
    folder = SHARED / "gwdg"
    runs = {f.name.split(".")[0]: table(f"tscheck {quoted([f])}") for f in folder.glob("*.zst")}
    show_alarm_rate("gwdg", list(runs.values()))
    losses = pd.read_csv(folder / "losses.csv")
    found = 0
    for loss in losses.itertuples():
        rows = runs[loss.node]
        first = rows[rows.end > loss.start].head(3)
        found += (first.predicted == "gpu-lost").any()
    targets.at_least("GPU losses named within three samples", found, len(losses), "")
    away = 0
    for node, rows in runs.items():
        signals = table(f"tssignal {quoted([folder / f'{node}.csv.zst'])}")
        gone = signals.time[signals["mem.total"].isna() & (signals["gpu.count"] == 0)]
        away += (rows.predicted[rows.start.isin(gone)] == "gpu-lost").sum()
    targets.at_most("steps of a node that is away called gpu-lost", away, 0, "")


def m100() -> None:
    files = sorted((SHARED / "m100").glob("ganglia-*"))
    pairs = ([f, f.with_name(f.name.replace("ganglia", "ipmi"))] for f in files)
    show_alarm_rate(
        "m100", [table(f"tscheck --cores 128 --memory 314G {quoted(p)}") for p in pairs]
    )


def main() -> None:
    targets = Targets()
    recordings(targets)
    if HPAS.directory.is_dir():
        ldms_hpas(targets)
    if (SHARED / "gwdg").is_dir():
        gwdg(targets)
    if (SHARED / "m100").is_dir():
        m100()
    targets.exit()


if __name__ == "__main__":
    main()
