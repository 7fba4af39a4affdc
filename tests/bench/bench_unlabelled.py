"""normtrain beside scikit-learn's IsolationForest, anomalies of unseen kinds, and reasons.

Everything is fitted on train/ and measured on test/.
"""

import io
import re
import shlex
from typing import Any

import numpy as np
import pandas as pd
from harness import HPAS, NODE, ROOT, Recording, Targets, shell
from sklearn.ensemble import IsolationForest

FALSE_ALARMS = 0.05
# Of vmstat's counters, these are about disks.
DISK = re.compile(r"pgpg|nr_dirtied|nr_written|.*[wW]rite|Dirty|nr_dirty::")


def table(command: str) -> Any:
    return pd.read_csv(io.StringIO(shell(f"{command} --to csv")), low_memory=False)


def report_found(name: str, labels: Any, alarms: Any) -> float:
    healthy = labels == "healthy"
    kinds = ", ".join(
        f"{k} {alarms[labels == k].mean():.3f}" for k in sorted(set(labels[~healthy]))
    )
    found = float(alarms[~healthy].mean())
    print(f"  {name}: found {found:.3f} ({kinds}), false alarms {alarms[healthy].mean():.3f}")
    return found


def at_rate(labels: Any, scores: Any) -> Any:
    """The alarms, with the threshold that gives these healthy rows the chosen rate."""
    return scores > np.quantile(scores[labels == "healthy"], 1 - FALSE_ALARMS, method="higher")


def isolation_forest(columns: str) -> None:
    train = table(f"tscat --where label=healthy --keep '{columns}' train").filter(like="__")
    test = table(f"tscat --keep '{columns}' test")
    usable = train.columns[np.isfinite(train).all() & np.isfinite(test[train.columns]).all()]
    forest = IsolationForest(random_state=0).fit(train[usable].to_numpy())
    scores = -forest.score_samples(test[usable].to_numpy())
    report_found(f"IsolationForest on {columns}, at 5%", test.label, at_rate(test.label, scores))


def detect() -> float:
    shell(f"normtrain --false-alarms {FALSE_ALARMS} -o normal train")
    rows = table("rfpredict -m normal test")
    found = report_found("normtrain at 5%", rows.label, at_rate(rows.label, rows.anomaly_score))
    report_found("normtrain at its own threshold", rows.label, rows.predicted == "anomalous")
    shell(f"tslabel --clear train | normtrain --false-alarms {FALSE_ALARMS} -o unlabelled")
    rows = table("rfpredict -m unlabelled test")
    alarms = at_rate(rows.label, rows.anomaly_score)
    report_found("normtrain on all windows with no labels, at 5%", rows.label, alarms)
    for columns in "*", "*__mvts_median":
        isolation_forest(columns)
    return found


def leave_each_class_out() -> None:
    for kind in sorted(set(table("tscat --keep label test").label) - {"healthy"}):
        shell(f"tscat --where 'label!={kind}' train | chisel -k 2000 | rftrain -o partial")
        for name, models in ("alone", "-m partial"), ("beside normtrain", "-m partial -m normal"):
            said = table(f"tscat --where label={kind} test | rfpredict {models}").predicted
            shares = ", ".join(f"{k} {v:.3f}" for k, v in said.value_counts(normalize=True).items())
            print(f"  {kind}, unseen by a forest {name}: {shares}")


def memory_share(metrics: Any) -> float:
    return float((metrics.str.contains("::meminfo|::vmstat") & ~metrics.str.match(DISK)).mean())


def explain_leaks(name: str, training: str) -> float:
    shell(f"{training} >model")
    rows = table("tsfeat -m model leaks | rfpredict -m model --explain 2")
    largest = rows.reason2.where(rows.effect2 > rows.effect1, rows.reason1)
    print(
        f"  {name}, {len(rows)} memleak windows: a memory metric leads in "
        f"{memory_share(rows.reason1):.3f}, "
        f"and has the largest effect in {memory_share(largest):.3f}"
    )
    return memory_share(rows.reason1)


def measure(recording: Recording, targets: Targets) -> None:
    print(recording.name)
    shell(f"{recording.windows('train')} | tsfeat -o train")
    shell(f"{recording.windows('test')} | tsfeat | tscat --where 'label!=' -o test")
    found = detect()
    leave_each_class_out()
    shell(f"{recording.windows('test')} | tscat --where label=memleak -o leaks")
    recipe = [str(ROOT / "pipelines" / "train"), f"--trim={recording.trim}", str(recording.labels)]
    led = min(
        explain_leaks("forest", "chisel -k 2000 train | rftrain"),
        explain_leaks("boosted trees", "chisel -k 2000 train | gbtrain"),
        explain_leaks("vitals-train", f"{recording.samples('train')} | {shlex.join(recipe)}"),
    )
    if recording is HPAS:
        targets.at_least("anomalous windows found at 5% false alarms", found, 0.9, "")
    targets.at_least("memleak windows that a memory metric leads", led, 0.9, "")


def main() -> None:
    targets = Targets()
    for recording in HPAS, NODE:
        if recording.directory.is_dir():
            measure(recording, targets)
    targets.exit()


main()
