"""What an agent is shown, and what it may answer."""

from __future__ import annotations

import itertools
import random
from dataclasses import dataclass
from typing import SupportsIndex

from ._error import BadInput

Cell = tuple[int, int]

_WINNING_LINES = {
    "freestyle": "{} or more in a row, in any direction",
    "standard": "exactly {} in a row, in any direction",
    "renju": "{} in a row, in any direction; X may not make more, nor two open threes or two fours at once",
    "caro": "exactly {} in a row, in any direction, not blocked at both ends",
    "gravity": "{} or more in a row, in any direction; a stone falls to the lowest empty cell of its column",
}


@dataclass(frozen=True, kw_only=True)
class Position:
    """What an agent sees. A cell is `(row, col)`, from 0 at the top left. `str` gives a prompt."""

    rows: int
    cols: int
    k: int
    rule: str
    """`freestyle`, `standard`, `renju`, `caro` or `gravity`."""
    moves: list[Cell]
    """The moves so far, black's first."""
    grid: list[list[int]]
    """`grid[row][col]` is 1 for black, -1 for white and 0 for empty."""
    to_move: str
    """`black` or `white`."""
    legal: list[Cell]
    """The empty cells, row by row, without those that renju forbids unless it forbids them all.

    Under gravity, the lowest empty cell of each column that has one, from the left.
    """
    time_left: float | None
    """The seconds that this move may take, or None if the manager has not said."""
    rng: random.Random
    """Seeded for each game, so that an agent which uses only this plays repeatably."""
    rejected: str | None = None
    """Why the last answer in this position was refused, if the agent is being asked again."""

    def __str__(self) -> str:
        legal = set(self.legal)
        cells = itertools.product(range(self.rows), range(self.cols))
        unplayable = [(row, col) for row, col in cells if not self.grid[row][col] and (row, col) not in legal]
        lines = ["  " + "".join(f"{_column_name(col):>3}" for col in range(self.cols))]
        for number, stones in enumerate(self.grid, 1):
            lines.append(f"{number:>2}" + "".join(f"{'.XO'[stone]:>3}" for stone in stones))
        lines.append(f"To win, make {_WINNING_LINES[self.rule].format(self.k)}.")
        lines += [f"The last move was {cell_name(cell)}." for cell in self.moves[-1:]]
        if legal and self.rule == "gravity":
            lines.append(f"Playable now: {', '.join(map(cell_name, self.legal))}.")
        elif legal and unplayable:
            lines.append(f"Forbidden now: {', '.join(map(cell_name, unplayable))}.")
        lines.append(f"{'X' if self.to_move == 'black' else 'O'} ({self.to_move}) is to move.")
        return "\n".join(lines)


@dataclass(frozen=True)
class Move:
    """An answer, with what the agent thinks of it. A run with `annotate` keeps that."""

    cell: Cell | str | SupportsIndex
    """A cell, its name or an action."""
    score: float | None = None
    """The mover's expected score, from 0 to 1."""
    comment: str | None = None

    def __post_init__(self) -> None:
        if self.score is not None and not 0 <= self.score <= 1:
            raise BadInput(
                f"score={self.score} is not from 0 to 1: for a value v from -1 to 1, give (v + 1) / 2"
            )


def taken_apart(answer: object) -> tuple[object, float | None, str]:
    """An answer's move, its score, and its comment as text that can be written."""
    if not isinstance(answer, Move):
        return answer, None, ""
    comment = "" if answer.comment is None else str(answer.comment).encode(errors="replace").decode()
    return answer.cell, None if answer.score is None else float(answer.score), comment


def _column_name(col: int) -> str:
    return "a" * (col // 26) + chr(ord("a") + col % 26)


def cell_name(cell: Cell) -> str:
    return f"{_column_name(cell[1])}{cell[0] + 1}"
