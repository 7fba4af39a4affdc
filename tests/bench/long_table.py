"""A made-up long table of the paper's shape: 1,521 nodes and 29 services, every 15 minutes."""

import sys
from typing import BinaryIO

import numpy as np

NODES, SERVICES, ROUNDS = 1521, 29, 122 * 96
START = 1554076800


def write(out: BinaryIO, rounds: int) -> None:
    """A node is drained, which one more service reports, while either of the first two is 2."""
    rng = np.random.default_rng(1)
    services = [f"sys::check{number:02}" for number in range(SERVICES)] + ["drained"]
    lines = [
        f"{START},r{node // 72:03}c{node // 4 % 18:02}s{node % 4:02},{service},0\n"
        for node in range(NODES)
        for service in services
    ]
    text = np.frombuffer(bytearray("".join(lines).encode()), np.uint8)
    blocks = text.reshape(NODES, -1)
    ends = np.cumsum([len(line) for line in lines[: len(services)]])
    stamps = np.ndarray(
        (NODES, len(services)), "S10", text, strides=(blocks.shape[1], int(ends[0]))
    )
    states = np.zeros((NODES, SERVICES), np.uint8)
    out.write(b"time,node,service,state\n")
    for round_ in range(rounds):
        stamps[:] = b"%d" % (START + 900 * round_)
        troubled = np.flatnonzero(states)
        states.flat[troubled[rng.random(len(troubled)) < 0.05]] = 0
        states.flat[rng.integers(states.size, size=4)] = rng.choice([2, 3], 4)
        blocks[:, ends[:-1] - 2] = states + ord("0")
        blocks[:, ends[-1] - 2] = (states[:, :2] == 2).any(axis=1) + ord("0")
        out.write(text.data)


if __name__ == "__main__":
    write(sys.stdout.buffer, int(sys.argv[1]))
