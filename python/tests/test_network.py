"""A network's search as an agent, its self-play, and `rate`."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import kinarow

FIELDS = ("planes", "legal", "last_move", "policy", "value", "game")


def flat(batch):
    return np.zeros(batch.legal.shape), np.zeros(len(batch))


def lumpy(batch):
    """Its answers are exact, and so the same in any batch."""
    stones = (batch.planes[:, 0] + 2 * batch.planes[:, 1]).reshape(len(batch), -1)
    key = stones.astype(int) @ np.arange(1, stones.shape[1] + 1)
    return (key[:, None] * np.arange(stones.shape[1])) % 5, (key % 9 - 4) / 8


@pytest.mark.parametrize("search", ["gumbel", "puct"])
def test_search_alone_beats_random_under_every_rule_in_any_batch(search):
    options = {"size": 7, "k": 5, "rule": ["freestyle", "standard", "renju", "caro"], "games": 20, "seed": 1}
    one, other = (
        kinarow.tournament({"net": kinarow.network(flat, 200, search, size), "random": "random"}, **options)
        for size in (7, 256)
    )
    assert one.games.equals(other.games)
    net = one.ratings.query("agent == 'net'")
    assert net.score.mean() > 0.6 and net[["forbidden", "illegal", "crash"]].to_numpy().sum() == 0


@pytest.mark.parametrize("search", ["gumbel", "puct"])
def test_self_play_repeats_for_a_seed_whatever_the_batch(search):
    def played(seed, batch_size, threads=1):
        net = kinarow.network(lumpy, 8, search, batch_size)
        samples = kinarow.self_play(net, 5, 4, games=30, seed=seed, threads=threads)
        return [getattr(samples, field).tobytes() for field in FIELDS]

    assert played(1, 1) == played(1, 7, threads=2) == played(1, 256) != played(2, 256)


def test_self_play_keeps_the_batch_full_of_unfinished_games():
    sizes = []

    def watched(batch):
        sizes.append(len(batch))
        stones = batch.planes[:, :2]
        lines = [stones, stones.swapaxes(2, 3)]
        lines += [stones.diagonal(0, 2, 3)[:, :, None], stones[..., ::-1].diagonal(0, 2, 3)[:, :, None]]
        assert batch.legal.any(1).all() and not any(line.all(3).any() for line in lines)
        return flat(batch)

    kinarow.self_play(kinarow.network(watched, 16, batch_size=16), 3, games=400, seed=1)
    assert max(sizes) == 16 and sizes.count(16) > 0.9 * len(sizes)


def test_samples_are_ready_to_train_on():
    net = kinarow.network(flat, 16)
    plain, turned = (
        kinarow.self_play(net, 6, 4, games=10, seed=1, openings="random:2", symmetries=symmetries)
        for symmetries in (False, True)
    )
    assert len(turned) == 8 * len(plain) and len(set(plain.game)) == 10
    assert plain.planes[:, :2].sum((1, 2, 3)).min() == 2
    assert np.allclose(turned.policy.sum(1), 1) and not turned.policy[~turned.legal].any()
    assert set(plain.value) <= {-1, 0, 1}


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda logits, values: logits, "return the pair"),
        (lambda logits, values: (logits[:, 1:], values), "logits have shape"),
        (lambda logits, values: (logits, logits), "values have shape"),
        (lambda logits, values: (logits * np.nan, values), "logit"),
        (lambda logits, values: (logits + np.inf, values), "logit"),
        (lambda logits, values: (logits, values + 2), "value"),
    ],
)
def test_an_answer_that_cannot_be_searched_with_is_named(spoil, message):
    net = kinarow.network(lambda batch: spoil(*flat(batch)), 4)
    for use in (
        lambda: kinarow.self_play(net, 3, games=2),
        lambda: kinarow.tournament([net, "random"], size=3, games=2),
        lambda: kinarow.Game(3).ask(net),
    ):
        with pytest.raises(kinarow.Error, match=message):
            use()


def test_the_networks_own_error_comes_through_self_play():
    with pytest.raises(ZeroDivisionError):
        kinarow.self_play(kinarow.network(lambda batch: 1 / 0), 3)


@pytest.mark.parametrize(
    "options",
    [
        {"sims": -1},
        {"sims": 10**6},
        {"search": "uct"},
        {"batch_size": 0},
        {"considered": 0},
        {"c_puct": -1},
        {"c_scale": float("nan")},
        {"fpu": "a"},
        {"features": ["threat"]},
        {"features": "history:0"},
        {"dtype": np.float16},
        {"cache": 1.5},
    ],
)
def test_bad_settings_are_refused_by_name(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        kinarow.network(flat, **options)


def test_rate_gathers_checkpoints_into_a_curve():
    for step, sims in enumerate([0, 200]):
        net = kinarow.network(lumpy, sims)
        run = kinarow.rate({"net": net}, size=5, k=4, step=step, within=100, seed=1, out="training")
    assert list(run.ratings.step) == [0, 1] and run.ratings.elo_low[1] > run.ratings.elo_high[0]
    assert run.scale.rung[0] == "random" and set(run.winrates.opponent) <= set(run.scale.rung)
    assert "<svg" in run._repr_html_() and (run.folder / "plots/curve.svg").exists()


@pytest.mark.slow
def test_a_minute_of_the_alphazero_example_learns_and_can_be_played():
    root = Path(__file__).parents[2]
    (in_manual,) = re.findall(
        r"^python (examples/alphazero.py) (.*)", (root / "docs/self-play.md").read_text(), re.M
    )
    example = [sys.executable, str(root / in_manual[0]), *in_manual[1].split(), "--out", "training"]
    subprocess.run([*example, "--minutes", "1"], check=True)
    ratings = kinarow.load("training").ratings
    assert ratings.elo_low.iloc[-1] > ratings.elo.iloc[0] + 100
    engine = {"net": shlex.join([*example, "--serve"])}
    run = kinarow.tournament(["random"], engines=engine, size=6, k=4, games=2, threads=1, seed=1)
    assert list(run.games.reason) == ["line", "line"]


def test_an_annotated_run_keeps_a_networks_scores():
    net = kinarow.network(lambda batch: (np.zeros(batch.legal.shape), np.full(len(batch), 0.5)), sims=0)
    moves = kinarow.tournament({"net": net, "random": "random"}, size=5, games=2, annotate=True).annotations
    is_nets = (moves.black == "net") == (moves.ply % 2 == 1)
    assert set(moves.score[is_nets]) == {0.75} and moves.score[~is_nets].isna().all()


def test_an_exception_stops_rate_with_its_cause():
    def flaky(position):
        if position.rng.random() < 0.02:
            raise ConnectionError("429 Too Many Requests")
        return position.rng.choice(position.legal)

    with pytest.raises(kinarow.Error, match=r"(?s)flaky crashed.*429 Too Many Requests"):
        kinarow.rate([flaky], size=9, seed=1, out="training")
    assert not Path("training/ratings.csv").exists()


def test_a_folder_of_ratings_has_its_games_and_is_drawn_again():
    run = kinarow.rate({"net": kinarow.network(lumpy, 0)}, size=6, k=4, step=5, within=200, seed=1)
    assert len(run.games) == run.ratings.games[0] and "net@5" in set(run.games.black)
    review = kinarow.review(run, agent="net", games=2)
    assert list(review.review.agent) == ["net@5"] and "<svg" in review._repr_html_()
    assert kinarow.report(run, log_step=True).ratings.equals(run.ratings)
