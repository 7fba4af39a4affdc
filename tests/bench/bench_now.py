"""vitals-check beside gpucm and gpumedic, on an overloaded node, and the size of a day's history.

All three read the same eight GPUs from the tests' stand-in for NVIDIA's library.

The day is a recording of real work, repeated, with its changing values scaled from 2 to 128 cores
and jittered by a tenth. Eight GPUs, four jobs, two ports and the tables of users are added, with
values drawn anew for each sample.
"""

import csv
import io
import os
import shlex
import shutil
import subprocess
import time
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from harness import ROOT, SCRATCH, Targets, best_seconds, shell, table

PEERS = ROOT / "build" / "gpu-checkers"
CHECK = [str(ROOT / "pipelines" / "check"), "--history", str(SCRATCH / "history")]
GPUCM = [
    *(str(PEERS / "bin" / "health_checks"), "check-nvidia-smi", "bench", "nagios"),
    *("--log-folder", str(SCRATCH), "--sink", "do_nothing", "--gpu_temperature_threshold", "88"),
    *("-c", "gpu_num", "-c", "gpu_temperature", "-c", "ecc_uncorrected_volatile_total"),
    *("-c", "clock_freq", "-c", "row_remap"),
]
GPUMEDIC = [str(PEERS / "bin" / "gpumedic"), "scan", "--collector", "nvml", "--expect-gpus", "8"]
FAULTS = {
    "a GPU at 96 degrees": ["3 celsius 96", "3 reasons 0x48"],
    "an uncorrected error": ["5 uncorrected 2"],
    "a remap that waits": ["5 pending 1"],
    "a lost GPU": ["7 lost 1"],
    "a GPU too few": ["* count 7"],
    "a power brake": ["2 reasons 0x88", "2 megahertz 495"],
    "half of the lanes": ["6 lanes 8"],
    "two NVLinks down": ["1 nvlinks 16"],
}
LOOK_ALIKES = {
    "healthy": [],
    "at the power cap": ["* reasons 4", "* megahertz 1600"],
    "an idle GPU": ["1 reasons 1", "1 busy 0", "1 megahertz 345"],
    "a few corrected errors": ["4 corrected 3"],
}
DAY, HALF_HOURS = 17280, 48


def alarms(command: list[str]) -> bool:
    return subprocess.run(command, capture_output=True, check=False).returncode != 0


def set_gpus(lines: list[str]) -> None:
    healthy = (ROOT / "tests" / "data" / "healthy_gpus").read_text()
    (SCRATCH / "gpus").write_text(healthy + "".join(f"{line}\n" for line in lines))


def compare_cases(targets: Targets) -> None:
    commands = {"vitals": CHECK, "gpucm": GPUCM, "gpumedic": GPUMEDIC}
    right = dict.fromkeys(commands, 0)
    for case, lines in (FAULTS | LOOK_ALIKES).items():
        set_gpus(lines)
        found = [name for name, command in commands.items() if alarms(command)]
        print(f"{case}: an alarm from {', '.join(found) or 'none'}")
        for name in commands:
            right[name] += (name in found) == (case in FAULTS)
    print("right:", right)
    targets.at_least(
        "cases right over the best peer's", right.pop("vitals") / max(right.values()), 1
    )


def time_answers(targets: Targets) -> None:
    set_gpus([])
    watch = [str(word) for word in (ROOT / "pipelines" / "watch", "/proc", *CHECK[1:])]
    with subprocess.Popen(watch, stdout=subprocess.DEVNULL) as process:
        try:
            time.sleep(12)
            basis = shell(f"{shlex.join(CHECK)} --to csv | tscat --print basis").strip()
            ours, gpucm, gpumedic = (
                best_seconds(partial(alarms, command), 10) for command in (CHECK, GPUCM, GPUMEDIC)
            )
        finally:
            process.terminate()
    shutil.rmtree(SCRATCH / "history")
    print(f"gpucm {1000 * gpucm:.0f} ms, gpumedic {1000 * gpumedic:.0f} ms")
    targets.at_most(f"an answer from the {basis}", 1000 * ours, 50, " ms")
    targets.at_least("the faster peer's time over that", min(gpucm, gpumedic) / ours, 2)


def overload(targets: Targets) -> None:
    workers = str(4 * (os.cpu_count() or 1))
    spin = ["tsinject", "--seconds", "20", "--workers", workers, "--name", "hog", "spin"]
    with subprocess.Popen(spin, stdout=subprocess.DEVNULL):
        time.sleep(10)
        began = time.monotonic()
        screen = subprocess.run(CHECK, capture_output=True, text=True, check=False).stdout
        seconds = time.monotonic() - began
    print(screen)
    is_right = screen.startswith("WARNING: cpu-contention") and "DISK/s\nhog " in screen
    targets.at_most("an answer with no watch, overloaded", seconds, 3, " s")
    targets.at_least("with the right verdict and hog", is_right, 1, "")


def large_day() -> Any:
    random = np.random.default_rng(26)
    work = ROOT / "tests" / "data" / "faults" / "work-1" / "tsproc.zst"
    recorded = table(f"tscat --drop 'per_core_*' {work}").iloc[::5]
    again = np.arange(DAY) % (len(recorded) - 1)
    day = {}
    for name, column in recorded.items():
        values = column.to_numpy()
        day[name] = values[again]
        if values.dtype.kind in "iuf" and column.nunique() > 2 and "_pid" not in str(name):
            counts = column.is_monotonic_increasing
            scaled = (np.diff(values) if counts else values)[again] * random.uniform(58, 70, DAY)
            day[name] = (scaled.cumsum() if counts else scaled).round(
                3 * (values.dtype.kind == "f")
            )
    day["time"] = 1800000000 + 5 * np.arange(DAY)
    for device, count, gauges, counters in (("gpu", 8, 6, 0), ("job", 4, 3, 6), ("ib", 2, 0, 4)):
        for number in range(count):
            for i in range(gauges):
                day[f"{device}{number}:gauge{i}"] = random.integers(600, 700, DAY)
            for i in range(counters):
                day[f"{device}{number}:counter{i}"] = random.integers(0, 10**8, DAY).cumsum()
    for i in range(36):
        day[f"usage{i}"] = random.integers(0, 1000, DAY) / 64
    return pd.DataFrame(day)


def store_slowly(rows: list[list[str]], command: str) -> None:
    """Each row is flushed by itself, as under a watch."""
    with subprocess.Popen(
        command, shell=True, cwd=SCRATCH, stdin=subprocess.PIPE, text=True
    ) as store:
        assert store.stdin
        for row in rows:
            csv.writer(store.stdin).writerow(row)
            store.stdin.flush()
            time.sleep(0.001)


def size_day(targets: Targets) -> None:
    large_day().to_csv(SCRATCH / "day.csv", index=False, float_format="%.15g")
    shell("tscheck --detail --to csv -o verdicts.csv day.csv")
    for name, file in ("samples", "day.csv"), ("verdicts", "verdicts.csv"):
        header, *rows = csv.reader(io.StringIO((SCRATCH / file).read_text()))
        for start in range(0, DAY, DAY // HALF_HOURS):
            own = rows[start : start + DAY // HALF_HOURS]
            store_slowly([header, *own], f"tsstore --name {name} day >/dev/null")
    size = sum(file.stat().st_size for file in (SCRATCH / "day").iterdir())
    targets.at_most("a day of history of 128 cores", size / 1e6, 20, " MB")


def main() -> None:
    requirements = ROOT / "tests" / "bench" / "requirements" / "gpu-checkers.txt"
    subprocess.run([ROOT / ".ci" / "venv", PEERS, requirements], check=True)
    shell(f"cc -shared -fPIC -o libnvidia-ml.so.1 {ROOT / 'tests' / 'cli' / 'fake_nvml.c'}")
    (SCRATCH / "site.rules").write_text("expect gpus 8\n")
    os.environ.update(
        LD_LIBRARY_PATH=str(SCRATCH), FAKE_NVML=str(SCRATCH / "gpus"), VITALS_RULES_DIR=str(SCRATCH)
    )
    targets = Targets()
    for part in compare_cases, time_answers, overload, size_day:
        part(targets)
    targets.exit()


if __name__ == "__main__":
    main()
