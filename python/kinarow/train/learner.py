"""The loss, and the optimisers that lower it."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

import kinarow

from .model import Model

MUON_MOMENTUM = 0.9
MUON_DECAY = 0.05


def orthogonalised(matrices: Tensor) -> Tensor:
    """The same with their singular values near 1, by a quintic Newton-Schulz iteration."""
    x: Tensor = matrices / (matrices.square().sum((1, 2), keepdim=True).sqrt() + 1e-9)
    for _ in range(5):
        gram = x @ x.mT
        x = 3.4445 * x + (2.0315 * gram @ gram - 4.775 * gram) @ x
    return x


class Learner:
    """Muon (Jordan et al., 2024) trains the blocks' convolutions, and AdamW the rest."""

    def __init__(self, model: Model, is_distributed: bool) -> None:
        self.model = model
        self.forward = nn.parallel.DistributedDataParallel(model) if is_distributed else model
        self.kernels = [parameter for parameter in model.blocks.parameters() if parameter.ndim == 4]
        self.momentum = torch.zeros_like(torch.stack([kernel.detach().flatten(1) for kernel in self.kernels]))
        others = [parameter for parameter in model.parameters() if parameter not in set(self.kernels)]
        self.adam = torch.optim.AdamW(others, betas=(0.9, 0.99), weight_decay=0.01, fused=True)

    def step(self, samples: kinarow.Samples, rate_share: float) -> Tensor:
        """Takes one step at this share of the full learning rates, and gives the two losses."""
        recipe = self.model.recipe
        arrays = (samples.planes, samples.legal, samples.policy, samples.value, samples.root_value)
        planes, legal, policy, result, root_value = (
            torch.from_numpy(array).to(self.momentum.device) for array in arrays
        )
        logits, values = self.forward(planes)
        policy_loss = functional.cross_entropy(logits.masked_fill(~legal, -1e4), policy)
        score = (result.lerp(root_value, recipe.root_value_share) + 1) / 2
        # The sigmoid of 2v is tanh(v), brought to the range of a score.
        value_loss = functional.binary_cross_entropy_with_logits(2 * values, score)
        self.model.zero_grad()
        torch.autograd.backward(policy_loss + recipe.value_weight * value_loss)
        nn.utils.clip_grad_norm_(self.model.parameters(), 2.0, error_if_nonfinite=True, foreach=True)
        self.adam.param_groups[0]["lr"] = rate_share * recipe.adam_rate
        self.adam.step()
        self._muon_step(rate_share * recipe.muon_rate)
        return torch.stack([policy_loss, value_loss]).detach()

    @torch.no_grad()
    def _muon_step(self, rate: float) -> None:
        gradients = torch.stack(
            [kernel.grad.flatten(1) for kernel in self.kernels if kernel.grad is not None]
        )
        self.momentum.lerp_(gradients, 1 - MUON_MOMENTUM)
        updates = orthogonalised(gradients.lerp(self.momentum, MUON_MOMENTUM))
        for kernel, update in zip(self.kernels, updates, strict=True):
            kernel.mul_(1 - rate * MUON_DECAY).sub_(update.view(kernel.shape), alpha=rate)

    def state_dict(self) -> dict[str, Any]:
        return {"adam": self.adam.state_dict(), "muon": self.momentum}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.adam.load_state_dict(state["adam"])
        self.momentum.copy_(state["muon"])
