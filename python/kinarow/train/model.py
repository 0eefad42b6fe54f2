"""The network, and the agent that searches with it."""

from __future__ import annotations

import json
import os
import pickle
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

import kinarow

from .recipe import Recipe


def pooled(x: Tensor) -> Tensor:
    """Each channel's mean and maximum over the board."""
    return torch.cat([x.mean((2, 3)), functional.adaptive_max_pool2d(x, 1).flatten(1)], 1)


class Block(nn.Module):
    """A residual block with global pooling (Wu, 2019), since a four anywhere changes every move.

    It starts as the identity, and so needs no normalisation.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(channels, channels, 3, padding=1)
        self.second = nn.Conv2d(channels, channels, 3, padding=1)
        self.whole_board = nn.Linear(2 * channels, channels)
        nn.init.kaiming_normal_(self.first.weight)
        nn.init.zeros_(self.second.weight)

    def forward(self, x: Tensor) -> Tensor:
        inner = self.first(x).add_(self.whole_board(pooled(x))[:, :, None, None])
        change: Tensor = self.second(inner.relu_())
        return change.add_(x)


class Model(nn.Module):
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.recipe = recipe
        channels = recipe.channels
        # So a checkpoint is nothing but tensors, and yet says what it is.
        self.register_buffer("recipe_json", torch.tensor(list(recipe.to_json().encode()), dtype=torch.uint8))
        self.stem = nn.Conv2d(len(kinarow.planes(recipe.features)), channels, 1)
        self.place = nn.Parameter(torch.empty(1, channels, recipe.rows, recipe.cols))
        self.blocks = nn.Sequential(*(Block(channels) for _ in range(recipe.blocks)))
        self.policy = nn.Linear(channels, 1, bias=False)
        self.value = nn.Sequential(nn.Linear(2 * channels, 64), nn.ReLU(), nn.Linear(64, 1))
        if not recipe.threats:
            nn.init.normal_(self.stem.weight, std=0.7)
        # Else empty cells tie at first, and rounding, which varies with the batch, would choose the move.
        nn.init.normal_(self.place, std=0.01)

    @classmethod
    def of(cls, weights: dict[str, Tensor]) -> Model:
        model = cls(Recipe(**json.loads(bytes(weights["recipe_json"].tolist()))))
        model.load_state_dict({**weights, "recipe_json": model.get_buffer("recipe_json")})
        return model

    def on(self, device: torch.device) -> Model:
        for parameter in self.to(device).parameters():
            if parameter.ndim == 4:
                parameter.data = parameter.data.contiguous(memory_format=torch.channels_last)
        return self

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        """The logits, and the values before their tanh."""
        with torch.autocast(planes.device.type, torch.bfloat16, enabled=planes.is_cuda):
            # The root brings counts of windows, which reach 4k, nearer to the stones' 0 and 1.
            x = planes.contiguous(memory_format=torch.channels_last).float().sqrt_()
            x = self.blocks(self.stem(x).add_(self.place).relu_()).relu()
            cells = self.policy(x.permute(0, 2, 3, 1)).squeeze(3).float()
            values = self.value(pooled(x)).squeeze(1).float()
        return cells.logsumexp(1) if self.recipe.rule == "gravity" else cells.flatten(1), values

    @torch.inference_mode()
    def evaluate(self, batch: kinarow.Batch) -> tuple[Tensor, Tensor]:
        logits, values = self(torch.from_numpy(batch.planes).to(self.place.device))
        return logits, values.tanh()

    def player(self) -> kinarow.Network:
        """The agent of self-play."""
        return self.agent(self.recipe.sims, considered=None)

    def agent(self, sims: int, **options: Any) -> kinarow.Network:
        recipe = self.recipe
        own: dict[str, Any] = {
            "search": recipe.search,
            "c_scale": recipe.c_scale,
            # A trained policy is sharp, so its few best moves repay a deeper look.
            "considered": max(8, sims // 32),
            "batch_size": recipe.batch_size,
            "tactics": recipe.tactics,
            "features": recipe.features,
            "dtype": "uint8",
            "cache": recipe.cache,
            "size": recipe.board["size"],
            "k": recipe.k,
        }
        return kinarow.network(self.evaluate, sims, **own | options)


def usual_device() -> torch.device:
    """This process's GPU, if there is one."""
    return torch.device(f"cuda:{os.environ.get('LOCAL_RANK', 0)}" if torch.cuda.is_available() else "cpu")


def read_tensors(path: Path) -> Any:
    """It runs no code from the file."""
    try:
        return torch.load(path, "cpu", weights_only=True)
    except OSError as error:
        raise kinarow.Error(
            f"cannot read {path}: {error.strerror}; name a training's folder or checkpoint", 2
        ) from None
    except (pickle.UnpicklingError, RuntimeError, EOFError):
        raise kinarow.Error(
            f"{path} is damaged, or holds more than tensors: name another checkpoint", 2
        ) from None


def agent(path: str | os.PathLike[str], sims: int = 32, **options: Any) -> kinarow.Network:
    """A checkpoint, or a folder's latest weights, as an agent. `options` are those of `kinarow.network`."""
    path = Path(path, "weights.pt") if Path(path).is_dir() else Path(path)
    weights = read_tensors(path)
    if not isinstance(weights, dict) or "recipe_json" not in weights:
        raise kinarow.Error(
            f"{path} is no checkpoint of kinarow.train: name one in its checkpoints folder", 2
        )
    return Model.of(weights).on(usual_device()).agent(sims, **options)
