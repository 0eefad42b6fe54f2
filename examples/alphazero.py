"""AlphaZero, whole: kinarow searches, plays and rates, and PyTorch learns.

    python examples/alphazero.py --size 6 --k 4 --minutes 5 --out results/alphazero
    python examples/alphazero.py --rule gravity --size 6x7 --out results/connect-four

The folder gets the weights, and a page with the learning curve. After Ctrl-C the same command continues.
`python -m kinarow.train` learns far faster, and this is the shortest loop of one's own. To play the result:

    kinarow play --size 6 --k 4 --engine 'net=python examples/alphazero.py --serve --out results/alphazero'
"""

import argparse
import functools
import math
import operator
import shlex
import sys
import time
from collections import deque
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

import kinarow

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
CHANNELS, BLOCKS = 32, 3
SIMS = 16  # for each move of self-play, and of the games that rate the network
GAMES = 1024 if DEVICE.type == "cuda" else 128  # in each round of self-play
ROUNDS_KEPT = 16  # the replay buffer
USES = 4  # how often a position is trained on, under one symmetry or another
BATCH_SIZE, LEARNING_RATE = 256, 3e-3
RATINGS = 6


def convolution(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, padding=1, bias=False), nn.BatchNorm2d(outputs))


class Model(nn.Module):
    """A small residual network that fits a board of any size."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = convolution(4, CHANNELS)
        self.blocks = nn.ModuleList(
            nn.Sequential(convolution(CHANNELS, CHANNELS), nn.ReLU(True), convolution(CHANNELS, CHANNELS))
            for _ in range(BLOCKS)
        )
        self.policy = nn.Conv2d(CHANNELS, 1, 1)
        self.value = nn.Sequential(nn.Linear(2 * CHANNELS, 64), nn.ReLU(), nn.Linear(64, 1), nn.Tanh())

    def forward(self, planes: Tensor, actions: int) -> tuple[Tensor, Tensor]:
        # A plane of ones shows where the board ends.
        x = torch.cat([planes, torch.ones_like(planes[:, :1])], 1)
        x = self.stem(x.contiguous(memory_format=torch.channels_last)).relu_()
        for block in self.blocks:
            x = (x + block(x)).relu_()
        pooled = torch.cat([x.mean((2, 3)), x.amax((2, 3))], 1)
        # An action is one cell, or under gravity all the cells of a column.
        return self.policy(x).reshape(len(x), -1, actions).logsumexp(1), self.value(pooled).squeeze(1)

    @torch.inference_mode()
    def evaluate(self, batch: kinarow.Batch) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        """All that the search needs of a network."""
        logits, values = self(torch.from_numpy(batch.planes).to(DEVICE), batch.legal.shape[1])
        return logits.cpu().numpy(), values.cpu().numpy()


def train(model: Model, optimiser: torch.optim.Optimizer, replay: kinarow.Samples, steps: int) -> list[float]:
    """Fits the policy to the search's, and the value to the results. Returns the two mean losses."""
    totals = torch.zeros(2, device=DEVICE)
    model.train()
    for _ in range(steps):
        rows = replay.draw(BATCH_SIZE, seed=int(torch.randint(2**62, ())))
        planes, legal, policy, value = (
            torch.from_numpy(array).to(DEVICE) for array in (rows.planes, rows.legal, rows.policy, rows.value)
        )
        logits, values = model(planes, legal.shape[1])
        policy_loss = functional.cross_entropy(logits.masked_fill(~legal, -1e9), policy)
        losses = torch.stack([policy_loss, functional.mse_loss(values, value)])
        optimiser.zero_grad()
        torch.autograd.backward(losses.sum())
        optimiser.step()
        totals += losses.detach()
    model.eval()
    return (totals / steps).tolist()


def save(contents: object, path: Path) -> None:
    """In one move, so that a kill leaves the old file or the new."""
    torch.save(contents, path.with_suffix(".partial"))
    path.with_suffix(".partial").replace(path)


def learn(model: Model, board: dict[str, Any], minutes: float, seed: int, out: Path) -> None:
    net = kinarow.network(model.evaluate, sims=SIMS, batch_size=GAMES)
    optimiser = torch.optim.AdamW(model.parameters(), LEARNING_RATE, weight_decay=0.05)
    rounds: deque[kinarow.Samples] = deque(maxlen=ROUNDS_KEPT)
    played, seconds, rated = 0, 0.0, -1.0
    if (out / "state.pt").exists():
        weights, moments, played, seconds, rated, earlier_board = torch.load(out / "state.pt", DEVICE)
        if earlier_board != board:
            sys.exit(f"{out} holds a training on {earlier_board}: choose another --out")
        model.load_state_dict(weights)
        optimiser.load_state_dict(moments)
    began = time.monotonic() - seconds

    while True:
        seconds = time.monotonic() - began
        progress = seconds / (60 * minutes)
        # Ratings come closer together at first, where the curve is steep.
        if any(rated < 60 * minutes * (mark / RATINGS) ** 2 <= seconds for mark in range(RATINGS + 1)):
            run = kinarow.rate(
                {"net": net},
                **board,
                step=played,
                within=70,
                seed=seed,
                out=out,
                force=played > 0,
                quiet=True,
            )
            rating = run.ratings.set_index("step").loc[played]
            print(
                f"\n  {rating.elo:+.0f} Elo ({rating.elo_low:.0f} to {rating.elo_high:.0f}), {rating.note}\n"
            )
            rated = seconds
        save([model.state_dict(), optimiser.state_dict(), played, seconds, rated, board], out / "state.pt")
        save(model.state_dict(), out / "weights.pt")
        if progress >= 1:
            return

        rounds.append(kinarow.self_play(net, **board, games=GAMES, seed=seed + played, openings="random:2"))
        played += GAMES
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * min(1, max(0.05, 2 * (1 - progress)))
        steps = math.ceil(USES * len(rounds[-1]) / BATCH_SIZE)
        policy_loss, value_loss = train(model, optimiser, functools.reduce(operator.add, rounds), steps)
        print(
            f"{time.monotonic() - began:5.0f} s {played:6} games: "
            f"policy loss {policy_loss:.2f}, value loss {value_loss:.2f}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description="Trains a network from nothing, and rates it as it goes.")
    parser.add_argument("--size", default="6")
    parser.add_argument("--k", type=int, default=4)
    parser.add_argument("--rule", default="freestyle")
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("results/alphazero"))
    parser.add_argument("--serve", action="store_true", help="play the weights in --out as an engine")
    args = parser.parse_args()

    torch.manual_seed(args.seed)
    model = Model().to(DEVICE).eval()
    if args.serve:
        model.load_state_dict(torch.load(args.out / "weights.pt", DEVICE))
        kinarow.serve(kinarow.network(model.evaluate, sims=400))
    elif (args.out / "weights.pt").exists() and not (args.out / "state.pt").exists():
        parser.error(f"{args.out} holds weights but no training to continue: choose another --out")
    else:
        learn(model, {"size": args.size, "k": args.k, "rule": args.rule}, args.minutes, args.seed, args.out)
        engine = "net=" + shlex.join(["python", sys.argv[0], "--serve", "--out", str(args.out)])
        print(f"The curve of Elo against games is in {args.out / 'report.html'}. To play the network:")
        print(
            f"kinarow play --size {args.size} --k {args.k} --rule {args.rule} --engine {shlex.quote(engine)}"
        )


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        print("\nStopped. The same command continues from the last round.")
        sys.exit(130)
