"""The checks on a live fleet with a sample in 10 s, on one core, beside Prometheus.

Both get the series of node_exporter that node-mixin's alerts read, in real time. Prometheus has its
nodes doubled until it falls behind. A run is shorter than its rules' ranges, which favours it.
"""

import json
import os
import subprocess
import threading
import time
import urllib.request
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import polars as pl
from harness import SCRATCH, Targets, shell

NODES, PERIOD, WARM_ROUNDS, ROUNDS, NODES_A_TARGET = 100_000, 10, 3, 6, 250
ONE_CORE = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
PROMETHEUS = "127.0.0.1:19091"
MODES = {"user": 0.7, "system": 0.05, "iowait": 0.01, "idle": 0.24}
MOUNTS = [
    '{device="sda1",fstype="ext4",mountpoint="/"}',
    '{device="sdb1",fstype="xfs",mountpoint="/tmp"}',
]
RATES = {
    f'node_cpu_seconds_total{{cpu="{cpu}",mode="{mode}"}}': share
    for cpu in range(4)
    for mode, share in MODES.items()
} | {
    "node_vmstat_pgmajfault": 2,
    'node_disk_io_time_weighted_seconds_total{device="sda"}': 0.1,
    'node_network_receive_packets_total{device="eth0"}': 900,
    'node_network_transmit_packets_total{device="eth0"}': 900,
    'node_network_receive_errs_total{device="eth0"}': 0,
    'node_network_transmit_errs_total{device="eth0"}': 0,
}
VARYING = {"node_load1": 3, "node_memory_MemAvailable_bytes": 4e10, "node_filefd_allocated": 4000}
FIXED = {"node_memory_MemTotal_bytes": 64e9, "node_filefd_maximum": 1e6} | {
    f"node_filesystem_{name}{mount}": value
    for mount in MOUNTS
    for name, value in dict(
        avail_bytes=6e10, size_bytes=1e11, files_free=5e6, files=6e6, readonly=0
    ).items()
}


def file_system_alerts(free: str, size: str) -> list[str]:
    share, writable = (
        f"node_filesystem_{free} / node_filesystem_{size}",
        "node_filesystem_readonly == 0",
    )
    filling = [
        f"{share} < {left} and {writable}"
        f" and predict_linear(node_filesystem_{free}[6h], {hours * 3600}) < 0"
        for left, hours in ((0.4, 24), (0.2, 4))
    ]
    return filling + [f"{share} < {left} and {writable}" for left in (0.05, 0.03)]


# The alerts of node_mixin.py, in their warning and critical forms.
ALERTS = [
    "node_memory_MemAvailable_bytes / node_memory_MemTotal_bytes < 0.1",
    "rate(node_vmstat_pgmajfault[5m]) > 500",
    *file_system_alerts("avail_bytes", "size_bytes"),
    *file_system_alerts("files_free", "files"),
    "rate(node_disk_io_time_weighted_seconds_total[5m]) > 10",
    *(
        f"rate(node_network_{way}_errs_total[2m])"
        f" / rate(node_network_{way}_packets_total[2m]) > 0.01"
        for way in ("receive", "transmit")
    ),
    *(f"node_filefd_allocated / node_filefd_maximum > {share}" for share in (0.7, 0.9)),
    'node_load1 / count without (cpu, mode) (node_cpu_seconds_total{mode="idle"}) > 2',
    "sum without (mode) (avg without (cpu)"
    ' (rate(node_cpu_seconds_total{mode!~"idle|iowait"}[2m]))) > 0.9',
]


def samples(first: int, count: int, turn: int) -> pl.DataFrame:
    """Node 0 has a full disk, which both must notice."""
    random, numbers = np.random.default_rng([first, turn]), np.arange(first, first + count)
    columns = {
        name: (rate * PERIOD * (1e4 + turn + random.uniform(0, 0.05, count))).round(2)
        for name, rate in RATES.items()
    }
    columns |= {
        name: (level * random.uniform(0.98, 1, count)).round() for name, level in VARYING.items()
    }
    columns |= {name: np.full(count, float(value)) for name, value in FIXED.items()}
    columns[f"node_filesystem_avail_bytes{MOUNTS[0]}"][numbers == 0] = 0
    return pl.DataFrame({"node": [f"n{number}" for number in numbers]} | columns)


def cpu_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def measure(pid: int, each_second: Callable[[int], object]) -> tuple[float, float, float]:
    """Returns the share of a core, the peak MiB, and the seconds by which a second ended late."""
    start, before, late = time.monotonic(), 0.0, 0.0
    for second in range((WARM_ROUNDS + ROUNDS) * PERIOD):
        before = cpu_seconds(pid) if second == WARM_ROUNDS * PERIOD else before
        each_second(second)
        late = max(late, time.monotonic() - (start + second + 1))
        time.sleep(max(start + second + 1 - time.monotonic(), 0))
    peak = Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]
    return (cpu_seconds(pid) - before) / (ROUNDS * PERIOD), int(peak) / 1024, late


def run_checks() -> tuple[float, float, float]:
    """A tenth of the nodes is due in each second."""
    command = [*ONE_CORE, "tscheck", "-j1", "--changes", "-o", "verdicts"]
    start, count = int(time.time()), NODES // PERIOD
    with subprocess.Popen(command, cwd=SCRATCH, stdin=subprocess.PIPE) as checks:

        def feed(second: int) -> None:
            assert checks.stdin
            rows = samples(second % PERIOD * count, count, second // PERIOD)
            rows = rows.select(pl.lit(start + second).alias("time"), pl.all())
            checks.stdin.write(rows.write_csv(include_header=second == 0).encode())
            checks.stdin.flush()

        figures = measure(checks.pid, feed)
    assert len(set(shell("tscat --print node verdicts").split())) == NODES
    assert set(shell("tscat --where predicted!=healthy --print node verdicts").split()) == {"n0"}
    return figures


class Exporters(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        rows = samples(int(self.path[1:]), NODES_A_TARGET, int(time.monotonic() / PERIOD))
        series = pl.col("variable").str.extract_groups(r"([^{]*)\{?([^}]*)").struct
        line = (
            series[0]
            + '{instance="'
            + pl.col("node")
            + '",'
            + series[1]
            + "} "
            + pl.col("value").cast(str)
        )
        self.send_response(200)
        self.end_headers()
        lines = rows.unpivot(index="node").select(line)
        self.wfile.write(lines.write_csv(include_header=False, quote_style="never").encode())

    def log_message(self, *_: object) -> None:
        pass


def ask_prometheus(path: str) -> str:
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    return str(opener.open(f"http://{PROMETHEUS}/{path}", timeout=120).read().decode())


def configure_prometheus(nodes: int, port: int) -> None:
    rules = [{"alert": f"Alert{i}", "expr": text, "for": "15m"} for i, text in enumerate(ALERTS)]
    targets = [
        {
            "targets": [f"127.0.0.1:{port}"],
            "labels": {"__metrics_path__": f"/{first}", "part": str(first)},
        }
        for first in range(0, nodes, NODES_A_TARGET)
    ]
    config = {
        "global": {"scrape_interval": f"{PERIOD}s", "evaluation_interval": f"{PERIOD}s"},
        "rule_files": ["rules.yml"],
        "scrape_configs": [{"job_name": "node", "honor_labels": True, "static_configs": targets}],
    }
    (SCRATCH / "rules.yml").write_text(json.dumps({"groups": [{"name": "node", "rules": rules}]}))
    (SCRATCH / "prometheus.yml").write_text(json.dumps(config))


def run_prometheus(nodes: int, port: int) -> tuple[float, float, bool]:
    """Returns its share of a core, its peak MiB, and whether it has kept up."""
    configure_prometheus(nodes, port)
    options = [f"--storage.tsdb.path=data{nodes}", f"--web.listen-address={PROMETHEUS}"]
    command = [*ONE_CORE, "prometheus", "--config.file=prometheus.yml", *options]
    with subprocess.Popen(command, cwd=SCRATCH, stderr=subprocess.DEVNULL) as server:
        try:
            share, mib, _ = measure(server.pid, lambda _: None)
            missed = ask_prometheus("metrics").partition(
                "\nprometheus_rule_group_iterations_missed_total"
            )[2]
            health = {
                t["health"]
                for t in json.loads(ask_prometheus("api/v1/targets"))["data"]["activeTargets"]
            }
            keeps_up = float(missed.split()[1]) == 0 and health == {"up"}
            assert not keeps_up or '"instance":"n0"' in ask_prometheus("api/v1/alerts")
        finally:
            server.kill()
    return share, mib, keeps_up


def main() -> None:
    share, mib, late = run_checks()
    print(f"{len(RATES | VARYING | FIXED)} series a node, for {(WARM_ROUNDS + ROUNDS) * PERIOD} s")
    print(f"  tscheck, {NODES:,} nodes: {share:.0%} of a core, {mib:,.0f} MiB")
    exporters = ThreadingHTTPServer(("127.0.0.1", 0), Exporters)
    threading.Thread(target=exporters.serve_forever, daemon=True).start()
    held, peer_share, nodes = 0, 0.0, 5000
    while nodes <= NODES:
        own_share, peer_mib, keeps_up = run_prometheus(nodes, exporters.server_port)
        ending = "" if keeps_up else "; it falls behind"
        print(
            f"  Prometheus, {nodes:,} nodes: {own_share:.0%} of a core, {peer_mib:,.0f} MiB{ending}"
        )
        if not keeps_up:
            break
        held, peer_share, nodes = nodes, own_share, 2 * nodes
    targets = Targets()
    targets.at_most("the longest that a sample waited to be read", late, PERIOD, " s")
    if held:
        targets.at_least("less CPU time a node", peer_share / held / (share / NODES), 2)
    targets.exit()


main()
