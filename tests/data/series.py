"""Series to compute expected features on: some from our recording, some made to be awkward."""

import gzip
import json
import subprocess
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

HERE = Path(__file__).parent
Series = tuple[str, Any]


def recorded(length: int, count: int, rng: Any) -> Iterator[Series]:
    """Stretches of metrics that vary, half of them differenced."""
    files = sorted((HERE / "node" / "train").glob("*.zst"))
    texts = (subprocess.check_output(["zstd", "-dc", file]) for file in files)
    table = pd.concat([pd.read_csv(BytesIO(text)).iloc[:, 6:] for text in texts], axis=1)
    while count > 0:
        column = table.columns[rng.integers(table.shape[1])]
        start = rng.integers(len(table) - length - 1)
        raw = table[column].to_numpy(float)[start : start + length + 1]
        samples = np.diff(raw) if count % 2 else raw[:-1]
        if length < 3 or np.ptp(samples) > 0:
            count -= 1
            yield f"{column} from row {start}{' differenced' * (count % 2 == 0)}", samples


def made_up(length: int, rng: Any) -> Iterator[Series]:
    spike = np.zeros(length)
    spike[length // 3] = 250
    yield "zeros", np.zeros(length)
    yield "sevens", np.full(length, 7.0)
    yield "tenths", np.full(length, 0.1)
    yield "noise", rng.normal(size=length)
    yield "walk", rng.normal(size=length).cumsum()
    yield "ties", rng.integers(-1, 3, length).astype(float)
    yield "fractional ties", rng.integers(0, 2, length) * 0.1
    yield "spike", spike
    yield "near 1e12", 1e12 + rng.integers(0, 5000, length)
    yield "ramp", np.arange(length) * 3.0 - 20


def save(name: str, features: list[str], cases: list[dict[str, Any]]) -> None:
    """A value of None is one that the peer does not define."""
    text = json.dumps({"features": features, "cases": cases})
    (HERE / "expected" / name).write_bytes(gzip.compress(text.encode(), mtime=0))
