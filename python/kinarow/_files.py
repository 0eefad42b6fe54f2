"""Python files as agents, found as Kaggle finds them."""

from __future__ import annotations

import os
import pkgutil
import sys
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ._error import BadInput, Error

_LARGEST_MB = 100
_folders: set[Path] = set()
"""Those of the files that this process has run."""

served_by_file: ContextVar[list[Any] | None] = ContextVar("served_by_file", default=None)
"""While a file is being run, `serve` only leaves its agent here."""


@dataclass(frozen=True)
class AgentFile:
    """A file's text as it was when it was read."""

    path: Path
    source: bytes

    @classmethod
    def read(cls, name: str | os.PathLike[str]) -> AgentFile:
        try:
            with open(name, "rb") as file:
                source = file.read((_LARGEST_MB << 20) + 1)
        except OSError as error:
            raise BadInput(
                f"cannot read {os.fspath(name)}: {error.strerror}; name the agent's .py file"
            ) from None
        if len(source) > _LARGEST_MB << 20:
            raise BadInput(f"{os.fspath(name)} is over {_LARGEST_MB} MB: keep its data in another file")
        return cls(Path(name).absolute(), source)

    def run(self) -> Callable[..., Any]:
        """Runs it with fresh globals, and gives the agent that it serves, or else its last callable."""
        # It may import the files beside it.
        if str(self.path.parent) not in sys.path:
            sys.path.append(str(self.path.parent))
        _folders.add(self.path.parent)
        names: dict[str, Any] = {"__file__": str(self.path)}
        served: list[Any] = []
        earlier = served_by_file.set(served)
        try:
            exec(compile(self.source, self.path, "exec", dont_inherit=True), names)
        finally:
            served_by_file.reset(earlier)
            self._check_imports_are_own()
        found: list[Callable[..., Any]] = [value for value in [*names.values(), *served] if callable(value)]
        if not found:
            raise BadInput(
                f"{self.path.name} defines no function: end it with the agent, as in def agent(position)"
            )
        return found[-1]

    def _check_imports_are_own(self) -> None:
        """A process has one module of each name, so another agent's `utils.py` would be taken for its own."""
        others = _folders - {self.path.parent}
        for _, name, _ in pkgutil.iter_modules([str(self.path.parent)] if others else []):
            loaded = Path(getattr(sys.modules.get(name), "__file__", None) or "")
            if (loaded.parent.parent if loaded.stem == "__init__" else loaded.parent) in others:
                raise Error(
                    f"{self.path} has a module {name} beside it, but this process has imported {loaded}: "
                    "rename one, or give a tournament the files' paths, which runs each in its own process"
                )
