"""Serves a Python function over the Gomocup protocol."""

import operator
import os
import random
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TextIO

Cell = tuple[int, int]

_RULES = {0: "freestyle", 1: "standard", 2: "renju", 4: "renju", 9: "caro"}
_UNLIMITED_MS = 2_147_483_647


@dataclass(frozen=True, kw_only=True)
class Position:
    """What an agent sees. A cell is `(row, col)`, from 0 at the top left."""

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


def serve(choose: Callable[[Position], Cell], name: str = "python") -> None:
    """Answers a manager on stdin and stdout with the moves of `choose`, until it says to stop.

    Whatever the function or a library prints goes to stderr. An exception ends the process with
    its traceback, which loses that game.
    """
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    sys.stdout.flush()
    sys.stdout = sys.stderr
    # Ends any line that was printed, unfinished, before this call.
    replies.write("\n")
    engine = _Engine(choose, name)
    lines = _lines(sys.stdin)
    for word, rest in lines:
        if word == "END":
            break
        if (reply := engine.obey(word, rest, lines)) is not None:
            replies.write(reply + "\n")
            replies.flush()


def _lines(source: TextIO) -> Iterator[tuple[str, str]]:
    for line in source:
        word, _, rest = line.strip().partition(" ")
        if word:
            yield word.upper(), rest.strip()


def _cell(text: str) -> Cell:
    col, row = text.split(",")[:2]
    return int(row), int(col)


class _Engine:
    def __init__(self, choose: Callable[[Position], Cell], name: str) -> None:
        self.choose, self.name = choose, name
        self.rows = self.cols = 0
        self.moves: list[Cell] = []
        self.info: dict[str, str] = {}
        self.rng = random.Random()

    def obey(self, word: str, rest: str, lines: Iterator[tuple[str, str]]) -> str | None:
        match word:
            case "ABOUT":
                return f'name="{self.name}", kinarow="1"'
            case "INFO":
                key, _, value = rest.partition(" ")
                self.info[key.lower()] = value.strip()
                return None
            case "START" | "RECTSTART" | "RESTART":
                if rest:
                    self.cols, self.rows = int(rest.split(",")[0]), int(rest.split(",")[-1])
                self.moves = []
                self.rng = random.Random(self.info.get("kinarow_seed"))
                return "OK"
            case "TAKEBACK":
                self.moves.remove(_cell(rest))
                return "OK"
            case "TURN":
                self.moves.append(_cell(rest))
            case "BOARD":
                self.set_up(lines)
            case "BEGIN":
                pass
            case _:
                return f"UNKNOWN {word}"
        return self.answer()

    def set_up(self, lines: Iterator[tuple[str, str]]) -> None:
        """Reads the stones of a BOARD, which may come in any order."""
        own: list[Cell] = []
        others: list[Cell] = []
        for word, rest in lines:
            if word == "DONE":
                break
            (own if (word + rest).endswith("1") else others).append(_cell(word + rest))
        sides = (own, others) if len(own) == len(others) else (others, own)
        self.moves = [sides[ply % 2][ply // 2] for ply in range(len(own) + len(others))]

    def answer(self) -> str:
        if int(self.info.get("rule", 0)) not in _RULES:
            return f"ERROR rule {self.info['rule']} is not supported"
        move = self.choose(self.position())
        try:
            row, col = map(operator.index, move)
        except (TypeError, ValueError):
            raise TypeError(f"the agent returned {move!r}: return a (row, col) from position.legal") from None
        self.moves.append((row, col))
        return f"{col},{row}"

    def position(self) -> Position:
        grid = [[0] * self.cols for _ in range(self.rows)]
        for ply, (row, col) in enumerate(self.moves):
            grid[row][col] = -1 if ply % 2 else 1
        empty = [(row, col) for row in range(self.rows) for col in range(self.cols) if not grid[row][col]]
        forbidden = set(map(_cell, self.info.pop("kinarow_forbidden", "").split()))
        limits = [int(self.info.get(key, _UNLIMITED_MS)) for key in ("timeout_turn", "time_left")]
        return Position(
            rows=self.rows,
            cols=self.cols,
            k=int(self.info.get("kinarow_k", 5)),
            rule=_RULES[int(self.info.get("rule", 0))],
            moves=list(self.moves),
            grid=grid,
            to_move="white" if len(self.moves) % 2 else "black",
            legal=[cell for cell in empty if cell not in forbidden] or empty,
            time_left=min(limits) / 1000 if min(limits) < _UNLIMITED_MS else None,
            rng=self.rng,
        )
