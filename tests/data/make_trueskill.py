"""Writes expected/trueskill*.csv: made-up states, and what the trueskill package learns."""

import random
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "bench"))

from trueskill_peer import learn  # noqa: E402


def main() -> None:
    rng = random.Random(1)
    services = ["a", "b", "c", "d", "e"]
    rows, labels = [], []
    for _ in range(300):
        states = {name: rng.choice("0000123") for name in services if rng.random() < 0.9}
        rows.append(states)
        labels.append((states.get("a") == "2" or states.get("b") == "3") != (rng.random() < 0.05))
    table = ["label," + ",".join(services)]
    for states, label in zip(rows, labels, strict=True):
        table.append(f"{label:d}," + ",".join(states.get(name, "") for name in services))
    (HERE / "expected" / "trueskill_input.csv").write_text("\n".join(table) + "\n")
    beliefs = sorted(learn(rows, labels, backend="scipy").items())
    lines = [f"{name},{state},{mean!r},{sigma!r}\n" for (name, state), (mean, sigma) in beliefs]
    (HERE / "expected" / "trueskill.csv").write_text("".join(lines))


main()
