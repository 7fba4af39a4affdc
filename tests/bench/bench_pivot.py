"""A tenth of the paper's long table: reshaping and learning it, beside pandas' read and pivot."""

import long_table
import pandas as pd
from harness import SCRATCH, Targets, best_seconds, command_seconds


def pivot() -> None:
    types = {"node": "category", "service": "category", "state": "int8"}
    table = pd.read_csv(SCRATCH / "long.csv", dtype=types)
    table.pivot(index=["time", "node"], columns="service", values="state")


def main() -> None:
    with (SCRATCH / "long.csv").open("wb") as file:
        long_table.write(file, long_table.ROUNDS // 10)
    reshaping = command_seconds("tsstates long.csv >/dev/null", 2)
    learning = command_seconds("trueexplain train --label drained -o model long.csv", 2)
    peer = best_seconds(pivot, 1)
    print(f"pandas, with categorical columns {peer:6.2f} s")
    print(f"tsstates                         {reshaping:6.2f} s")
    print(f"trueexplain train                {learning:6.2f} s")
    targets = Targets()
    targets.at_least("reshaping, faster", peer / reshaping, 5)
    targets.at_least("reshaping and learning, faster", peer / learning, 5)
    targets.exit()


main()
