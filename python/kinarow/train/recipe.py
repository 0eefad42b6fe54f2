"""Every setting of a training, and how they are fitted to the board and the machine."""

from __future__ import annotations

import dataclasses
import json
import math
import random
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import kinarow

# The channels and the blocks of the networks to choose from.
NETWORKS = [(16, 2), (24, 2), (32, 2), (32, 3), (48, 3), (48, 5), (64, 5), (96, 6), (128, 8)]
# A GPU counts as so many cores.
GPU_CORES = 200
STARTS = 8192


@dataclass(frozen=True)
class Recipe:
    rows: int
    cols: int
    k: int
    rule: str
    seed: int
    channels: int
    blocks: int
    tactics: bool
    threats: bool
    sims: int
    opening_plies: int
    """A game starts from up to so many random moves."""
    batch_size: int
    round_games: int
    """So many games are played between two spells of training."""
    train_batch_size: int
    uses: float
    """How often a position is trained on."""
    root_value_share: float
    """The value's target is the game's result, mixed with this much of the search's value."""
    search: str = "gumbel"
    c_scale: float = 0.25
    fast_sims: int = 0
    """Over 0, three moves in four get only so many simulations, and leave no sample."""
    cache: int = 50_000
    window_share: float = 0.15
    """The replay buffer holds this share of all the positions so far, and `least_window` more."""
    least_window: int = 8000
    value_weight: float = 1.5
    adam_rate: float = 0.006
    muon_rate: float = 0.02

    @classmethod
    def fitted(
        cls, game: kinarow.Game, zero: bool, seed: int, minutes: float, cores: int, gpus: int
    ) -> Recipe:
        """More computing buys both a larger network and more simulations."""
        area = game.rows * game.cols
        scale = minutes * (gpus * GPU_CORES or cores) / 10
        affordable = [net for net in NETWORKS if area * net[0] ** 2 * net[1] <= 140_000 * scale**0.6]
        channels, blocks = max(affordable, default=NETWORKS[0])
        sims = min(max(8, round(8 * scale**0.25)), 64) * (4 if zero else 1)
        return cls(
            game.rows,
            game.cols,
            game.k,
            game.rule,
            seed,
            channels,
            blocks,
            tactics=not zero,
            threats=not zero,
            sims=sims,
            # Where stones fall, a long random start is still like a real game.
            opening_plies=area // 2 if game.rule == "gravity" else min(8, area // 5),
            batch_size=2048 if gpus else max(32, min(256, 24_000 // area)),
            round_games=1024 if gpus else 32,
            train_batch_size=1024 if gpus else 64 * min(math.ceil(scale**0.5), 8),
            # Learning then takes about as long as playing.
            uses=min(sims / 4, 8.0),
            root_value_share=0.5 if sims >= 32 else 0.25,
        )

    def changed(self, settings: Iterable[str]) -> Recipe:
        """With some settings of the form `NAME=VALUE`."""
        changes = {}
        for setting in settings:
            name, _, text = setting.partition("=")
            if name not in self.__dataclass_fields__ or name in ("rows", "cols", "k", "rule", "seed"):
                known = ", ".join(list(self.__dataclass_fields__)[5:])
                raise kinarow.Error(f"--set has no {name!r}: use {known}", 2)
            changes[name] = _read(name, text, getattr(self, name))
        return dataclasses.replace(self, **changes)

    @property
    def board(self) -> dict[str, Any]:
        return {"size": f"{self.rows}x{self.cols}", "k": self.k, "rule": self.rule}

    @property
    def features(self) -> list[str]:
        return ["threats"] if self.threats else []

    def starts(self, seed: int) -> list[kinarow.Game]:
        """Random openings of every length. Unless stones fall, some keep near the centre."""
        rng = random.Random(seed)
        empty = kinarow.Game(**self.board)
        starts = []
        for _ in range(STARTS):
            game = empty.copy()
            reach = rng.randint(2, max(2, self.rows // 2, self.cols // 2))
            rows, cols = (
                range(max(0, side // 2 - reach), min(side, side // 2 + reach + 1))
                for side in (self.rows, self.cols)
            )
            for _ in range(rng.randint(0, self.opening_plies)):
                cell = (
                    rng.choice(game.legal) if self.rule == "gravity" else (rng.choice(rows), rng.choice(cols))
                )
                if cell not in game.moves:
                    game.play(cell)
                if game.result:
                    game.undo()
            starts.append(game)
        return starts

    def to_json(self) -> str:
        return json.dumps(dataclasses.asdict(self), indent=2)


def _read(name: str, text: str, usual: object) -> Any:
    if isinstance(usual, str):
        return text
    if isinstance(usual, bool):
        if text.lower() not in ("true", "false"):
            raise kinarow.Error(f"--set {name}={text} is not valid: use true or false", 2)
        return text.lower() == "true"
    least = 1 if name in ("channels", "blocks", "round_games", "train_batch_size", "least_window") else 0
    try:
        number = int(text) if isinstance(usual, int) else float(text)
    except ValueError:
        number = -1
    if not least <= number < 2**31:
        raise kinarow.Error(
            f"--set {name}={text} is not valid: use a number from {least} up, such as {usual}", 2
        )
    return number
