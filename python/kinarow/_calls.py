"""Calls the library's commands, and shows their progress."""

from __future__ import annotations

import json
import os
import signal
import sys
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import _native
from ._agents import InMemory, in_native_form
from ._error import BadInput
from ._threads import calling_back

# The words that start the command line, which a run needs to guard its engines.
_PROGRAM = [sys.executable, os.path.join(os.path.dirname(__file__), "__main__.py")]
_LINE_WIDTH = 79
_REDRAW_SECONDS = 0.2


def main(arguments: Sequence[str] | None = None) -> int:
    """The command line. Python's own handler would keep Ctrl-C from ending it."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    name = "kinarow" if sys.argv[0].endswith(".py") else sys.argv[0]
    return _native.main([name, *(sys.argv[1:] if arguments is None else arguments)], _PROGRAM)


class Console:
    """What a command has in place of stderr and signals."""

    def __init__(self, *, echo: bool = True, should_stop: Callable[[], bool] = lambda: False) -> None:
        self.echo, self.should_stop = echo, should_stop
        self.began = self.drawn = 0.0
        self.total = self.unit = ""

    def write(self, text: str) -> None:
        # A run is worth more than its messages.
        with suppress(OSError, ValueError):
            print(text if self.echo else "", end="", file=sys.stderr, flush=True)

    def begin(self, total: int | None, unit: str) -> None:
        if "ipykernel" in sys.modules or (sys.stderr and sys.stderr.isatty()):
            self.total = "" if total is None else f"/{total:,}"
            self.unit = unit
            self.began = time.monotonic()

    def advance(self, done: int, detail: str) -> None:
        if self.unit and time.monotonic() > self.drawn + _REDRAW_SECONDS:
            self.drawn = time.monotonic()
            line = f"{done:,}{self.total} {self.unit}, {self.drawn - self.began:.0f}s so far, {detail}"
            self.write(f"{line.rstrip(', '):{_LINE_WIDTH}.{_LINE_WIDTH}}\r")

    def end(self) -> None:
        self.write(" " * _LINE_WIDTH + "\r" if self.unit else "")
        self.unit = ""


def run(
    command: str,
    keywords: Mapping[str, object],
    agents: InMemory | None = None,
    console: Console | None = None,
) -> dict[str, Any]:
    """Runs a command on the request that the keywords make."""
    keywords = anchored(keywords) if agents else keywords
    with calling_back():
        text = _native.run(
            command, as_json(keywords), in_native_form(agents or {}), console or Console(), _PROGRAM
        )
    result: dict[str, Any] = json.loads(text)
    return result


def anchored(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The keywords with whole paths to the results, since an agent may change the working folder."""
    paths = {key: keywords.get(key) for key in ("out", "folder", "config")}
    whole = {key: Path(path).absolute() for key, path in paths.items() if isinstance(path, str | os.PathLike)}
    return {**keywords, **whole}


def as_json(keywords: Mapping[str, object]) -> str:
    """A request, in which the keywords that are None keep their defaults."""
    return json.dumps({key: _plain(key, value) for key, value in keywords.items() if value is not None})


def _plain(key: str, value: Any) -> object:
    """A value as JSON holds it."""
    if getattr(value, "shape", None) == ():
        value = value.item()
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        raise BadInput(f"{key} would lose the values of a dict: give it a list")
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [_plain(key, item) for item in value]
    # A setting's numbers have 63 bits, as in TOML, and a seed may have 64.
    return value if isinstance(value, int | float) and abs(value) < 2**63 else str(value)
