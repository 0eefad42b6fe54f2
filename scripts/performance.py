"""Measures every figure of docs/performance.md beside its peer, and prints that page's tables.

It needs GNU time, two cores with nothing else to do, 10 GB of disk and about a quarter of an hour.
"""

import argparse
import contextlib
import importlib.util
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from program import ROOT, kinarow
from timed import Cost, command, moves, timed, tournament

Table = Iterator[Sequence[str]]
"""A header, and then the rows."""

ROUNDS = 5
RANDOM = "--size 15 --agents random --openings empty"
RATIO = ["Median ratio", "Range"]


def figure(number: float) -> str:
    """Three significant digits."""
    return f"{float(f'{number:.3g}'):,.12g}"


def duration(seconds: float) -> str:
    units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")]
    size, unit = next((unit for unit in units if seconds >= unit[0]), (1e-9, "ns"))
    return f"{figure(seconds / size)} {unit}"


def compared(work: str, one: Callable[[], float], other: Callable[[], float]) -> list[str]:
    """The times of the round with the median ratio. The two take turns, since a machine's speed drifts."""
    rounds = sorted(((one(), other()) for _ in range(ROUNDS)), key=lambda times: times[0] / times[1])
    low, median, high = (figure(first / second) for first, second in rounds[:: ROUNDS // 2])
    return [work, *map(duration, rounds[ROUNDS // 2]), f"{median}x", f"{low} to {high}"]


def openspiel() -> Table:
    import pyspiel

    def playout(rollouts: int, simulations: int, name: str = "gomoku") -> float:
        game = pyspiel.load_game(name)
        bot = pyspiel.MCTSBot(
            game, pyspiel.RandomRolloutEvaluator(rollouts, 1), 2.0, simulations, 1000, True, 1, False
        )
        began = time.process_time()
        bot.mcts_search(game.new_initial_state())
        return (time.process_time() - began) / (rollouts * simulations)

    def game(flags: str = RANDOM) -> float:
        return tournament(f"{flags} --games 3M --no-games -j 1").cpu_seconds / 3e6

    def simulation() -> float:
        # Only the first two moves of each game, so that both search a nearly empty board.
        cost = tournament("--size 15 --agents mcts:sims=10k --openings empty --games 100 --max-plies 2 -j 1")
        return cost.cpu_seconds / (10_000 * moves())

    yield ["Work", "OpenSpiel", "kinarow", *RATIO]
    yield compared("A random game", lambda: playout(10_000, 1), game)
    yield compared(
        "A random game of Connect Four",
        lambda: playout(100_000, 1, "connect_four"),
        lambda: game("--rule gravity --agents random --openings empty"),
    )
    yield compared("A simulation of `mcts:sims=10k`", lambda: playout(1, 10_000), simulation)


def textbook() -> Table:
    report = subprocess.run(
        ["cargo", "bench", "--bench", "speed"], cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True
    )
    # Under each benchmark's times are its items a second: the fastest, the slowest, the median and the mean.
    found = re.findall(r"─ (\S+) +\d.*\n(?:.*?[\d.]+ \w?item/s){2}.*?([\d.]+) (\w?)item/s", report.stdout)
    seconds = {
        name: 1 / (float(rate) * 1000 ** ["", "K", "M", "G"].index(unit)) for name, rate, unit in found
    }
    yield ["Work", "Textbook", "kinarow", "Ratio"]
    for work, *names in [
        ("Judging a move", "judge_textbook", "judge_bitboards"),
        ("A random game", "playout_textbook", "playout_tournament"),
    ]:
        theirs, ours = map(seconds.pop, names)
        yield [work, duration(theirs), duration(ours), f"{figure(theirs / ours)}x"]
    for spec in sorted(seconds, key=seconds.__getitem__):
        yield [f"A move of `{spec}`", "", duration(seconds[spec]), ""]


def kernels() -> Table:
    def move(flags: str = "--size 15", no_simd: bool = False) -> float:
        os.environ["KINAROW_NO_SIMD"] = str(int(no_simd))
        cost = tournament(f"{flags} --agents random --openings empty --games 1M --no-games -j 1")
        del os.environ["KINAROW_NO_SIMD"]
        return cost.cpu_seconds / moves()

    works = {
        rule.capitalize(): partial(move, f"--size 15 --rule {rule}") for rule in ("standard", "caro", "renju")
    }
    works |= {f"{size}x{size}": partial(move, f"--size {size}") for size in (19, 20, 32)}
    works["`KINAROW_NO_SIMD=1`"] = partial(move, no_simd=True)
    yield ["A move of a random game", *RATIO]
    for work, cost in works.items():
        yield [work, *compared(work, cost, move)[3:]]


def engines(manager: str) -> Table:
    engine = f"{shlex.quote(kinarow())} engine random"

    def race(threads: int) -> list[str]:
        theirs = f"-each tc=0/1 -boardsize 15 -games 1000 -concurrency {threads}".split()
        theirs += ["-engine", "name=a", f"cmd={engine}", "-engine", "name=b", f"cmd={engine}"]
        ours = shlex.join([f"--engine=a={engine}", f"--engine=b={engine}", f"--threads={threads}"])
        return compared(
            f"1,000 games, {threads} at once",
            lambda: timed([manager, *theirs]).seconds,
            lambda: tournament(f"{ours} --openings empty --move-time 1s").seconds,
        )

    yield ["Work", "c-gomoku-cli", "kinarow", *RATIO]
    yield from map(race, (1, 2))


def itself() -> Table:
    def run(flags: str) -> Callable[[], float]:
        return lambda: tournament(f"{RANDOM} {flags}").seconds

    def cpu(flags: str) -> Callable[[], float]:
        return lambda: tournament(f"{RANDOM} --games 1M -j 1 {flags}").cpu_seconds

    def apart() -> float:
        with ThreadPoolExecutor(2) as pool:
            halves = pool.map(partial(tournament, f"{RANDOM} --games 2.5M --no-games -j 1"), "ab")
            return max(half.seconds for half in halves)

    one, two = (run(f"--games 5M --no-games -j {threads}") for threads in (1, 2))
    yield ["Random games", "First", "Second", *RATIO]
    yield compared("One thread, then two: 5 million", one, two)
    yield compared("One thread, then two processes with half each", one, apart)
    yield compared("With `games.csv`, then without: 1 million, in CPU time", cpu(""), cpu("--no-games"))


def scale() -> Table:
    def row(work: str, cost: Cost) -> list[str]:
        return [work, duration(cost.seconds), f"{cost.megabytes:,.0f} MB"]

    yield ["Work", "Time", "Peak memory"]
    yield row("The default tournament: 9,000 games", tournament(""))
    yield row("Ten times its games", tournament("--games 10k"))
    for millions in (10, 100):
        yield row(
            f"{millions} million random games, `--no-games`",
            tournament(f"{RANDOM} --games {millions}M --no-games"),
        )
    for agents in (20, 200):
        sweep = "/".join(str(n / agents) for n in range(agents))
        cost = tournament(f"--size 15 --agents pattern:defence={sweep} --no-games")
        yield row(f"{agents} `pattern` agents: {agents * (agents - 1) * 500:,} games, `--no-games`", cost)
    yield row("`report` on those 200 agents", command("report run --quiet"))
    for lines in (100_000, 1_000_000):
        cost = command(f"openings --kind random --plies 8 --count {lines} --seed 1 --out book.txt --force")
        yield row(f"Writing a book of {lines:,} lines", cost)
        yield row("Loading it, and 1,000 games", tournament("--agents pattern --openings book.txt", "booked"))
    for shard in (1, 2):
        tournament(f"{RANDOM} --games 10M --shard {shard}/2", f"shard-{shard}")
    yield row("`merge` of 10 million kept games", command("merge shard-1 shard-2 --out run --force --quiet"))
    yield row("`resume`, which checks them", command("resume run --quiet"))
    yield row("`report` on them", command("report run --quiet"))
    Path("run/checkpoint.json").unlink()
    yield row("The same with the checkpoint lost", command("report run --quiet"))


def setting_up() -> Table:
    def row(work: str, line: str, share: float = 1) -> list[str]:
        return [work, duration(share * command(line).seconds)]

    yield ["Work", "Time"]
    boards = {"15x15": "--size 15", "9x9": "--size 9", "Connect Four": "--rule gravity"}
    boards |= {f"{side}x{side}, which has no shipped scale": f"--size {side}" for side in (7, 11)}
    for name, board in boards.items():
        yield row(
            f"Rating `minimax` on {name}", f"rate {board} --agents minimax --seed 1 --threads 1 --quiet"
        )
    play = "tournament --agents random,pattern --games 200 --seed 1 --threads 1 --quiet --no-report"
    yield row("A pool of 100 `auto` openings on 11x11", f"{play} --size 11")
    yield row("One `balanced:4` opening on 15x15", f"{play} --size 15 --openings balanced:4", 1 / 100)


def solver() -> Table:
    yield ["Board", "k", "Value", "Nodes", "One thread", "Two", "Peak memory"]
    boards = [("5x5", 4), ("6x5", 4), ("4x8", 4), ("4x9", 4), ("4x10", 4), ("7x7", 5), ("7x8", 5)]
    for size, k, rule in [*((size, k, "freestyle") for size, k in boards), ("6x7", 4, "gravity")]:
        one, two = (
            command(f"solve -n {size} -k {k} --rule {rule} -j {threads} --json") for threads in (1, 2)
        )
        proof = json.loads(one.output)
        yield [
            "Connect Four" if rule == "gravity" else size,
            str(k),
            proof["value"],
            figure(proof["nodes"]),
            duration(one.seconds),
            duration(two.seconds),
            f"{one.megabytes:.0f} MB",
        ]


def show(table: Table) -> None:
    for number, row in enumerate(table):
        print(re.sub(r"(?<=\d)x", "\N{MULTIPLICATION SIGN}", f"| {' | '.join(row)} |"), flush=True)
        if number == 0:
            print("|---" * len(row) + "|")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts",
        nargs="*",
        help="openspiel, textbook, kernels, engines, itself, scale, setup or solver (default: all)",
    )
    parser.add_argument("--c-gomoku-cli", metavar="PATH", default=shutil.which("c-gomoku-cli"))
    arguments = parser.parse_args()
    manager = arguments.c_gomoku_cli and os.path.abspath(arguments.c_gomoku_cli)
    tables: dict[str, Table | str] = {
        "openspiel": openspiel()
        if importlib.util.find_spec("pyspiel")
        else "Skipped: pip install open_spiel",
        "textbook": textbook(),
        "kernels": kernels(),
        "engines": engines(manager) if manager else "Skipped: give --c-gomoku-cli PATH",
        "itself": itself(),
        "scale": scale(),
        "setup": setting_up(),
        "solver": solver(),
    }
    if not set(arguments.parts) <= set(tables) or not shutil.which("time"):
        parser.error(f"install GNU time, and name parts from {', '.join(tables)}")
    kinarow()
    for part in arguments.parts or tables:
        print(f"\n## {part}\n")
        with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
            table = tables[part]
            print(table) if isinstance(table, str) else show(table)


if __name__ == "__main__":
    main()
