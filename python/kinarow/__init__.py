"""Tournaments between agents for k-in-a-row games.

`serve` makes an engine out of a function. `tournament` plays a run, and `load` reads one.
"""

from ._binary import Error
from ._engine import Position, serve
from ._run import Run, load
from ._tournament import tournament

__all__ = ["Error", "Position", "Run", "load", "serve", "tournament"]
