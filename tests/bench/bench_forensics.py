"""vitals-forensics with no options, on every data set that has faults, drains or incidents.

It scores the test runs of ldms-hpas and the held-out servers. CHOSEN_ON=1 scores the others.
"""

import os
import re
from typing import Any

import numpy as np
import pandas as pd
from bench_checks import COLLECTORS, HARM, RECORDINGS, SETTLING, WORK, labels_of, with_jobs
from bench_detect import CHOSEN_ON, detect
from harness import HPAS, ROOT, SCRATCH, SHARED, Targets, findings, quoted, shared_seconds, shell
from incidents import DAY, Incidents

IS_DEVELOPMENT = bool(os.environ.get("CHOSEN_ON"))


def is_covered(fault: Any, rows: Any) -> bool:
    return bool(
        (shared_seconds(rows, fault.start, fault.end) > (fault.end - fault.start) / 2).any()
    )


def injected(targets: Targets) -> None:
    runs = sorted((HPAS.directory / ("train" if IS_DEVELOPMENT else "test")).iterdir())
    labels = pd.read_csv(HPAS.labels)
    labels = labels[labels.run.isin([run.name for run in runs]) & (labels.label != "healthy")]
    single = labels[labels.label.notna() & (labels.end - labels.start >= 60)]
    rows = pd.concat(findings([run]) for run in runs)
    covered = [is_covered(fault, rows) for fault in single.itertuples()]
    inside = [
        2 * shared_seconds(labels, r.start, r.end).sum() > r.end - r.start
        for r in rows.itertuples()
    ]
    print(
        f"ldms-hpas: {sum(covered)} of {len(covered)} faults, {sum(inside)} of {len(rows)} findings"
    )
    targets.at_least("single faults over half covered", 100 * np.mean(covered), 95, "%")
    targets.at_least("findings mostly in a fault", 100 * np.mean(inside), 90, "%")
    for edge in ("start", "end"):
        alone = labels[~labels.start.isin(labels.end) & ~labels.end.isin(labels.start)]
        errors = [(rows[edge] - time).abs().min() for time in alone[edge]]
        print(f"  median error of a lone fault's {edge}: {np.median(errors):.1f} s")

    training = sorted((HPAS.directory / "train").iterdir())
    trainer = quoted([ROOT / "pipelines" / "train"])
    samples = f'for r in {quoted(training)}; do tsjoin "$r"/*; done'
    shell(f"{samples} | {trainer} -o model {quoted([HPAS.labels])}")
    rows = pd.concat(findings([run], "-m model") for run in runs)
    rightly = [(fault, rows[rows.predicted == fault.label]) for fault in single.itertuples()]
    named = [shared_seconds(own, fault.start, fault.end).any() for fault, own in rightly]
    targets.at_least("with a model, faults rightly named", sum(named), len(named), "")
    print(f"  and over half of their time: {sum(is_covered(*pair) for pair in rightly)}")


def recorded(targets: Targets) -> None:
    """Our own recordings through tsproc, with their jobs and kernel logs."""
    for folder in sorted(RECORDINGS.iterdir()):
        faults = labels_of(folder).query("label != 'healthy'")
        shell(f"{with_jobs(folder, 'tsproc.zst')} | tscat --drop label -o samples")
        rows = findings([SCRATCH / "samples", folder / "sacct.txt", *folder.glob("dmesg.txt")])
        named = [
            shared_seconds(rows[rows.predicted.isin(names)], f.start, f.end + SETTLING).any()
            for f in faults.itertuples()
            # A leak that ends in a kill is one finding, which the kill names.
            for names in [{f.label} | {"oom-kill"} & set(str(f.also).split())]
        ]
        others = [
            r.predicted
            for r in rows.itertuples()
            if not shared_seconds(faults, r.start - SETTLING, r.end + 1).any()
        ]
        print(f"{folder.name}: {sum(named)} of {len(faults)} faults are findings; others: {others}")
        if folder.match(HARM):
            harmful = pd.Series(named, faults.index)[~faults.is_slight]
            targets.at_least("  faults that do harm", harmful.sum(), len(harmful), "")
        if folder.match(WORK):
            leaks = sum(
                findings([folder / file]).predicted.astype(str).str.endswith("-leak").sum()
                for file in COLLECTORS.values()
            )
            targets.at_most("  leaks, by any collector", leaks, 0, "")


def days_of(times: Any) -> float:
    return float(len(times) * np.median(np.diff(times)) / DAY)


def failed_before(states: Any, drain: int) -> list[str]:
    """The services that were CRITICAL as the drain began. Slurm's state only repeats the drain."""
    row = states.drop(columns=["timestamp", "nagiosdrained", "batchs::client::state"]).loc[drain]
    return list(row.index[row == 2])


def names_cause(finding: Any, services: list[str]) -> bool:
    """GPUs and supplies stand for the services that watch them."""
    watchers = {"gpu": "nvidia::", "ps": "sys::rvitals"}
    culprit = str(finding.culprit)
    meant = next((w for part, w in watchers.items() if re.match(rf"{part}\d", culprit)), culprit)
    return any(service.startswith(meant) for service in services)


def m100(targets: Targets) -> None:
    drains, found, caused, named, rates = 0, 0, 0, 0, []
    for nagios in sorted((SHARED / "m100").glob("nagios-*")):
        node = nagios.name.removeprefix("nagios-")
        rows, states = findings(nagios.parent.glob(f"*-{node}")), pd.read_csv(nagios)
        times = pd.to_datetime(states.timestamp).map(pd.Timestamp.timestamp)
        rates.append(len(rows) / days_of(times))
        for drain, time in times[states.nagiosdrained.diff() > 0].items():
            during = rows[(rows.start <= time) & (rows.end > time)]
            services = failed_before(states, drain)
            drains, found, caused = drains + 1, found + (not during.empty), caused + bool(services)
            named += any(names_cause(finding, services) for finding in during.itertuples())
            if node.startswith("node38."):
                is_found = (during.culprit.str.startswith("ps") & (during.start < time)).any()
                targets.at_least("node 38's power supply before its drain", is_found, 1, "")
        if node.startswith("node10."):
            is_found = rows.culprit[:2].str.contains("nvidia::memory").any()
            targets.at_least("the GPU's memory in node 10's first two", is_found, 1, "")
    targets.at_least("m100: drains in a finding", found, drains, "")
    targets.at_least("m100: whose culprit is a service that had failed", named, caused, "")
    targets.at_most("m100: findings a day, on the worst node", max(rates), 1, "")
    print(f"  and on average: {np.mean(rates):.2f}")


def gwdg(targets: Targets) -> None:
    losses, rates, found = pd.read_csv(SHARED / "gwdg" / "losses.csv"), [], 0
    for file in sorted((SHARED / "gwdg").glob("*.zst")):
        rows, samples = findings([file]), pd.read_csv(file, usecols=["time", "node"])
        rates.append(len(rows) / days_of(samples.time))
        for loss in losses[losses.node == samples.node[0]].itertuples():
            found += is_covered(loss, rows[rows.predicted == "gpu-lost"])
    print(f"gwdg: {found} of {len(losses)} losses of GPUs; {np.mean(rates):.2f} findings a day")
    targets.at_most("findings a day, on the worst node", max(rates), 1, "")


def alarms_at(times: Any, rows: Any) -> Any:
    alarms = np.zeros(len(times), bool)
    for row in rows.itertuples():
        alarms |= (times >= row.start) & (times < row.end)
    return alarms


def nab(targets: Targets) -> None:
    labels = pd.read_csv(SHARED / "nab" / "labels.csv", parse_dates=["start", "end"])
    labels[["start", "end"]] = labels[["start", "end"]].map(pd.Timestamp.timestamp)
    found, others, days = 0, 0, 0.0
    for file in sorted(set((SHARED / "nab").glob("*.csv")) - {SHARED / "nab" / "labels.csv"}):
        rows, own = findings([file]), labels[labels.node == file.stem]
        found += sum(shared_seconds(rows, span.start, span.end).any() for span in own.itertuples())
        others += sum(
            not shared_seconds(own, row.start, row.end).any() for row in rows.itertuples()
        )
        days += days_of(detect(file).start)
    targets.at_least("nab: labelled spans found", 100 * found / len(labels), 66, "%")
    targets.at_most("nab: other findings a day", others / days, 0.3, "")


def servers(name: str, targets: Targets) -> None:
    folder, records = SHARED / name, []
    labels = pd.read_csv(folder / "labels.csv")
    for node, since in pd.read_csv(folder / "scored.csv").itertuples(index=False):
        if (node in CHOSEN_ON) != IS_DEVELOPMENT:
            continue
        file, own = folder / f"{node}.csv.zst", labels[labels.node == node]
        steps = detect(file).query(f"start >= {since}")
        incidents = Incidents(steps.start, list(zip(own.start, own.end, strict=True)))
        ours = incidents.judge(alarms_at(incidents.times, findings([file])))
        peer = incidents.judge((steps.predicted == "anomalous").to_numpy())
        records.append((ours.found, peer.found, ours.false_a_day, peer.false_a_day))
    found, peer_found, false, peer_false = np.mean(records, axis=0)
    targets.at_least(
        f"{name}: incidents found", 100 * found, round(100 * peer_found, 1) - 0.05, "%"
    )
    targets.at_most(f"{name}: false episodes a node-day", false, round(peer_false, 3) + 0.0005, "")


def main() -> None:
    targets = Targets()
    recorded(targets)
    if not SHARED.is_dir():
        print("no public data")
        targets.exit()
    injected(targets)
    m100(targets)
    gwdg(targets)
    nab(targets)
    for name in ("smd", "asd"):
        servers(name, targets)
    targets.exit()


if __name__ == "__main__":
    main()
