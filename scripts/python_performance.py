"""Measures the Python tables of docs/performance.md with the installed package, mostly on one core.

It needs Linux, GNU time, about six minutes, and: pip install '.[pandas,rl]' pgx mctx pygame-ce
"""

import os

CORES = os.sched_getaffinity(0)
os.sched_setaffinity(0, {min(CORES)})

import contextlib
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

import kinarow
from kinarow.envs import VectorEnv
from performance import RATIO, Table, compared, duration, show
from timed import moves, timed

BATCH, LARGE_BATCH, GAMES, SIMS = 256, 4096, 1024, 32
RNG = np.random.default_rng(1)
Actions = NDArray[np.intp]

TRIVIAL = "lambda position: position.legal[0]"
SLEEPERS = {
    "`time.sleep`": "def waits(p): time.sleep(0.3); return p.rng.choice(p.legal)",
    "`asyncio.sleep`": "async def waits(p): await asyncio.sleep(0.3); return p.rng.choice(p.legal)",
}


def cpu_seconds(work: Callable[[], object]) -> float:
    """Of this process and its children."""
    began = time.process_time() + sum(os.times()[2:4])
    work()
    return time.process_time() + sum(os.times()[2:4]) - began


def per_move(agents: Any, games: int, **options: Any) -> float:
    """The whole of a `tournament` call, with its folder, for each move made."""
    options = {"size": 9, "seed": 1, "out": "run", "force": True, "quiet": True, "threads": 1, **options}
    return cpu_seconds(lambda: kinarow.tournament(agents, games=games, **options)) / moves()


def network() -> Callable[[kinarow.Batch], Actions]:
    shapes = [(72, 256), (256, 256), (256, 36)]
    first, second, third = (RNG.standard_normal(shape, np.float32) / 16 for shape in shapes)

    def policy(batch: kinarow.Batch) -> Actions:
        hidden = np.maximum(batch.planes[:, :2].reshape(len(batch), -1) @ first, 0)
        actions: Actions = np.where(batch.legal, np.maximum(hidden @ second, 0) @ third, -np.inf).argmax(1)
        return actions

    return policy


def bare(policy: Callable[[kinarow.Batch], Actions], size: int, calls: int) -> float:
    planes = (RNG.random((BATCH, 3, size, size)) < 0.2).astype(np.float32)
    legal = planes[:, 0].reshape(BATCH, -1) == 0
    batch = kinarow.Batch(planes, legal, np.zeros(BATCH, np.int64), np.zeros(BATCH, np.uint64))
    return cpu_seconds(lambda: [policy(batch) for _ in range(calls)]) / (calls * BATCH)


def first_legal(batch: kinarow.Batch) -> Actions:
    actions: Actions = batch.legal.argmax(1)
    return actions


def networks() -> float:
    return per_move(
        [kinarow.batched(network(), BATCH) for _ in "ab"], 20_000, size=6, k=4, openings="random:4"
    )


def trivial_batches() -> float:
    return per_move(kinarow.batched(first_legal, BATCH), 100_000)


def agents() -> Table:
    served = [sys.executable, "-c", f"import kinarow; kinarow.serve({TRIVIAL})"]
    yield ["A move by", "First", "Second", *RATIO]
    yield compared("A NumPy network alone, then in a tournament", partial(bare, network(), 6, 1000), networks)
    yield compared(
        "A trivial function under `serve`, then in memory",
        partial(per_move, None, 2000, engines={"f": served}),
        partial(per_move, eval(TRIVIAL), 10_000),
    )
    yield compared(
        "That function, then the same policy `batched`",
        partial(per_move, eval(TRIVIAL), 10_000),
        trivial_batches,
    )


def vector_step(
    size: int | None, opponent: str | None = None, steps: int = 1000, rule: str | None = None
) -> float:
    """One game's share of a step, with its observation and mask. Actions are drawn off the clock."""
    envs, spent = VectorEnv(GAMES, size, rule=rule, opponent=opponent), 0.0
    envs.reset(seed=1)
    preferences = RNG.integers(1, 256, (8, *envs.action_masks().shape), np.uint8)
    for step in range(steps):
        actions = (preferences[step % 8] * envs.action_masks()).argmax(1)
        began = time.process_time()
        envs.step(actions)
        envs.action_masks()
        spent += time.process_time() - began
    return spent / (steps * GAMES)


def pgx_step(name: str) -> Callable[[], float]:
    import jax
    import pgx
    from pgx.experimental import auto_reset

    env = pgx.make(name)
    step, keys = (
        jax.jit(jax.vmap(auto_reset(env.step, env.init))),
        jax.random.split(jax.random.PRNGKey(1), GAMES),
    )

    def measure(steps: int = 1000) -> float:
        state, spent = jax.vmap(env.init)(keys), 0.0
        for _ in range(steps):
            legal = np.asarray(state.legal_action_mask)
            actions = jax.device_put((RNG.random(legal.shape) * legal).argmax(1))
            began = time.process_time()
            state = jax.block_until_ready(step(state, actions, keys))
            spent += time.process_time() - began
        return spent / (steps * GAMES)

    measure(3)
    return measure


def pettingzoo_step(games: int = 200) -> float:
    from pettingzoo.classic.tictactoe.tictactoe import raw_env

    env, spent, steps = raw_env(), 0.0, 0
    for _ in range(games):
        env.reset()
        for action in RNG.permutation(9):
            began = time.process_time()
            env.step(action)
            is_over = env.last()[2]
            spent, steps = spent + time.process_time() - began, steps + 1
            if is_over:
                break
    return spent / steps


def environments() -> Table:
    yield ["A step", "Theirs", "`VectorEnv`", *RATIO]
    yield compared(
        "Tic-tac-toe: pgx, compiled, with its auto-reset", pgx_step("tic_tac_toe"), partial(vector_step, 3)
    )
    yield compared("Connect Four: pgx", pgx_step("connect_four"), partial(vector_step, None, rule="gravity"))
    yield compared("Tic-tac-toe: PettingZoo, without wrappers", pettingzoo_step, partial(vector_step, 3))
    for size, opponent in [(9, None), (15, None), (9, "random"), (9, "pattern")]:
        seconds = sorted(vector_step(size, opponent, 300) for _ in range(5))[2]
        yield [
            f"{size}x{size}, {f'against `{opponent}`' if opponent else 'self-play'}",
            "",
            duration(seconds),
            "",
            "",
        ]


def simulation(size: int, search: str = "gumbel") -> float:
    """The whole of a `self_play` call, for each simulation, with a network that returns constants."""
    logits, values = np.zeros((BATCH, size * size), np.float32), np.zeros(BATCH, np.float32)
    net = kinarow.network(lambda batch: (logits[: len(batch)], values[: len(batch)]), SIMS, search, BATCH)
    began = time.process_time()
    samples = kinarow.self_play(net, size, games=60_000 // size**2, seed=1)
    return (time.process_time() - began) / (SIMS * len(samples))


def large_batches(
    size: int | str, rule: str = "freestyle", threads: int = 1, **options: Any
) -> tuple[float, float]:
    """A simulation's CPU time with a network that returns constants, and that network's busy share.

    With several threads it stands for a GPU, and sleeps for 2 µs a position.
    """
    actions = kinarow.Game(size, rule=rule).batch.legal.size
    logits, values = np.zeros((LARGE_BATCH, actions), np.float32), np.zeros(LARGE_BATCH, np.float32)

    def evaluate(batch: kinarow.Batch) -> tuple[Any, Any]:
        time.sleep(2e-6 * len(batch) * (threads > 1))
        return logits[: len(batch)], values[: len(batch)]

    net = kinarow.network(evaluate, SIMS, batch_size=LARGE_BATCH, **options)
    began, cpu = time.perf_counter(), time.process_time()
    with kinarow.SelfPlay(net, size, rule=rule, seed=1, threads=threads) as games:
        games.play(LARGE_BATCH * 7 // actions)
    busy = games.stats.network_seconds / (time.perf_counter() - began)
    return (time.process_time() - cpu) / games.stats.simulations, busy


def mctx_simulation() -> Callable[[], float]:
    """The same in self-play of tic-tac-toe, compiled, where a game that ends begins again."""
    import jax
    import mctx
    import pgx
    from pgx.experimental import auto_reset

    env, jnp = pgx.make("tic_tac_toe"), jax.numpy
    logits, values = jnp.zeros((BATCH, 9)), jnp.zeros(BATCH)

    def expand(_params: None, _key: Any, action: Any, state: Any) -> Any:
        after = jax.vmap(env.step)(state, action)
        reward = after.rewards[jnp.arange(BATCH), state.current_player]
        discount = jnp.where(after.terminated, 0.0, -1.0)
        priors = jnp.where(after.legal_action_mask, logits, -1e9)
        return mctx.RecurrentFnOutput(
            reward=reward, discount=discount, prior_logits=priors, value=values
        ), after

    def play(state: Any, key: Any) -> Any:
        root = mctx.RootFnOutput(prior_logits=logits, value=values, embedding=state)
        found = mctx.gumbel_muzero_policy(None, key, root, expand, SIMS, ~state.legal_action_mask)
        return jax.vmap(auto_reset(env.step, env.init))(state, found.action, jax.random.split(key, BATCH))

    keys, compiled = jax.random.split(jax.random.PRNGKey(1), BATCH), jax.jit(play)

    def measure(plies: int = 30) -> float:
        state, began = jax.vmap(env.init)(keys), time.process_time()
        for key in keys[:plies]:
            state = jax.block_until_ready(compiled(state, key))
        return (time.process_time() - began) / (plies * BATCH * SIMS)

    measure(2)
    return measure


def searches() -> Table:
    yield ["A simulation", "mctx with pgx", "`self_play`", *RATIO]
    yield compared("Tic-tac-toe, Gumbel", mctx_simulation(), partial(simulation, 3))
    for size, search in [(9, "gumbel"), (9, "puct"), (15, "gumbel")]:
        seconds = sorted(simulation(size, search) for _ in range(5))[2]
        yield [f"{size}x{size}, `{search}`", "", duration(seconds), "", ""]


def accelerators() -> Table:
    os.sched_setaffinity(0, CORES)
    yield ["Batches of 4,096", "A simulation", "The network's busy share"]
    knowledge: dict[str, Any] = {"tactics": True, "features": ["threats"], "dtype": "uint8"}
    for name, measure in [
        ("Connect Four", partial(large_batches, "6x7", "gravity")),
        ("15x15", partial(large_batches, 15)),
        ("15x15, with tactics and threat planes as `uint8`", partial(large_batches, 15, **knowledge)),
    ]:
        yield [name, duration(sorted(measure()[0] for _ in range(3))[1]), f"{measure(threads=2)[1]:.0%}"]


def waiting() -> Table:
    yield ["200 games at 0.3 s a move", "Time", "Peak memory"]
    for name, function in SLEEPERS.items():
        run = "kinarow.tournament([waits, 'random'], size=9, games=200, threads=200, seed=1)"
        cost = timed([sys.executable, "-c", f"import asyncio, time, kinarow\n{function}\n{run}"])
        yield [name, duration(cost.seconds), f"{cost.megabytes:.0f} MB"]


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for table in (agents, environments, searches, waiting, accelerators):
            show(table())
            print()
