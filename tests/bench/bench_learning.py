"""Learning curves of vitals-learn from no labels, with the recorded labels as the person."""

import re
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import pandas as pd
from harness import HPAS, NODE, ROOT, Recording, Targets, shell

SEEDS = int(sys.argv[1]) if sys.argv[1:] else 5
BUDGETS = [6, 10, 20, 40, 60]
# No check knows a metric under such a name.
RENAME = "tscat --to csv | sed -E '/^time,/s/,([^,]*::)/,x_\\1/g'"


def score(options: str, answers: str, budget: int) -> float:
    learn = f"'{ROOT}/pipelines/learn' {options} --budget {budget} pool {answers} {answers}.model"
    test = f"tsfeat -m {answers}.model test | rfpredict -m {answers}.model | tsscore --to csv"
    found = re.findall(
        r"macro_f1,.*,([\d.]+)", shell(f"{learn}; [ ! -e {answers}.model ] || {test}")
    )
    return float(found[0]) if found else 0


def mean_curve(name: str, options: str, budgets: list[int], first: str = "/dev/null") -> Any:
    def curve(seed: int) -> dict[int, float]:
        shell(f"cp {first} {seed}.csv; rm -f {seed}.csv.model")
        return {n: score(f"{options} --seed {seed}", f"{seed}.csv", n) for n in budgets}

    with ThreadPoolExecutor(2) as pool:
        means = pd.DataFrame(pool.map(curve, range(SEEDS))).mean()
    print(f"  {name}: " + ", ".join(f"{n}: {f1:.3f}" for n, f1 in means.items()), flush=True)
    return means


def prepare(recording: Recording, title: str, classes: str = "", metrics: str = "cat") -> None:
    print(title)
    cut = f"{metrics} | tswin --trim {recording.trim} --drop '*per_core_*'"
    shell(f"""sed '{classes}' '{recording.labels}' >labels.csv
        {recording.samples("train")} | {cut} -o pool
        {recording.samples("test")} | {cut} | tslabel labels.csv -o test""")


def main() -> None:
    targets = Targets()
    oracle = "--oracle labels.csv"
    prepare(NODE, "node")
    mean_curve("margin", oracle, BUDGETS)
    mean_curve("random", f"{oracle} --strategy random", BUDGETS)
    mean_curve("every label", "--no-spread", [1], "labels.csv")
    if HPAS.directory.is_dir():
        prepare(HPAS, "hpas, three classes", "s/cachecopy/cpuoccupy/")
        targets.at_least("F1 from six answers", mean_curve("margin", oracle, [6])[6], 0.97, "")
        prepare(HPAS, "hpas")
        margin = mean_curve("margin", oracle, BUDGETS)
        mean_curve("random", f"{oracle} --strategy random", BUDGETS)
        every = mean_curve("every label", "--no-spread", [1], "labels.csv")[1]
        targets.at_least("F1 from 40 answers", margin[40], 0.93, "")
        targets.at_most("below every label at 60", every - margin[60], 0.01, "")
        prepare(HPAS, "hpas, with its metrics renamed", metrics=RENAME)
        guessed = mean_curve("margin", oracle, BUDGETS)
        plain = mean_curve("with no guesses", f"{oracle} --no-spread", BUDGETS)
        targets.at_most("mean loss by the guesses", (plain - guessed).mean(), 0.01, "")
    targets.exit()


main()
