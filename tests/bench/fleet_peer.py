"""The live line in pandas, tsfresh and scikit-learn."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from fleet import SOURCES
from numpy.lib.stride_tricks import sliding_window_view
from numpy_line import COUNTER, LENGTH, STEP
from sklearn.ensemble import RandomForestClassifier
from tsfresh import extract_features
from tsfresh.feature_extraction.settings import from_columns


def usable(features: Any) -> Any:
    """scikit-learn takes NaN, but nothing that a 32-bit float cannot hold."""
    return features.clip(-1e38, 1e38)


def train(features: Any, labels: Any) -> Any:
    return RandomForestClassifier(random_state=0).fit(usable(features), labels)


def read_store(store: Path, metrics: list[str]) -> Any:
    tables = []
    for source in SOURCES:
        table = pd.read_csv(store / source)
        table.index = pd.MultiIndex.from_arrays([table["ProducerName"], table["#Time"].round()])
        tables.append(table.add_suffix(f"::{source}"))
    return pd.concat(tables, axis=1, join="inner")[metrics].astype(float)


def predict(store: Path, forest: Any) -> list[str]:
    """For each node in turn, each window's class."""
    columns = list(forest.feature_names_in_)
    settings = from_columns(columns)
    counters = [name for name in settings if COUNTER.match(name)]
    windows = []
    for _, samples in read_store(store, list(settings)).groupby(level=0):
        samples[counters] = samples[counters].diff()
        slid = sliding_window_view(samples.to_numpy()[1:], LENGTH, axis=0)[::STEP]
        windows.append(slid.transpose(0, 2, 1).reshape(-1, len(settings)))
    table = pd.DataFrame(np.concatenate(windows), columns=list(settings))
    table["window"] = table.index // LENGTH
    features = extract_features(
        table,
        column_id="window",
        kind_to_fc_parameters=settings,
        n_jobs=0,
        disable_progressbar=True,
    )
    return list(forest.predict(usable(features[columns])))
