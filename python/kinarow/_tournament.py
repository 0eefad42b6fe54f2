"""`kinarow tournament` as a function."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from . import _binary, _shards
from ._run import Run, require_pandas

if TYPE_CHECKING:
    from distributed import Client

Command = str | Sequence[str | os.PathLike[str]]

# Their values may hold commas, so each needs a flag of its own.
_REPEATED = ("engine", "anchor", "gauntlet")


def tournament(
    *,
    engines: Mapping[str, Command] | None = None,
    client: Client | None = None,
    shards: int | None = None,
    **options: object,
) -> Run:
    """Plays a tournament, and returns its tables.

    Each option is a flag of `kinarow tournament`, with `_` for `-`: a list gives a list, and
    True a switch. `anchor` may map names to ratings. `engines` maps names to commands; they come
    before `agents`, so `sprt` tests the first engine. With a Dask `client` the run is played there
    as `shards` shards, by default four for each worker thread, or 256 if there is no worker yet.

        run = kinarow.tournament(size=9, agents=["pattern", "minimax"], games=200, seed=1)
    """
    require_pandas()
    if options.get("dry_run"):
        raise _binary.Error("a dry run has no tables: use the command line for it", 2)
    if shards is not None and client is None:
        raise _binary.Error("shards need somewhere to run: pass client= too", 2)
    options = {key: list(value) if isinstance(value, Iterator) else value for key, value in options.items()}
    if any(map(callable, [*(engines or {}).values(), *_items(options.get("agents"))])):
        remedy = 'pass it to kinarow.serve in a script, and give engines={"mine": "python script.py"}'
        raise _binary.Error(f"a function plays in a process of its own: {remedy}", 2)
    flags = [f"--engine={name}={_joined(command)}" for name, command in (engines or {}).items()]
    flags += _flags("engine", options.pop("engine", None) or None)
    flags += [flag for key, value in options.items() for flag in _flags(key, value)]
    if client is not None:
        return Run(_shards.play(flags, client, shards))
    return Run(_binary.play(flags, echo=True)["out"])


def _joined(command: Command) -> str:
    return command if isinstance(command, str) else shlex.join(os.fspath(word) for word in command)


def _flags(key: str, value: object) -> list[str]:
    flag = "--" + key.replace("_", "-")
    if value is None or isinstance(value, bool):
        return [flag] if value else []
    if key == "anchor" and isinstance(value, Mapping):
        value = [name if elo is None else f"{name}={elo}" for name, elo in value.items()]
    elif isinstance(value, Mapping):
        raise _binary.Error(f"{key} would lose the values of a dict: give it a list", 2)
    items = [str(item) for item in _items(value)]
    return [f"{flag}={item}" for item in (items if key in _REPEATED else [",".join(items)])]


def _items(value: object) -> Iterable[object]:
    return value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
