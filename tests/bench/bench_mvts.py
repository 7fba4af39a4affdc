"""tsfeat -f mvts beside the MVTS toolkit, and beside its own scalar build. One thread."""

import warnings

import numpy as np
import pandas as pd
from harness import (
    LARGEST,
    Targets,
    best_seconds,
    command_seconds,
    has_instruction_set,
    real_series,
    save_windows,
)
from mvts_toolkit import FEATURES, toolkit_feature


def main() -> None:
    warnings.simplefilter("ignore")
    series = real_series(LARGEST, 60)
    series = np.random.default_rng(0).permutation(series[np.ptp(series, axis=1) > 0])
    count = save_windows(series, "windows", copies=max(1, 400_000 // len(series)))
    print(f"{count:,} series of 60 samples from {LARGEST.name}, none of them constant")

    sample = [pd.Series(samples) for samples in series[:200]]
    toolkit = best_seconds(lambda: [toolkit_feature(f, s) for s in sample for f in FEATURES], 3)
    toolkit /= len(sample)
    print(f"  toolkit   {toolkit * 1e6:9.2f} us a series")
    ours = {}
    for level in filter(has_instruction_set, ["scalar", "portable", "avx2", "avx512"]):
        ours[level] = command_seconds("tsfeat -j 1 windows >/dev/null", VITALS_CPU=level) / count
        print(f"  {level:9} {ours[level] * 1e6:9.2f} us a series, whole process")

    targets = Targets()
    best = list(ours.values())[-1]
    targets.at_least("against the toolkit", toolkit / best, 5000)
    targets.at_least("vector against scalar", ours["scalar"] / best, 3)
    targets.exit()


main()
