"""A long table of the paper's size, piped in, reshaped and learnt on one core in flat memory."""

import os
import shlex
import sys

import long_table
from harness import SCRATCH, Targets, shell


def train(rounds: int) -> tuple[float, float]:
    """Gives the CPU seconds and the peak MiB."""
    maker = shlex.join([sys.executable, long_table.__file__, str(rounds)])
    core = min(os.sched_getaffinity(0))
    measured = f"/usr/bin/time -o used -f '%U %S %M' taskset -c {core}"
    shell(f"{maker} | {measured} trueexplain train --label drained -o model")
    user, system, kib = map(float, (SCRATCH / "used").read_text().split())
    lines = rounds * long_table.NODES * (long_table.SERVICES + 1)
    print(f"{lines:13,} lines: {user + system:5.1f} s of CPU, {kib / 1024:.0f} MiB")
    return user + system, kib / 1024


def main() -> None:
    _, short = train(long_table.ROUNDS // 100)
    _, whole = train(long_table.ROUNDS)
    strongest = shell("trueexplain show -m model --to csv").splitlines()[1:3]
    found = {line.rsplit(",", 4)[0] for line in strongest} & {"sys::check00,2", "sys::check01,2"}
    targets = Targets()
    targets.at_least(
        "memory at a hundredth of the size, over that at the whole", short / whole, 0.9
    )
    targets.at_least("planted causes that rank first", len(found), 2, "")
    targets.exit()


main()
