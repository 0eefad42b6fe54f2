"""A run folder's tables as pandas frames."""

from __future__ import annotations

import os
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from ._binary import Error

if TYPE_CHECKING:
    from pandas import DataFrame

_NAMES = ["agent", "opponent", "black", "white"]
_TEXTS = [*_NAMES, "note", "moves"]


def require_pandas() -> ModuleType:
    try:
        import pandas
    except ImportError:
        raise ImportError("kinarow's tables need pandas: pip install 'kinarow[pandas]'") from None
    return pandas


class Run:
    """The tables of a run or a report. Each is read when it is asked for."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).absolute()

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    @property
    def complete(self) -> bool:
        """False for an unfinished run, or a report of one: its tables are partial."""
        return not (self.folder / "INCOMPLETE").exists()

    @property
    def winrates(self) -> DataFrame:
        return self._table("winrates")

    @property
    def ratings(self) -> DataFrame:
        return self._table("ratings")

    @property
    def boards(self) -> DataFrame:
        return self._table("boards")

    @property
    def timing(self) -> DataFrame:
        return self._table("timing")

    @property
    def games(self) -> DataFrame:
        """Missing from a run played with `no_games`."""
        return self._table("games")

    @property
    def sprt(self) -> DataFrame:
        """Only in a run played with `sprt`."""
        return self._table("sprt")

    def _table(self, stem: str) -> DataFrame:
        path = self.folder / f"{stem}.csv"
        if not path.is_file():
            raise Error(f"{self.folder} has no {path.name}: play a run that writes it", 2)
        texts = [column for column in _TEXTS if (stem, column) != ("timing", "moves")]
        # An agent may be named NA or 007, so text is neither a missing value nor a number.
        table: DataFrame = require_pandas().read_csv(
            path, dtype=dict.fromkeys(texts, str), keep_default_na=False, na_values=[""]
        )
        table = table.fillna(dict.fromkeys(table.columns.intersection(texts), ""))
        for column in table.columns.intersection(_NAMES):
            table[column] = table[column].astype(str).str.replace(r"^'(?='*\s*[=+\-@])", "", regex=True)
        return table


def load(folder: str | os.PathLike[str]) -> Run:
    """Opens a folder that `kinarow tournament`, `merge` or `report` wrote."""
    require_pandas()
    if not (Path(folder) / "winrates.csv").is_file():
        raise Error(f"{folder} has no winrates.csv: name a run folder, or finish it with `kinarow resume`", 2)
    return Run(folder)
