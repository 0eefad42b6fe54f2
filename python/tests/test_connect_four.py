"""Gravity: games, agents, environments and self-play."""

import pickle
import sys
from pathlib import Path

import numpy as np
import pytest

import kinarow
from kinarow.envs import VectorEnv


def test_a_move_is_a_column_a_digit_or_a_cell():
    game = kinarow.Game(rule="gravity", moves="44")
    game.play(4)
    game.play("c6")
    assert game.moves == kinarow.Game(rule="gravity", moves="4453").moves == [(5, 3), (4, 3), (5, 4), (5, 2)]
    assert game.legal == [(5, 0), (5, 1), (4, 2), (3, 3), (4, 4), (5, 5), (5, 6)]
    assert (game.batch.legal.shape, game.batch.last_move[0]) == ((1, 7), 2)
    assert "Playable now: a6, b6, c5, d4, e5, f6, g6." in str(game.position)
    assert pickle.loads(pickle.dumps(game)).moves == game.moves
    for move, cause in [(7, "7 is not a column"), ("a1", "a1 has no stone under it"), (3, "is full")]:
        full = kinarow.Game(rule="gravity", moves="444444")
        with pytest.raises(ValueError, match=cause):
            full.play(move)
        with pytest.raises(ValueError, match=cause):
            full.ask(lambda _, move=move: move)
    assert kinarow.solve(kinarow.Game(rule="gravity", moves="4455"), score=True).score == 18


def test_a_kaggle_agent_sees_what_it_would_there():
    seen = []

    def agent(observation, configuration):
        seen.append((observation, configuration))
        return 6

    assert kinarow.Game(rule="gravity", moves="4453").ask(kinarow.connectx(agent)) == (5, 6)
    observation, configuration = seen[-1]
    assert {i: stone for i, stone in enumerate(observation.board) if stone} == {31: 2, 37: 2, 38: 1, 39: 1}
    assert (observation["mark"], configuration.rows, configuration.columns, configuration.inarow) == (
        1,
        6,
        7,
        4,
    )


def leftmost(observation):
    return observation.board.index(0)


def test_every_kind_of_agent_plays_the_same_games(tmp_path):
    script = tmp_path / "agent.py"
    script.write_text("import kinarow\nkinarow.serve(lambda position: position.legal[0][1])")
    options = {"rule": "gravity", "games": 20, "seed": 1, "no_report": True, "quiet": True}
    agents = [kinarow.connectx(leftmost), lambda p: p.legal[0], kinarow.batched(lambda b: b.legal.argmax(1))]
    runs = [
        kinarow.tournament({"mine": agent, "random": "random"}, out=tmp_path / str(i), **options)
        for i, agent in enumerate(agents)
    ]
    runs.append(
        kinarow.tournament(
            "random", engines={"mine": [sys.executable, script]}, out=tmp_path / "e", **options
        )
    )
    assert all(run.games.equals(runs[0].games) for run in runs)
    assert set(runs[0].games.reason) == {"line"}
    with pytest.raises(kinarow.Error, match="drops its stones"):
        kinarow.tournament([kinarow.connectx(leftmost), "random"], out=tmp_path / "gomoku", quiet=True)


def test_environments_take_columns_and_a_full_one_loses():
    envs = VectorEnv(1, rule="gravity")
    envs.reset(seed=1)
    assert envs.single_action_space.n == 7
    for _ in range(6):
        planes, *_ = envs.step([2])
    assert planes[0, 0, :, 2].tolist() == [0, 1] * 3 and envs.action_masks()[0].tolist() == [
        1,
        1,
        0,
        1,
        1,
        1,
        1,
    ]
    assert envs.step([2])[1].tolist() == [-1]


def test_self_play_is_mirrored_left_to_right():
    net = kinarow.network(lambda batch: (np.zeros(batch.legal.shape), np.zeros(len(batch))), sims=8)
    samples = kinarow.self_play(net, rule="gravity", games=1, seed=1, symmetries=True)
    for field in (samples.planes, samples.legal, samples.policy):
        plain, mirrored = np.split(field, 2)
        assert np.array_equal(plain[..., ::-1], mirrored)
    assert samples.policy.shape[1] == 7 and not samples.policy[~samples.legal].any()


def test_any_records_become_samples():
    folder = Path(__file__).parents[2] / "tests/data/as-people-have-them"
    assert kinarow.report(folder / "games.sgf", quiet=True).samples().planes.shape == (27, 3, 15, 15)
    assert kinarow.report(folder / "episodes", quiet=True).samples().planes.shape == (15, 3, 6, 7)
    assert len(kinarow.report(folder / "numbered-columns.txt", rule="gravity", quiet=True).samples()) == 12
