"""A network as an agent. The search is the native module's."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

from ._agents import (
    MOST_IN_BATCH,
    Batch,
    Batched,
    Features,
    awaited,
    feature_names,
    packed,
    type_name,
    whole_number,
)
from ._calls import as_json
from ._error import BadInput
from ._game import Size, size_text
from ._native import Board, Search
from ._position import Cell
from ._threads import calling_back

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import DTypeLike, NDArray

# How far from 1 the sum of a softmax in half precision may be.
_ROUNDING = 5e-3
_PROBABILITIES = "the network returns probabilities, not logits, so their logarithms are used"


@dataclass(frozen=True)
class Network(Batched):
    """An agent that `network` has made. Calling it calls its function."""

    sims: int
    search: str
    considered: int | None
    c_visit: float
    c_scale: float
    c_puct: float
    fpu: float
    tactics: bool
    cache: int
    size: str | None
    k: int | None
    _said: set[str] = field(default_factory=set, init=False, repr=False, compare=False)

    def _batching(self) -> Search:
        settings = (field.name for field in fields(self) if field.init and field.name != "function")
        return Search(as_json({name: getattr(self, name) for name in settings}))

    def _move(self, board: Board, seed: int) -> Cell:
        with calling_back():
            return self._batching().choose(self, board, seed)

    def _evaluate(self, *arrays: Any) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        count, actions = arrays[1].shape
        reply = awaited(self.function(Batch(*arrays)))
        if not isinstance(reply, tuple | list) or len(reply) != 2:
            raise BadInput(
                f"the network returned a {type(reply).__name__}: return the pair (logits, values), of shapes "
                f"({count}, {actions}) and ({count},)"
            )
        logits, values = map(_floats, reply)
        if logits.shape != (count, actions):
            raise BadInput(
                f"the network's logits have shape {logits.shape}, not ({count}, {actions}): return a row for "
                "each position, shaped like batch.legal"
            )
        if values.shape not in ((count,), (count, 1)):
            raise BadInput(
                f"the network's values have shape {values.shape}, not ({count},): return one for each row"
            )
        if not self._said and logits[0].min() >= 0 and abs(logits[0].sum() - 1) < _ROUNDING:
            self._said.add(_PROBABILITIES)
            warnings.warn(_PROBABILITIES, stacklevel=2)
        return logits, values.reshape(count)


def _floats(array: Any) -> NDArray[np.float32]:
    """NumPy cannot read a PyTorch tensor that has a gradient or is of bfloat16."""
    return packed(array.detach().cpu().float() if hasattr(array, "detach") else array, "float32")


def network(
    evaluate: Callable[[Batch], Any],
    sims: int = 32,
    search: str = "gumbel",
    batch_size: int = 256,
    *,
    considered: int | None = None,
    c_visit: float = 50,
    c_scale: float = 0.1,
    c_puct: float = 2.5,
    fpu: float = 0.2,
    tactics: bool = False,
    features: Features = (),
    dtype: DTypeLike = "float32",
    cache: int = 0,
    size: Size | None = None,
    k: int | None = None,
) -> Network:
    """Makes an agent that searches with a network, `sims` simulations for each move.

    `evaluate` takes a `Batch` of `n` positions, at most `batch_size`, and returns `(logits, values)`: a logit
    for each action, `(n, actions)`, and a value from -1 to 1 for the mover, `(n,)`. It need not mask illegal
    actions, and probabilities in place of logits are taken for what they are.

    `search` is `"gumbel"`, whose constants are `considered`, `c_visit` and `c_scale`, or `"puct"`, with
    `c_puct` and `fpu`. `sims=0` plays the policy alone. With `tactics` the tree plays and proves wins, forced
    blocks and wins by fours. `features` and `dtype` are as for `batched`. `cache` keeps so many evaluations,
    and suits only a function whose answers depend on nothing but the planes. With `size` or `k`, it refuses
    to play on any other.
    """
    if not callable(evaluate):
        raise BadInput(f"network takes a function of a batch, not {evaluate!r}")
    made = Network(
        evaluate,
        whole_number("batch_size", batch_size, 1, MOST_IN_BATCH),
        feature_names(features),
        type_name(dtype),
        sims=whole_number("sims", sims),
        search=str(search),
        considered=None if considered is None else whole_number("considered", considered),
        c_visit=c_visit,
        c_scale=c_scale,
        c_puct=c_puct,
        fpu=fpu,
        tactics=bool(tactics),
        cache=whole_number("cache", cache),
        size=size_text(size),
        k=None if k is None else whole_number("k", k),
    )
    made._batching()
    return made
