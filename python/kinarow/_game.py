"""One game to step through, and its exact value."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, SupportsIndex, TypeAlias

from . import _calls
from ._agents import Agent, Batch, Batched, awaited, is_file, seeded, to_specs
from ._analysis import Analysis, RankedMove
from ._connectx import agent_in
from ._error import BadInput
from ._native import Board, Encoding
from ._position import Cell, Move, Position, cell_name, taken_apart

Size: TypeAlias = int | str | tuple[int, int]
AnyMove: TypeAlias = Cell | str | SupportsIndex | Move


def board_words(
    size: Size | None, k: int | None, rule: str | None
) -> tuple[str | None, int | None, str | None]:
    if k is not None and not (hasattr(k, "__index__") and 0 <= operator.index(k) < 2**32):
        raise BadInput(f"k={k!r} is not valid: give the number of stones in a winning line, such as 5")
    return size_text(size), k, None if rule is None else str(rule)


def size_text(size: object) -> str | None:
    return "x".join(map(str, size)) if isinstance(size, tuple | list) else None if size is None else str(size)


class Game:
    """A game under any rule. It prints as a board, and draws itself in a notebook.

    `size` is 15, `"6x7"` or `(6, 7)`, and the defaults are those of `kinarow play`. `seed` fixes the random
    numbers that agents get from it. Under gravity, `moves` may be the columns as digits from 1: `"4453"`.
    """

    def __init__(
        self,
        size: Size | None = None,
        k: int | None = None,
        rule: str | None = None,
        *,
        moves: str | Iterable[AnyMove] = (),
        seed: int | None = None,
    ) -> None:
        self._board = Board(board_words(size, k, rule), moves if isinstance(moves, str) else "")
        self._rng = seeded(seed)
        self.rows, self.cols, self.k, self.rule = self._board.rules
        for move in () if isinstance(moves, str) else moves:
            self.play(move)

    @property
    def moves(self) -> list[Cell]:
        """The moves so far, black's first."""
        return self._board.moves

    @property
    def legal(self) -> list[Cell]:
        """As in `Position`. A finished game has none."""
        return self._board.legal

    @property
    def to_move(self) -> str:
        """`black` or `white`."""
        return self._board.to_move

    @property
    def result(self) -> str | None:
        """`black`, `white` or `draw`, or None while the game goes on."""
        return self._board.result

    @property
    def position(self) -> Position:
        """What a function would be handed."""
        return self._board.position(self._rng)

    @property
    def batch(self) -> Batch:
        """What a `batched` function would be handed: a batch of one, with no features."""
        return Batch._of(self._board, self._rng.getrandbits(64), Encoding((), "float32"))

    def play(self, move: AnyMove) -> None:
        """Plays a cell, its name or an action. A cell that renju forbids loses.

        Any other illegal move raises `kinarow.Error`, which is then a `ValueError` too, and changes nothing.
        """
        self._board.play(taken_apart(move)[0])

    def undo(self) -> Cell | None:
        """Takes back the last move and returns it, or None on the empty board."""
        return self._board.undo()

    def copy(self) -> Game:
        """A game with the same moves, which goes on by itself. The two share their random numbers."""
        other = object.__new__(type(self))
        other.__dict__.update(self.__dict__, _board=self._board.copy())
        return other

    def ask(self, agent: Agent) -> Cell:
        """The move of a spec, a file, a function, a `batched` agent or a `network`. It is not played."""
        if self.result:
            raise BadInput("the game is over, so there is no move to ask for: undo one, or start a new game")
        agent = agent_in(agent) if is_file(agent) else agent
        if isinstance(agent, str):
            return self._board.ask(agent, self._rng.getrandbits(64))
        if not callable(agent):
            raise BadInput(f"{agent!r} is not an agent: give a function, kinarow.batched(…) or a spec")
        if isinstance(agent, Batched):
            answer: object = agent._move(self._board, self._rng.getrandbits(64))
        else:
            answer = awaited(agent(self.position))
        try:
            return self._board.copy().play(taken_apart(answer)[0])
        except BadInput as error:
            raise BadInput(f"the agent's answer is illegal: {error}") from None

    def analyse(self, agent: Agent = "expert", top: int = 3, *, move_time: str | None = None) -> Analysis:
        """The best moves, each with its score and its line, as a list that a notebook draws on the board.

        `"expert"`, `"perfect"` and a `network` rank up to `top` moves. Any other agent gives its one.
        """
        specs, in_memory = to_specs([agent])
        keywords = {**self._keywords(), "agents": specs, "top": top, "move_time": move_time}
        cells = self._cells()
        moves = [
            RankedMove._of(found, cells) for found in _calls.run("analyse", keywords, in_memory)["moves"]
        ]
        return Analysis(moves, self._board.svg([ranked.move for ranked in moves]))

    def _keywords(self) -> dict[str, Any]:
        """The board and the moves, as a request has them."""
        moves = " ".join(map(cell_name, self.moves))
        return {"size": f"{self.rows}x{self.cols}", "k": self.k, "rule": self.rule, "moves": moves}

    def _cells(self) -> dict[str, Cell]:
        return {cell_name(cell): cell for cell in itertools.product(range(self.rows), range(self.cols))}

    __copy__ = copy

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_board": self.moves}

    def __setstate__(self, state: dict[str, Any]) -> None:
        again = Game((state["rows"], state["cols"]), state["k"], state["rule"], moves=state["_board"])
        self.__dict__.update(state, _board=again._board)

    def __repr__(self) -> str:
        return self._board.diagram()

    def svg(self) -> str:
        """The board as an SVG picture, which is also how a notebook shows it."""
        return self._board.svg([])

    _repr_svg_ = svg


@dataclass(frozen=True)
class Solution:
    """What `solve` proved. A value is `black`, `white`, `draw`, or `unknown` if the time ran out."""

    value: str
    best: Cell | None
    """A move that keeps the value."""
    values: dict[Cell, str]
    """The value after each move, with `all=True`."""
    nodes: int
    score: int | None = None
    """With `score=True`, under gravity: 0 for a draw, or 1 more than the stones that the winner has to spare,
    and negative if that is not the side to move."""
    scores: dict[Cell, int | None] = field(default_factory=dict)
    """The mover's score after each move, with both `all` and `score`."""


def solve(
    game: Game,
    *,
    all: bool = False,
    score: bool = False,
    time: str | None = None,
    memory: int | str | None = None,
    threads: int | None = None,
) -> Solution:
    """Proves who wins with best play, and with `all` after each move too. It gives up after `time`."""
    limits = {"time": time, "memory": memory, "threads": threads}
    found = _calls.run("solve", {**game._keywords(), **limits, "all": all, "score": score})
    cells = game._cells()
    values = {cells[name]: value for name, value in found["values"].items()}
    scores = {cells[name]: score for name, score in found.get("scores", {}).items()}
    best = cells.get(found["best"])
    return Solution(found["value"], best, values, found["nodes"], found.get("score"), scores)
