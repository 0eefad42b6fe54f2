import pickle
import signal
import subprocess
import sys

import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers.vector import FlattenObservation, RecordEpisodeStatistics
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


@pytest.mark.parametrize("mode", [AutoresetMode.SAME_STEP, AutoresetMode.NEXT_STEP])
def test_a_vector_is_its_single_environments_side_by_side(mode):
    options = {"size": 7, "k": 4, "opponent": "pattern", "openings": "random:2"}
    fast = RecordEpisodeStatistics(VectorEnv(5, autoreset_mode=mode, **options))
    slow = SyncVectorEnv([lambda: Env(**options)] * 5, autoreset_mode=mode)
    assert np.array_equal(fast.reset(seed=7)[0], slow.reset(seed=7)[0])
    rng, rewards = np.random.default_rng(1), []
    for _ in range(30):
        actions = sample(np.array(slow.call("action_masks")), rng)
        ours, theirs = fast.step(actions), slow.step(actions)
        assert all(map(np.array_equal, ours[:4], theirs[:4]))
        assert np.array_equal(ours[4]["action_mask"], theirs[4]["action_mask"])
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


def test_observation_wrappers_and_statistics_work_with_next_step_resets():
    envs = VectorEnv(4, size=3, autoreset_mode="next_step", features="threats", dtype="uint8")
    envs = RecordEpisodeStatistics(FlattenObservation(envs))
    planes, infos = envs.reset(seed=1)
    for _ in range(20):
        assert planes in envs.observation_space and planes.shape == (4, 9 * len(kinarow.planes("threats")))
        planes, *_, infos = envs.step(
            [envs.single_action_space.sample(mask) for mask in infos["action_mask"]]
        )
    assert len(envs.length_queue) >= 8 and set(envs.length_queue) <= {5, 6, 7, 8, 9}


@pytest.mark.parametrize("mode", ["same_step", "next_step"])
def test_any_agent_is_an_opponent(mode, tmp_path):
    (tmp_path / "first.py").write_text("def agent(obs, config):\n    return obs.board.index(0)")
    sizes = []
    batched = kinarow.batched(lambda batch: sizes.append(len(batch)) or batch.legal.argmax(1), batch_size=4)
    histories = []
    for opponent in (lambda position: position.legal[0], batched, "first.py"):
        envs, rng = (
            VectorEnv(6, rule="gravity", opponent=opponent, autoreset_mode=mode),
            np.random.default_rng(1),
        )
        histories.append([envs.reset(seed=1)[0]])
        for _ in range(30):
            histories[-1] += envs.step(sample(envs.action_masks(), rng))[:3]
    assert all(all(map(np.array_equal, histories[0], other)) for other in histories) and max(sizes) == 4
    net = kinarow.network(lambda batch: (np.zeros(batch.legal.shape), np.zeros(len(batch))), sims=4)
    assert Env(3, opponent=net, side="white").reset()[0][1].sum() == 1


def test_an_opponents_exception_is_raised_and_is_no_win():
    for opponent in (lambda position: 1 / 0, kinarow.batched(lambda batch: 1 / 0)):
        with pytest.raises(kinarow.Error, match="ZeroDivisionError"):
            Env(3, opponent=opponent, side="white").reset()


def test_a_frame_shows_the_board(capsys):
    for env in (
        Env(rule="gravity", side="black", render_mode="rgb_array"),
        aec_env(15, render_mode="rgb_array"),
    ):
        env.reset(seed=1)
        before = env.render()
        env.step(0)
        assert (
            before.dtype == np.uint8
            and before.shape[2] == 3
            and before.shape[0] % 2 == before.shape[1] % 2 == 0
        )
        assert 0 < (before != env.render()).mean() < 0.1
    assert len(VectorEnv(2, size=3, render_mode="rgb_array").render()) == 2 and aec_env().agents
    VectorEnv(1, size=3, render_mode="human").reset()
    assert "black to move" in capsys.readouterr().out


def test_games_that_do_not_fit_in_memory_are_refused():
    code = """import resource, kinarow.envs
resource.setrlimit(resource.RLIMIT_AS, (2 << 30,) * 2)
kinarow.envs.VectorEnv(2**20, size=3)"""
    assert (
        "do not fit in memory"
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )


def test_dealing_openings_can_be_interrupted():
    envs = VectorEnv(100_000, size=15, openings="balanced:4")
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    with pytest.raises(KeyboardInterrupt):
        envs.reset(seed=1)


@pytest.mark.slow
def test_torchrl_collects_from_a_vector():
    from torchrl.envs import GymWrapper

    rollout = GymWrapper(VectorEnv(4, size=3, opponent="random"), categorical_action_encoding=True).rollout(
        10, break_when_any_done=False
    )
    assert rollout["observation"].shape == (4, 10, 3, 3, 3) and rollout["next", "done"].any()


@pytest.mark.slow
def test_maskable_ppo_trains_against_an_earlier_checkpoint():
    from sb3_contrib import MaskablePPO

    MaskablePPO("MlpPolicy", Env(3), n_steps=64, seed=1).learn(64).save("earlier")
    earlier, calls = MaskablePPO.load("earlier"), []

    def policy(batch):
        calls.append(len(batch))
        return earlier.predict(batch.planes, action_masks=batch.legal)[0]

    model = MaskablePPO("MlpPolicy", Env(3, opponent=kinarow.batched(policy)), n_steps=64, seed=1).learn(256)
    assert len(calls) > 150 and len(model.ep_info_buffer) > 40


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
        ({"opponent": 3}, "not an agent"),
        ({"autoreset_mode": "soon"}, "next_step"),
        (
            {"opponent": kinarow.batched(lambda batch: batch.legal.argmax(1)), "k": 1, "side": "white"},
            "first move",
        ),
        ({"opponent": "perfect"}, "cannot play"),
        ({"opponent": "expert:nodes=4M", "num_envs": 1024}, "fewer games"),
        ({"side": "red"}, "not a side"),
        ({"opponent": "random", "k": 1, "side": "white"}, "first move"),
    ],
)
def test_bad_settings_are_refused(options, why):
    with pytest.raises(kinarow.Error, match=why):
        VectorEnv(**{"num_envs": 2, **options}).reset()
