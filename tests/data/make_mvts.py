"""Writes expected/mvts.json.gz: the MVTS toolkit's features, and tsfresh's minimal set."""

import sys
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from series import HERE, Series, made_up, recorded, save
from tsfresh.feature_extraction import MinimalFCParameters, feature_calculators

sys.path.append(str(HERE.parent / "bench"))
from mvts_toolkit import FEATURES, toolkit_feature


def with_holes(length: int, rng: Any) -> Iterator[Series]:
    holes = rng.normal(size=length)
    holes[rng.random(length) < 0.3] = np.nan
    ends = rng.integers(0, 9, length).astype(float)
    ends[[0, -1]] = np.nan
    yield "holes", holes
    yield "missing ends", ends
    yield "all missing", np.full(length, np.nan)


def toolkit_values(samples: Any) -> Iterator[float | None]:
    filled = pd.Series(samples).interpolate(method="linear", limit_direction="both")
    for name in FEATURES:
        try:
            yield toolkit_feature(name, filled)
        except ValueError:  # too few samples
            yield np.nan


def main() -> None:
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(1)
    minimal = list(MinimalFCParameters())
    cases = []
    for length in (1, 2, 3, 7, 8, 11, 60, 61, 300):
        real = recorded(length, 100 if length == 60 else 6, rng)
        for name, samples in [*real, *made_up(length, rng), *with_holes(length, rng)]:
            values = list(toolkit_values(samples))
            values += [float(getattr(feature_calculators, f)(samples)) for f in minimal]
            cases.append({"name": name, "samples": samples.tolist(), "values": values})
    save("mvts.json.gz", [f"mvts_{name}" for name in FEATURES] + minimal, cases)


main()
