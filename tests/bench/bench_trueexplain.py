"""trueexplain beside the trueskill package for speed, and beside scikit-learn for accuracy."""

import io
import warnings
from typing import Any

import m100
import numpy as np
import pandas as pd
from harness import SCRATCH, SHARED, Targets, best_seconds, command_seconds, shell
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import LeaveOneGroupOut, StratifiedKFold, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier
from trueskill_peer import learn

SOYBEAN = SHARED / "categorical" / "soybean.arff"
PEERS = {
    "tree": DecisionTreeClassifier(random_state=0),
    "forest": RandomForestClassifier(random_state=0),
    "linear SVM": LinearSVC(random_state=0),
    "kNN": KNeighborsClassifier(),
    "RBF SVM": SVC(),
}


def speed(targets: Targets) -> None:
    rows, peer_rows = 1_000_000, 1000
    rng = np.random.default_rng(1)
    states = rng.choice(np.array([0, 2, 3], np.int8), (rows, 29), p=[0.96, 0.02, 0.02])
    table = pd.DataFrame(states).add_prefix("s")
    few = table[:peer_rows].astype(str).to_dict("records")
    table["label"] = ((states[:, :3] == 2).any(axis=1) ^ (rng.random(rows) < 0.01)).astype(int)
    table.to_csv(SCRATCH / "wide.csv", index=False)
    faults = [bool(label) for label in table.label[:peer_rows]]
    peer = best_seconds(lambda: learn(few, faults), 2) / peer_rows
    print(f"29 services; the trueskill package, from memory: {peer * 1e6:,.0f} us a row")
    for name, options in ("--plain", "--plain"), ("the default", ""):
        ours = command_seconds(f"trueexplain train {options} -o model wide.csv", 3) / rows
        targets.at_least(f"{name}, from CSV, {ours * 1e6:.2f} us a row; faster", peer / ours, 1000)


def drains(targets: Targets, table: Any, title: str) -> None:
    truth = table[m100.LABEL] == 1
    states = table.drop(columns=["timestamp", "node", m100.LABEL])
    one_hot = pd.get_dummies(states.astype("category")).to_numpy(float)
    folds = m100.by_node(table)
    peers = {
        name: m100.f1(
            truth, cross_val_predict(peer, one_hot, truth, groups=table.node, cv=LeaveOneGroupOut())
        )
        for name, peer in PEERS.items()
    }
    ours, rule = folds.f1(), m100.f1(truth, (states == 2).any(axis=1))
    figures = {"trueexplain": ours, "--plain": folds.f1("--plain"), "any CRITICAL": rule} | peers
    print(f"\nm100, {title}: pooled F1 with each node left out, {m100.onsets(table).sum()} drains")
    print("  " + ", ".join(f"{name} {figure:.3f}" for name, figure in figures.items()))
    targets.at_least("above the best of scikit-learn", ours - max(peers.values()), 1e-4, "")
    targets.at_least("above the rule", ours - rule, -0.01, "")


def soybean(targets: Targets) -> None:
    lines = [line for line in SOYBEAN.read_text().splitlines() if line[:1].strip(" %@")]
    table = pd.read_csv(io.StringIO("\n".join(lines)), header=None, dtype=str, na_filter=False)
    table = table.map(str.strip).add_prefix("a").rename(columns={"a35": "label"})
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    one_hot = pd.get_dummies(table.drop(columns="label"))
    forest = (
        cross_val_predict(PEERS["forest"], one_hot, table.label, cv=folds) == table.label
    ).mean()
    right = 0
    for train, test in folds.split(table, table.label):
        table.iloc[train].to_csv(SCRATCH / "train.csv", index=False)
        table.iloc[test].to_csv(SCRATCH / "test.csv", index=False)
        out = shell("trueexplain train train.csv | trueexplain predict -m - --to csv test.csv")
        found = pd.read_csv(io.StringIO(out))
        right += (found.label == found.predicted).sum()
    print(f"\nsoybean, 10-fold accuracy: trueexplain {right / len(table):.3f}, forest {forest:.3f}")
    targets.at_least("above the forest", right / len(table) - forest, -0.02, "")


def main() -> None:
    warnings.filterwarnings("ignore", "The least populated class")
    targets = Targets()
    speed(targets)
    if m100.DIRECTORY.is_dir():
        table = m100.load()
        drains(targets, table, "all services")
        drains(targets, table.drop(columns=m100.NEAR_LABEL), f"without {m100.NEAR_LABEL}")
    if SOYBEAN.is_file():
        soybean(targets)
    targets.exit()


main()
