"""Agents in memory: their kinds, their names, and what their exceptions mean."""

from __future__ import annotations

import functools
import itertools
import os
import random
import re
import traceback
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

from ._error import BadInput, Error
from ._native import Encoding
from ._position import Cell, Position
from ._position import taken_apart as taken_apart

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import DTypeLike, NDArray

    from ._native import Board, Search

MOST_IN_BATCH = 65_536
_MOST_FRAMES = 12
_CALLERS = [
    os.path.join(os.path.dirname(__file__), f"_{name}.py") for name in ("waiting", "connectx", "files")
]

Features: TypeAlias = str | Iterable[str]


@dataclass(frozen=True, eq=False)
class Batch:
    """One position from each of `n` games on one board.

    An action is `row * cols + col`, or under gravity the column.
    """

    planes: NDArray[Any]
    """`(n, channels, rows, cols)`: the mover's stones, the other's, ones if black moves, and any features."""
    legal: NDArray[np.bool_]
    """`(n, actions)`."""
    last_move: NDArray[np.int64]
    """`(n,)`: an action, or -1 on the empty board."""
    seeds: NDArray[np.uint64]
    """`(n,)`: each depends only on its game and move, so a policy that samples by it plays repeatably."""

    def __len__(self) -> int:
        return len(self.seeds)

    @classmethod
    def _of(cls, board: Board, seed: int, encoding: Encoding) -> Batch:
        import numpy as np

        return cls(*board.observe(encoding), np.array([seed], np.uint64))


@dataclass(frozen=True)
class Batched:
    """An agent that `batched` has made. Calling it calls its function."""

    function: Callable[[Batch], Any]
    batch_size: int
    features: tuple[str, ...]
    dtype: str

    def __call__(self, batch: Batch) -> Any:
        return self.function(batch)

    def _actions(self, *arrays: Any) -> NDArray[np.int64]:
        import numpy as np

        count = len(arrays[0])
        actions = np.asarray(awaited(self.function(Batch(*arrays))))
        if actions.shape != (count,) or actions.dtype.kind not in "iu":
            raise ValueError(
                f"the reply to {count} positions has shape {actions.shape} and type {actions.dtype}: return "
                f"one whole-number action for each, shape ({count},), as batch.legal.argmax(1) does"
            )
        return packed(actions, np.int64)

    def _batching(self) -> Batching:
        """How the native module is to ask it."""
        return self.batch_size, Encoding(self.features, self.dtype)

    def _move(self, board: Board, seed: int) -> int | Cell:
        batch = Batch._of(board, seed, Encoding(self.features, self.dtype))
        return int(self._actions(batch.planes, batch.legal, batch.last_move, batch.seeds)[0])


Batching: TypeAlias = "tuple[int, Encoding] | Search"
Function: TypeAlias = Callable[[Position], Any]
Agent: TypeAlias = str | os.PathLike[str] | Function | Batched
Agents: TypeAlias = Agent | Iterable[Agent] | Mapping[str, Agent]
InMemory: TypeAlias = Mapping[str, Function | Batched]


def batched(
    function: Callable[[Batch], Any],
    batch_size: int = 256,
    *,
    features: Features = (),
    dtype: DTypeLike = "float32",
) -> Batched:
    """Makes an agent of a function that takes a `Batch` and returns an action for each position.

    It is called on the thread that started the run, with at most `batch_size` positions, and has no clock.
    `features` add to the planes, as `planes` lists them, and their `dtype` is `"float32"` or `"uint8"`.
    """
    if not callable(function):
        raise BadInput(f"batched takes a function of a batch, not {function!r}")
    size = whole_number("batch_size", batch_size, 1, MOST_IN_BATCH)
    made = Batched(function, size, feature_names(features), type_name(dtype))
    made._batching()
    return made


def planes(features: Features = ()) -> list[str]:
    """The name of each plane in a batch with these features, `"threats"` and `"history:N"`, in order."""
    return Encoding(feature_names(features), "float32").names()


def feature_names(features: Features) -> tuple[str, ...]:
    is_one = isinstance(features, str) or not isinstance(features, Iterable)
    return (str(features),) if is_one else tuple(map(str, features))


def type_name(dtype: DTypeLike) -> str:
    """That of a type of NumPy's or PyTorch's, or of its name."""
    return str(getattr(dtype, "__name__", dtype)).removeprefix("torch.")


def batching(agent: Function | Batched) -> Batching | None:
    return agent._batching() if isinstance(agent, Batched) else None


def in_native_form(agents: InMemory) -> list[tuple[str, object, Batching | None]]:
    return [(name, agent, batching(agent)) for name, agent in agents.items()]


def packed(array: Any, dtype: Any) -> NDArray[Any]:
    """An array of any layout, as the native module must have it: it misreads a field of a record array."""
    import numpy as np

    return np.require(np.asarray(array), dtype, ["C_CONTIGUOUS", "ALIGNED"])


def whole_number(name: str, value: Any, least: int = 0, most: int = 2**64 - 1) -> int:
    if not hasattr(value, "__index__") or not least <= value <= most:
        ends = f"from {least} to {most}" if most < 2**63 else "that is not negative and fits in 64 bits"
        raise BadInput(f"{name}={value!r} is not valid: use a whole number {ends}")
    return int(value)


def awaited(answer: object) -> object:
    if not isinstance(answer, Awaitable):
        return answer
    from ._waiting import Pending

    return Pending(answer).result()


def seeded(seed: int | None) -> random.Random:
    """A game's `rng`. Stored runs depend on its being seeded with text."""
    return random.Random(None if seed is None else str(seed))


def to_specs(agents: Agents) -> tuple[list[str], InMemory]:
    """The agents as specs, and by name those in memory that the specs stand for."""
    named: Iterable[tuple[object, object]]
    if isinstance(agents, Mapping):
        named = agents.items()
    elif isinstance(agents, str) or callable(agents) or not isinstance(agents, Iterable):
        named = [(None, agents)]
    else:
        named = [(None, agent) for agent in agents]
    specs, in_memory = [], {}
    for given, entry in named:
        agent = f'"{os.fsdecode(entry)}"' if isinstance(entry, os.PathLike) else entry
        if '"' in str(given):
            raise BadInput(f"the name {given!r} holds a double quote: choose another name")
        if callable(agent):
            first = name_of(agent) if given is None else str(given)
            names = itertools.chain([first], (f"{first}#{copy}" for copy in itertools.count(2)))
            name = next(name for name in names if name not in in_memory)
            in_memory[name] = agent
            specs.append(f'python:agent="{name}":name="{name}"')
        elif not isinstance(agent, str):
            raise BadInput(f"{agent!r} is not an agent: give a function, kinarow.batched(…) or a spec")
        elif given is not None and "," in re.sub('"[^"]*"', "", agent):
            raise BadInput(f"{given!r} names several agents ({agent}): give each a name of its own")
        else:
            specs.append(agent if given is None else f'{agent}:name="{given}"')
    return specs, in_memory


def is_file(agent: object) -> TypeGuard[str | os.PathLike[str]]:
    """Whether it names a `.py` file, and not a built-in with such a name or option."""
    return isinstance(agent, os.PathLike) or (
        isinstance(agent, str) and bool(re.fullmatch(r"(?!\w+:\w+=).*\.[pP][yY]", agent))
    )


def name_of(agent: object) -> str:
    if isinstance(agent, Batched | functools.partial):
        return name_of(agent.function if isinstance(agent, Batched) else agent.func)
    return str(getattr(agent, "__name__", type(agent).__name__)).replace('"', "'")


def is_outage(error: BaseException) -> bool:
    if type(error).__name__ == "ExceptionGroup":
        return any(map(is_outage, getattr(error, "exceptions", ())))
    return isinstance(error, Error) and not isinstance(error, BadInput)


def summary(error: BaseException) -> str:
    if is_outage(error) and not isinstance(error, Error):
        return summary(next(filter(is_outage, getattr(error, "exceptions", ()))))
    if isinstance(error, Error) and str(error):
        return str(error)
    return traceback.format_exception_only(error)[-1].strip()


def trace(error: BaseException) -> str:
    """An exception, with the last frames of the agent's own that led to it."""
    report = traceback.TracebackException.from_exception(error, limit=-_MOST_FRAMES)
    ours = [number for number, frame in enumerate(report.stack) if frame.filename in _CALLERS]
    del report.stack[: max(ours, default=-1) + 1]
    return "it raised an exception:\n" + "".join(report.format()).rstrip()
