"""What the benchmarks share: the data, timing of whole processes, and targets."""

import io
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parents[2]
SHARED = Path(os.environ.get("VITALS_DATA", ROOT.parent / "shared" / "data"))
scratch_directory = tempfile.TemporaryDirectory()
SCRATCH = Path(scratch_directory.name)


@dataclass
class Recording:
    name: str
    directory: Path
    trim: int

    @property
    def labels(self) -> Path:
        return self.directory / "labels.csv"

    def runs(self, part: str) -> list[Path]:
        """The folders that each hold a meminfo, a vmstat and a procstat file."""
        return sorted(file.parent for file in (self.directory / part).rglob("meminfo.zst"))

    def samples(self, part: str) -> str:
        """A shell command that writes them, joined."""
        folders = shlex.join(map(str, self.runs(part)))
        return f'for r in {folders}; do tsjoin "$r"/*; done'

    def windows(self, part: str, options: str = "") -> str:
        cut = f"tswin --trim {self.trim} --drop 'per_core_*' {options}"
        return f"{self.samples(part)} | {cut} | tslabel {shlex.quote(str(self.labels))}"


NODE = Recording("node", ROOT / "tests" / "data" / "node", 20)
HPAS = Recording("ldms-hpas", SHARED / "ldms-hpas", 0)
LARGEST = HPAS if HPAS.directory.is_dir() else NODE


def shell(command: str, **environment: str) -> str:
    """Runs it in the scratch directory, and gives its output."""
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-ec", command],
        cwd=SCRATCH,
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        sys.exit(f"{command[-300:]}\nfailed:\n{done.stderr[-2000:]}")
    return done.stdout


def table(command: str, **environment: str) -> Any:
    """The rows that a shell command writes."""
    text = shell(f"{command} | tscat --to csv", **environment)
    return pd.read_csv(io.StringIO(text), low_memory=False)


def wide_table(command: str, **environment: str) -> Any:
    """Does the same where columns come and go, which one CSV table cannot hold."""
    lines = shell(f"{command} | tscat --to jsonl", **environment).splitlines()
    return pd.DataFrame(map(json.loads, lines)).fillna(np.nan).infer_objects()


def of_devices(signals: Any, name: str) -> Any:
    """A column for each device, from a table of `tssignal --detail`."""
    columns = [column for column in signals if column.endswith(f":{name}")]
    return signals[columns].rename(columns=lambda column: column.removesuffix(f":{name}"))


def quoted(paths: Iterable[Path]) -> str:
    return shlex.join(map(str, paths))


def findings(paths: Iterable[Path], options: str = "") -> Any:
    command = f"{quoted([ROOT / 'pipelines' / 'forensics'])} --to csv {options} {quoted(paths)}"
    rows = pd.read_csv(io.StringIO(shell(command, TZ="UTC")))
    return rows.astype({"start": float, "end": float})


def shared_seconds(spans: Any, start: float, end: float) -> Any:
    return (spans.end.clip(upper=end) - spans.start.clip(lower=start)).clip(lower=0)


def best_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def command_seconds(command: str, repeats: int = 5, **environment: str) -> float:
    return best_seconds(lambda: shell(command, **environment), repeats)


def usage(command: str, programs: list[str]) -> Any:
    """By program: its CPU `seconds`, and its peak of resident memory in `mib`."""
    pattern = rf"(?<![\w/.])({'|'.join(map(re.escape, programs))})(?= |$)"
    timed = re.sub(pattern, r"/usr/bin/time -a -o usage -f '\1 %U %S %M' \1", command)
    shell(f"rm -f usage; {timed}")
    runs = pd.read_csv(SCRATCH / "usage", sep=" ", names=["program", "user", "system", "kib"])
    runs = runs.assign(seconds=runs.user + runs.system, mib=runs.kib / 1024)
    return runs.groupby("program", sort=False).agg({"seconds": "sum", "mib": "max"})


def peak_mib(command: str, programs: list[str]) -> float:
    """The sum of the programs' peaks of resident memory, as if all came at once."""
    return float(usage(command, programs).mib.sum())


def score(predictions: str, metric: str = "macro_f1") -> float:
    """Of what a shell command writes."""
    row = shell(f"{predictions} | tsscore | tscat --where metric={metric} --to csv")
    return float(row.rsplit(",", 1)[1])


def has_instruction_set(level: str) -> bool:
    environment = os.environ | {"VITALS_CPU": level}
    return (
        subprocess.run(["tsfeat", "--list"], env=environment, capture_output=True).returncode == 0
    )


def real_series(recording: Recording, length: int, options: str = "") -> Any:
    """Every metric of windows that do not overlap, one series a row."""
    shell(
        recording.windows("train", f"-w {length} -s {length} {options}") + " --to csv >series.csv"
    )
    windows = pd.read_csv(SCRATCH / "series.csv", float_precision="round_trip")
    series = windows.filter(like="[").to_numpy(float).reshape(-1, length)
    return series[~np.isnan(series).any(axis=1)]


def save_windows(series: Any, name: str, metrics: int = 128, copies: int = 1) -> int:
    """Writes series as a stream of windows of metrics m0, m1, .... Returns how many it holds."""
    length = series.shape[1]
    windows = series[: len(series) // metrics * metrics].reshape(-1, metrics, length)
    samples = pd.DataFrame(windows.transpose(0, 2, 1).reshape(-1, metrics)).add_prefix("m")
    samples.to_csv(SCRATCH / "samples.csv", index=False)
    shell(f"tswin -w {length} -s {length} -o one samples.csv; tscat -o {name} {'one ' * copies}")
    return len(windows) * metrics * copies


class Targets:
    def __init__(self) -> None:
        self.missed = False

    def at_least(self, what: str, figure: float, target: float, unit: str = "x") -> None:
        self.judge(what, figure, f"{target:,g}{unit}", unit, figure >= target)

    def at_most(self, what: str, figure: float, target: float, unit: str = "x") -> None:
        self.judge(what, figure, f"at most {target:,g}{unit}", unit, figure <= target)

    def judge(self, what: str, figure: float, target: str, unit: str, met: bool) -> None:
        self.missed |= not met
        shown = f"{figure:,.0f}" if figure >= 1000 else f"{figure:.4g}"
        print(f"{what}: {shown}{unit} (target {target}: {'met' if met else 'MISSED'})")

    def exit(self) -> None:
        sys.exit(self.missed)
