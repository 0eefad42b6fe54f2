"""What a training writes, beside the files of `kinarow.rate`."""

from __future__ import annotations

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import pandas
from matplotlib.figure import Figure

STATE = "state.pt"
BLUE = "#0072b2"
COLUMNS = ["minutes", "games", "policy_loss", "value_loss", "elo", "elo_low", "elo_high"]


@dataclass
class Progress:
    """How far a training has come, over all its starts and processes."""

    seconds: float = 0.0
    games: int = 0
    positions: int = 0
    steps: int = 0
    owed_steps: float = 0.0
    rating_seconds: list[float] = field(default_factory=list)
    rated_at: float | None = None
    """The `seconds` at the latest rating."""
    rows: list[dict[str, float]] = field(default_factory=list)
    """Those of `progress.csv`."""


def replace(path: Path, write: Callable[[BinaryIO], object]) -> None:
    """Writes a file, which takes the place of any other only once it is whole."""
    partial = path.with_name(f".{path.name}.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    with partial.open("wb") as file:
        write(file)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def write_curves(out: Path, progress: Progress) -> None:
    table = pandas.DataFrame(progress.rows, columns=COLUMNS, dtype=float).astype({"games": int})
    replace(out / "progress.csv", lambda file: table.round(4).to_csv(file, index=False))
    figure = Figure(figsize=(12, 3.6), layout="constrained")
    by_games, by_time, losses = figure.subplots(1, 3)
    rated = table.dropna(subset="elo")
    for axis, column, label in ((by_games, "games", "games of self-play"), (by_time, "minutes", "minutes")):
        axis.plot(rated[column], rated.elo, "o-", color=BLUE)
        axis.fill_between(rated[column], rated.elo_low, rated.elo_high, color=BLUE, alpha=0.2, linewidth=0)
        axis.set(xlabel=label, ylabel="Elo above random, with 95% interval")
    trained = table.dropna(subset="policy_loss")
    losses.plot(trained.minutes, trained.policy_loss, color=BLUE, label="policy")
    losses.plot(trained.minutes, trained.value_loss, color="#d55e00", label="value")
    losses.set(xlabel="minutes", ylabel="loss, as cross-entropy", ylim=(0, None))
    losses.legend()
    for axis in figure.axes:
        axis.grid(color="#e2e2e2")
        axis.spines[["top", "right"]].set_visible(False)
    replace(out / "training.svg", lambda file: figure.savefig(file, format="svg"))
