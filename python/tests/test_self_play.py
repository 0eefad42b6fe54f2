"""`SelfPlay`, the options of self-play, and `Samples`."""

import pickle
import subprocess
import sys
import textwrap
import threading
from pathlib import Path

import numpy as np
import pytest
from test_network import flat, lumpy

import kinarow

FIELDS = (
    "planes",
    "legal",
    "last_move",
    "policy",
    "value",
    "game",
    "move",
    "ply",
    "plies_left",
    "root_value",
)
STORED = Path(__file__).parents[2] / "tests/data/format-3"


def arrays(samples):
    return [getattr(samples, field).tobytes() for field in FIELDS]


def python(script):
    return subprocess.run(
        [sys.executable, "-c", textwrap.dedent(script)], capture_output=True, text=True, timeout=60
    )


def test_games_in_flight_outlast_an_exception_and_are_those_of_self_play():
    calls = iter(range(10**9))

    def flaky(batch):
        if next(calls) == 30:
            raise KeyboardInterrupt
        return lumpy(batch)

    with kinarow.SelfPlay(kinarow.network(flaky, 4, batch_size=16), 5, 4, seed=1) as games:
        with pytest.raises(KeyboardInterrupt):
            games.play(50)
        samples = games.play(50) + games.play(50)
        assert games.stats.evaluations > 0.95 * 16 * games.stats.batches and games.stats.simulations > 0
    everything = kinarow.self_play(kinarow.network(lumpy, 4), 5, 4, games=200, seed=1)
    assert len(set(samples.game)) == 100
    assert arrays(samples[samples.game.argsort(kind="stable")]) == arrays(
        everything[np.isin(everything.game, samples.game)]
    )
    with pytest.raises(kinarow.Error, match="closed"):
        games.play(1)


def test_the_cache_is_forgotten_when_the_weights_may_have_changed():
    favourite = [0]

    def biased(batch):
        return 50.0 * (np.arange(9) == favourite[0]) * np.ones((len(batch), 1)), np.zeros(len(batch))

    with kinarow.SelfPlay(kinarow.network(biased, 0, batch_size=4, cache=10_000), 3, seed=1) as games:
        first = games.play(50)
        favourite[0] = 8
        later = games.play(50)
        assert games.stats.cache_hits > 100
    assert set(first.move[first.ply == 0]) == {0} and set(later.move[later.ply == 0][-30:]) == {8}


def test_a_batch_that_is_kept_never_changes_and_a_reply_may_be_reused():
    kept, logits = [], np.zeros((600, 16), np.float32)

    def hoards(batch):
        kept.append((batch.planes[:, :2], batch.planes[:, :2].copy()))
        logits[: len(batch)], values = lumpy(batch)
        return logits[: len(batch)], values

    options = {"size": 4, "k": 3, "games": 1300, "seed": 1, "threads": 2}
    samples = kinarow.self_play(kinarow.network(hoards, 2, batch_size=600), **options)
    assert all(np.array_equal(view, copy) for view, copy in kept)
    assert arrays(samples) == arrays(kinarow.self_play(kinarow.network(lumpy, 2), **options))


def test_a_reply_may_be_a_tensor_of_bfloat16_with_a_gradient():
    torch = pytest.importorskip("torch")

    def tensors(batch):
        return [torch.tensor(part, dtype=torch.bfloat16, requires_grad=True) for part in lumpy(batch)]

    one, other = (kinarow.self_play(kinarow.network(f, 4), 4, 3, games=4, seed=1) for f in (tensors, lumpy))
    assert arrays(one) == arrays(other)


def test_features_and_dtype_reach_every_kind_of_batch():
    options = {"features": ("threats", "history:2"), "dtype": np.uint8}
    names = kinarow.planes(options["features"])
    seen = []

    def evaluate(batch):
        seen.append(batch.planes)
        return flat(batch)

    net = kinarow.network(evaluate, 2, **options)
    policy = kinarow.batched(lambda batch: (evaluate(batch)[0] + batch.legal).argmax(1), **options)
    kinarow.Game(7, moves="b4 a1 c4 a2 d4 a7").ask(policy)
    assert list(seen[0][0, names.index("own_missing_2"), 3]) == [1, 0, 0, 0, 2, 1, 0]
    assert seen[0][0, names.index("move_2_ago"), 3, 3] == 1
    seen.append(kinarow.self_play(net, 7, games=2).draw(5).planes)
    seen.append(kinarow.tournament([net, policy], size=7, games=2).samples(**options).planes)
    assert {(planes.dtype.name, planes.shape[1:]) for planes in seen} == {("uint8", (13, 7, 7))}
    assert kinarow.planes() == names[:3] and len(names) == 13


def test_starts_may_be_texts_lists_of_moves_or_games():
    starts = ["a1 b2", [(0, 0), "b2"], kinarow.Game(5, 4, moves="c3")]
    samples = kinarow.self_play(kinarow.network(flat, 2), 5, 4, games=30, openings=starts)
    firsts = samples[np.unique(samples.game, return_index=True)[1]]
    assert sorted(firsts.last_move) == [6] * 20 + [12] * 10


@pytest.mark.parametrize(
    "opponent",
    [
        "pattern",
        lambda position: position.legal[0],
        kinarow.batched(lambda batch: batch.legal.argmax(1)),
        kinarow.network(lumpy, 2),
    ],
)
def test_any_agent_may_be_the_opponent(opponent):
    one, other = (
        kinarow.self_play(
            kinarow.network(lumpy, 2, batch_size=size), 5, 4, games=8, seed=1, opponent=opponent
        )
        for size in (1, 8)
    )
    assert arrays(one) == arrays(other) and ((one.game + one.ply) % 2 == 1).all() and len(set(one.game)) == 8


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"noise": -1}, "noise=-1 is out of range"),
        ({"alpha": 0}, "alpha=0 is out of range"),
        ({"fast_sims": 33}, "fast_sims=33 is out of range"),
        ({"fast_sims": 2, "fast_share": 1}, "fast_share=1 is out of range"),
        ({"games": 0}, "games"),
        ({"openings": []}, "empty list"),
        ({"openings": ["a1", "a1 a1"]}, r"openings\[1\].*taken"),
        ({"openings": ["a1 b1 a2 b2 a3"]}, "already over"),
        ({"openings": [kinarow.Game(4)]}, "another board"),
        ({"opponent": "minmax"}, "did you mean"),
        ({"opponent": lambda position: 1 / 0}, "(?s)forfeited.*ZeroDivisionError"),
    ],
)
def test_bad_options_are_refused_by_name(options, message):
    with pytest.raises(kinarow.Error, match=message):
        kinarow.self_play(kinarow.network(flat), 3, **options)


def test_a_batched_opponents_exception_is_the_cause_of_the_error():
    with pytest.raises(kinarow.Error) as caught:
        kinarow.self_play(kinarow.network(flat), 3, opponent=kinarow.batched(lambda batch: 1 / 0))
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_the_games_are_kept_for_report_review_and_export(capfd):
    net = kinarow.network(flat, 8)
    samples = kinarow.self_play(net, "4x5", 3, "gravity", games=4, seed=1, out="games")
    kept = kinarow.load("games")
    assert sorted(kept.games.game) == [1, 2, 3, 4] and sorted(kept.samples().move) == sorted(samples.move)
    assert (
        kinarow.report("games").ratings.games.max() == 4
        and len(kinarow.review("games", nodes=100).review) > 0
    )
    subprocess.run(
        [sys.executable, "-m", "kinarow", "export", "games", "--format=pgn", "--out=all.pgn"], check=True
    )
    assert Path("all.pgn").read_text().count("[Result") == 4 and "warning" not in capfd.readouterr().err
    with pytest.raises(kinarow.Error, match="already holds games of self-play"):
        kinarow.self_play(net, rule="gravity", out="games")
    with pytest.raises(kinarow.Error, match="out="):
        kinarow.review(samples)


def test_samples_are_sliced_joined_drawn_and_saved():
    samples = kinarow.self_play(
        kinarow.network(lumpy, 4, features="threats"), 6, 4, games=10, seed=1, symmetries=True
    )
    assert arrays(samples[:7] + samples[7:]) == arrays(samples) == arrays(pickle.loads(pickle.dumps(samples)))
    assert (
        np.array_equal(samples[-5:].planes, samples.planes[-5:])
        and len(samples[3]) == 1
        and not samples[:0].policy.size
    )
    drawn = samples[samples.game == 2].draw(300, seed=1)
    rows = {
        planes.tobytes() + policy.tobytes()
        for planes, policy in zip(samples.planes, samples.policy, strict=True)
    }
    assert {
        planes.tobytes() + policy.tobytes() for planes, policy in zip(drawn.planes, drawn.policy, strict=True)
    } <= rows
    assert (
        arrays(samples.draw(9, seed=1)) == arrays(samples.draw(9, seed=1)) != arrays(samples.draw(9, seed=2))
    )
    drawn.save("replay")
    assert arrays(kinarow.Samples.load("replay")) == arrays(drawn) and [
        path.name for path in Path().iterdir()
    ] == ["replay"]
    with pytest.raises(kinarow.Error, match="cannot be joined"):
        samples + kinarow.self_play(kinarow.network(flat, 1), 6, 4, games=1)
    for damaged in (b"", b"text", Path("replay").read_bytes()[:-100]):
        Path("damaged").write_bytes(damaged)
        with pytest.raises(kinarow.Error, match="damaged"):
            kinarow.Samples.load("damaged")


def test_stored_samples_and_games_of_self_play_open():
    samples = kinarow.Samples.load(STORED / "samples.npz")
    recorded = kinarow.load(STORED / "self-play").samples(symmetries=True, features="threats")
    assert np.array_equal(samples.planes, recorded.planes) and np.array_equal(samples.value, recorded.value)
    assert np.allclose(samples.policy.sum(1), 1) and not samples.policy[~samples.legal].any()


def test_a_position_on_15x15_takes_a_kilobyte_with_all_its_symmetries():
    samples = kinarow.self_play(kinarow.network(flat, 1), 15, games=20, seed=1, symmetries=True)
    samples.save("replay")
    assert Path("replay").stat().st_size < 1000 * len(samples) / 8


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_games_that_were_played_come_back_when_memory_runs_short():
    done = python("""
        import resource, numpy as np, kinarow
        net = kinarow.network(lambda batch: (np.zeros(batch.legal.shape), np.zeros(len(batch))), 0)
        kinarow.self_play(net, 19, games=1)
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + (600 << 20),) * 2)
        print(len(set(kinarow.self_play(net, 19, games=100_000, seed=1).game)))
    """)
    assert "memory ran short" in done.stderr and int(done.stdout) > 50, done.stderr


def test_another_thread_runs_while_the_search_does():
    ticks, calls = [], []
    watched = kinarow.network(lambda batch: calls.append(len(ticks)) or flat(batch), 100_000, cache=100_000)
    actor = threading.Thread(target=lambda: kinarow.self_play(watched, 3, games=4))
    interval = sys.getswitchinterval()
    # Now no thread loses the GIL unless it lets go.
    sys.setswitchinterval(1000)
    try:
        actor.start()
        while actor.is_alive():
            ticks.append(actor.join(0.001))
    finally:
        sys.setswitchinterval(interval)
    assert len(set(calls)) > 10


@pytest.mark.parametrize(
    "work",
    [
        "kinarow.self_play(net, 6, 4)",
        "kinarow.SelfPlay(net, 6, 4, opponent=first).play(10**6)",
        "kinarow.tournament([net, 'random'], size=6, k=4, games=10**6, quiet=True)",
        "kinarow.tournament([first, 'random'], size=6, k=4, games=10**8, no_games=True, quiet=True)",
        "kinarow.Game().ask(net)",
    ],
)
def test_a_daemon_thread_exits_cleanly(work):
    done = python(f"""
        import threading, time, numpy as np, kinarow
        net = kinarow.network(lambda batch: (np.zeros(batch.legal.shape), np.zeros(len(batch))), 8)
        first = lambda position: position.legal[0]
        def actor():
            while True:
                {work}
        threading.Thread(target=actor, daemon=True).start()
        time.sleep(0.3)
    """)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
