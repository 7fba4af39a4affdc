"""rftrain, gbtrain and rfpredict beside scikit-learn and LightGBM, on 2,000 columns and all CPUs.

The rows are real windows. To make more than the recording has, each is drawn again and moved a
random part of the way towards others of its class, so that no two are equal. The peers hold their
rows in memory as float32, which they like best; ours read a file, and write the model.
BENCH_LARGE=1 adds 100,000 rows and the memory for 500,000, which take minutes and 10 GB of disk.
"""

import io
import os
import subprocess
import zlib
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

import msgpack
import numpy as np
import pandas as pd
from harness import LARGEST, SCRATCH, Targets, best_seconds, command_seconds, score, shell
from lightgbm import LGBMClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score

LARGE = bool(os.environ.get("BENCH_LARGE"))
POOL = 100_000


def windows(name: str) -> tuple[Any, Any]:
    table = pd.read_csv(io.StringIO(shell(f"tscat --where label!= --to csv {name}")))
    return np.nan_to_num(table.filter(like="__").to_numpy(float)), table.label.to_numpy(str)


def drawn(values: Any, labels: Any, count: int) -> Iterator[tuple[Any, Any]]:
    rng = np.random.default_rng(0)
    if count <= len(labels):
        chosen = np.sort(rng.choice(len(labels), count, replace=False))
        yield values[chosen], labels[chosen]
        return
    for done in range(0, count, 1000):
        own = rng.choice(len(labels), min(1000, count - done))
        other = own.copy()
        for name in np.unique(labels):
            alike = labels[own] == name
            other[alike] = rng.choice(np.flatnonzero(labels == name), alike.sum())
        step = 0.2 * rng.random((len(own), 1)) * (values[other] - values[own])
        yield values[own] + step, labels[own]


def write_frames(parts: Iterator[tuple[Any, Any]], width: int, file: IO[bytes]) -> None:
    columns = [["label", "text", "key"]] + [[f"c{i}", "double", "value"] for i in range(width)]
    data = msgpack.packb({"vitals": 1, "kind": "features", "recipe": {}, "columns": columns})
    file.write(data)
    crc, rows = zlib.crc32(data), 0
    for values, labels in parts:
        for row, label in zip(values, labels, strict=True):
            data = msgpack.packb([str(label), row.tobytes()])
            file.write(data)
            crc, rows = zlib.crc32(data, crc), rows + 1
    file.write(msgpack.packb({"end": rows, "crc32": crc}))


def save(name: str, values: Any, labels: Any, count: int) -> tuple[Any, Any]:
    """Writes that many rows as a file of features, and returns them as the peers want them."""
    with open(SCRATCH / name, "wb") as file:
        write_frames(drawn(values, labels, count), values.shape[1], file)
    parts = [(rows.astype(np.float32), names) for rows, names in drawn(values, labels, count)]
    return np.concatenate([p[0] for p in parts]), np.concatenate([p[1] for p in parts])


def gib_to_train(values: Any, labels: Any, count: int) -> float:
    command = ["/usr/bin/time", "-o", "peak", "-f", "%M", "rftrain", "-o", "model"]
    with subprocess.Popen(command, cwd=SCRATCH, stdin=subprocess.PIPE) as trainer:
        assert trainer.stdin
        write_frames(drawn(values, labels, count), values.shape[1], trainer.stdin)
    return int((SCRATCH / "peak").read_text()) / 2**20


def main() -> None:
    shell(LARGEST.windows("train") + " | tsfeat -f mvts | chisel -k 2000 -o selected")
    shell("rftrain --trees 1 -o columns selected")
    shell(LARGEST.windows("test", "-m columns") + " | tsfeat -m columns -o others")
    known, unseen = windows("selected"), windows("others")
    test, truth = save("test", *unseen, len(unseen[1]))
    targets = Targets()

    def race(peer: Any, command: str, rows: tuple[Any, Any], repeats: int, target: float) -> float:
        """Returns our macro F1 on other runs, less the peer's."""
        peer_time = best_seconds(partial(peer.fit, *rows), repeats)
        our_time = command_seconds(f"{command} -o model train", 2 * repeats + 1)
        peer_f1 = f1_score(truth, peer.predict(test), average="macro")
        f1 = score("rfpredict -m model test")
        print(f"{LARGEST.name}, {len(rows[1]):,} rows, {peer.n_estimators} trees or rounds")
        print(f"  {type(peer).__name__:22} {peer_time:7.3f} s  macro F1 {peer_f1:.3f}")
        print(f"  {command:22} {our_time:7.3f} s  macro F1 {f1:.3f}")
        targets.at_least("faster", peer_time / our_time, target)
        return float(f1 - peer_f1)

    def gap_with_seed(seed: int, rows: tuple[Any, Any]) -> float:
        peer = RandomForestClassifier(n_jobs=-1, random_state=seed).fit(*rows)
        f1 = score(f"rftrain --seed {seed} -o other train && rfpredict -m other test")
        return f1 - float(f1_score(truth, peer.predict(test), average="macro"))

    forest = RandomForestClassifier(n_jobs=-1, random_state=0)
    for count in [100_000] * LARGE + [10_000, 1100]:
        rows = save("train", *known, count)
        if count == 10_000:
            race(LGBMClassifier(n_estimators=10, verbose=-1), "gbtrain --trees 10", rows, 1, 1.5)
        gap = race(forest, "rftrain", rows, 3 if count == 1100 else 1, 20)
        if count == 1100:  # where the seed moves either score by more than the target allows
            gap = (gap + sum(gap_with_seed(seed, rows) for seed in range(1, 5))) / 5
        targets.at_least("macro F1, less the peer's", gap, -0.01, "")

    pool, _ = save("pool", *unseen, POOL)
    peer_time = best_seconds(partial(forest.predict_proba, pool), 3)
    our_time = command_seconds("rfpredict -m model pool >/dev/null")
    print(f"predicting {POOL:,} rows with the last forests")
    print(f"  scikit-learn {peer_time:.3f} s, from memory; rfpredict {our_time:.3f} s, from a file")
    targets.at_least("faster", peer_time / our_time, 5)
    if LARGE:
        gib = gib_to_train(*known, 500_000)
        print(f"rftrain on 500,000 rows from a pipe: {gib:.2f} GiB")
        targets.at_least("memory to spare below 3 GiB", 3 - gib, 0, " GiB")
    targets.exit()


main()
