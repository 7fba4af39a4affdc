"""PCP's pmie, with the rules that pmieconf enables, on an archive that is made from our signals.

The signals hold nothing of single CPUs or of a link's speed, so its rules for those never fire.
"""

import ctypes
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from harness import SCRATCH, of_devices, shell

PM_NULL, PM_TYPE_DOUBLE, PM_SEM_COUNTER, PM_SEM_INSTANT = -1, 5, 1, 3
# The arguments of pmiUnits: the dimensions of space, time and count, and then their scales.
PLAIN, COUNT, MILLISECONDS = (0, 0, 0, 0, 0, 0), (0, 0, 1, 0, 0, 0), (0, 1, 0, 0, 2, 0)
KIB = (1, 0, 0, 1, 0, 0)
# Its rules look at the archive this often.
DELTA = 120

VERDICTS = {
    "High 1-minute load average": "cpu-contention",
    "High average processor utilization": "cpu-contention",
    "High aggregate context switch rate": "kernel-overhead",
    "Busy executing in system mode": "kernel-overhead",
    "File system is filling up": "disk-filling",
    "Approaching open file descriptor limit": "fd-leak",
    "Severe demand for real memory": "memory-pressure",
    "OOM kill": "oom-kill",
    "High per disk average queue length": "io-saturation",
    "High network interface error rate": "network-loss",
}


@dataclass
class Metric:
    name: str
    values: Any  # a column for each instance, or a series; of a counter, the rate
    units: tuple[int, ...] = PLAIN
    is_counter: bool = False


def metrics_of(s: Any) -> Iterator[Metric]:
    cores = s["cpu.cores"]
    yield Metric("hinv.ncpu", cores)
    for name, share in ("user", s["cpu.user"]), ("sys", s["cpu.system"]), ("intr", 0 * cores):
        yield Metric(f"kernel.all.cpu.{name}", 1000 * share * cores, MILLISECONDS, True)
    yield Metric("kernel.all.pswitch", s["cpu.switches"] * cores, COUNT, True)
    yield Metric("kernel.all.load", (s["cpu.load"] * cores).to_frame("1 minute"))
    yield Metric("swap.pagesout", s["mem.swap_out"] / 4096, COUNT, True)
    yield Metric("mem.vmstat.oom_kill", s["mem.oom_kills"], COUNT, True)
    yield Metric("vfs.files.count", s["proc.files"])
    yield Metric("vfs.files.max", s["proc.file_limit"])
    used, queue = of_devices(s, "fs.used"), of_devices(s, "disk.queue")
    yield Metric("filesys.used", 1e9 * used, KIB)
    yield Metric("filesys.capacity", 1e9 + 0 * used, KIB)
    yield Metric("disk.dev.avactive", 1000 * of_devices(s, "disk.busy"), MILLISECONDS, True)
    yield Metric("disk.dev.aveq", 1000 * queue, MILLISECONDS, True)
    yield Metric("network.interface.total.errors", of_devices(s, "net.errors"), COUNT, True)


def write_archive(signals: Any, path: str) -> None:
    pmi = ctypes.CDLL("libpcp_import.so.1")

    def call(name: str, *arguments: int | str | None) -> None:
        given = [item.encode() if isinstance(item, str) else item for item in arguments]
        if getattr(pmi, name)(*given) < 0:
            sys.exit(f"{name}{arguments} failed")

    call("pmiStart", path, 0)
    call("pmiSetTimezone", "UTC")
    elapsed, series = signals.time.diff().fillna(0), []
    domains: dict[str, dict[str, int]] = {}
    for metric in metrics_of(signals):
        has_instances = isinstance(metric.values, pd.DataFrame)
        columns = pd.DataFrame(metric.values).dropna(axis=1, how="all")
        if columns.empty:
            continue
        group = metric.name.rpartition(".")[0]
        instances = domains.setdefault(group, {})
        domain = pmi.pmiInDom(245, list(domains).index(group)) if has_instances else PM_NULL
        semantics = PM_SEM_COUNTER if metric.is_counter else PM_SEM_INSTANT
        units = pmi.pmiUnits(*metric.units)
        call("pmiAddMetric", metric.name, PM_NULL, PM_TYPE_DOUBLE, domain, semantics, units)
        for instance, values in columns.items():
            if has_instances and instance not in instances:
                instances[instance] = len(instances)
                call("pmiAddInstance", domain, instance, instances[instance])
            totals = (values * elapsed).cumsum() if metric.is_counter else values
            series.append((metric.name, instance if has_instances else None, totals.to_numpy()))
    for row, time in enumerate(signals.time):
        known = [(name, at, values[row]) for name, at, values in series if values[row] >= 0]
        for name, instance, value in known:
            call("pmiPutValue", name, instance, f"{value:.6f}")
        if known:
            call("pmiWrite", int(time), int(time % 1 * 1e6))
    pmi.pmiEnd()


def evaluate(signals: Any) -> Any:
    """Returns start, end and predicted for the span up to each sample but the first.

    The signals are those of `tssignal --detail` for one node.
    """
    signals = signals.drop_duplicates("time").sort_values("time").reset_index(drop=True)
    shell("rm -f archive.* pmie.conf; pmieconf -F -f pmie.conf")
    write_archive(signals, str(SCRATCH / "archive"))
    times = signals.time.to_numpy(float)
    predicted = np.full(len(times), "healthy", object)
    if (SCRATCH / "archive.0").exists():
        # With no hold-off, each evaluation that holds is printed.
        log = shell("sed 's/-> syslog 10 min/-> print/' pmie.conf | pmie -z -a archive", TZ="UTC")
        for stamp, message in re.findall(r"^print (.*? \d{4}): (.*)", log, re.MULTILINE):
            time = pd.Timestamp(stamp, tz="UTC").timestamp()
            first, last = np.searchsorted(times, [time, time + DELTA])
            predicted[first : last + 1] = next(v for k, v in VERDICTS.items() if k in message)
    return pd.DataFrame({"start": times[:-1], "end": times[1:], "predicted": predicted[1:]})
