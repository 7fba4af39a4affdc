"""How far tsfeat -f comprehensive agrees with tsfresh, calculator by calculator."""

import json
import warnings
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from typing import Any

import numpy as np
from harness import LARGEST, Targets, real_series, save_windows, shell
from tsfresh_peer import SETTINGS, agree, jostled, lost_in_rounding, tsfresh_values

LENGTHS = {1: 8, 2: 8, 3: 8, 7: 16, 60: 200, 61: 32, 256: 16, 1000: 4}  # series of each


def awkward(length: int, rng: Any) -> Any:
    spike = np.zeros(length)
    spike[length // 3] = 250
    ties, high = rng.integers(-1, 3, length), 1e12 + rng.integers(0, 5000, length)
    return np.array([np.full(length, 7.0), spike, ties, high])


def cases() -> Iterator[tuple[Any, dict[str, float]]]:
    """Real series, raw and differenced, of which a quarter are constant; and awkward ones."""
    rng = np.random.default_rng(0)
    for options in ("--counters none", ""):
        whole = real_series(LARGEST, 1000 if LARGEST.trim == 0 else 150, options)
        for length, count in LENGTHS.items():
            if length > whole.shape[1]:
                continue
            start = rng.integers(whole.shape[1] - length + 1)
            series = rng.permutation(whole[:, start : start + length])
            varies = np.ptp(series, axis=1) > 0
            parts = [series[varies][: count * 3 // 4], series[~varies][: count // 4]]
            series = np.concatenate([*parts, awkward(length, rng)])
            save_windows(series, "windows", len(series))
            row = json.loads(shell("tsfeat -f comprehensive --to jsonl windows"))
            ours: list[dict[str, float]] = [{} for _ in series]
            for column, value in row.items():
                metric, _, feature = column.partition("__")
                if feature:
                    ours[int(metric[1:])][feature] = np.nan if value is None else value
            yield from zip(series, ours, strict=True)


def judge(case: tuple[Any, dict[str, float]]) -> Counter[tuple[str, str]]:
    samples, ours = case
    others = cache(lambda name: jostled(samples, {name: SETTINGS[name]}, 12))
    verdicts: Counter[tuple[str, str]] = Counter()
    values = tsfresh_values(samples)
    for feature, theirs in values.items():
        calculator, verdict = feature.split("__")[0], "agree"
        if not agree(ours[feature], theirs):
            moved = np.array([other.get(feature, np.nan) for other in others(calculator)])
            near = np.abs(moved - theirs).max() * 100 > abs(ours[feature] - theirs)
            erratic = not np.isclose(moved, theirs, rtol=1e-3, atol=0, equal_nan=True).all()
            lost = lost_in_rounding(samples, feature, values)
            verdict = "noise" if near or erratic or lost else "differ"
        if verdict == "differ":
            print(f"  {feature} of {len(samples)} samples: {ours[feature]:.9g}, not {theirs:.9g}")
        verdicts[calculator, verdict] += 1
    return verdicts


def main() -> None:
    warnings.simplefilter("ignore")
    with ProcessPoolExecutor() as pool:
        counts = sum(pool.map(judge, list(cases())), Counter[tuple[str, str]]())
    verdicts = ("agree", "noise", "differ")
    print(f"{LARGEST.name}; noise is where tsfresh's own value moves as much by rounding alone")
    print(f"{'':56}" + "".join(f"{verdict:>8}" for verdict in verdicts))
    for name in sorted({calculator for calculator, _ in counts}):
        print(f"{name:56}" + "".join(f"{counts[name, verdict]:8}" for verdict in verdicts))
    same, noise, differ = (sum(n for key, n in counts.items() if key[1] == v) for v in verdicts)
    print(f"{'all':56}{same:8}{noise:8}{differ:8}")
    targets = Targets()
    targets.at_least("agreement, where not noise", 100 * same / (same + differ), 99.9, "%")
    targets.exit()


if __name__ == "__main__":
    main()
