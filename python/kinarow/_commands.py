"""The commands that write a folder, as functions."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, cast

from . import _program
from ._agents import Agents, InMemory, to_specs
from ._error import BadInput
from ._run import Run

if TYPE_CHECKING:
    from distributed import Client

Path = str | os.PathLike[str]
Engines = Mapping[str, str | Sequence[Path]]


def tournament(
    agents: Agents | None = None,
    *,
    engines: Engines | None = None,
    client: Client | None = None,
    shards: int | None = None,
    **options: object,
) -> Run:
    """Plays a tournament, and returns its tables.

    `agents` are specs, functions, `batched` agents and networks: a list, or a dict that names them. `engines`
    maps names to commands; they come before `agents`, so `sprt` tests the first engine. Each option is a flag
    of `kinarow tournament`, with `_` for `-`: a list gives a list, and True a switch. `anchor` may map names
    to ratings. With a Dask `client` the run is played there as `shards` shards, by default four a worker
    thread, or 256 if there is no worker yet.

        run = kinarow.tournament(agents=[choose, "pattern"], size=9, games=200, seed=1)
    """
    if shards is not None and client is None:
        raise BadInput("shards need somewhere to run: pass client= too")
    flags, in_memory = _flags(agents, engines, _with_sizes(options))
    if client is None:
        return _run("tournament", flags, in_memory)
    from . import _shards

    return Run(_shards.play(flags, in_memory, client, shards))


def resume(folder: Path, *, agents: Agents | None = None, **options: object) -> Run:
    """Finishes an interrupted run, or extends one. The options are `games`, `threads`, `force` and `quiet`.

    Its agents in memory must be handed in again, under the same names, and must repeat their recorded moves
    unless `force` is set. Specs among `agents` are passed over, since the run has its own.
    """
    return _run("resume", [*_program.flags(options), "--", os.fspath(folder)], to_specs(agents or [])[1])


def grade(agents: Agents | None = None, *, engines: Engines | None = None, **options: object) -> Run:
    """Counts each agent's mistakes against perfect play, in `grades`, `grades_by_depth` and `mistakes`.

    The arguments are as for `tournament`, and the options are the flags of `kinarow grade`.
    """
    return _run("grade", *_flags(agents, engines, _with_sizes(options)))


def rate(agents: Agents | None = None, *, engines: Engines | None = None, **options: object) -> Run:
    """Places each agent on the board's fixed scale, where `random` is 0, and returns the folder's `ratings`.

    The arguments are as for `tournament`, and the options are the flags of `kinarow rate`. Ratings with the
    same `out` gather there, and those with a `step` make a curve.

        kinarow.rate({"net": net}, size=9, step=400, out="results/training")
    """
    return _run("rate", *_flags(agents, engines, _with_one_size(options)))


def report(*paths: Path | Iterable[Path], **options: object) -> Run:
    """Rates runs, folders or tables together. The options are the flags of `kinarow report`."""
    return _run("report", _with_paths(paths, options))


def review(*paths: Path | Iterable[Path], **options: object) -> Run:
    """Finds the mistakes in played games, in `review` and `turning_points`, and writes a page of them.

    The paths are runs or any records that kinarow reads, and the options are the flags of `kinarow review`.

        kinarow.review(run, agent="net", games=100).turning_points
    """
    return _run("review", _with_paths(paths, options))


def _rows_and_columns(size: object) -> tuple[int, int] | None:
    is_pair = isinstance(size, tuple) and len(size) == 2 and all(hasattr(side, "__index__") for side in size)
    return cast("tuple[int, int]", size) if is_pair else None


def _with_sizes(options: dict[str, object]) -> dict[str, object]:
    """The options of a command that takes a list of boards, where a pair could mean one or two."""
    if pair := _rows_and_columns(options.get("size")):
        rows, cols = pair
        raise BadInput(
            f'size=({rows}, {cols}) could be one board or two: write "{rows}x{cols}" for one, '
            f"or [{rows}, {cols}] for two"
        )
    return options


def _with_one_size(options: dict[str, object]) -> dict[str, object]:
    """The options of a command that takes one board, where a pair is its rows and columns, as in `Game`."""
    pair = _rows_and_columns(options.get("size"))
    return {**options, "size": [pair]} if pair else options


def _with_paths(paths: Iterable[Path | Iterable[Path]], options: dict[str, object]) -> list[str]:
    lists = [[path] if isinstance(path, str | os.PathLike) else path for path in paths]
    return [
        *_program.flags(_with_one_size(options)),
        "--",
        *(os.fspath(path) for some in lists for path in some),
    ]


def _run(command: str, flags: list[str], agents: InMemory | None = None) -> Run:
    return Run(_program.result(command, flags, agents, echo=True)["out"])


def _flags(
    agents: Agents | None, engines: Engines | None, options: dict[str, object]
) -> tuple[list[str], InMemory]:
    if options.get("dry_run"):
        raise BadInput("a dry run has no tables: use the command line for it")
    specs, in_memory = (None, {}) if agents is None else to_specs(agents)
    commands = [f"{name}={_joined(command)}" for name, command in (engines or {}).items()]
    entrants: list[dict[str, object]] = [
        {"engine": commands},
        {"engine": options.pop("engine", None) or None, "agents": specs},
    ]
    return [flag for part in (*entrants, options) for flag in _program.flags(part)], in_memory


def _joined(command: str | Sequence[Path]) -> str:
    if callable(command):
        raise BadInput("engines= takes commands: give a function in agents=")
    return command if isinstance(command, str) else shlex.join(os.fspath(word) for word in command)
