"""score_week.py FOLDER: holds the findings and the jobs' reports to simulate_week.py's truth.

It prints: the planted causes, those that are exactly one incident, the other incidents, the jobs
that failed or were slowed, and those with the right party blamed. Misses go to standard error.
"""

import csv
import io
import subprocess
import sys
from pathlib import Path

folder = Path(sys.argv[1])
logs = [folder / name for name in ("store.csv", "sacct.txt", "syslog")]
VERDICTS = {
    "rack": {"reboot", "no-data"},
    "server": {"hung-io"},
    "dead": {"no-data"},
    "offender": {"hardware-error"},
    "crash": {"job-crash"},
    "leak": {"memory-leak", "oom-kill"},
    "neighbour": {"cpu-contention"},
    "straggler": {"overheating", "anomalous"},
}


def rows_of(*command):
    text = subprocess.run([*command, "--to", "csv"], check=True, stdout=subprocess.PIPE, text=True)
    return list(csv.DictReader(io.StringIO(text.stdout)))


def planted(name):
    return list(csv.DictReader(io.StringIO((folder / name).read_text())))


def incidents_of(cause):
    return {
        row["incident"]
        for row in findings
        if row["predicted"] in VERDICTS[cause["cause"]]
        and row["node"] in cause["nodes"].split()
        and float(row["start"]) < float(cause["end"]) + 60
        and float(row["end"]) > float(cause["start"])
    }


findings, causes, jobs = rows_of("tsfindings", *logs), planted("causes.csv"), planted("blame.csv")
found = [incidents_of(cause) for cause in causes]
whole = 0
for cause, own in zip(causes, found, strict=True):
    is_whole = len(own) == 1 and sum(bool(own & other) for other in found) == 1
    whole += is_whole
    if not is_whole:
        print(f"{cause['cause']} at {cause['start']} is in {sorted(own)}", file=sys.stderr)
others = {row["incident"] for row in findings} - set().union(*found)

right = 0
for job in jobs:
    (report,) = rows_of("tsjob", job["job"], *logs)
    right += report["cause"] == job["party"]
    if report["cause"] != job["party"]:
        print(f"{job['fault']}, of the {job['party']}: {report['summary']}", file=sys.stderr)
print(len(causes), whole, len(others), len(jobs), right)
