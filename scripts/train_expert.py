"""Trains the weights of `expert` from its own games, and writes them as one safetensors file.

Each round labels positions with the weights so far, and fits them again. A round whose files are in the
work folder is not repeated, so a run that was stopped goes on. It needs PyTorch, safetensors and NumPy.
"""

import argparse
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional

from expert_examples import PATTERN_OF_SHAPES, Batch, Records, counted, read
from expert_network import Network
from program import ROOT

HEADER = {"format": "kinarow-expert-1"}
BATCH = 512
WITH_MOVES = 160
POLICY_WEIGHT = 0.1
FAST_PARTS = ("line_gates", "move_gates", "pattern_logits", "distance_logits")
"""These learn at a higher rate."""
HELD_OUT = 20_000
ROUNDS_FITTED = 2
"""A network learns from its last so many rounds, since earlier ones had weaker labels."""


@dataclass(frozen=True)
class Round:
    k: int
    rule: str
    games: int
    nodes: int
    """For each move."""
    steps: int
    rate: float
    sizes: str = "15"
    """Those of the boards, which its games take in turn."""


RECIPE = [
    Round(5, "freestyle", games=63_000, nodes=1_200, steps=25_000, rate=0.004),
    Round(5, "freestyle", games=20_000, nodes=1_200, steps=8_000, rate=0.0015),
    Round(5, "freestyle", games=70_000, nodes=2_000, steps=20_000, rate=0.002),
    Round(5, "renju", games=11_000, nodes=1_000, steps=2_000, rate=0.001),
    Round(5, "caro", games=11_000, nodes=1_000, steps=3_000, rate=0.001),
    Round(4, "freestyle", games=14_000, nodes=600, steps=3_500, rate=0.004),
    Round(4, "freestyle", games=25_000, nodes=1_500, steps=3_500, rate=0.002),
    Round(4, "freestyle", games=50_000, nodes=1_500, steps=6_000, rate=0.003, sizes="6,6,6,7,7,8,9"),
]


def losses(network: Network, batch: Batch) -> tuple[Tensor, Tensor]:
    log_odds, logits = network(batch)
    return (
        functional.binary_cross_entropy_with_logits(log_odds, batch.scores),
        functional.cross_entropy(logits, batch.best),
    )


def fit(network: Network, records: Records, stage: Round) -> None:
    """AdamW, at a rate that falls to nothing. The last examples are held out, to report on."""
    counted_shapes = counted(stage.k)[PATTERN_OF_SHAPES]
    held_out = min(HELD_OUT, len(records) // 10)
    groups = [
        {"params": [part], "lr": stage.rate * (2.5 if name in FAST_PARTS else 1)}
        for name, part in network.named_parameters()
    ]
    optimiser = torch.optim.AdamW(groups, weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min(1 - step / stage.steps, (step + 1) / 50)
    )
    random = np.random.default_rng(len(records))
    for _ in range(stage.steps):
        drawn = records[random.integers(len(records) - held_out, size=BATCH)]
        value, policy = losses(network, Batch.of(drawn, counted_shapes, WITH_MOVES))
        optimiser.zero_grad()
        torch.autograd.backward(value + POLICY_WEIGHT * policy)
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        value, policy = losses(network, Batch.of(records[-held_out:], counted_shapes, held_out))
    print(f"{len(records):,} examples: value loss {value:.4f}, policy loss {policy:.3f}", flush=True)


def train(stage: Round, examples: list[Path], weights: dict[str, Tensor]) -> None:
    """Fits a round's networks, each from its own last weights, or else from freestyle's."""
    board = f"k{stage.k}.{stage.rule}"
    names = {f"{board}.black": 0, f"{board}.white": 1} if stage.rule == "renju" else {board: None}
    for name, mover in names.items():
        network = Network(stage.k)
        for start in (f"k{stage.k}.freestyle", name):
            if f"{start}.embeddings" in weights:
                network.load_state_dict({part: weights[f"{start}.{part}"] for part in network.state_dict()})
        fit(network, read(examples, mover), stage)
        weights |= {f"{name}.{part}": numbers for part, numbers in network.state_dict().items()}


def label(stage: Round, seed: int, weights: Path | None, out: Path) -> None:
    """Until there are weights for a k, revision 2 plays."""
    board = f"--size {stage.sizes} --k {stage.k} --rule {stage.rule}"
    flags = f"{board} --games {stage.games} --nodes {stage.nodes} --seed {seed}".split()
    if weights and f"k{stage.k}.freestyle.embeddings" in load_file(weights):
        flags += ["--weights", str(weights)]
    program = ["cargo", "run", "--quiet", "--release", "--features", "tuner", "--", "label"]
    subprocess.run([*program, *flags, "--out", out], cwd=ROOT, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--work", type=Path, required=True, help="a folder for the examples and each round's weights"
    )
    parser.add_argument("--out", type=Path, required=True, help="the file to write")
    arguments = parser.parse_args()
    work: Path = arguments.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    torch.set_flush_denormal(True)
    latest: Path | None = None
    examples: dict[tuple[int, str], list[Path]] = {}
    for number, stage in enumerate(RECIPE, 1):
        print(f"Round {number} of {len(RECIPE)}: {stage}", flush=True)
        kept = examples.setdefault((stage.k, stage.rule), [])
        kept.append(work / f"{number}.examples")
        if not kept[-1].exists():
            label(stage, number, latest, kept[-1])
        fitted = work / f"{number}.safetensors"
        if not fitted.exists():
            torch.manual_seed(number)
            weights: dict[str, Tensor] = load_file(latest) if latest else {}
            train(stage, kept[-ROUNDS_FITTED:], weights)
            save_file(weights, fitted, HEADER)
        latest = fitted
    shutil.copy(fitted, arguments.out)


if __name__ == "__main__":
    main()
