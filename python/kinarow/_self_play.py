"""A network's games against itself, or against an opponent."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

from ._agents import Agent, in_native_form, is_file, to_specs, whole_number
from ._calls import anchored, as_json
from ._connectx import agent_in
from ._error import BadInput
from ._game import AnyMove, Game, Size, size_text
from ._native import Games
from ._network import Network
from ._position import cell_name
from ._samples import Samples
from ._threads import calling_back

Starts: TypeAlias = str | os.PathLike[str] | Iterable[str | Game | Iterable[AnyMove]]


@dataclass(frozen=True)
class Stats:
    """What a `SelfPlay` has done so far."""

    simulations: int = 0
    evaluations: int = 0
    cache_hits: int = 0
    batches: int = 0
    """The calls of the network, so `evaluations / batches` is the mean batch."""
    network_seconds: float = 0.0
    network_waited_seconds: float = 0.0
    """The time for which the network had no batch. More threads shorten it."""
    search_waited_seconds: float = 0.0
    """The time for which a batch was ready before it was wanted."""


class SelfPlay:
    """Games that stay in flight between calls of `play`, so the batch stays full while the weights change.

    The keywords are those of `self_play`. `games` limits how many are ever started.

        with kinarow.SelfPlay(net, size=15, seed=1) as games:
            samples = games.play(1024)
    """

    def __init__(
        self,
        net: Network,
        size: Size | None = None,
        k: int | None = None,
        rule: str | None = None,
        *,
        games: int | None = None,
        seed: int | None = None,
        openings: Starts = "empty",
        threads: int = 1,
        symmetries: bool = False,
        noise: float = 1.0,
        alpha: float | None = None,
        temperature: float = 1.0,
        temperature_plies: int | None = None,
        fast_sims: int | None = None,
        fast_share: float = 0.75,
        opponent: Agent | None = None,
        out: str | os.PathLike[str] | None = None,
        force: bool = False,
    ) -> None:
        keywords = {**locals(), "self": None, "net": None, "size": size_text(size)}
        if not isinstance(net, Network):
            raise BadInput(
                f"self-play takes an agent that searches, not {net!r}: give it kinarow.network(evaluate)"
            )
        for name in ("games", "seed", "threads", "temperature_plies", "fast_sims"):
            keywords[name] = None if keywords[name] is None else whole_number(name, keywords[name])
        opponent = agent_in(opponent) if is_file(opponent) else opponent
        specs, in_memory = to_specs([] if opponent is None else [opponent])
        keywords.update(opponent=next(iter(specs), None), symmetries=bool(symmetries), force=bool(force))
        if not isinstance(openings, str | os.PathLike):
            keywords.update(openings=None, starts=_move_texts(openings, Game(size, k, rule)))
        self._net = net
        self._games: Games | None = Games(
            net._batching(), as_json(anchored(keywords)), in_native_form(in_memory)
        )
        self.stats = Stats()

    def play(self, games: int) -> Samples:
        """The samples of the next so many games to end. After an exception or Ctrl-C, none is lost."""
        if self._games is None:
            raise BadInput("these games have been closed: make another SelfPlay")
        with calling_back():
            rows, warning, stats = self._games.play(self._net, whole_number("games", games))
        self.stats = Stats(**json.loads(stats))
        if warning:
            warnings.warn(warning, stacklevel=2)
        return Samples(rows)

    def close(self) -> None:
        """Drops the games in flight, and frees their memory and their folder."""
        self._games = None

    def __enter__(self) -> SelfPlay:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _move_texts(starts: Iterable[str | Game | Iterable[AnyMove]], board: Game) -> list[str]:
    if not isinstance(starts, Iterable):
        raise BadInput(f'openings={starts!r} is not valid: give a spec such as "random:2", a book or a list')
    rules = board._board.rules
    texts = []
    for index, start in enumerate(starts):
        if isinstance(start, str):
            texts.append(start)
            continue
        if not isinstance(start, Game | Iterable):
            raise BadInput(f'openings[{index}] is {start!r}: give moves such as "h8 i9", or a Game')
        game = start if isinstance(start, Game) else Game(rules[:2], board.k, board.rule, moves=start)
        if game._board.rules != rules:
            raise BadInput(
                f"openings[{index}] is a game on another board: give size, k and rule as it has them"
            )
        texts.append(" ".join(map(cell_name, game.moves)))
    return texts


def self_play(
    net: Network,
    size: Size | None = None,
    k: int | None = None,
    rule: str | None = None,
    *,
    games: int = 256,
    seed: int | None = None,
    openings: Starts = "empty",
    threads: int = 1,
    symmetries: bool = False,
    noise: float = 1.0,
    alpha: float | None = None,
    temperature: float = 1.0,
    temperature_plies: int | None = None,
    fast_sims: int | None = None,
    fast_share: float = 0.75,
    opponent: Agent | None = None,
    out: str | os.PathLike[str] | None = None,
    force: bool = False,
) -> Samples:
    """Plays a network against itself, with exploration noise, and returns a sample for each move.

    The same `seed` gives the same samples, whatever the batch size and the `threads` that search. `openings`
    is as for a tournament, or a list of starts. With `symmetries` each game is turned and mirrored too.

    `noise` scales the root's noise, and `alpha` is that of PUCT's Dirichlet noise. The first
    `temperature_plies` moves are drawn from the search's policy at `temperature`. With `fast_sims`, a
    `fast_share` of the moves get only so many simulations, and leave no sample. Nor do an `opponent`'s moves.
    `out` keeps the games in a folder, for `report`, `review` and `export`.
    """
    with SelfPlay(**locals()) as playing:
        return playing.play(games)
