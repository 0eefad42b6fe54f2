"""Played games as training data."""

from __future__ import annotations

import json
import os
import zipfile
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._agents import packed, whole_number
from ._error import BadInput
from ._native import Encoding, Rows

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

_FORMAT = 1


class Samples:
    """Training data, with a row for each of `n` moves.

    It is kept as moves and targets, and each array is made when it is first asked for. Rows are taken as from
    an array, as in `samples[-1000:]`, and `+` joins two.
    """

    def __init__(self, rows: Rows) -> None:
        self._rows = rows

    @property
    def planes(self) -> NDArray[Any]:
        """As in a `Batch`, as are `legal` and `last_move`."""
        return self._observations[0]

    @property
    def legal(self) -> NDArray[np.bool_]:
        return self._observations[1]

    @property
    def last_move(self) -> NDArray[np.int64]:
        return self._observations[2]

    @cached_property
    def policy(self) -> NDArray[np.float32]:
        """`(n, actions)`: the target, which sums to 1."""
        return self._rows.policies()

    @property
    def value(self) -> NDArray[np.float32]:
        """`(n,)`: the game's result for the mover, 1, 0 or -1."""
        return self._columns["value"]

    @property
    def root_value(self) -> NDArray[np.float32]:
        """`(n,)`: the search's value for the mover, from -1 to 1, or NaN for a recorded game."""
        return self._columns["root_value"]

    @property
    def game(self) -> NDArray[np.int64]:
        """`(n,)`: the game's number, from 1. Its symmetries share it, so split by this."""
        return self._columns["game"]

    @property
    def move(self) -> NDArray[np.int64]:
        """`(n,)`: the action that was played."""
        return self._columns["move"]

    @property
    def ply(self) -> NDArray[np.int64]:
        """`(n,)`: the stones on the board before it."""
        return self._columns["ply"]

    @property
    def plies_left(self) -> NDArray[np.int64]:
        """`(n,)`: the moves from here to the end of the game, so 1 for the last."""
        return self._columns["plies_left"]

    @cached_property
    def _observations(self) -> tuple[NDArray[Any], NDArray[np.bool_], NDArray[np.int64]]:
        return self._rows.observations()

    @cached_property
    def _columns(self) -> dict[str, NDArray[Any]]:
        return self._rows.columns()

    def draw(self, count: int, seed: int | None = None) -> Samples:
        """So many random rows, with replacement, each under a random symmetry of the board."""
        seed = int.from_bytes(os.urandom(8), "big") if seed is None else whole_number("seed", seed)
        return Samples(self._rows.draw(whole_number("count", count), seed))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes one file, which takes the place of any other only once it is whole."""
        import numpy as np

        path = Path(path)
        partial = path.with_name(f".{path.name}.partial")
        try:
            with partial.open("wb") as file:
                np.savez(file, **self.__getstate__())
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        except OSError as error:
            raise BadInput(f"cannot write {path}: {error.strerror}; choose another path") from None
        finally:
            partial.unlink(missing_ok=True)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Samples:
        """Reads what `save` wrote. It runs no code from the file."""
        import numpy as np

        samples = cls.__new__(cls)
        try:
            with open(path, "rb") as file:
                samples.__setstate__(np.lib.npyio.NpzFile(file))
        except OSError as error:
            raise BadInput(f"cannot read {os.fspath(path)}: {error.strerror}") from None
        except BadInput as error:
            raise BadInput(f"{os.fspath(path)}: {error}") from None
        except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile):
            raise BadInput(f"{os.fspath(path)} is damaged, or is no file that Samples.save wrote") from None
        return samples

    def __getstate__(self) -> dict[str, Any]:
        board, (features, dtype) = self._rows.settings()
        settings = {"format": _FORMAT, "board": board, "features": features, "dtype": dtype}
        return {"settings": json.dumps(settings), **self._rows.stored()}

    def __setstate__(self, parts: Mapping[str, Any]) -> None:
        settings = json.loads(str(parts["settings"]))
        if settings["format"] > _FORMAT:
            raise BadInput("these samples were saved by a later kinarow: upgrade")
        size, k, rule = settings["board"]
        rows = Rows.restored((size, k, rule), Encoding(settings["features"], settings["dtype"]), parts)
        if rows is None:
            raise BadInput("its games and its targets do not agree, so it is damaged")
        self._rows = rows

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, rows: slice | ArrayLike) -> Samples:
        import numpy as np

        chosen: Any = rows
        return Samples(self._rows.select(packed(np.arange(len(self))[chosen], np.uintp).ravel()))

    def __add__(self, other: Samples) -> Samples:
        return Samples(self._rows.joined(other._rows)) if isinstance(other, Samples) else NotImplemented

    def __repr__(self) -> str:
        return f"<Samples: {len(self):,} positions on {self._rows.settings()[0][0]}>"
