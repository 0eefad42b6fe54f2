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


def tournament(
    *,
    engines: Mapping[str, Command] | None = None,
    client: Client | None = None,
    shards: int | None = None,
    **options: object,
) -> Run:
    """Plays a tournament, and returns its tables.

    Each option is a flag of `kinarow tournament`, with `_` for `-`: a list gives a list, and
    True a switch. `engines` maps names to commands; they come before `agents`, so `sprt` tests
    the first engine. With a Dask `client` the run is played there as `shards` shards, by default
    four for each worker thread.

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
    # A command may hold commas, so each engine needs a flag of its own.
    flags += [f"--engine={engine}" for engine in _items(options.pop("engine", None) or [])]
    flags += [_flag(key, value) for key, value in options.items() if value is not None and value is not False]
    if client is not None:
        return Run(_shards.play(flags, client, shards))
    return Run(_binary.play(flags, echo=True)["out"])


def _joined(command: Command) -> str:
    return command if isinstance(command, str) else shlex.join(os.fspath(word) for word in command)


def _flag(key: str, value: object) -> str:
    flag = "--" + key.replace("_", "-")
    return flag if value is True else f"{flag}={','.join(map(str, _items(value)))}"


def _items(value: object) -> Iterable[object]:
    return value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
