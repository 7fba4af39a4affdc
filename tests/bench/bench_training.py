"""The whole training line beside the same method in Python: time, memory and macro F1."""

import pickle
import shlex
import sys
from pathlib import Path

import numpy as np
import numpy_line
from harness import HPAS, LARGEST, SCRATCH, Targets, command_seconds, peak_mib, score
from sklearn.metrics import f1_score

TOOLS = ["tsjoin", "tswin", "tslabel", "tsfeat", "chisel", "rftrain"]


def peer_f1() -> float:
    usable, model = pickle.loads((SCRATCH / "peer.model").read_bytes())
    folders = [str(run) for run in LARGEST.runs("test")]
    features, names = numpy_line.load(folders, str(LARGEST.labels), LARGEST.trim)
    return float(
        f1_score(names, model.predict(np.nan_to_num(features[:, usable])), average="macro")
    )


def main() -> None:
    ours = LARGEST.windows("train") + " | tsfeat -f mvts | chisel -k 2000 | rftrain -o node.model"
    script = Path(__file__).resolve().with_name("numpy_line.py")
    arguments = [script, LARGEST.labels, LARGEST.trim, "peer.model", *LARGEST.runs("train")]
    peer = shlex.join(map(str, [sys.executable, *arguments]))
    judge = LARGEST.windows("test", "-m node.model") + " | tsfeat -m node.model"

    our_time, peer_time = command_seconds(ours, 7), command_seconds(peer, 3)
    our_memory, peer_memory = peak_mib(ours, TOOLS), peak_mib(peer, [sys.executable])
    f1 = score(judge + " | rfpredict -m node.model")
    print(f"{LARGEST.name}, from the compressed files to a saved model, on all CPUs")
    print(f"  Python {peer_time:6.2f} s {peer_memory:5.0f} MiB  macro F1 {peer_f1():.3f}")
    print(f"  vitals {our_time:6.2f} s {our_memory:5.0f} MiB  macro F1 {f1:.3f}")

    targets = Targets()
    targets.at_least("faster", peer_time / our_time, 10)
    targets.at_least("less memory", peer_memory / our_memory, 5)
    if LARGEST is HPAS:
        targets.at_least("macro F1", f1, 0.95, "")
    targets.exit()


main()
