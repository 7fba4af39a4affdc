"""Times tsfeat on real series of 60 samples that are not constant."""

import csv
from typing import Any

import numpy as np
import pandas as pd
from harness import LARGEST, SCRATCH, command_seconds, real_series, save_windows, shell

METRICS = 32


class Workload:
    def __init__(self, least_count: int) -> None:
        series = real_series(LARGEST, 60)
        self.series = np.random.default_rng(0).permutation(series[np.ptp(series, axis=1) > 0])
        copies = -(-least_count // len(self.series))
        self.count = save_windows(self.series, "windows", METRICS, copies)
        print(f"{self.count:,} series of 60 samples from {LARGEST.name}, none of them constant")

    def table(self, count: int) -> Any:
        """The first series, as the Python packages take them."""
        some = self.series[:count]
        return pd.DataFrame({"id": np.repeat(np.arange(len(some)), 60), "x": some.ravel()})

    def seconds(self, options: str, repeats: int = 3, **environment: str) -> float:
        """A series, for the whole process."""
        command = f"tsfeat {options} windows >/dev/null"
        return command_seconds(command, repeats, **environment) / self.count

    def selection_seconds(self, features: list[str]) -> float:
        names = (f"m{i}__{feature}\n" for i in range(METRICS) for feature in features)
        (SCRATCH / "wanted").write_text("".join(names))
        return self.seconds("-j 1 --select wanted")


def features_of(sets: str) -> list[str]:
    rows = csv.DictReader(shell(f"tsfeat --list -f {sets} --to csv").splitlines())
    return [row["feature"] for row in rows]
