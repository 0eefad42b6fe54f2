"""Plays the study in results/baseline, and draws its charts.

    pip install '.[train]' && python scripts/baseline.py [STUDY ...]

With names, only those studies are played again. Only `learning` and `ablation` need the
package and PyTorch: the rest need pandas and Matplotlib.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from baseline_charts import draw_all
from baseline_training import ablation, learning
from program import ROOT, kinarow

FOLDER = ROOT / "results/baseline"

Command = list[str | Path]


def keep(study: str, tables: list[str], commands: list[Command]) -> None:
    """Runs each command in a new folder, and joins the rows of their tables."""
    lines: dict[str, list[bytes]] = {table: [] for table in tables}
    for command in commands:
        with tempfile.TemporaryDirectory() as out:
            subprocess.run([*command, "--out", out], check=True)
            for table, kept in lines.items():
                header, *rows = Path(out, f"{table}.csv").read_bytes().splitlines(keepends=True)
                kept += rows if kept else [header, *rows]
    (FOLDER / study).mkdir(exist_ok=True)
    for table, kept in lines.items():
        (FOLDER / study / f"{table}.csv").write_bytes(b"".join(kept))


def play(config: Path) -> None:
    """Keeps only the tables that are the same bytes every time."""
    if config.stem.startswith("blunders"):
        command, tables = ["grade", "--positions", "5k"], ["grades"]
    else:
        command = ["tournament", "--no-games", "--no-report"]
        tables = ["boards"] if config.stem.startswith("first-") else ["winrates", "ratings", "boards"]
    keep(config.stem, tables, [[kinarow(), *command, "--config", config, "--quiet"]])


def scales() -> None:
    """Where the built-ins stand on each scale."""
    flags = "--agents mcts,pattern,minimax,expert --seed 1 --no-report --quiet"
    boards = ["--size 3", "--size 6 --k 4", "--rule gravity", "--size 8 --k 5", "--size 9", "--size 15"]
    keep(
        "scales", ["scale", "ratings"], [[kinarow(), "rate", *f"{board} {flags}".split()] for board in boards]
    )


def main(names: list[str]) -> None:
    studies: dict[str, Callable[[], None]] = {
        config.stem: partial(play, config) for config in sorted(FOLDER.glob("configs/*.toml"))
    }
    studies["scales"] = scales
    studies |= {study.__name__: partial(study, FOLDER / study.__name__) for study in (learning, ablation)}
    if not set(names) <= set(studies):
        sys.exit(f"{__doc__}\nThe studies are {', '.join(studies)}.")
    kinarow()
    for name in names or studies:
        began = time.monotonic()
        studies[name]()
        print(f"{name}: {time.monotonic() - began:.0f} s", flush=True)
    draw_all(FOLDER)
    print(f"Wrote {FOLDER}")


if __name__ == "__main__":
    main(sys.argv[1:])
