"""The alerts of Prometheus's node-mixin that concern our faults, at its default thresholds.

Its waits are 15 to 60 minutes, as it ships them. The faults of ldms-hpas and of our recordings last
a few, so for those a `scale` of 60 also gives it waits and ranges of a sixtieth. A range holds at
least two samples. The thresholds, the 24 hours of a disk's forecast and the load average stay.

Where an alert has a warning and a critical form, the warning stands for both. NodeCPUHighUsage has
the severity info, and fires on any busy node, so it counts only if asked for. node-mixin has no
alert for a memory leak, kernel overhead, forks, tasks, an idle job, an OOM kill or a reboot.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from harness import of_devices

MINUTE, HOUR = 60, 3600


class Samples:
    """One node's samples, with the few PromQL functions that the alerts use.

    A metric is a frame with a column for each set of labels, and none if the metric is absent.
    """

    def __init__(self, table: Any, scale: float) -> None:
        self.table, self.scale = table, scale
        self.times = table["time"].to_numpy(float)

    def __getitem__(self, metric: str) -> Any:
        names = [name for name in self.table if name.partition("{")[0] == metric]
        return self.table[names].astype(float).rename(columns=lambda name: name[len(metric) :])

    def range_starts(self, seconds: float) -> Any:
        """Returns the index of the first sample in the scaled range that ends at each sample."""
        starts = np.searchsorted(self.times, self.times - seconds / self.scale)
        return np.minimum(starts, np.maximum(np.arange(len(self.times)) - 1, 0))

    def rate(self, metric: str, seconds: float) -> Any:
        counter, starts = self[metric], self.range_starts(seconds)
        steps = counter.diff()
        total = steps.mask(steps < 0, counter).fillna(0).cumsum()  # a fall is a restart from 0
        elapsed = pd.Series(self.times - self.times[starts]).replace(0, np.nan)
        return (total - total.to_numpy()[starts]).div(elapsed, axis=0).where(counter.notna())

    def predict_linear(self, metric: str, seconds: float, ahead: float) -> Any:
        gauge, starts = self[metric], self.range_starts(seconds)
        forecast = np.full(gauge.shape, np.nan)
        for column, values in enumerate(gauge.to_numpy().T):
            for last, first in enumerate(starts):
                known = first + np.flatnonzero(~np.isnan(values[first : last + 1]))
                if len(known) > 1:
                    x, y = self.times[known] - self.times[last], values[known]
                    slope = (x - x.mean()) @ (y - y.mean()) / ((x - x.mean()) ** 2).sum()
                    forecast[last, column] = y.mean() + slope * (ahead - x.mean())
        return pd.DataFrame(forecast, columns=gauge.columns)

    def cpu_columns(self, *modes: str) -> list[str]:
        labels = self["node_cpu_seconds_total"].columns
        return [label for label in labels if any(f"mode={mode}" in label for mode in modes)]


Condition = Callable[[Samples], Any]
SPACE = "node_filesystem_avail_bytes", "node_filesystem_size_bytes"
INODES = "node_filesystem_files_free", "node_filesystem_files"


def free_share(samples: Samples, free: str, size: str) -> Any:
    writable = samples["node_filesystem_readonly"].reindex(columns=samples[free].columns) == 0
    return (samples[free] / samples[size]).where(writable)


def filling_up(free: str, size: str) -> Condition:
    return lambda s: (
        (free_share(s, free, size) < 0.4) & (s.predict_linear(free, 6 * HOUR, 24 * HOUR) < 0)
    )


def almost_full(free: str, size: str) -> Condition:
    return lambda s: free_share(s, free, size) < 0.05


def link_errors(direction: str) -> Condition:
    errors, packets = (f"node_network_{direction}_{kind}_total" for kind in ("errs", "packets"))
    return lambda s: s.rate(errors, 2 * MINUTE) / s.rate(packets, 2 * MINUTE) > 0.01


def little_memory(s: Samples) -> Any:
    return s["node_memory_MemAvailable_bytes"] / s["node_memory_MemTotal_bytes"] < 0.1


def major_faults(s: Samples) -> Any:
    return s.rate("node_vmstat_pgmajfault", 5 * MINUTE) > 500


def long_disk_queue(s: Samples) -> Any:
    return s.rate("node_disk_io_time_weighted_seconds_total", 5 * MINUTE) > 10


def many_files(s: Samples) -> Any:
    return s["node_filefd_allocated"] / s["node_filefd_maximum"] > 0.7


def high_load(s: Samples) -> Any:
    return s["node_load1"] / (len(s.cpu_columns("idle")) or math.nan) > 2


def busy_cpus(s: Samples) -> Any:
    busy = s.rate("node_cpu_seconds_total", 2 * MINUTE).drop(
        columns=s.cpu_columns("idle", "iowait")
    )
    return (busy.sum(axis=1) / (len(s.cpu_columns("idle")) or math.nan) > 0.9).to_frame()


@dataclass(frozen=True)
class Alert:
    name: str
    verdict: str
    wait: float
    condition: Condition
    is_info: bool = False


# The more specific come first, and give the prediction: blocked tasks also raise the load.
ALERTS = [
    Alert("NodeMemoryHighUtilization", "memory-pressure", 15 * MINUTE, little_memory),
    Alert("NodeMemoryMajorPagesFaults", "memory-pressure", 15 * MINUTE, major_faults),
    Alert("NodeFilesystemSpaceFillingUp", "disk-filling", HOUR, filling_up(*SPACE)),
    Alert("NodeFilesystemAlmostOutOfSpace", "disk-filling", 30 * MINUTE, almost_full(*SPACE)),
    Alert("NodeFilesystemFilesFillingUp", "disk-filling", HOUR, filling_up(*INODES)),
    Alert("NodeFilesystemAlmostOutOfFiles", "disk-filling", HOUR, almost_full(*INODES)),
    Alert("NodeDiskIOSaturation", "io-saturation", 30 * MINUTE, long_disk_queue),
    Alert("NodeNetworkReceiveErrs", "network-loss", HOUR, link_errors("receive")),
    Alert("NodeNetworkTransmitErrs", "network-loss", HOUR, link_errors("transmit")),
    Alert("NodeFileDescriptorLimit", "fd-leak", 15 * MINUTE, many_files),
    Alert("NodeSystemSaturation", "cpu-contention", 15 * MINUTE, high_load),
    Alert("NodeCPUHighUsage", "cpu-contention", 15 * MINUTE, busy_cpus, is_info=True),
]


def firing(alert: Alert, samples: Samples) -> Any:
    """Marks the samples at which the condition has held for the whole wait, for any one series."""
    fires = np.zeros(len(samples.times), bool)
    for holds in alert.condition(samples).to_numpy(bool).T:
        begins = holds & ~np.r_[False, holds[:-1]]
        since = np.maximum.accumulate(np.where(begins, samples.times, -np.inf))
        fires |= holds & (samples.times - since >= alert.wait / samples.scale)
    return fires


def evaluate(table: Any, scale: float = 1, with_info: bool = False) -> Any:
    """Returns start, end, predicted and faults for the span up to each sample but the first.

    The table holds one run of one node: `time` in Unix seconds, and columns that are named like
    node_cpu_seconds_total{cpu=0,mode=idle}.
    """
    samples = Samples(table.sort_values("time").reset_index(drop=True), scale)
    fired = [(a.verdict, firing(a, samples)) for a in ALERTS if with_info or not a.is_info]

    def rows() -> Iterator[tuple[float, float, str, str]]:
        for at in range(1, len(samples.times)):
            faults = list(dict.fromkeys(verdict for verdict, fires in fired if fires[at]))
            predicted = faults[0] if faults else "healthy"
            yield samples.times[at - 1], samples.times[at], predicted, " ".join(faults)

    return pd.DataFrame(rows(), columns=["start", "end", "predicted", "faults"])


def load_average(times: Any, tasks: Any) -> Any:
    """Decays over a minute, with a count taken every 5 s, as the kernel's does.

    It starts at the first count, as the earlier ones are unknown.
    """
    loads, load, due = [], float(tasks[0]), times[0] + 5
    for time, count in zip(times, tasks, strict=True):
        while time >= due:
            load += (count - load) * (1 - math.exp(-5 / MINUTE))
            due += 5
        loads.append(load)
    return np.array(loads)


def from_ldms(table: Any) -> Any:
    """Turns one run of joined meminfo, vmstat and procstat, with `time`, into evaluate's table."""
    table = table.rename(columns=lambda name: name.partition("::")[0])
    table = table.dropna(subset=["procs_running"]).sort_values("time").reset_index(drop=True)
    # The sampler is running whenever it counts, which the kernel's own count seldom sees.
    tasks = (table["procs_running"] - 1 + table["procs_blocked"]).to_numpy(float)
    columns = {
        "time": table["time"],
        "node_load1": load_average(table["time"].to_numpy(float), tasks),
        "node_memory_MemAvailable_bytes": table["MemAvailable"] * 1024,
        "node_memory_MemTotal_bytes": table["MemTotal"] * 1024,
        "node_vmstat_pgmajfault": table["pgmajfault"],
    }
    # The alerts use only the mean over the CPUs, so each gets an equal part of the total.
    cores = int(table["cores_up"].max())
    for column in "user", "nice", "sys", "idle", "iowait", "irq", "softirq", "steal":
        mode, seconds = "system" if column == "sys" else column, table[column] / 100 / cores
        for cpu in range(cores):
            columns[f"node_cpu_seconds_total{{cpu={cpu},mode={mode}}}"] = seconds
    return pd.DataFrame(columns)


def from_signals(signals: Any) -> Any:
    """Turns one node's `tssignal --detail` into evaluate's table."""
    s = signals.drop_duplicates("time").sort_values("time").reset_index(drop=True)
    elapsed, cores = s.time.diff().fillna(0), s["cpu.cores"]
    columns = {
        "time": s.time,
        "node_load1": s["cpu.load"] * cores,
        "node_memory_MemAvailable_bytes": s["mem.available"],
        "node_memory_MemTotal_bytes": 1.0,
        "node_vmstat_pgmajfault": (s["mem.major_faults"] * elapsed).cumsum(),
        "node_filefd_allocated": s["proc.files"],
        "node_filefd_maximum": s["proc.file_limit"],
    }
    for cpu in range(int(cores.fillna(0).max())):
        columns[f"node_cpu_seconds_total{{cpu={cpu},mode=idle}}"] = np.nan
    for signal, (free, size) in ("fs.used", SPACE), ("fs.inodes", INODES):
        for device, used in of_devices(s, signal).items():
            columns[f"{free}{{{device}}}"], columns[f"{size}{{{device}}}"] = 1 - used, 1.0
            columns[f"node_filesystem_readonly{{{device}}}"] = 0.0
    for signal, counter in (
        ("disk.queue", "node_disk_io_time_weighted_seconds_total"),
        ("net.errors", "node_network_receive_errs_total"),
        ("net.packets", "node_network_receive_packets_total"),
    ):
        for device, rate in of_devices(s, signal).items():
            columns[f"{counter}{{{device}}}"] = (rate * elapsed).cumsum()
    return pd.DataFrame(columns)
