"""The ALBADross paper's setting: tsfresh's features, the best 2,000, a forest, a step of 15."""

import time

from harness import HPAS, LARGEST, Targets, peak_mib, score

TOOLS = ["tsjoin", "tswin", "tslabel", "tsfeat", "chisel", "rftrain"]


def main() -> None:
    train = LARGEST.windows("train") + " | tsfeat -f efficient | chisel | rftrain -o node.model"
    start = time.perf_counter()
    memory = peak_mib(train, TOOLS)
    print(f"{LARGEST.name}: trained in {time.perf_counter() - start:.1f} s and {memory:.0f} MiB")
    judge = LARGEST.windows("test", "-m node.model") + " | tsfeat -m node.model"
    f1 = score(judge + " | rfpredict -m node.model")

    targets = Targets()
    targets.at_least("2 GiB over the memory", 2048 / memory, 1)
    if LARGEST is HPAS:
        targets.at_least("macro F1", f1, 0.94, "")
    targets.exit()


main()
