"""Runs a command under GNU time, which sees its memory apart from Python's."""

import csv
import resource
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from program import kinarow


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def timed(words: list[str]) -> Cost:
    with tempfile.NamedTemporaryFile("r") as kilobytes:
        began, cpu_began = time.monotonic(), _children_seconds()
        ran = subprocess.run(
            ["time", "-f", "%M", "-o", kilobytes.name, *words], capture_output=True, text=True
        )
        seconds, cpu_seconds = time.monotonic() - began, _children_seconds() - cpu_began
        if ran.returncode:
            sys.exit(f"{shlex.join(words)} failed:\n{ran.stderr}")
        return Cost(seconds, cpu_seconds, int(kilobytes.read()) / 1024, ran.stdout)


def command(line: str) -> Cost:
    return timed([kinarow(), *shlex.split(line)])


def tournament(flags: str, out: str = "run") -> Cost:
    return command(f"tournament {flags} --seed 1 --quiet --force --out {out}")


def moves(out: str = "run") -> int:
    """The moves that were made in a run."""
    with (Path(out) / "timing.csv").open(newline="") as file:
        return sum(int(row["moves"]) for row in csv.DictReader(file))
