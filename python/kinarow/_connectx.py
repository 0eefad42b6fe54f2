"""Agents that were written for Kaggle's ConnectX."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

from ._agents import Function, name_of
from ._error import BadInput, Error
from ._position import Position


class _Fields(dict[str, Any]):
    """Kaggle's agents read their arguments both by key and by attribute."""

    def __init__(self, **fields: Any) -> None:
        super().__init__(fields)
        self.__dict__ = self


class _ConnectX:
    def __init__(self, agent: Callable[..., Any]) -> None:
        self.agent, self.__name__ = agent, name_of(agent)
        kinds = [parameter.kind for parameter in inspect.signature(agent).parameters.values()]
        takes_any = inspect.Parameter.VAR_POSITIONAL in kinds
        self.arguments = 2 if takes_any else sum(kind < inspect.Parameter.VAR_POSITIONAL for kind in kinds)

    def __call__(self, position: Position) -> Any:
        if position.rule != "gravity":
            raise Error(
                f'a ConnectX agent drops its stones, so it cannot play {position.rule}: give rule="gravity"'
            )
        observation = _Fields(
            board=[stone % 3 for row in position.grid for stone in row],
            mark=1 + len(position.moves) % 2,
            step=len(position.moves),
            remainingOverageTime=60,
        )
        seconds = min(2, 2 if position.time_left is None else position.time_left)
        configuration = _Fields(
            rows=position.rows,
            columns=position.cols,
            inarow=position.k,
            actTimeout=seconds,
            timeout=seconds,
            episodeSteps=1000,
        )
        return self.agent(*(observation, configuration)[: self.arguments])


def connectx(agent: Callable[..., Any]) -> Function:
    """Makes an agent, for `rule="gravity"`, of a Kaggle ConnectX `agent(observation, configuration)`.

    kinarow.tournament([kinarow.connectx(my_agent), "minimax"], rule="gravity")
    """
    if not callable(agent):
        raise BadInput(f"connectx takes the agent's function, not {agent!r}: import it from its file")
    return _ConnectX(agent)
