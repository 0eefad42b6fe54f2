"""Makes batches of the examples that `kinarow label` writes. `src/agents/tuner/mod.rs` has their format."""

from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

SIDE = 15
CELLS = SIDE * SIDE
RECORD = np.dtype(
    [
        ("score", "<f4"),
        ("best", "<u2"),
        ("last_moves", "<u2", 2),
        ("threat_level", "u1"),
        ("mover", "u1"),
        ("shapes", "<u2", (2, CELLS)),
        ("state", "u1", CELLS),
    ]
)
Records = NDArray[Any]
CANDIDATE = 1

CLASS_OF_SHAPE = np.array([0, 1, 2, 2, 2, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 11])
"""With k at most 5 there are no stubs, and a five is never weighed."""
PATTERNS = list(combinations_with_replacement(range(12), 4))
"""A cell's four classes for one side, in rising order."""


def _pattern_of_shapes() -> NDArray[np.int64]:
    numbers = np.zeros((12,) * 4, np.int64)
    numbers[tuple(np.array(PATTERNS).T)] = range(len(PATTERNS))
    nibbles = np.arange(1 << 16)[:, None] >> np.arange(0, 16, 4) & 15
    return np.asarray(numbers[tuple(np.sort(CLASS_OF_SHAPE[nibbles]).T)])


def _factors() -> Tensor:
    """How often each pattern has each factor: one, two or three of its classes, in Rust's order."""
    sets = [factor for size in (1, 2, 3) for factor in combinations_with_replacement(range(12), size)]
    sets.sort(key=lambda factor: (len(factor), factor[::-1]))
    counts = np.zeros((len(PATTERNS), len(sets)), np.float32)
    numbers = {factor: number for number, factor in enumerate(sets)}
    for row, pattern in zip(counts, PATTERNS, strict=True):
        np.add.at(row, [numbers[factor] for size in (1, 2, 3) for factor in combinations(pattern, size)], 1)
    return torch.from_numpy(counts)


PATTERN_OF_SHAPES = _pattern_of_shapes()
FACTORS = _factors()

ROWS, COLS = np.divmod(np.arange(CELLS), SIDE)
_long, _short = (
    pick(abs(ROWS[:, None] - ROWS), abs(COLS[:, None] - COLS)) for pick in (np.maximum, np.minimum)
)
DISTANCES = 22
DISTANCE = np.minimum(_long * (_long + 1) // 2 + _short, DISTANCES - 1)
"""How one cell lies from another, up to symmetry. From six rows or columns apart it is simply far."""


def counted(k: int) -> NDArray[np.bool_]:
    """The patterns that add to the sums. Open space does not, so that the weights suit any size of board."""
    return np.array(PATTERNS)[:, 3] >= (7 if k == 4 else 3)


@dataclass(frozen=True)
class Cells:
    """Some cells of a batch's positions, by position."""

    position: Tensor
    cell: Tensor
    shapes: Tensor
    """The mover's and the opponent's, as are the `patterns`."""
    patterns: Tensor

    @staticmethod
    def where(records: Records, wanted: NDArray[np.bool_]) -> "Cells":
        position, cell = np.divmod(np.flatnonzero(wanted), CELLS)
        shapes = np.stack([records["shapes"][:, side][wanted] for side in (0, 1)]).astype(np.int64)
        return Cells(*map(torch.from_numpy, (position, cell, shapes, PATTERN_OF_SHAPES[shapes])))


@dataclass(frozen=True)
class Batch:
    """Every position has a score. Only the first few have moves, since a policy costs far more to fit."""

    scores: Tensor
    counted: Cells
    best: Tensor
    candidates: Cells
    threat_levels: Tensor
    """For each candidate, as are the `distances` from the mover's last move and the opponent's."""
    distances: Tensor

    @staticmethod
    def of(records: Records, counted_shapes: NDArray[np.bool_], with_moves: int) -> "Batch":
        best = records["best"].astype(np.int64)
        has_best = (best < CELLS) & (records["state"][np.arange(len(best)), best % CELLS] == CANDIDATE)
        order = np.argsort(~has_best, kind="stable")
        records = records[order]
        first = records[: min(with_moves, has_best.sum())]
        candidates = Cells.where(first, first["state"] == CANDIDATE)
        position = candidates.position.numpy()
        is_counted = counted_shapes.take(records["shapes"])
        return Batch(
            torch.from_numpy(records["score"].copy()),
            Cells.where(records, is_counted[:, 0] | is_counted[:, 1]),
            torch.from_numpy(best[order][: len(first)]),
            candidates,
            torch.from_numpy(first["threat_level"].astype(np.int64)[position]),
            torch.from_numpy(DISTANCE[first["last_moves"][position].T, candidates.cell.numpy()]),
        )


def read(paths: list[Path], mover: int | None) -> Records:
    """The examples of these files, or only those with one side to move."""
    files = [np.memmap(path, RECORD, "r") for path in paths]
    return np.concatenate([file if mover is None else file[file["mover"] == mover] for file in files])
