"""Learns a policy from self-play samples with NumPy, and rates it against the built-in agents.

    python examples/learn_policy.py [FOLDER]

A cell's features count the windows of five through it, by how many stones of one side they hold.
Softmax regression fits their weights to the moves that `minimax` chose.
"""

import csv
import subprocess
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import kinarow

SIZE, K = 9, 5
Array = NDArray[np.float64]


def all_windows() -> Array:
    """A row for each K cells in a line, with 1 in their columns."""
    windows = []
    for row, col in np.ndindex(SIZE, SIZE):
        for down, right in (0, 1), (1, 0), (1, 1), (1, -1):
            cells = [(row + i * down, col + i * right) for i in range(K)]
            if all(0 <= r < SIZE and 0 <= c < SIZE for r, c in cells):
                windows.append(np.bincount([r * SIZE + c for r, c in cells], minlength=SIZE * SIZE))
    return np.array(windows, dtype=np.float64)


WINDOWS = all_windows()


def features(moves: list[int]) -> Array:
    """A row for each cell. The last column marks the cells that are taken."""
    stones = np.zeros((2, SIZE * SIZE))
    for age, cell in enumerate(reversed(moves)):
        stones[age % 2, cell] = 1
    theirs, ours = stones @ WINDOWS.T
    kinds = [
        (mine == n) & (other == 0) for mine, other in ((ours, theirs), (theirs, ours)) for n in range(1, K)
    ]
    return np.column_stack([(np.array(kinds) @ WINDOWS).T, stones.sum(axis=0)])


def index(cell: str) -> int:
    return (int(cell[1:]) - 1) * SIZE + ord(cell[0]) - ord("a")


def train(samples: Path) -> Array:
    with samples.open(newline="") as file:
        rows = list(csv.DictReader(file))
    inputs = np.array([features([index(cell) for cell in row["position"].split()]) for row in rows])
    chosen = inputs[np.arange(len(rows)), [index(row["move"]) for row in rows]]
    weights = np.zeros(inputs.shape[-1])
    weights[-1] = -1000
    for _ in range(15):
        scores = inputs @ weights
        chances = np.exp(scores - scores.max(axis=1, keepdims=True))
        chances /= chances.sum(axis=1, keepdims=True)
        expected = np.einsum("sc,scf->sf", chances, inputs)
        weighted = (inputs * chances[..., None]).reshape(-1, len(weights))
        curvature = weighted.T @ inputs.reshape(weighted.shape) - expected.T @ expected
        # A Newton step, damped because the first ones overshoot.
        step = np.linalg.solve(curvature + np.eye(len(weights)), (chosen - expected).sum(axis=0))
        weights += step / max(1.0, np.abs(step).max())
    return weights


def serve(weights: Array) -> None:
    def choose(position: kinarow.Position) -> tuple[int, int]:
        scores = features([row * SIZE + col for row, col in position.moves]) @ weights
        return max(position.legal, key=lambda cell: scores[cell[0] * SIZE + cell[1]])

    kinarow.serve(choose)


def main(folder: Path) -> None:
    samples, weights = folder / "samples.csv", folder / "weights.npy"
    games = kinarow.tournament(
        size=SIZE, agents="minimax:depth=2", games=200, seed=1, out=folder / "self-play"
    )
    subprocess.run(["kinarow", "export", games.folder, "--format=samples", "--out", samples], check=True)
    np.save(weights, train(samples))
    engines = {"policy": [sys.executable, __file__, "--serve", str(weights)]}
    agents = ["random", "pattern", "minimax"]
    run = kinarow.tournament(
        size=SIZE, engines=engines, agents=agents, games=100, seed=2, out=folder / "rated"
    )
    print(run.ratings[["agent", "score", "elo", "elo_low", "elo_high"]].to_string(index=False))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--serve"]:
        serve(np.load(sys.argv[2]))
    else:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else "results/policy"))
