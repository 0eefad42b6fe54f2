"""Times random 15x15 gomoku games in OpenSpiel and in kinarow, in one run, on one core each.

    pip install open_spiel && cargo build --release && python scripts/compare_openspiel.py

OpenSpiel's games are the rollouts of one MCTS simulation, so their loop stays in C++. kinarow's
are a whole `tournament` process. Both are CPU time, and rounds alternate between the two.
"""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pyspiel

ROUNDS = 5
ROLLOUTS = 10_000
GAMES = 3_000_000


def openspiel_seconds_per_game(seed: int) -> float:
    game = pyspiel.load_game("gomoku")
    evaluator = pyspiel.RandomRolloutEvaluator(ROLLOUTS, seed)
    bot = pyspiel.MCTSBot(game, evaluator, 2.0, 1, 1000, False, seed, False)
    began = time.process_time()
    bot.mcts_search(game.new_initial_state())
    return (time.process_time() - began) / ROLLOUTS


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def kinarow_seconds_per_game(binary: Path, seed: int) -> float:
    flags = f"--size 15 --agents random --openings empty --games {GAMES} --seed {seed} -j 1 --no-games -q"
    with tempfile.TemporaryDirectory() as out:
        began = children_seconds()
        subprocess.run([binary, "tournament", *flags.split(), "--out", out], check=True)
        return (children_seconds() - began) / GAMES


def main(binary: Path) -> None:
    if not binary.is_file():
        sys.exit(f"{binary} is missing: run cargo build --release, or give the program's path")
    rounds = [
        (openspiel_seconds_per_game(seed), kinarow_seconds_per_game(binary, seed)) for seed in range(ROUNDS)
    ]
    for theirs, ours in rounds:
        print(f"OpenSpiel {theirs * 1e6:6.1f} us a game, kinarow {ours * 1e6:.3f} us: {theirs / ours:.0f}x")
    print(f"median: {statistics.median(theirs / ours for theirs, ours in rounds):.0f}x")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[1] / "target/release/kinarow")
