"""What `vitals-watch /proc` costs on a node of 1,000 processes, beside atop and node_exporter.

All its processes count. Memory is the proportional set, in which a shared page counts once.

Each watch runs at the same time as the peers, but not with the other, whose pages it would share.
The start is left out, and so is the client that scrapes node_exporter.
Both peers do less than by default, so as to leave the machine alone: atop does not turn on process
accounting, and node_exporter does not ask systemd.
"""

import ctypes
import http.client
import os
import re
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from harness import ROOT, SCRATCH, Targets

PROCESSES, WAKING = 1000, 20
WARM_UP, SECONDS = 5, int(os.environ.get("SAMPLING_SECONDS", "60"))
Process = subprocess.Popen[bytes]


def start(
    stack: ExitStack,
    *command: str | Path,
    stdin: IO[bytes] | int | None = subprocess.DEVNULL,
    stdout: IO[bytes] | int = subprocess.DEVNULL,
    stderr: int | None = None,
) -> Process:
    process = stack.enter_context(
        subprocess.Popen(command, stdin=stdin, stdout=stdout, stderr=stderr)
    )
    stack.callback(process.terminate)
    return process


def family_of(pid: int) -> list[int]:
    if "(zombie)" in Path(f"/proc/{pid}/status").read_text():
        return []
    files = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for file in files for child in file.read_text().split()]
    return [pid, *(member for child in children for member in family_of(child))]


def cpu_seconds(pid: int) -> float:
    """Of all its threads, to the nanosecond."""
    clock = ctypes.c_int()
    if ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock)):
        sys.exit(f"process {pid} has ended")
    return time.clock_gettime(clock.value)


def memory_mib(pid: int, kind: str) -> float:
    rollup = Path(f"/proc/{pid}/smaps_rollup").read_text()
    return int(re.findall(rf"^{kind}:\s*(\d+)", rollup, re.MULTILINE)[0]) / 1024


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def compare(targets: Targets, title: str, *options: str | Path) -> None:
    with ExitStack() as stack:
        for _ in range(PROCESSES - WAKING):
            start(stack, "sleep", str(SECONDS + 600))
        for _ in range(WAKING):
            start(
                stack,
                "bash",
                "-c",
                "read -rt 0.5; while (($? > 128)); do read -rt 0.5; done",
                stdin=subprocess.PIPE,
            )

        port, verdicts = free_port(), SCRATCH / "vitals.prom"
        watch = ROOT / "pipelines" / "watch"
        programs = {
            title: start(stack, watch, "/proc", "--prometheus", verdicts, *options),
            "atop": start(stack, "env", "ATOPACCT=", "atop", "-w", SCRATCH / "atop.raw", "1"),
            "node_exporter": start(
                stack,
                "prometheus-node-exporter",
                f"--web.listen-address=127.0.0.1:{port}",
                "--no-collector.systemd",
                stderr=subprocess.DEVNULL,
            ),
        }
        time.sleep(WARM_UP)
        exporter = http.client.HTTPConnection("127.0.0.1", port)
        stack.callback(exporter.close)
        pids = {name: family_of(process.pid) for name, process in programs.items()}
        before = {name: sum(map(cpu_seconds, own)) for name, own in pids.items()}
        began = time.monotonic()
        for second in range(1, SECONDS + 1):
            exporter.request("GET", "/metrics")
            if b"node_cpu_seconds_total" not in exporter.getresponse().read():
                sys.exit("node_exporter gave no metrics")
            time.sleep(max(began + second - time.monotonic(), 0))
        cost = {name: sum(map(cpu_seconds, own)) - before[name] for name, own in pids.items()}
        mib, resident = (
            {name: sum(memory_mib(pid, kind) for pid in own) for name, own in pids.items()}
            for kind in ("Pss", "Rss")
        )
        latest = re.findall(r"vitals_verdict_timestamp_seconds\S+ (\S+)\n", verdicts.read_text())
        if not latest or time.time() - float(latest[0]) > 30:
            sys.exit("the watch has no recent verdict")

    for name, own in pids.items():
        print(
            f"{name}: {1000 * cost[name] / SECONDS:.2f} ms of CPU a second; {mib[name]:.1f} MiB, "
            f"and {resident[name]:.1f} MiB as the sum of {len(own)} resident sets"
        )
    for peer in "atop", "node_exporter":
        targets.at_least(f"CPU time of {peer} over ours", cost[peer] / cost[title], 2)
    targets.at_most("memory", mib[title], 10, " MiB")


def main() -> None:
    targets = Targets()
    compare(targets, "vitals-watch")
    compare(targets, "with a history", "--history", SCRATCH / "history")
    targets.exit()


if __name__ == "__main__":
    main()
