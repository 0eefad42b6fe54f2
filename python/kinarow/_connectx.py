"""Agents that were written for Kaggle's ConnectX."""

from __future__ import annotations

import inspect
import os
import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from ._agents import Function, name_of
from ._error import BadInput, Error
from ._files import AgentFile
from ._position import Cell, Position

# Kaggle's seconds for a move, and for all of a game's overruns.
_ACT_TIMEOUT = 2
_OVERAGE = 60


class _Fields(dict[str, Any]):
    """Kaggle's agents use their arguments both by key and by attribute."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"ConnectX has no field {name!r}") from None

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value

    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        return self


@dataclass
class _Episode:
    """One side of one game."""

    agent: Callable[..., Any]
    arguments: int
    overage: float = _OVERAGE
    """What it would have left on Kaggle, for a game with no clock."""


# Each game has a generator of its own, so that stands for the game.
_EPISODES: WeakKeyDictionary[random.Random, dict[tuple[object, str], _Episode]] = WeakKeyDictionary()


class _ConnectX:
    def __init__(self, source: Callable[..., Any] | AgentFile) -> None:
        self.source = source
        self.__name__ = source.path.stem if isinstance(source, AgentFile) else name_of(source)

    def __call__(self, position: Position) -> Any:
        return self._connectx_move(position, None)

    def _connectx_move(self, position: Position, clock: tuple[float, float] | None) -> Any:
        """`clock` is the seconds for this move, and the overage."""
        if position.rule != "gravity":
            raise Error(
                f'a ConnectX agent drops its stones, so it cannot play {position.rule}: give rule="gravity"'
            )
        episodes = _EPISODES.setdefault(position.rng, {})
        # `Game.ask` reads a file again for each move.
        side = (self.source if isinstance(self.source, AgentFile) else self, position.to_move)
        if side not in episodes:
            agent = self.source.run() if isinstance(self.source, AgentFile) else self.source
            episodes[side] = _Episode(agent, min(2, len(_parameters(agent))))
            # Agents set themselves up at their first step, which an opening skips.
            if len(position.moves) >= 2:
                self._ask(episodes[side], position, position.moves[: len(position.moves) % 2], clock)
        return self._ask(episodes[side], position, position.moves, clock)

    def _ask(
        self, episode: _Episode, position: Position, moves: list[Cell], clock: tuple[float, float] | None
    ) -> Any:
        seconds, overage = (
            int(span) if span % 1 == 0 else span for span in clock or (_ACT_TIMEOUT, episode.overage)
        )
        board = [0] * (position.rows * position.cols)
        for ply, (row, col) in enumerate(moves):
            board[row * position.cols + col] = 1 + ply % 2
        observation = _Fields(
            remainingOverageTime=overage, step=len(moves), board=board, mark=1 + len(moves) % 2
        )
        configuration = _Fields(
            episodeSteps=1000,
            actTimeout=seconds,
            runTimeout=1200,
            columns=position.cols,
            rows=position.rows,
            inarow=position.k,
            agentTimeout=_OVERAGE,
            timeout=seconds,
        )
        if isinstance(self.source, AgentFile):
            configuration["__raw_path__"] = str(self.source.path)
        began = time.monotonic()
        answer = episode.agent(*(observation, configuration)[: episode.arguments])
        episode.overage = max(0, episode.overage - max(0, time.monotonic() - began - _ACT_TIMEOUT))
        if answer is None:
            # Kaggle fills in its default action.
            return 0
        # Elsewhere a column in text counts from 1.
        return int(answer) if isinstance(answer, str) and answer.isdecimal() else answer


def _parameters(agent: Callable[..., Any]) -> list[inspect.Parameter]:
    """Those that take an argument by its place. `*args` counts as two."""
    every = inspect.signature(agent).parameters.values()
    own = [one for one in every if one.kind < one.VAR_POSITIONAL]
    return own + 2 * [one for one in every if one.kind == one.VAR_POSITIONAL]


def agent_in(path: str | os.PathLike[str]) -> Function:
    """The agent of a file: a function of a position, or of Kaggle's arguments."""
    file = AgentFile.read(path)
    agent = file.run()
    parameters = _parameters(agent)
    if not parameters:
        raise BadInput(
            f"the last function of {file.path.name}, {name_of(agent)}, takes no position: put the agent last"
        )
    required = [one for one in parameters if one.default is one.empty]
    is_kaggles = len(required) > 1 or parameters[0].name.lower().startswith("obs")
    return _ConnectX(file) if is_kaggles and not isinstance(agent, _ConnectX) else agent


def connectx(agent: Callable[..., Any] | str | os.PathLike[str]) -> Function:
    """Makes an agent, for `rule="gravity"`, of a Kaggle ConnectX submission, or of its function.

    As on Kaggle, a file is run afresh for each game, and its last callable is the agent. A function that has
    been imported keeps its globals from game to game.

        kinarow.tournament([kinarow.connectx("submission.py"), "minimax"], rule="gravity")
    """
    if isinstance(agent, str | os.PathLike):
        file = AgentFile.read(agent)
        # A file that cannot run is better refused now than in every game.
        file.run()
        return _ConnectX(file)
    if not callable(agent):
        raise BadInput(f"connectx takes a submission's file or its function, not {agent!r}")
    return _ConnectX(agent)
