"""Agents in memory: functions, `async` functions and batches."""

import asyncio
import functools
import multiprocessing
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import kinarow

HERE = Path(__file__).parent


def wanders(position):
    return position.rng.choice(position.legal)


async def awaits(position):
    await asyncio.sleep(0)
    return kinarow.Move(wanders(position), score=0.5, comment="why\nnot")


def fumbles(position):
    """It is often illegal, in every way, and what it does next depends on what it is told."""
    rng, told = position.rng, len(position.rejected or "")
    good = position.legal[(told + rng.randrange(99)) % len(position.legal)]
    return rng.choice([good] * 6 + [rng.randrange(position.rows * position.cols)] * 4 + ["z9", None])


def samples(batch):
    place = batch.seeds % batch.legal.sum(1).astype(np.uint64)
    return (batch.legal.cumsum(1) > place[:, None]).argmax(1)


def guesses(batch):
    return (batch.seeds % np.uint64(batch.legal.shape[1] + 1)).astype(int)


def served(agent):
    script = (
        f"import sys; sys.path.insert(0, {str(HERE)!r}); from test_agents import *; kinarow.serve({agent})"
    )
    return [sys.executable, "-c", script]


def games(run):
    return (run.folder / "games.csv").read_bytes()


@pytest.mark.parametrize(
    ("agent", "options"),
    [
        ("wanders", {}),
        ("awaits", {}),
        ("fumbles", {"retries": 2}),
        ("kinarow.batched(samples)", {}),
        ("kinarow.batched(guesses)", {"retries": 3}),
    ],
)
def test_an_agent_plays_the_same_games_in_memory_and_served(agent, options):
    run = {"size": "7x9", "rule": ["caro", "renju"], "games": 4 if options else 30, "seed": 1, **options}
    expected = kinarow.tournament("random,pattern", engines={"mine": served(agent)}, threads=1, **run)
    for threads in (1, 3):
        agents = {"mine": eval(agent), "random": "random", "pattern": "pattern"}
        assert games(kinarow.tournament(agents, threads=threads, **run)) == games(expected)
    assert ("illegal" in set(expected.games.reason)) == bool(options) and "line" in set(expected.games.reason)


def test_neither_batch_size_nor_threads_change_a_game():
    sizes, callers, runs = [], set(), set()

    def policy(batch):
        sizes.append(len(batch))
        callers.add(threading.current_thread())
        return samples(batch)

    others = [kinarow.batched(samples, 50), wanders, "random,pattern,mcts:sims=9,expert:nodes=60"]
    for size, threads in [(1, 1), (7, 3), (256, 1), (256, 2)]:
        sizes.clear()
        agents = [kinarow.batched(policy, size), *others]
        runs.add(games(kinarow.tournament(agents, size=[5, 7], k=4, games=50, seed=1, threads=threads)))
        assert max(sizes) == size
    assert len(runs) == 1 and callers == {threading.current_thread()}


def test_a_batch_agent_meets_an_engine_with_a_book():
    Path("book.txt").write_text("e5\nd4e5\n")
    run = {"size": 9, "games": 8, "seed": 1, "openings": "book.txt"}
    ours = kinarow.tournament(
        {"b": kinarow.batched(samples)}, engines={"e": served("'pattern'")}, log=True, **run
    )
    both = kinarow.tournament(
        engines={"e": "kinarow engine pattern", "b": served("kinarow.batched(samples)")}, **run
    )
    assert games(ours) == games(both) and len(list(ours.folder.glob("logs/*"))) == 8


def test_agents_are_named_after_themselves_and_the_board_is_gomokus():
    class Model:
        def __call__(self, position):
            return wanders(position)

    agents = [wanders, wanders, Model(), functools.partial(awaits), kinarow.batched(samples), "random"]
    run = kinarow.tournament(agents, games=2)
    assert set(run.ratings.agent) == {"wanders", "wanders#2", "Model", "awaits", "samples", "random"}
    assert list(run.boards.rows) == [15] and run.timing.moves.min() > 0
    odd = kinarow.tournament({"<b>a, b: c</b>": wanders, "d": "minimax:depth=1..2"}, size=3, games=2)
    assert set(odd.ratings.agent) == {"<b>a, b: c</b>", "d-1", "d-2"}
    assert (
        "&lt;b&gt;a, b" in odd._repr_html_()
        and "<b>" not in odd._repr_html_()
        and "<svg" in odd._repr_html_()
    )
    for agents, why in [([3], "not an agent"), ({'"': wanders}, "quote"), ({"=x": wanders}, "formula")]:
        with pytest.raises(kinarow.Error, match=why):
            kinarow.tournament(agents)


@pytest.mark.parametrize("is_async", [False, True])
def test_many_games_wait_at_once(is_async):
    barrier, local, arrived = threading.Barrier(40), threading.local(), []

    def blocks(position):
        if not hasattr(local, "met"):
            local.met = barrier.wait(60)
        return wanders(position)

    async def sleeps(position):
        arrived.append(position)
        while len(arrived) < 40:
            await asyncio.sleep(0.01)
        return wanders(position)

    run = kinarow.tournament([sleeps if is_async else blocks, "random"], size=3, games=40, threads=40)
    assert set(run.games.reason) <= {"line", "full"}


def test_a_coroutine_that_is_out_of_time_is_cancelled():
    async def hangs(position):
        await asyncio.sleep(1000)

    assert set(kinarow.tournament([hangs, "random"], games=2, move_time="10ms").games.reason) == {"timeout"}


def test_a_refused_move_is_explained():
    heard = []

    def learns(position):
        heard.append(position.rejected)
        return {None: "a1"}.get(position.rejected, position.legal[0])

    run = kinarow.tournament([learns, "random"], size=3, games=4, retries=1)
    assert set(heard) == {None, "a1 is already taken"} and "illegal" not in set(run.games.reason)
    assert "retries = 1" in (run.folder / "run.toml").read_text()


def test_an_exception_loses_its_game_and_shows_where(capsys):
    def divides(position):
        return 1 / 0

    def misplays(position):
        kinarow.Game(3).play("z9")

    run = kinarow.tournament([divides, misplays, "random"], size=3, games=30, gauntlet="random")
    assert set(run.games.reason) == {"crash"} and len(run.games) == 60
    shown = capsys.readouterr().err
    assert "return 1 / 0" in shown and "ZeroDivisionError" in shown and "in misplays" in shown


def raising(error):
    raise error


@pytest.mark.parametrize(
    ("batched", "fault", "cause"),
    [
        (True, lambda batch: 1 / 0, ZeroDivisionError),
        (True, lambda batch: batch.legal, ValueError),
        (True, lambda batch: batch.planes.sum((1, 2, 3)), ValueError),
        (True, lambda batch: None, ValueError),
        (False, lambda position: raising(kinarow.Error("the API is down")), kinarow.Error),
    ],
)
def test_a_fault_that_is_not_one_games_stops_the_run_unscored_and_it_resumes(batched, fault, cause):
    good, calls = samples if batched else wanders, []

    def flaky(shown):
        calls.append(1)
        return (fault if len(calls) > 60 else good)(shown)

    def agents(function):
        return {"mine": kinarow.batched(function, 4) if batched else function, "base": "pattern"}

    with pytest.raises(kinarow.Error, match=r"(?s)agent mine: .*kinarow\.resume") as caught:
        kinarow.tournament(agents(flaky), size=7, games=100, seed=1, out="run")
    assert (
        isinstance(caught.value.__cause__, cause) and len(Path("run/games.csv").read_text().splitlines()) > 2
    )
    refusal = subprocess.run(["kinarow", "resume", "run"], capture_output=True, text=True)
    assert refusal.returncode == 2 and "handed in from Python" in refusal.stderr
    with pytest.raises(kinarow.Error, match="mine is an agent in Python's memory"):
        kinarow.resume("run", agents={"other": good})
    resumed = kinarow.resume("run", games=120, agents=agents(good))
    assert games(resumed) == games(kinarow.tournament(agents(good), size=7, games=120, seed=1))


def test_an_outage_stops_a_served_agents_run_too():
    with pytest.raises(kinarow.Error, match=r"agent mine(#2)?: the API is down"):
        kinarow.tournament(
            engines={"mine": served("lambda _: raising(kinarow.Error('the API is down'))")}, out="run"
        )
    assert len(Path("run/games.csv").read_text().splitlines()) == 1


ENDLESS = """
import asyncio, pathlib, signal, sys, time, kinarow
signal.signal(signal.SIGINT, signal.default_int_handler)
calls = 0
def started():
    global calls
    calls += 1
    return calls > 50 and not pathlib.Path("started").touch()
def sleeps(position):
    time.sleep(1000 * started())
    return position.legal[0]
def spins(position):
    while started(): pass
    return position.legal[0]
def lingers(position):
    while started(): time.sleep(1)
    return position.legal[0]
async def awaits(position):
    await asyncio.sleep(1000 * started())
    return position.legal[0]
def policy(batch):
    time.sleep(1000 * started())
    return batch.legal.argmax(1)
agent = kinarow.batched(policy, 2) if sys.argv[2] == "policy" else globals()[sys.argv[2]]
try:
    getattr(kinarow, sys.argv[1])({"mine": agent, "base": "random"}, size=4, out="run", seed=1, threads=2)
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.mark.parametrize("command", ["tournament", "grade"])
@pytest.mark.parametrize("agent", ["sleeps", "spins", "lingers", "awaits", "policy"])
def test_ctrl_c_raises_at_once_and_leaves_a_run_that_resumes(command, agent):
    with subprocess.Popen([sys.executable, "-c", ENDLESS, command, agent], stdout=subprocess.PIPE) as process:
        while not Path("started").exists():
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=60)[0], process.returncode) == (b"interrupted\n", 0)
    if command == "tournament":
        assert not kinarow.load("run").complete
        agents = {"mine": lambda position: position.legal[0], "base": "random"}
        assert games(kinarow.resume("run", agents=agents)) == games(
            kinarow.tournament(agents, size=4, seed=1)
        )


def test_each_game_is_saved_as_it_ends():
    def waits_for_the_first_game(position):
        deadline = time.monotonic() + 60
        while position.to_move == "white" and '"ahead":{}' in Path("run/checkpoint.json").read_text():
            assert time.monotonic() < deadline
            time.sleep(0.01)
        time.sleep(0.001)
        return wanders(position)

    run = kinarow.tournament({"a": waits_for_the_first_game, "b": "random"}, size=3, games=2, out="run")
    assert "crash" not in set(run.games.reason)


def test_a_runs_config_repeats_it_with_only_the_agents_in_memory_handed_in():
    run = kinarow.tournament([wanders, "random,pattern"], size=[(4, 5)], k=3, games=4)
    assert games(kinarow.tournament([wanders], config=run.folder / "run.toml")) == games(run)
    assert (list(run.boards.rows), list(run.boards.cols)) == ([4], [5])


def test_an_async_agents_faults_are_shown_where_they_arose(capsys):
    async def times_out(position):
        await asyncio.wait_for(asyncio.sleep(5), 0.001)

    async def nests(position):
        pending = asyncio.Future()
        return kinarow.Game(3).ask(lambda _: pending)

    run = kinarow.tournament([times_out, nests], size=3, games=2)
    shown = capsys.readouterr().err
    assert set(run.games.reason) == {"crash"} and "in times_out" in shown and "await it" in shown


def short_run(_=None):
    agents = [awaits, kinarow.batched(samples), "pattern"]
    return games(kinarow.tournament(agents, size=7, games=10, threads=2, quiet=True))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_works_and_draws_its_own_seed():
    first = short_run()
    with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
        assert len({first, *pool.map_async(short_run, range(2)).get(60)}) == 3


def test_grade_and_report_take_agents_in_memory_and_runs():
    options = {"size": 4, "k": 3, "positions": 100, "seed": 1}
    ours = kinarow.grade({"f": wanders, "b": kinarow.batched(samples, 7)}, **options)
    theirs = kinarow.grade(
        engines={"f": served("wanders"), "b": served("kinarow.batched(samples)")}, **options
    )
    assert ours.grades.equals(theirs.grades) and ours.grades.blunders.min() > 0 and len(ours.mistakes)
    assert "missed wins" in kinarow.load(ours)._repr_html_()
    runs = [kinarow.tournament([wanders, "random,pattern"], size=5, games=10, seed=seed) for seed in (1, 2)]
    both = kinarow.report(*runs, exclude=["pattern"], anchor="random")
    assert dict(zip(both.ratings.agent, both.ratings.games, strict=True)) == {"wanders": 20, "random": 20}


def test_a_notebook_is_shown_a_bar(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "ipykernel", None)
    kinarow.tournament(lambda position: time.sleep(0.02) or wanders(position), size=3, games=4)
    assert "/4 games, " in capsys.readouterr().err
