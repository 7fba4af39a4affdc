"""Each trainer beside its peer, both with default settings: macro F1 on other runs, and time."""

import time
import warnings
from typing import Any

import numpy as np
import pandas as pd
from harness import HPAS, LARGEST, SCRATCH, Targets, command_seconds, score, shell
from lightgbm import LGBMClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import LinearSVC

PEERS = {
    "rftrain": RandomForestClassifier(n_jobs=-1, random_state=0),
    "gbtrain": LGBMClassifier(random_state=0, verbose=-1),
    "mlptrain": MLPClassifier(random_state=0),
    "svmtrain": LinearSVC(random_state=0),
}
# What the peers score on ldms-hpas with the MVTS toolkit's features and scikit-learn's selection.
OWN_LINE = {"rftrain": 0.971, "gbtrain": 0.988, "mlptrain": 0.898, "svmtrain": 0.909}


def labelled(name: str) -> Any:
    shell(f"tscat --to csv {name} >{name}.csv")
    table = pd.read_csv(SCRATCH / f"{name}.csv", float_precision="round_trip")
    return table[table.label.notna()]


def main() -> None:
    warnings.simplefilter("ignore")
    shell(LARGEST.windows("train") + " | tsfeat -f mvts | chisel -k 2000 -o train")
    shell("rftrain --trees 1 -o columns train")
    shell(LARGEST.windows("test", "-m columns") + " | tsfeat -m columns -o test")
    train, test = labelled("train"), labelled("test")
    names = train.filter(like="__").dropna(axis=1).columns
    scaler = MinMaxScaler().fit(train[names])
    known, unseen = (np.nan_to_num(scaler.transform(part[names])) for part in (train, test))
    print(f"{LARGEST.name}: {len(train)} labelled windows to train, {len(test)} to test")

    targets = Targets()
    for tool, peer in PEERS.items():
        start = time.perf_counter()
        peer.fit(known, train.label.to_numpy(str))
        peer_time = time.perf_counter() - start
        peer_f1 = f1_score(test.label.to_numpy(str), peer.predict(unseen), average="macro")
        our_time = command_seconds(f"{tool} -o model train", 2)
        f1 = score("rfpredict -m model test")
        print(f"  {type(peer).__name__:22} {peer_time:6.2f} s  macro F1 {peer_f1:.3f}")
        print(f"  {tool:22} {our_time:6.2f} s  macro F1 {f1:.3f}")
        if LARGEST is HPAS:
            targets.at_least(f"{tool} macro F1", f1, round(OWN_LINE[tool] - 0.02, 3), "")
        if tool == "gbtrain":
            targets.at_least("gbtrain faster", peer_time / our_time, 1.5)
    targets.exit()


main()
