"""Learns a policy from self-play samples with NumPy, and rates it against the built-in agents.

    python examples/learn_policy.py [FOLDER]

A cell's features count the windows of five through it, by how many stones of one side they hold.
Softmax regression fits their weights to the moves that `minimax` chose.
"""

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


def features(planes: NDArray[np.float32]) -> Array:
    """For each position, a row for each cell."""
    ours, theirs = (planes[:, side].reshape(len(planes), -1) @ WINDOWS.T for side in (0, 1))
    kinds = [
        (mine == n) & (other == 0) for mine, other in ((ours, theirs), (theirs, ours)) for n in range(1, K)
    ]
    return np.stack([kind @ WINDOWS for kind in kinds], axis=-1)


def train(samples: kinarow.Samples) -> Array:
    inputs = features(samples.planes)
    chosen = np.einsum("sc,scf->sf", samples.policy, inputs)
    weights = np.zeros(inputs.shape[-1])
    for _ in range(15):
        scores = np.where(samples.legal, inputs @ weights, -np.inf)
        chances = np.exp(scores - scores.max(axis=1, keepdims=True))
        chances /= chances.sum(axis=1, keepdims=True)
        expected = np.einsum("sc,scf->sf", chances, inputs)
        weighted = (inputs * chances[..., None]).reshape(-1, len(weights))
        curvature = weighted.T @ inputs.reshape(weighted.shape) - expected.T @ expected
        # A Newton step, damped because the first ones overshoot.
        step = np.linalg.solve(curvature + np.eye(len(weights)), (chosen - expected).sum(axis=0))
        weights += step / max(1.0, np.abs(step).max())
    return weights


def main(folder: Path) -> None:
    games = kinarow.tournament("minimax:depth=2", size=SIZE, games=200, seed=1, out=folder / "self-play")
    weights = train(games.samples())

    @kinarow.batched
    def policy(batch: kinarow.Batch) -> object:
        return np.where(batch.legal, features(batch.planes) @ weights, -np.inf).argmax(axis=1)

    run = kinarow.tournament(
        [policy, "random,pattern,minimax"], size=SIZE, games=100, seed=2, out=folder / "rated"
    )
    print(run.ratings[["agent", "score", "elo", "elo_low", "elo_high"]].to_string(index=False))


if __name__ == "__main__":
    main(Path(sys.argv[1] if len(sys.argv) > 1 else "results/policy"))
