"""What an agent is shown, and what it may answer."""

from __future__ import annotations

import operator
import random
import re
import reprlib
from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any, SupportsIndex

from ._error import BadInput

Cell = tuple[int, int]

_WINNING_LINES = {
    "freestyle": "{} or more in a row, in any direction",
    "standard": "exactly {} in a row, in any direction",
    "renju": "{} in a row, in any direction; X may not make more, nor two open threes or two fours at once",
    "caro": "exactly {} in a row, in any direction, not blocked at both ends",
}


@dataclass(frozen=True, kw_only=True)
class Position:
    """What an agent sees. A cell is `(row, col)`, from 0 at the top left. `str` gives a prompt."""

    rows: int
    cols: int
    k: int
    rule: str
    """`freestyle`, `standard`, `renju` or `caro`."""
    moves: list[Cell]
    """The moves so far, black's first."""
    grid: list[list[int]]
    """`grid[row][col]` is 1 for black, -1 for white and 0 for empty."""
    to_move: str
    """`black` or `white`."""
    legal: list[Cell]
    """The empty cells, row by row, without those that renju forbids unless it forbids them all."""
    time_left: float | None
    """The seconds that this move may take, or None if the manager has not said."""
    rng: random.Random
    """Seeded for each game, so that an agent which uses only this plays repeatably."""
    rejected: str | None = None
    """Why the last answer in this position was refused, if the agent is being asked again."""

    def __str__(self) -> str:
        legal = set(self.legal)
        forbidden = [
            cell_name((row, col))
            for row, stones in enumerate(self.grid)
            for col, stone in enumerate(stones)
            if legal and not stone and (row, col) not in legal
        ]
        lines = ["  " + "".join(f"{_column_name(col):>3}" for col in range(self.cols))]
        for number, stones in enumerate(self.grid, 1):
            lines.append(f"{number:>2}" + "".join(f"{'.XO'[stone]:>3}" for stone in stones))
        lines.append(f"To win, make {_WINNING_LINES[self.rule].format(self.k)}.")
        lines += [f"The last move was {cell_name(cell)}." for cell in self.moves[-1:]]
        lines += [f"Forbidden now: {', '.join(forbidden)}."] if forbidden else []
        lines.append(f"{'X' if self.to_move == 'black' else 'O'} ({self.to_move}) is to move.")
        return "\n".join(lines)


@dataclass(frozen=True)
class Move:
    """An answer, with what the agent thinks of it."""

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


def _column_name(col: int) -> str:
    return "a" * (col // 26) + chr(ord("a") + col % 26)


def cell_name(cell: Cell) -> str:
    return f"{_column_name(cell[1])}{cell[0] + 1}"


def _parse_cell(move: Any, cols: int) -> Cell | None:
    """What a `Move`, a cell, a name or an action stands for, which may be off the board."""
    if isinstance(move, Move):
        move = move.cell
    if isinstance(move, str):
        if not (name := re.fullmatch(r"([a-z]?)([a-z])([0-9]{1,2})", move.strip().lower())):
            return None
        high, low = (ord(letter) - ord("a") + 1 if letter else 0 for letter in name.group(1, 2))
        return int(name[3]) - 1, 26 * high + low - 1
    if isinstance(move, bool | bytes | Set | Mapping):
        return None
    try:
        return divmod(operator.index(move), cols)
    except TypeError:
        pass
    try:
        row, col = map(operator.index, move)
    except (TypeError, ValueError):
        return None
    return row, col


def on_board(move: object, rows: int, cols: int) -> Cell | str:
    """The cell that a move stands for, or why it stands for none."""
    cell = _parse_cell(move, cols)
    if cell and 0 <= cell[0] < rows and 0 <= cell[1] < cols:
        return cell
    shown = " ".join(reprlib.repr(move.cell if isinstance(move, Move) else move).split())
    if cell:
        return f"{shown} is off the board, which runs from a1 to {cell_name((rows - 1, cols - 1))}"
    return f"{shown} is not a move: give a cell's name such as b2, a (row, col) or an action"


def read_move(answer: object, rows: int, cols: int, moves: list[Cell]) -> Cell | str:
    """The empty cell that an agent's answer stands for, or why it stands for none."""
    cell = on_board(answer, rows, cols)
    return f"{cell_name(cell)} is already taken" if isinstance(cell, tuple) and cell in moves else cell
