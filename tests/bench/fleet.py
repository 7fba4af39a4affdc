"""A fleet's LDMS store, made by replaying real runs on many nodes."""

import io
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from harness import Recording

SOURCES = ["meminfo", "procstat", "vmstat"]
KEYS = "#Time,Time_usec,ProducerName,component_id,job_id,app_id"
EPOCH = 1_790_000_000


def read_source(file: Path) -> pd.DataFrame:
    """Its metrics as text, without the last line, which LDMS leaves cut."""
    text = subprocess.run(["zstd", "-dc", file], capture_output=True, check=True).stdout
    table = pd.read_csv(io.BytesIO(text), dtype=str, usecols=lambda name: "per_core_" not in name)
    return table.iloc[:-1, KEYS.count(",") + 1 :]


@dataclass
class Fleet:
    """For each source, its metrics, and each run's samples as they are written in a line."""

    metrics: dict[str, list[str]]
    runs: dict[str, list[list[str]]]

    @classmethod
    def of(cls, recording: Recording, metric_count: int, samples: int) -> "Fleet":
        """From the runs that have that many samples, with the metrics that change most often."""
        runs = [
            {source: read_source(folder / f"{source}.zst") for source in SOURCES}
            for folder in recording.runs("train")[:24]
        ]
        runs = [run for run in runs if min(map(len, run.values())) >= samples]
        changes = sum(
            (table != table.shift()).sum() for table in (pd.concat(run, axis=1) for run in runs)
        )
        chosen = set(pd.Series(changes).nlargest(metric_count).index)
        metrics = {s: [name for name in runs[0][s] if (s, name) in chosen] for s in SOURCES}
        return cls(
            metrics,
            {s: [list(map(",".join, run[s][metrics[s]].values)) for run in runs] for s in SOURCES},
        )

    def header(self, source: str) -> str:
        return ",".join([KEYS, *self.metrics[source]]) + "\n"

    def line(self, source: str, second: int, node: int, job: int, sample: int) -> str:
        """The job decides which run is replayed. Samplers are some microseconds apart."""
        run = self.runs[source][job % len(self.runs[source])]
        micro = 1000 + 37 * SOURCES.index(source) + (node * 131 + second * 17) % 900
        keys = f"{EPOCH + second}.{micro:06},{micro},n{node:05},{node},{job},0"
        return f"{keys},{run[sample]}\n"

    def second(self, source: str, second: int, nodes: int, length: int) -> str:
        """All nodes' lines, each from its own stretch of `length` samples."""
        room = min(len(run) for runs in self.runs.values() for run in runs) - length + 1
        return "".join(
            self.line(source, second, node, node + 1, node * 7 % room + second)
            for node in range(nodes)
        )

    def write_store(self, folder: Path, nodes: int, seconds: int, length: int = 0) -> None:
        folder.mkdir()
        for source in SOURCES:
            with (folder / source).open("w") as file:
                file.write(self.header(source))
                for second in range(seconds):
                    file.write(self.second(source, second, nodes, length or seconds))
