import pickle
import signal

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from pettingzoo.test import api_test, seed_test

import kinarow
from kinarow.envs import Env, VectorEnv, aec_env

BOARDS = [{"size": 3}, {"size": "7x9", "rule": "renju", "openings": "random:3"}]


def sample(masks, rng):
    return (rng.random(masks.shape) * masks).argmax(-1)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("board", BOARDS)
def test_the_libraries_own_checks_pass(board):
    api_test(aec_env(**board), num_cycles=200)
    seed_test(lambda: aec_env(**board))
    check_env(Env(**board, opponent="pattern"))
    check_env(Env(**board, render_mode="ansi"))


def test_self_play_follows_the_game_and_resets_in_the_same_step():
    envs, rng = VectorEnv(8, size=5, k=3), np.random.default_rng(1)
    games, (planes, _), results = [kinarow.Game(5, 3) for _ in range(8)], envs.reset(seed=1), set()
    for _ in range(60):
        assert np.array_equal(planes, np.concatenate([game.batch.planes for game in games]))
        assert np.array_equal(envs.action_masks(), np.concatenate([game.batch.legal for game in games]))
        actions, kept, copied = sample(envs.action_masks(), rng), planes, planes.copy()
        planes, rewards, ended, truncated, infos = envs.step(actions)
        assert np.array_equal(kept, copied) and planes in envs.observation_space and not truncated.any()
        for n, game in enumerate(games):
            mover = game.to_move
            game.play(actions[n])
            assert (ended[n], rewards[n]) == (game.result is not None, game.result == mover)
            if ended[n]:
                assert infos["_final_obs"][n] and np.array_equal(infos["final_obs"][n], game.batch.planes[0])
                results.add(game.result)
                games[n] = kinarow.Game(5, 3)
    assert results >= {"black", "white"}


def test_a_vector_is_its_single_environments_side_by_side():
    options = {"size": 7, "k": 4, "opponent": "pattern", "openings": "random:2"}
    fast = RecordEpisodeStatistics(VectorEnv(5, **options))
    slow = SyncVectorEnv([lambda: Env(**options)] * 5, autoreset_mode=AutoresetMode.SAME_STEP)
    assert np.array_equal(fast.reset(seed=7)[0], slow.reset(seed=7)[0])
    rng, rewards = np.random.default_rng(1), []
    for _ in range(30):
        actions = sample(np.array(slow.call("action_masks")), rng)
        ours, theirs = fast.step(actions), slow.step(actions)
        assert all(map(np.array_equal, ours[:4], theirs[:4]))
        rewards += list(ours[1][ours[2]])
    assert len(rewards) == fast.episode_count > 10 and np.mean(rewards) < -0.8


@pytest.mark.parametrize(("side", "blacks"), [("black", {1}), ("white", {0}), ("random", {0, 1})])
def test_the_learner_gets_its_side_whatever_the_opening(side, blacks):
    planes, _ = VectorEnv(50, size=9, opponent="random", side=side, openings="random:3").reset(seed=1)
    assert set(planes[:, 2, 0, 0]) == blacks and set(planes[:, :2].sum((1, 2, 3))) <= {3, 4}


def test_an_illegal_action_loses():
    env = pickle.loads(pickle.dumps(Env(3, side="white")))
    for action in (lambda: env.action_masks().argmin(), lambda: 9, lambda: -1):
        env.reset()
        assert env.step(action())[1:4] == (-1.0, True, False)
    with pytest.raises(kinarow.Error, match="call reset"):
        env.step(0)
    both = aec_env(3)
    both.reset()
    both.step(4)
    assert both.observe("player_1")["observation"][1, 1].tolist() == [0, 1]
    assert both.observe("player_0")["observation"][1, 1].tolist() == [1, 0]
    both.step(4)
    assert both.rewards == {"player_0": 1, "player_1": -1} and all(both.terminations.values())


def test_a_slow_opponent_can_be_interrupted():
    env = Env(opponent="expert:nodes=1000M", side="black")
    env.reset()
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    with pytest.raises(KeyboardInterrupt):
        env.step(112)
    with pytest.raises(ResetNeeded):
        env.step(0)


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"num_envs": 0}, "out of range"),
        ({"opponent": "patern"}, "did you mean"),
        ({"opponent": len}, "built-in"),
        ({"opponent": "perfect"}, "cannot play"),
        ({"opponent": "expert:nodes=4M", "num_envs": 1024}, "fewer games"),
        ({"side": "red"}, "not a side"),
        ({"opponent": "random", "k": 1, "side": "white"}, "first move"),
    ],
)
def test_bad_settings_are_refused(options, why):
    with pytest.raises(kinarow.Error, match=why):
        VectorEnv(**{"num_envs": 2, **options}).reset()
