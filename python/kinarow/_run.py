"""A run folder: its tables as pandas frames, and its games as arrays."""

from __future__ import annotations

import io
import os
from pathlib import Path
from typing import TYPE_CHECKING

from . import _native
from ._agents import Features, feature_names, type_name
from ._error import BadInput
from ._game import Size, board_words
from ._notebook import GUARD, to_html
from ._samples import Samples

if TYPE_CHECKING:
    from numpy.typing import DTypeLike
    from pandas import DataFrame

_GUARDED = ["agent", "opponent", "black", "white", "text", "file"]
_TEXTS = [*_GUARDED, "note", "moves", "position", "line", "rung", "clock"]
# Elsewhere these are counts.
_ONLY_IN = {"moves": "games", "line": "analysis"}


class Run:
    """The tables of a run, a report, or any other command's folder. Each is read when it is asked for."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder).absolute()
        # A report keeps no games, so its samples come from what it read, on the board that it assumed.
        self._records: list[Path] = []
        self._assumed = board_words(None, None, None)
        self._excluded: list[str] = []

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    def __fspath__(self) -> str:
        return str(self.folder)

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
    def annotations(self) -> DataFrame:
        """Only in a run played with `annotate`."""
        return self._table("annotations")

    @property
    def review(self) -> DataFrame:
        """Only from `review`, as is `turning_points`."""
        return self._table("review")

    @property
    def turning_points(self) -> DataFrame:
        return self._table("turning_points")

    @property
    def sprt(self) -> DataFrame:
        """Only in a run played with `sprt`."""
        return self._table("sprt")

    @property
    def grades(self) -> DataFrame:
        """Only from `grade`, as are `grades_by_depth` and `mistakes`."""
        return self._table("grades")

    @property
    def grades_by_depth(self) -> DataFrame:
        return self._table("grades_by_depth")

    @property
    def mistakes(self) -> DataFrame:
        return self._table("mistakes")

    @property
    def analysis(self) -> DataFrame:
        """Only from `analyse`."""
        return self._table("analysis")

    @property
    def exploits(self) -> DataFrame:
        """Only from `exploit`."""
        return self._table("exploits")

    @property
    def scale(self) -> DataFrame:
        """Only from `rate`: the rungs that have been worked out."""
        return self._table("scale")

    def samples(
        self,
        symmetries: bool = False,
        *,
        size: Size | None = None,
        k: int | None = None,
        rule: str | None = None,
        features: Features = (),
        dtype: DTypeLike = "float32",
    ) -> Samples:
        """Every move that an agent chose, with a one-hot policy; with `symmetries`, turned and mirrored too.

        Games lost by a crash, a timeout or an illegal move are left out. If the run has several boards,
        `size`, `k` and `rule` choose one. `features` and `dtype` are as for `batched`.

        A report has those of the records that it read. An analysis has a row for each position,
        whose `value` is its best move's score, from -1 to 1.
        """
        board = board_words(size, k, rule)
        encoding = _native.Encoding(feature_names(features), type_name(dtype))
        stem = "analysis" if _native.folder_kind(self.folder) == "analysis" else "games"
        paths = self._records or [self._path(stem)]
        return Samples(
            _native.Rows.read(paths, self._assumed, board, self._excluded, encoding, bool(symmetries))
        )

    def _path(self, stem: str) -> Path:
        path = self.folder / f"{stem}.csv"
        if not path.is_file():
            remedy = "play a run that writes it" if self.complete else "finish the run with kinarow.resume"
            raise BadInput(f"{self.folder} has no {path.name}: {remedy}")
        return path

    def _table(self, stem: str) -> DataFrame:
        try:
            import pandas
        except ImportError:
            raise ImportError("kinarow's tables need pandas: pip install 'kinarow[pandas]'") from None
        texts = [column for column in _TEXTS if _ONLY_IN.get(column, stem) == stem]
        plain = io.BytesIO(_native.plain_table(self._path(stem), texts))
        # An agent may be named NA or 007, so text is neither a missing value nor a number.
        table = pandas.read_csv(plain, dtype=dict.fromkeys(texts, str), keep_default_na=False, na_values=[""])
        table = table.fillna(dict.fromkeys(table.columns.intersection(texts), ""))
        for column in table.columns.intersection(_GUARDED):
            table[column] = table[column].astype(str).str.replace(GUARD, "", regex=True)
        return table

    def _repr_html_(self) -> str | None:
        return to_html(self.folder, self.complete)


def load(folder: str | os.PathLike[str]) -> Run:
    """Opens a folder that any command or self-play wrote."""
    if not _native.folder_kind(folder) and not (Path(folder) / "winrates.csv").is_file():
        raise BadInput(f"{folder} holds no results: name a folder that kinarow wrote")
    return Run(folder)
