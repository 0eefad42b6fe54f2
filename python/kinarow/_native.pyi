import os
import random
from collections.abc import Sequence
from typing import TypeAlias, final

import numpy as np
from numpy.typing import NDArray

from ._calls import Console
from ._network import Network
from ._position import Cell, Position

__all__ = [
    "VERSION",
    "Board",
    "Environments",
    "Search",
    "Server",
    "main",
    "plain_table",
    "read_flags",
    "run",
    "samples",
    "spelled",
]

VERSION: str

_Words: TypeAlias = tuple[str | None, int | None, str | None]
_Arrays: TypeAlias = tuple[NDArray[np.float32], NDArray[np.bool_], NDArray[np.int64]]
_Samples: TypeAlias = tuple[
    NDArray[np.float32],
    NDArray[np.bool_],
    NDArray[np.int64],
    NDArray[np.float32],
    NDArray[np.float32],
    NDArray[np.int64],
]

@final
class Board:
    def __new__(cls, board: _Words, moves: str) -> Board: ...
    @property
    def rules(self) -> tuple[int, int, int, str]: ...
    @property
    def moves(self) -> list[Cell]: ...
    @property
    def legal(self) -> list[Cell]: ...
    @property
    def to_move(self) -> str: ...
    @property
    def result(self) -> str | None: ...
    def play(self, given: object) -> Cell: ...
    def undo(self) -> Cell | None: ...
    def copy(self) -> Board: ...
    def position(self, rng: random.Random) -> Position: ...
    def observe(self) -> _Arrays: ...
    def ask(self, spec: str, seed: int) -> Cell: ...
    def diagram(self) -> str: ...
    def svg(self) -> str: ...

@final
class Environments:
    def __new__(
        cls, count: int, board: _Words, opponent: str | None, openings: str, side: str, threads: int | None
    ) -> Environments: ...
    def reset(self, seeds: Sequence[int | None], mask: Sequence[bool]) -> _Arrays: ...
    def step(
        self, actions: NDArray[np.int64], restarts: bool
    ) -> tuple[_Arrays, NDArray[np.float32], NDArray[np.bool_], _Arrays]: ...
    def diagrams(self) -> list[str]: ...

@final
class Search:
    def __new__(cls, name: str, sims: int, batch_size: int) -> Search: ...
    def choose(self, network: Network, board: Board, seed: int) -> Cell: ...
    def self_play(
        self, network: Network, board: _Words, settings: tuple[int, int | None, str, int, bool]
    ) -> _Samples: ...

@final
class Server:
    def __new__(cls, agent: object, batching: int | Search | None, name: str) -> Server: ...
    def reply(self, line: str) -> str | None: ...

def run(
    command: str,
    keywords: str,
    agents: Sequence[tuple[str, object, int | Search | None]],
    console: Console,
    program: Sequence[str],
) -> str: ...
def read_flags(flags: Sequence[str]) -> str: ...
def spelled(text: str) -> str: ...
def main(words: Sequence[str], program: Sequence[str]) -> int: ...
def plain_table(path: os.PathLike[str], texts: Sequence[str]) -> bytes: ...
def samples(folder: os.PathLike[str], board: _Words, symmetries: bool) -> _Samples: ...
