"""Tournaments between agents for k-in-a-row games, and the games themselves.

`tournament` rates agents: functions, `batched` models, built-ins and engines. `Game` is one game to step
through, and `kinarow.envs` has environments to train on. `network` searches with a model, `self_play` gives
it training data, `rate` places it on a fixed scale, `review` says why it lost, and `exploit` how it can be
beaten. `analyse` labels positions, and `serve` makes an engine out of an agent.
"""

from ._agents import Batch, batched, planes
from ._analysis import RankedMove
from ._commands import analyse, exploit, grade, rate, report, resume, review, tournament
from ._connectx import connectx
from ._engine import serve
from ._error import Error
from ._game import Game, Solution, solve
from ._network import Network, network
from ._position import Move, Position
from ._run import Run, load
from ._samples import Samples
from ._self_play import SelfPlay, self_play

__all__ = [
    "Batch",
    "Error",
    "Game",
    "Move",
    "Network",
    "Position",
    "RankedMove",
    "Run",
    "Samples",
    "SelfPlay",
    "Solution",
    "analyse",
    "batched",
    "connectx",
    "exploit",
    "grade",
    "load",
    "network",
    "planes",
    "rate",
    "report",
    "resume",
    "review",
    "self_play",
    "serve",
    "solve",
    "tournament",
]
