"""Plots a run's scores with pandas and matplotlib: a start for figures of your own.

python scripts/plot.py RUN_FOLDER [OUT.png]
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd


def plot(run: Path, out: Path) -> None:
    # Names stay text, even one such as NA or $x$.
    scores = pd.read_csv(run / "winrates.csv", dtype={"agent": str, "opponent": str}, keep_default_na=False)
    plt.rcParams["text.parse_math"] = False
    scores = scores[scores.agent < scores.opponent]
    boards = scores.groupby(["rows", "cols", "k", "rule"], sort=False, dropna=False)
    height = 0.3 * len(scores) + 0.7 * len(boards) + 0.5
    figure, axes = plt.subplots(
        len(boards), sharex=True, squeeze=False, figsize=(8, height), layout="constrained"
    )
    for axis, ((rows, cols, k, rule), table) in zip(axes.flat, boards, strict=True):
        errors = [table.score - table.score_low, table.score_high - table.score]
        axis.errorbar(
            table.score, table.agent + " against " + table.opponent, xerr=errors, fmt="o", capsize=3
        )
        axis.axvline(0.5, color="grey", linewidth=0.5)
        axis.set(title=f"{rows}x{cols} k={k} {rule}", xlim=(-0.02, 1.02), ylim=(len(table) - 0.5, -0.5))
    axes.flat[-1].set_xlabel("score, with its 95% interval")
    figure.savefig(out, dpi=150)


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    folder = Path(sys.argv[1])
    if not (folder / "winrates.csv").is_file():
        sys.exit(f"{folder} has no winrates.csv: name a folder that kinarow wrote")
    picture = Path(sys.argv[2]) if len(sys.argv) == 3 else folder / "scores.png"
    plot(folder, picture)
    print(f"Wrote {picture}")
