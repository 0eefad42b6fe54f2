"""Draws the charts of results/baseline from its tables."""

from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.figure import Figure

BLUE = "#0072b2"
ORANGE = "#d55e00"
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


def boards(folder: Path, table: str, *studies: str) -> list[tuple[str, pd.DataFrame]]:
    """Each board's name and rows, in the order of the tables."""
    rows = pd.concat((pd.read_csv(folder / study / f"{table}.csv") for study in studies), ignore_index=True)
    names = rows.rows.astype(str) + "x" + rows.cols.astype(str) + ", k=" + rows.k.astype(str)
    names = names.mask(rows.rule == "gravity", "Connect Four")
    return [(str(name), board) for name, board in rows.groupby(names, sort=False)]


def ladder(folder: Path) -> Figure:
    scores = boards(folder, "winrates", "ladder-3x3", "ladder-connect-four", "ladder")
    figure, axes = plt.subplots(2, 2, figsize=(9, 8.4))
    for axis, (title, board) in zip(axes.flat, scores, strict=True):
        names = list(board.agent.unique())
        grid = 100 * board.pivot_table(index="agent", columns="opponent", values="score").loc[names, names]
        axis.imshow(grid, cmap="RdBu", vmin=-15, vmax=115)
        for row, scores_of_agent in enumerate(grid.to_numpy()):
            for col, score in enumerate(scores_of_agent):
                ink = "white" if abs(score - 50) > 35 else "black"
                axis.text(col, row, "" if row == col else f"{score:.1f}", ha="center", va="center", color=ink)
        axis.set_xticks(range(len(names)), names, rotation=30, ha="right")
        axis.set_yticks(range(len(names)), names)
        axis.set_title(title)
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
    figure, axes = plt.subplots(2, 2, figsize=(12, 6.6), sharex=True, height_ratios=(10, 6))
    graded = boards(folder, "grades", "blunders", "blunders-large")
    for axis, (title, grades) in zip(axes.flat, graded, strict=True):
        rate, low, high = (100 * grades[f"blunder_{column}"] for column in ("rate", "low", "high"))
        bars = axis.barh(grades.agent, rate, xerr=arms(rate, low, high), color=BLUE)
        axis.bar_label(bars, [f"{percent:.2f}%" for percent in rate], padding=4)
        axis.set(title=title, xlim=(0, 100))
        axis.invert_yaxis()
    figure.supxlabel("blunders in percent, with 95% interval", fontsize="medium")
    return figure


def learning(folder: Path) -> Figure:
    panels = {
        "15x15, k=5": {"gomoku-45": BLUE, "gomoku-5": ORANGE},
        "8x8, k=5": {"8x8": BLUE},
        "Connect Four": {"connect-four-zero": BLUE},
    }
    figure, axes = plt.subplots(1, 3, figsize=(12, 3.8))
    curves = pd.read_csv(folder / "learning/curves.csv")
    built_ins = dict(boards(folder, "ratings", "scales"))
    for axis, (title, colours) in zip(axes, panels.items(), strict=True):
        for training, colour in colours.items():
            curve = curves[curves.training == training]
            axis.plot(curve.minutes, curve.elo, "o-", color=colour, label=training)
            axis.fill_between(curve.minutes, curve.elo_low, curve.elo_high, color=colour, alpha=0.2, lw=0)
        for agent, elo in built_ins[title].set_index("agent").elo[["minimax", "expert"]].items():
            style = ":" if agent == "expert" else "--"
            axis.axhline(elo, color="grey", linewidth=1, linestyle=style, label=str(agent))
        axis.set(title=title, xlabel="minutes of training on two cores")
        axis.legend(loc="lower right")
    axes[0].set_ylabel("Elo above random, with 95% interval")
    return figure


def ablation(folder: Path) -> Figure:
    figure, axis = plt.subplots(figsize=(9, 3.8))
    variants = pd.read_csv(folder / "ablation/ratings.csv").groupby("variant", sort=False)
    for row, (_, seeds) in enumerate(variants):
        errors = arms(seeds.elo, seeds.elo_low, seeds.elo_high)
        axis.errorbar(seeds.elo, row + (seeds.seed - 2) / 5, xerr=errors, fmt="o", color=BLUE)
    axis.set_yticks(range(len(variants)), [str(variant) for variant, _ in variants])
    axis.set(
        title="Five minutes on one core, 15x15", xlabel="each seed's Elo above random, with 95% interval"
    )
    axis.invert_yaxis()
    axis.grid(axis="x")
    return figure


def draw_all(folder: Path) -> None:
    with plt.style.context(STYLE):
        for draw in (ladder, budget, first_player, blunders, learning, ablation):
            path = folder / f"{draw.__name__.replace('_', '-')}.svg"
            draw(folder).savefig(path, metadata={"Date": None, "Creator": None})
