"""Answers in words: reading them, refusing them, counting them and keeping them."""

import itertools
import json
import os

import pytest

import kinarow

OPTIONS = {"size": 6, "k": 4, "seed": 1, "no_report": True, "quiet": True}


@pytest.mark.parametrize(
    "answer",
    [
        "**b2**",
        "b2.",
        " `B2`\n",
        '"b2"',
        "Move: b2",
        "I'll play b2!",
        r"$\boxed{b2}$",
        "<answer>b2</answer>",
        "- b2",
    ],
)
def test_a_move_is_read_through_its_wrapping(answer):
    assert kinarow.Game(3).ask(lambda position: answer) == (1, 1)


@pytest.mark.parametrize("answer", ["b2 or c3", "not b2", "b-2", "", "4", "d1"])
def test_a_refusal_says_what_would_be_accepted(answer):
    with pytest.raises(kinarow.Error, match="only one cell from a1 to c3"):
        kinarow.Game(3).ask(lambda position: answer)


def test_a_column_in_text_is_a_letter_or_counts_from_one():
    game = kinarow.Game(rule="gravity")
    for answer in (3, "4", "d", "**D**", "Column 4.", "d6"):
        assert game.ask(lambda position, answer=answer: answer) == (5, 3)
    for answer in ("0", "8", "h", "-1", "3.5"):
        with pytest.raises(kinarow.Error, match="from 1 to 7 or a letter from a to g"):
            game.ask(lambda position, answer=answer: answer)


def rambler(position):
    if position.rejected is None and position.rng.random() < 0.5:
        return kinarow.Move("let me think\n" * 1000, comment="hmm " * 1000)
    return position.rng.choice(position.legal)


def transcripts(run):
    return [json.loads(line) for line in (run.folder / "transcripts.jsonl").read_text().splitlines()]


def test_every_answer_and_refusal_is_counted_and_logged_whole():
    run = kinarow.tournament([rambler, "random"], games=20, retries=2, log=True, **OPTIONS)
    lines, row = transcripts(run), run.ratings.set_index("agent").loc["rambler"]
    refused = [line for line in lines if line["refused"]]
    assert (row.answers, row.refused, row.illegal) == (len(lines), len(refused), 0) and len(refused) > 20
    assert {(line["answer"], line["comment"]) for line in refused} == {
        ("let me think\n" * 1000, "hmm " * 1000)
    }

    shorter = kinarow.tournament([rambler, "random"], games=10, retries=2, log=True, **OPTIONS)
    with open(shorter.folder / "transcripts.jsonl", "a") as file:
        file.write(json.dumps(lines[-1]) + '\n{"rows": 6, "co')
    resumed = kinarow.resume(shorter, agents=[rambler], games=20, quiet=True)
    assert transcripts(resumed) == lines and resumed.ratings.equals(run.ratings)
    run.games.to_csv("copy.csv", index=False)
    assert kinarow.report("copy.csv", quiet=True).ratings.refused.isna().all()


def test_a_batch_is_logged_under_its_own_name():
    agents = {"net": kinarow.batched(lambda batch: batch.legal.argmax(1)), "base": "pattern"}
    run = kinarow.tournament(agents, games=4, log=True, **OPTIONS)
    assert [line["agent"] for line in transcripts(run)] == ["net"] * run.ratings.set_index("agent").answers[
        "net"
    ]


def test_rate_and_grade_retry_too():
    run = kinarow.rate([rambler], within=300, retries=1, log=True, **OPTIONS)
    lines, games = transcripts(run), run.games.set_index("game")
    assert run.ratings.refused[0] == sum(bool(line["refused"]) for line in lines) > 0
    for line in (line for line in lines if not line["refused"]):
        row, col = json.loads(line["answer"].replace("(", "[").replace(")", "]"))
        assert games.moves[line["game"]].split()[line["ply"] - 1] == f"{'abcdef'[col]}{row + 1}"
    faults = [
        kinarow.grade([rambler], positions=20, retries=n, seed=1, quiet=True).grades.faults[0] for n in (0, 1)
    ]
    assert faults[0] > 0 == faults[1]


def test_a_run_that_an_outage_stopped_can_be_loaded():
    calls = itertools.count()

    def model(position):
        if next(calls) >= 100:
            raise kinarow.Error("the API is down")
        return position.rng.choice(position.legal)

    with pytest.raises(kinarow.Error, match="down"):
        kinarow.tournament([model, "random"], games=100, out="run", **OPTIONS)
    assert not kinarow.load("run").complete and len(kinarow.load("run").games) > 4


@pytest.mark.parametrize("out", ["run", None])
@pytest.mark.parametrize(
    ("command", "options"), [(kinarow.tournament, {"games": 2}), (kinarow.rate, {"within": 400})]
)
def test_an_agent_may_change_the_working_folder(command, options, out, tmp_path):
    (tmp_path / "elsewhere").mkdir()

    def mover(position):
        os.chdir(tmp_path / "elsewhere")
        return position.legal[0]

    assert len(command([mover], out=out, **options, **OPTIONS).ratings) > 0
    assert not list((tmp_path / "elsewhere").iterdir())
