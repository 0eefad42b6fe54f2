"""Draws the charts of results/baseline from its tables."""

from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

BLUE = "#0072b2"
STYLE = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e2e2e2",
    "figure.constrained_layout.use": True,
    # Text stays text, and a fixed salt gives the same file every time.
    "svg.fonttype": "none",
    "svg.hashsalt": "kinarow",
}


def arms(middle: "pd.Series[float]", low: "pd.Series[float]", high: "pd.Series[float]") -> list[list[float]]:
    return [list(middle - low), list(high - middle)]


def ladder(folder: Path) -> Figure:
    scores = pd.concat(pd.read_csv(folder / name / "winrates.csv") for name in ("ladder-3x3", "ladder"))
    figure, axes = plt.subplots(1, 3, figsize=(12, 4))
    for axis, (size, board) in zip(axes, scores.groupby("rows"), strict=True):
        names = list(board.agent.unique())
        grid = 100 * board.pivot_table(index="agent", columns="opponent", values="score").loc[names, names]
        axis.imshow(grid, cmap="RdBu", vmin=-15, vmax=115)
        for row, scores_of_agent in enumerate(grid.to_numpy()):
            for col, score in enumerate(scores_of_agent):
                ink = "white" if abs(score - 50) > 35 else "black"
                axis.text(col, row, "" if row == col else f"{score:.1f}", ha="center", va="center", color=ink)
        axis.set_xticks(range(len(names)), names, rotation=30, ha="right")
        axis.set_yticks(range(len(names)), names)
        axis.set_title(f"{size}x{size}, k={board.k.iloc[0]}")
        axis.spines[:].set_visible(False)
    figure.suptitle("Score in percent, row against column")
    return figure


def budget(folder: Path) -> Figure:
    figure, axes = plt.subplots(1, 3, figsize=(12, 3.8))
    units = {"minimax": "depth", "mcts": "simulations a move", "expert": "nodes a move"}
    for axis, (kind, unit) in zip(axes, units.items(), strict=True):
        ratings = pd.read_csv(folder / f"budget-{kind}/ratings.csv").query("agent != 'pattern'")
        labels = ratings.agent.str.split("=").str[-1]
        ratings = ratings.assign(label=labels, budget=labels.str.replace("k", "000").astype(int))
        ratings = ratings.sort_values("budget")
        errors = arms(ratings.elo, ratings.elo_low, ratings.elo_high)
        axis.errorbar(ratings.budget, ratings.elo, errors, fmt="o-", capsize=3, color=BLUE)
        axis.axhline(0, color="grey", linewidth=1)
        size = ratings.rows.iloc[0]
        axis.set(
            title=f"{kind} on {size}x{size}", xlabel=unit, xscale="linear" if kind == "minimax" else "log"
        )
        axis.set_xticks(ratings.budget, ratings.label)
        axis.minorticks_off()
        axis.grid()
    axes[0].set_ylabel("Elo above pattern, with 95% interval")
    return figure


def first_player(folder: Path) -> Figure:
    figure, axes = plt.subplots(1, 2, figsize=(12, 4), sharey=True)
    for axis, kind in zip(axes, ("random", "pattern"), strict=True):
        boards = pd.read_csv(folder / f"first-{kind}/boards.csv")
        for (k, table), marker in zip(boards.groupby("k"), "osD^v", strict=True):
            score = 100 * (table.black_wins + table.draws / 2) / table.games
            axis.plot(table.rows, score, marker=marker, label=f"k={k}")
        axis.axhline(50, color="grey", linewidth=1)
        axis.set(title=f"{kind} against itself", xlabel="board size N", xticks=range(3, 16))
        axis.grid()
    axes[0].set_ylabel("the first player's score, in percent")
    axes[0].legend()
    return figure


def blunders(folder: Path) -> Figure:
    figure, axes = plt.subplots(1, 2, figsize=(12, 3.8), sharex=True, sharey=True)
    for axis, (k, grades) in zip(axes, pd.read_csv(folder / "blunders/grades.csv").groupby("k"), strict=True):
        rate, low, high = (100 * grades[f"blunder_{column}"] for column in ("rate", "low", "high"))
        bars = axis.barh(grades.agent, rate, xerr=arms(rate, low, high), color=BLUE)
        axis.bar_label(bars, [f"{percent:.2f}%" for percent in rate], padding=4)
        axis.set(title=f"4x4, k={k}", xlabel="blunders in percent, with 95% interval", xlim=(0, 100))
    axes[0].invert_yaxis()
    return figure


def draw_all(folder: Path) -> None:
    with plt.style.context(STYLE):
        for draw in (ladder, budget, first_player, blunders):
            path = folder / f"{draw.__name__.replace('_', '-')}.svg"
            draw(folder).savefig(path, metadata={"Date": None, "Creator": None})
