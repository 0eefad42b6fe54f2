"""A network as an agent, and its games against itself. The search is the native module's."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ._agents import MOST_IN_BATCH, Batch, Batched, awaited, packed, whole_number
from ._error import BadInput
from ._game import Size, board_words
from ._native import Board, Search
from ._position import Cell
from ._run import Samples

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


# How far from 1 the sum of a softmax in half precision may be.
_ROUNDING = 5e-3
_PROBABILITIES = "the network returns probabilities, not logits, so their logarithms are used"


@dataclass(frozen=True)
class Network(Batched):
    """An agent that `network` has made. Calling it calls its function."""

    sims: int
    search: str
    _said: set[str] = field(default_factory=set, init=False, repr=False, compare=False)

    def _batching(self) -> Search:
        return Search(self.search, self.sims, self.batch_size)

    def _move(self, board: Board, seed: int) -> Cell:
        return self._batching().choose(self, board, seed)

    def _evaluate(self, *arrays: Any) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        import numpy as np

        count, actions = arrays[1].shape
        reply = awaited(self.function(Batch(*arrays)))
        if not isinstance(reply, tuple | list) or len(reply) != 2:
            raise BadInput(
                f"the network returned a {type(reply).__name__}: return the pair (logits, values), of shapes "
                f"({count}, {actions}) and ({count},)"
            )
        logits, values = (packed(part, np.float32) for part in reply)
        if logits.shape != (count, actions):
            raise BadInput(
                f"the network's logits have shape {logits.shape}, not ({count}, {actions}): return a row for "
                "each position, shaped like batch.legal"
            )
        if values.shape not in ((count,), (count, 1)):
            raise BadInput(
                f"the network's values have shape {values.shape}, not ({count},): return one for each row"
            )
        return self._as_logits(logits), values.reshape(count)

    def _as_logits(self, policies: NDArray[np.float32]) -> NDArray[np.float32]:
        """A row with no negative number that sums to 1 holds probabilities, as from a softmax."""
        import numpy as np

        rows = np.abs(policies.sum(1) - 1) < _ROUNDING
        if not rows.any() or not (rows := rows & (policies.min(1) >= 0)).any():
            return policies
        if _PROBABILITIES not in self._said:
            self._said.add(_PROBABILITIES)
            warnings.warn(_PROBABILITIES, stacklevel=2)
        logits = policies.copy()
        logits[rows] = np.log(np.maximum(policies[rows], np.finfo(np.float32).tiny))
        return logits


def network(
    evaluate: Callable[[Batch], Any], sims: int = 32, search: str = "gumbel", batch_size: int = 256
) -> Network:
    """Makes an agent that searches with a network, `sims` simulations for each move.

    `evaluate` takes a `Batch` of `n` positions, at most `batch_size`, and returns `(logits, values)`: a logit
    for each action, `(n, actions)`, and a value from -1 to 1 for the mover, `(n,)`. It need not mask illegal
    actions. `search` is `"gumbel"` or `"puct"`, and `sims=0` plays the policy alone. Probabilities in
    place of logits are taken for what they are.
    """
    if not callable(evaluate):
        raise BadInput(f"network takes a function of a batch, not {evaluate!r}")
    size = whole_number("batch_size", batch_size, 1, MOST_IN_BATCH)
    made = Network(evaluate, size, whole_number("sims", sims), str(search))
    made._batching()
    return made


def self_play(
    net: Network,
    size: Size | None = None,
    k: int | None = None,
    rule: str | None = None,
    *,
    games: int = 256,
    seed: int | None = None,
    openings: str | os.PathLike[str] = "empty",
    threads: int = 1,
    symmetries: bool = False,
) -> Samples:
    """Plays a network against itself, with exploration noise, and returns a sample for each move.

    The same `seed` gives the same samples, whatever the batch size. `openings` is as for a tournament.
    `threads` share the search, which pays only if the network is very fast. With `symmetries` each game is
    turned and mirrored too.
    """
    if not isinstance(net, Network):
        raise BadInput(
            f"self_play takes an agent that searches, not {net!r}: give it kinarow.network(evaluate)"
        )
    settings = (
        whole_number("games", games),
        None if seed is None else whole_number("seed", seed),
        str(openings),
        whole_number("threads", threads),
        bool(symmetries),
    )
    return Samples(*net._batching().self_play(net, board_words(size, k, rule), settings))
