"""Timing commands, and printing what was measured."""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Bench:
    quire: Path
    corpus: Path
    scratch: Path

    def peer(self, name: str, out: Path, files: Iterable[Path]) -> Command:
        return [sys.executable, Path(__file__).with_name("peers.py"), name, out, *files]


@dataclass(frozen=True)
class Cost:
    wall_seconds: float
    cpu_seconds: float
    """User and system time, of every process."""
    peak_megabytes: float
    """The resident memory of the largest process."""


def run(*commands: Command) -> Cost:
    """Runs commands side by side. GNU time reads the memory, which would otherwise include this interpreter's."""

    def cpu_so_far() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    with tempfile.TemporaryDirectory() as scratch, open(Path(scratch, "log"), "w") as log:
        peaks = [Path(scratch, str(index)) for index, _ in enumerate(commands)]
        timed: list[Command] = [
            ["/usr/bin/time", "-f%M", "-o", peak, *c] for peak, c in zip(peaks, commands, strict=True)
        ]
        cpu, start = cpu_so_far(), time.perf_counter()
        children = [subprocess.Popen(command, stdout=log, stderr=log) for command in timed]
        if any([child.wait() for child in children]):
            sys.exit(f"a command failed:\n{Path(log.name).read_text()[-2000:]}")
        wall = time.perf_counter() - start
        return Cost(wall, cpu_so_far() - cpu, max(int(peak.read_text()) for peak in peaks) * 1024 / 1e6)


def best(costs: Iterable[Cost]) -> Cost:
    """The least times, since other load only ever adds to them, and the most memory."""
    walls, cpus, peaks = zip(*((c.wall_seconds, c.cpu_seconds, c.peak_megabytes) for c in costs), strict=True)
    return Cost(min(walls), min(cpus), max(peaks))


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(row) + " |", flush=True)


def cost_table(title: str, costs: Mapping[str, Cost]) -> None:
    rows = (
        [name, f"{c.wall_seconds:.2f}", f"{c.cpu_seconds:.2f}", f"{c.peak_megabytes:.0f}"] for name, c in costs.items()
    )
    table([title, "Wall s", "CPU s", "Peak MB"], rows)
