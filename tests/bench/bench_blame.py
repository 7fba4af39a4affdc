"""Incidents and blame on simulated weeks of 128 nodes. The rules were set on seed 1."""

import numpy as np
from harness import ROOT, Targets, shell

SEEDS = range(2, 7)


def main() -> None:
    cli = ROOT / "tests" / "cli"
    sums = np.zeros(5, dtype=int)
    for seed in SEEDS:
        shell(f"python3 {cli}/simulate_week.py {seed} week")
        *misses, counts = shell(f"python3 {cli}/score_week.py week 2>&1").splitlines()
        print(f"seed {seed}: {counts}", *misses, sep="\n  ")
        sums += np.array(counts.split(), dtype=int)
    causes, whole, others, jobs, right = map(int, sums)
    print(f"{whole} of {causes} causes, {others} other incidents, {right} of {jobs} jobs")
    targets = Targets()
    targets.at_least("causes that are one incident", whole / causes, 1, "")
    targets.at_most("other incidents over the causes", others / causes, 0.1, "")
    targets.at_least("jobs with the right party", right / jobs, 0.95, "")
    targets.exit()


if __name__ == "__main__":
    main()
