"""Writes nagios/: a made-up fortnight of eight nodes, and the spans in which they were drained."""

import random
from pathlib import Path

HERE = Path(__file__).resolve().parent / "nagios"
START, DAY, DAYS = 1772323200, 86400, 14
NODES = [f"n{number:02}" for number in range(1, 9)]
CAUSES = ["gpfs mount", "ib link", "memory"]
HARMLESS = ["backup", "load", "ntp"]


def main() -> None:
    rng = random.Random(1)
    lines = [(START, "LOG VERSION: 2.0"), (START, "This log is made up, by make_nagios_log.py")]
    drains = ["node,start,end,label", ",,,healthy"]

    def alert(time: int, node: str, service: str, state: str) -> None:
        lines.append((time, f"SERVICE ALERT: {node};{service};{state};HARD;3;made up"))

    for node in NODES:
        lines.append((START, f"CURRENT HOST STATE: {node};UP;HARD;1;made up"))
        for service in CAUSES + HARMLESS:
            lines.append((START, f"CURRENT SERVICE STATE: {node};{service};OK;HARD;1;made up"))
        for day in range(DAYS):
            begin = START + day * DAY + rng.randrange(7200, DAY // 2)
            end = begin + rng.randrange(3600, 8 * 3600)
            if rng.random() < 0.25:
                service = rng.choice(CAUSES)
                alert(begin - rng.randrange(1800, 5400), node, service, "WARNING")
                alert(begin, node, service, "CRITICAL")
                alert(end, node, service, "OK")
                drains.append(f"{node},{begin + rng.randrange(900)},{end},drained")
            elif rng.random() < 0.6:
                service = rng.choice(HARMLESS)
                alert(begin, node, service, rng.choice(["WARNING", "CRITICAL", "UNKNOWN"]))
                alert(end, node, service, "OK")
    lines.sort(key=lambda line: line[0])
    (HERE / "nagios.log").write_text("".join(f"[{time}] {text}\n" for time, text in lines))
    (HERE / "drains.csv").write_text("\n".join(drains) + "\n")


main()
