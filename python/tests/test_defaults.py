"""Python gives no wrong result without a word."""

import os
import time
import warnings
from pathlib import Path

import numpy as np
import pandas
import pytest

import kinarow
from kinarow.envs import VectorEnv


def flat(batch):
    return np.zeros(batch.legal.shape, np.float32), np.zeros(len(batch), np.float32)


def plays_as(spec):
    return lambda position: kinarow.Game(9, moves=position.moves, seed=position.rng.getrandbits(32)).ask(spec)


def test_a_networks_score_is_that_of_the_move_that_it_played():
    agents = {"net": kinarow.network(flat, 32), "random": "random"}
    run = kinarow.tournament(agents, rule="gravity", games=60, seed=1, annotate=True)
    won = run.games[
        (run.games.reason == "line")
        & (run.games.black.where(run.games.result == "black", run.games.white) == "net")
    ]
    last = won.merge(run.annotations, left_on=["game", "plies"], right_on=["game", "ply"])
    assert len(last) > 30 and (last.score == 1).all()


def test_an_array_is_read_in_any_layout():
    records = np.zeros(4, [("action", "i8"), ("reward", "f4")])
    records["action"] = 10, 20, 30, 40
    unaligned = np.frombuffer(b"\0" + records["action"].tobytes(), np.int64, offset=1)
    for actions in (
        records["action"],
        unaligned,
        records["action"].astype(">i4"),
        np.arange(40, 0, -10)[::-1],
    ):
        envs = VectorEnv(4, size=9)
        envs.reset(seed=1)
        assert envs.step(actions)[0][:, 1].reshape(4, -1).argmax(1).tolist() == [10, 20, 30, 40]

    def in_records(batch):
        reply = np.zeros(len(batch), [("flag", "i1"), ("logits", "f4", 9), ("value", "f4"), ("action", "i8")])
        reply["logits"][:, 5], reply["action"] = 9, 5
        return reply

    network = kinarow.network(lambda batch: (in_records(batch)["logits"], in_records(batch)["value"]), sims=0)
    for agent in (network, kinarow.batched(lambda batch: in_records(batch)["action"])):
        assert kinarow.Game(3).ask(agent) == (1, 2)


def test_reset_mask_resets_only_its_games():
    envs = VectorEnv(3, size=5)
    envs.reset(seed=1)
    envs.step([0, 1, 2])
    planes, _ = envs.reset(options={"reset_mask": np.array([True, False, True])})
    assert planes[:, :2].sum((1, 2, 3)).tolist() == [0, 1, 0]
    assert envs.action_masks().sum(1).tolist() == [25, 24, 25]
    with pytest.raises(ValueError, match="reset_mask needs 3 bools"):
        envs.reset(options={"reset_mask": [0, 2]})


def test_a_clock_that_cannot_bind_an_agent_is_refused_with_a_remedy_that_works():
    net = kinarow.network(flat, 2)
    for command in (kinarow.tournament, kinarow.rate, kinarow.grade):
        with pytest.raises(
            ValueError, match=r"no clock can bind.*name = 'net' with spec = 'python:agent=net'"
        ):
            command({"net": net, "base": "pattern"}, size=3, move_time="10ms")
    tables = (
        "[[agent]]\nspec = 'pattern'\nmove_time = '9s'\n[[agent]]\nname = 'net'\nspec = 'python:agent=net'\n"
    )
    Path("study.toml").write_text(tables)
    run = kinarow.tournament({"net": net}, config="study.toml", size=3, games=2)
    assert (
        set(run.ratings.agent) == {"net", "pattern"}
        and (run.folder / "run.toml").read_text().count("9s") == 1
    )


def test_a_pair_of_sides_is_one_board_or_is_refused():
    for command in (kinarow.tournament, kinarow.grade):
        with pytest.raises(ValueError, match=r'write "6x7" for one, or \[6, 7\] for two'):
            command("random", size=(6, 7))
    assert len(kinarow.tournament("random", size=[6, 7], games=2).boards) == 2
    rated = kinarow.rate("random", size=(3, 4), k=3, games=8).ratings
    assert (rated.rows[0], rated.cols[0]) == (3, 4)


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_probabilities_are_taken_for_what_they_are_and_logits_left_alone(dtype):
    def policy_of(row):
        net = kinarow.network(
            lambda batch: (np.tile(dtype(row), (len(batch), 1)), np.zeros(len(batch))), sims=0
        )
        with warnings.catch_warnings(record=True) as said:
            warnings.simplefilter("always")
            return kinarow.self_play(net, rule="gravity", games=8, seed=1).policy[0], len(said)

    for row in ([0.01, 0.01, 0.01, 0.94, 0.01, 0.01, 0.01], [0, 0, 0.5, 0.5, 0, 0, 0]):
        policy, said = policy_of(row)
        assert np.allclose(policy, row, atol=1e-3) and said == 1
    for row in ([0] * 7, [-1, 0, 0, 2, 0, 0, 0]):
        policy, said = policy_of(row)
        assert np.allclose(policy, np.exp(row) / np.exp(row).sum(), atol=1e-3) and said == 0


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_table_that_a_spreadsheet_saved_reads_the_same(encoding):
    run = kinarow.tournament(["expert:nodes=99:name=Zoë", "random"], size=9, games=4, seed=1, annotate=True)
    for name in ("ratings", "annotations", "winrates", "games"):
        table = getattr(run, name)
        table.to_csv(run.folder / f"{name}.csv", sep=";", decimal=",", index=False, encoding=encoding)
        pandas.testing.assert_frame_equal(getattr(run, name), table)
    assert "Zoë" in run._repr_html_()
    (run.folder / "ratings.csv").write_text("just a note\n")
    with pytest.raises(kinarow.Error, match="is no table"):
        _ = run.ratings


def test_an_agent_in_memory_resumes_only_if_it_repeats_its_moves():
    run = kinarow.tournament({"net": plays_as("random"), "base": "pattern"}, size=9, games=10, seed=1)
    kinarow.resume(run, games=12, agents={"net": plays_as("random")})
    with pytest.raises(ValueError, match=r"recorded moves differently.*force=True"):
        kinarow.resume(run, games=14, agents={"net": plays_as("minimax")})
    with pytest.raises(ValueError, match="it does not repeat them"):
        kinarow.resume(run, games=14, agents={"net": lambda position: position.legal[os.urandom(1)[0] % 8]})
    assert len(kinarow.resume(run, games=14, agents={"net": plays_as("minimax")}, force=True).games) == 14


def test_retries_keep_to_the_clock():
    asked = []

    def wrong(position):
        asked.append(position.time_left)
        time.sleep(0.05)
        return "nonsense"

    run = kinarow.tournament([wrong, "random"], size=5, games=2, seed=1, retries=40, move_time="100ms")
    assert list(run.games.reason) == ["timeout"] * 2 and len(asked) <= 14


def test_a_key_in_an_exception_or_a_comment_is_not_stored(monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "EXAMPLE-SHELL-KEY")

    def llm(position):
        if len(position.moves) > 5:
            raise ConnectionError("401 for " + os.environ["MY_API_KEY"])
        return kinarow.Move(position.legal[0], comment="asked with " + os.environ["MY_API_KEY"])

    run = kinarow.tournament([llm, "pattern"], size=9, games=4, seed=1, annotate=True)
    texts = {path.name: path.read_text() for path in run.folder.rglob("*") if path.is_file()}
    assert (
        "401 for <secret:MY_API_KEY>" in texts["checkpoint.json"] and "<secret:" in texts["annotations.csv"]
    )
    assert not any("EXAMPLE-" in text for text in texts.values()) and "Traceback" not in texts["report.html"]
