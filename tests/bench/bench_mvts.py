"""tsfeat -f mvts beside the MVTS toolkit, and beside its own scalar build. One thread."""

import warnings

import pandas as pd
from feature_timing import Workload
from harness import Targets, best_seconds, has_instruction_set
from mvts_toolkit import FEATURES, toolkit_feature


def main() -> None:
    warnings.simplefilter("ignore")
    work = Workload(400_000)
    sample = [pd.Series(samples) for samples in work.series[:200]]
    toolkit = best_seconds(lambda: [toolkit_feature(f, s) for s in sample for f in FEATURES], 3)
    toolkit /= len(sample)
    print(f"  toolkit   {toolkit * 1e6:9.2f} us a series")
    ours = {}
    for level in filter(has_instruction_set, ["scalar", "portable", "avx2", "avx512"]):
        ours[level] = work.seconds("-j 1 -f mvts", 5, VITALS_CPU=level)
        print(f"  {level:9} {ours[level] * 1e6:9.2f} us a series, whole process")

    targets = Targets()
    best = list(ours.values())[-1]
    targets.at_least("against the toolkit", toolkit / best, 5000)
    targets.at_least("vector against scalar", ours["scalar"] / best, 3)
    targets.exit()


main()
