"""Times 15x15 gomoku in OpenSpiel and in kinarow, in one run, on one core each.

    pip install open_spiel && cargo build --release && python scripts/compare_openspiel.py

OpenSpiel's random games are the rollouts of one MCTS simulation, so their loop stays in C++.
kinarow's figures are of a whole `tournament` process. All are CPU time, and rounds alternate.
"""

import csv
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pyspiel

ROUNDS = 5
PLAYOUTS = 10_000
GAMES = 3_000_000


def openspiel_seconds(rollouts: int, simulations: int, seed: int) -> float:
    """The time of one playout, in a search of the empty board."""
    game = pyspiel.load_game("gomoku")
    evaluator = pyspiel.RandomRolloutEvaluator(rollouts, seed)
    bot = pyspiel.MCTSBot(game, evaluator, 2.0, simulations, 1000, False, seed, False)
    began = time.process_time()
    bot.mcts_search(game.new_initial_state())
    return (time.process_time() - began) / (rollouts * simulations)


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def kinarow_seconds(binary: Path, flags: str, seed: int) -> tuple[float, int]:
    """The time of a tournament, and the moves made in it."""
    flags += f" --size 15 --openings empty --seed {seed} -j 1 --no-games -q"
    with tempfile.TemporaryDirectory() as out:
        began = children_seconds()
        subprocess.run([binary, "tournament", *flags.split(), "--out", out], check=True)
        with (Path(out) / "timing.csv").open(newline="") as file:
            return children_seconds() - began, sum(int(row["moves"]) for row in csv.DictReader(file))


def compare(what: str, measure: Callable[[int], tuple[float, float]]) -> None:
    rounds = [measure(seed) for seed in range(ROUNDS)]
    for theirs, ours in rounds:
        print(f"{what}: OpenSpiel {theirs * 1e6:6.1f} us, kinarow {ours * 1e6:.3f} us: {theirs / ours:.0f}x")
    print(f"{what}: median {statistics.median(theirs / ours for theirs, ours in rounds):.0f}x\n")


def main(binary: Path) -> None:
    if not binary.is_file():
        sys.exit(f"{binary} is missing: run cargo build --release, or give the program's path")

    def random_game(seed: int) -> tuple[float, float]:
        seconds, _ = kinarow_seconds(binary, f"--agents random --games {GAMES}", seed)
        return openspiel_seconds(PLAYOUTS, 1, seed), seconds / GAMES

    def simulation(seed: int) -> tuple[float, float]:
        # Only the first two moves of each game, so that both search a nearly empty board.
        seconds, moves = kinarow_seconds(
            binary, f"--agents mcts:sims={PLAYOUTS} --games 50 --max-plies 2", seed
        )
        return openspiel_seconds(1, PLAYOUTS, seed), seconds / (moves * PLAYOUTS)

    compare("a random game", random_game)
    compare("an MCTS simulation", simulation)


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[1] / "target/release/kinarow")
