"""The studies of results/baseline that train networks.

The networks are kept in results/baseline-networks, so a study that was stopped goes on from there.
Delete that folder to train them afresh.
"""

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd

from program import ROOT

NETWORKS = ROOT / "results/baseline-networks"
TRAININGS = {
    "gomoku-5": "--size 15 --minutes 5",
    "gomoku-45": "--size 15 --minutes 45",
    "8x8": "--size 8 --minutes 3",
    "connect-four-zero": "--rule gravity --zero --minutes 30",
}
# A training, its simulations a move, and its opponent.
MATCHES = [("gomoku-5", 32, "minimax"), ("gomoku-45", 200, "expert:revision=2:nodes=1k")]
# With other simulations, `uses` changes too, so that learning keeps about half of the time.
ABLATIONS = {
    "the defaults": "",
    "no tactics": "--set tactics=false",
    "no threat planes": "--set threats=false",
    "PUCT": "--set search=puct --set sims=32 --set uses=8",
    "playout caps": "--set sims=16 --set fast_sims=4 --set uses=8",
}
SEEDS = (1, 2, 3)
ELO = ["elo", "elo_low", "elo_high"]


def train(name: str, flags: str) -> Path:
    out = NETWORKS / name
    subprocess.run([sys.executable, "-m", "kinarow.train", *flags.split(), "--out", out], check=True)
    return out


def match(name: str, sims: int, opponent: str) -> pd.DataFrame:
    """The scores of a network, and of the same before its training."""
    import kinarow.train

    checkpoints = {"trained": NETWORKS / name, "untrained": NETWORKS / name / "checkpoints/0.pt"}
    rows = []
    for agent, checkpoint in checkpoints.items():
        agents = {agent: kinarow.train.agent(checkpoint, sims), opponent: opponent}
        with tempfile.TemporaryDirectory() as out:
            run = kinarow.tournament(agents, size=15, games=200, seed=11, out=out, quiet=True)
            rows.append(run.winrates[run.winrates.agent == agent])
    columns = ["training", "agent", "sims", "opponent", "games", "score", "score_low", "score_high"]
    return pd.concat(rows).assign(training=name, sims=sims)[columns]


def learning(folder: Path) -> None:
    curves = []
    for name, flags in TRAININGS.items():
        progress = pd.read_csv(train(name, f"{flags} --seed 1 --threads 2") / "progress.csv")
        curves.append(progress.dropna(subset="elo").assign(training=name))
    folder.mkdir(exist_ok=True)
    pd.concat(curves)[["training", "minutes", "games", *ELO]].to_csv(folder / "curves.csv", index=False)
    pd.concat(match(*row) for row in MATCHES).to_csv(folder / "matches.csv", index=False)


def ablation(folder: Path) -> None:
    import kinarow.train

    def train_variant(variant: str, seed: int) -> Path:
        flags = f"--size 15 --minutes 5 --threads 1 --seed {seed} {ABLATIONS[variant]}"
        return train(f"ablation/{variant}-{seed}", flags)

    runs = [(variant, seed) for seed in SEEDS for variant in ABLATIONS]
    with ThreadPoolExecutor(2) as pool:
        networks = list(pool.map(lambda run: train_variant(*run), runs))
    rows = []
    for (variant, seed), network in zip(runs, networks, strict=True):
        games = pd.read_csv(network / "progress.csv").games.max()
        agent = {"net": kinarow.train.agent(network)}
        with tempfile.TemporaryDirectory() as out:
            ratings = kinarow.rate(agent, size=15, within=40, seed=seed, out=out, quiet=True).ratings
        rows.append(ratings.assign(variant=variant, seed=seed, games=games))
    folder.mkdir(exist_ok=True)
    pd.concat(rows)[["variant", "seed", "games", *ELO]].to_csv(folder / "ratings.csv", index=False)
