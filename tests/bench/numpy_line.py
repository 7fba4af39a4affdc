"""The training line in pandas, vectorised NumPy and scikit-learn.

numpy_line.py LABELS TRIM MODEL RUN_FOLDER...
"""

import pickle
import re
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest, chi2
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

LENGTH, STEP = 60, 15
COUNTER = re.compile(
    r"pg|pswp|numa_|thp_|compact_|workingset_(?!nodes)|allocstall|zone_reclaim|slabs_|kswapd_"
    r"|pageoutrun|drop_|oom_|htlb_|unevictable_pgs|balloon_|swap_ra|swp|ksm_|cow_|zswp|direct_map"
    r"|nr_(dirtied|written|throttled|vmscan|foll_pin)|user|nice|sys|idle|iowait|irq|softirq|steal"
    r"|guest|hwintr|context_switches|processes"
)


def moments(x: Any) -> list[Any]:
    mean = x.mean(-1)
    centred = x - mean[..., None]
    square = centred * centred
    variance = square.mean(-1)
    skewness = (square * centred).mean(-1) / variance**1.5
    return [mean, np.sqrt(variance), skewness, (square * square).mean(-1) / variance**2 - 3]


def run_lengths(within: Any) -> Any:
    """At each place, how many in a row are true up to it."""
    total = within.cumsum(-1, dtype=np.int8)
    return total - np.maximum.accumulate(np.where(within, 0, total), -1)


def course(x: Any, steps: Any, sign: int) -> list[Any]:
    onward = sign * steps > 0
    turns = onward[..., :-1] & (sign * steps[..., 1:] < 0)
    mean_turn = (x[..., 1:-1] * turns).sum(-1) / turns.sum(-1)
    lengths = run_lengths(onward)
    ends = onward.copy()
    ends[..., :-1] &= ~onward[..., 1:]
    first = np.take_along_axis(x, np.arange(1, LENGTH) - lengths, -1)
    slopes = (x[..., 1:] - first) / (lengths + 1)
    return [
        turns.sum(-1),
        mean_turn,
        (sign * x > sign * mean_turn[..., None]).sum(-1),
        (sign * x > 0).mean(-1),
        run_lengths(sign * x > 0).max(-1),
        lengths.max(-1),
        np.nan_to_num(np.where(ends, slopes, -np.inf).max(-1), neginf=0),
        (slopes * ends).sum(-1) / np.maximum(ends.sum(-1), 1),
    ]


def mvts(x: Any) -> Any:
    """The 47 features of an array of windows by metrics by samples."""
    steps, weights = np.diff(x), np.arange(1.0, LENGTH + 1)
    whole, rising, falling = moments(x), course(x, steps, 1), course(x, steps, -1)
    first, second = x[..., : LENGTH // 2], x[..., LENGTH // 2 :]
    statistics: list[Any] = [np.min, np.max, np.mean, np.std, np.var, np.median]
    features = [x.min(-1), x.max(-1), np.median(x, -1), whole[1] ** 2, *whole, *rising, *falling]
    features += [abs(f(first, axis=-1) - f(second, axis=-1)) for f in statistics]
    features += [*moments(steps), *moments(np.gradient(x, axis=-1)), rising[0] + falling[0]]
    features += [x @ weights / weights.sum(), x @ weights**2 / (weights**2).sum()]
    features += [abs(steps).mean(-1), abs(np.diff(steps)).mean(-1), x[..., -1]]
    features += [x[..., -10:].sum(-1), x[..., -10:].mean(-1), (np.diff(np.sign(x)) != 0).sum(-1)]
    return np.stack(features, -1).reshape(len(x), -1)


def read_run(folder: Path) -> Any:
    tables = []
    for file in sorted(folder.glob("*.zst")):
        table = pd.read_csv(file, usecols=lambda name: not name.startswith("per_core_")).iloc[:-1]
        table.index = pd.MultiIndex.from_arrays([table["job_id"], table["#Time"].round(1)])
        tables.append(table.iloc[:, 6:][~table.index.duplicated()])
    return pd.concat(tables, axis=1, join="inner").astype(float)


def labelled_features(folders: list[str], labels: Any, trim: int) -> Iterator[tuple[Any, Any]]:
    for folder in folders:
        for job, table in read_run(Path(folder)).groupby(level=0):
            counters = [name for name in table if COUNTER.match(name)]
            table[counters] = table[counters].diff()
            table = table.iloc[1 + trim : len(table) - trim]
            windows = sliding_window_view(table.to_numpy(), LENGTH, axis=0)[::STEP]
            starts = table.index.get_level_values(1).to_numpy().round()[::STEP][: len(windows)]
            names = np.full(len(windows), "", object)
            for row in labels.itertuples():
                if "job" in labels:
                    names[:] = row.label if row.job == job else names
                else:
                    names[(starts >= row.start) & (starts + LENGTH <= row.end)] = row.label
            if (names != "").any():
                yield mvts(np.ascontiguousarray(windows[names != ""])), names[names != ""]


def load(folders: list[str], labels_file: str, trim: int) -> tuple[Any, Any]:
    warnings.simplefilter("ignore")
    labels = pd.read_csv(labels_file, keep_default_na=False)
    features, names = zip(*labelled_features(folders, labels, trim), strict=True)
    return np.concatenate(features), np.concatenate(names)


def main() -> None:
    features, names = load(sys.argv[4:], sys.argv[1], int(sys.argv[2]))
    usable = ~np.isnan(features).any(axis=0)
    forest = RandomForestClassifier(n_jobs=-1, random_state=0)
    model = make_pipeline(MinMaxScaler(), SelectKBest(chi2, k=2000), forest)
    model.fit(features[:, usable], names)
    Path(sys.argv[3]).write_bytes(pickle.dumps((usable, model)))


if __name__ == "__main__":
    main()
