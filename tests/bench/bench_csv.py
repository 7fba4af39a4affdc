"""Reading LDMS's CSV, beside pandas.read_csv. Ours also writes what it read, as frames."""

import pandas as pd
from fleet import SOURCES, Fleet
from harness import LARGEST, SCRATCH, Targets, best_seconds, command_seconds, shell


def race(what: str, files: list[str]) -> float:
    ours = command_seconds(f"for f in {' '.join(files)}; do tscat -j 1 $f >/dev/null; done")
    peer = best_seconds(lambda: [pd.read_csv(SCRATCH / file) for file in files], 3)
    megabytes = sum((SCRATCH / file).stat().st_size for file in files) / 1e6
    print(f"{what}, {megabytes:.0f} MB, on one thread: pandas {peer:.2f} s, vitals {ours:.2f} s")
    return peer / ours


def main() -> None:
    Fleet.of(LARGEST, 156, 120).write_store(SCRATCH / "fleet", 1488, 120)
    for source in SOURCES:
        for number, run in enumerate(LARGEST.runs("train")):
            rows = "2,$" if number else "1,$"
            shell(f"zstd -dc '{run}/{source}.zst' | sed '$d' | sed -n '{rows}p' >>{source}")
    targets = Targets()
    targets.at_least("faster", race(f"{LARGEST.name}, its runs in a row", SOURCES), 3)
    targets.at_least("faster", race("a fleet's store", [f"fleet/{s}" for s in SOURCES]), 3)
    targets.exit()


main()
