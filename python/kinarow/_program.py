"""Runs kinarow's commands: in this process, or in the program that `KINAROW_BINARY` names.

The package imports its native module only where it is used, so that `serve` and `KINAROW_BINARY`
work without it.
"""

from __future__ import annotations

import json
import os
import re
import signal
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ._agents import Batched, InMemory
from ._error import BadInput, Error

_POLL_SECONDS = 0.2
# Their values may hold commas, so each needs a flag of its own.
_REPEATED = ("engine", "anchor", "gauntlet", "exclude")


def main(arguments: Sequence[str] | None = None) -> int:
    """The command line. Python's own handler would keep Ctrl-C from ending it."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    from . import _native

    name = "kinarow" if sys.argv[0].endswith(".py") else sys.argv[0]
    return _native.main([name, *(sys.argv[1:] if arguments is None else arguments)], _command())


def _command() -> list[str]:
    """The words that start the command line, which a run needs to guard its engines."""
    return [sys.executable, os.path.join(os.path.dirname(__file__), "__main__.py")]


def flags(options: Mapping[str, object]) -> list[str]:
    """Keyword arguments as flags: `_` gives `-`, a list a list, and True a switch."""
    return [flag for key, value in options.items() for flag in _flags(key, value)]


def _flags(key: str, value: object) -> list[str]:
    flag = "--" + key.replace("_", "-")
    if value is None or isinstance(value, bool):
        return [flag] if value else []
    if key == "anchor" and isinstance(value, Mapping):
        value = [name if elo is None else f"{name}={elo}" for name, elo in value.items()]
    elif isinstance(value, Mapping):
        raise BadInput(f"{key} would lose the values of a dict: give it a list")
    values = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    if key == "size":
        values = ["x".join(map(str, item)) if isinstance(item, tuple | list) else item for item in values]
    items = [os.fsdecode(item) if isinstance(item, os.PathLike) else str(item) for item in values]
    return [f"{flag}={item}" for item in (items if key in _REPEATED else [",".join(items)])]


@dataclass(frozen=True)
class Console:
    """What a command has in place of stderr and signals."""

    echo: bool
    should_stop: Callable[[], bool]

    def write(self, text: str) -> None:
        # A run is worth more than its messages.
        with suppress(OSError, ValueError):
            print(text if self.echo else "", end="", file=sys.stderr, flush=True)

    def shows_progress(self) -> bool:
        return self.echo and ("ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty()))


def call(
    arguments: Sequence[str],
    agents: InMemory | None = None,
    *,
    echo: bool = False,
    stop: Callable[[], bool] = bool,
) -> str:
    """Runs a command until it ends or `stop` says so, and returns its stdout. `echo` shows its stderr."""
    console = Console(echo, stop)
    if binary := os.environ.get("KINAROW_BINARY"):
        if agents:
            remedy = "unset it, or pass the function to kinarow.serve in a script and give that in engines="
            raise BadInput(
                f"KINAROW_BINARY names another program, which cannot call {next(iter(agents))}: {remedy}"
            )
        return _spawn([os.path.abspath(binary), *arguments], console)
    from . import _native

    sized = [
        (name, a, a._batching() if isinstance(a, Batched) else None) for name, a in (agents or {}).items()
    ]
    printed = _native.call(list(arguments), sized, console, _command())
    if printed is None:
        raise Error("the command was stopped", 130)
    return printed


def _spawn(command: list[str], console: Console) -> str:
    from concurrent.futures import ThreadPoolExecutor, wait
    from subprocess import PIPE, Popen

    # Holding its stdin open ends a tournament if this process dies.
    held = ["--stop-with-stdin"] if command[1] == "tournament" and "--stop-with-stdin" not in command else []
    said = []
    with (
        Popen(command + held, stdin=PIPE, stdout=PIPE, stderr=PIPE) as process,
        ThreadPoolExecutor(2) as threads,
    ):
        assert process.stdout and process.stderr
        output = threads.submit(process.stdout.read)

        def watch() -> None:
            while wait([output], _POLL_SECONDS).not_done:
                if console.should_stop():
                    process.terminate()

        threads.submit(watch)
        try:
            for line in process.stderr:
                said.append(line.decode(errors="replace"))
                console.write(said[-1])
        except KeyboardInterrupt:
            process.terminate()
            console.write(process.stderr.read().decode(errors="replace"))
            raise
        process.wait()
    if code := process.returncode:
        message = "".join(said).split("error: ", 1)[-1].strip() or f"kinarow exited with {code}"
        raise BadInput(message) if code == 2 else Error(message, max(code, 1))
    return output.result().decode()


def result(command: str, given: Sequence[str], agents: InMemory | None = None, **how: Any) -> dict[str, Any]:
    """Runs a command as `call` does, and returns what its `--json` prints."""
    ours = [] if "--json" in given else ["--json"]
    try:
        printed: dict[str, Any] = json.loads(call([command, *ours, *given], agents, **how))
    except BadInput as error:
        if not (unknown := re.match(r"unexpected argument '--([\w-]+)", str(error))):
            raise
        known = ", ".join(
            re.findall(r"^ +(?:-\w, )?--(?!help|json|dry-run)([\w-]+)", call([command, "-h"]), re.M)
        )
        raise BadInput(
            f"{command}() has no keyword {unknown[1]}: it takes {known}".replace("-", "_")
        ) from None
    return printed


def version() -> str:
    return call(["--version"]).strip()
