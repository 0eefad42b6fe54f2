"""Files and folders of them as agents."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import kinarow

OPTIONS = {"rule": "gravity", "seed": 1, "no_report": True, "quiet": True}
FIRST = "def agent(position):\n    return position.legal[0]\n"
TROUBLE = {
    "syntax": "def agent(position)\n    return 0\n",
    "empty": "x = 1\n",
    "exits": "raise SystemExit(3)\n",
    "asks": "def agent(position):\n    return input('your move? ')\n",
    "loop": "def agent(position):\n    while True:\n        pass\n",
    "chatty": "def agent(position):\n    print('1,1\\n' * 2000)\n    return position.legal[-1]\n",
    "flood": "def agent(position):\n    while True:\n        print('x' * 100_000)\n",
    "kaggle": "def agent(obs, config):\n    return obs.board.index(0) % config.columns\n",
    "random": "import random\n\ndef agent(position):\n    return random.Random(1).choice(position.legal)\n",
    "=serves, too": """import kinarow
from _shared import PLACE
kinarow.serve(lambda p: p.legal[PLACE])""",
}


def write(files, folder="class"):
    Path(folder).mkdir(exist_ok=True)
    for name, text in {**files, "_shared": "PLACE = 0\n"}.items():
        Path(folder, f"{name}.py").write_text(text)


def command(line):
    return subprocess.run([sys.executable, "-m", "kinarow", *line.split()], capture_output=True, text=True)


def test_one_command_grades_a_folder_of_thirty_agents():
    write({**TROUBLE, **{f"pupil{number}": FIRST for number in range(20)}})
    ran = command("grade --rule gravity -a class --positions 12 --move-time 300ms --seed 1 -o grades")
    assert ran.returncode == 0, ran.stderr
    run = kinarow.load("grades")
    faults = dict(zip(run.grades.agent, run.grades.faults, strict=True))
    broken = {"syntax", "empty", "exits", "asks", "loop", "flood"}
    assert len(faults) == 30 and "file =serves, too" in faults
    assert faults == {name: 12 * (name in broken) for name in faults}
    assert set(run.mistakes.agent) == set(faults)
    assert all(
        cause in ran.stderr for cause in ("SyntaxError", "defines no function", "EOFError", "no answer")
    )
    ranked = [line.split()[1] for line in ran.stdout.splitlines() if line[:5].strip().isdigit()]
    assert len(ranked) == 30 and set(ranked[-6:]) == broken


def test_a_broken_file_stops_a_run_unless_it_is_to_keep_going():
    write({"syntax": TROUBLE["syntax"], "asks": TROUBLE["asks"], "first": FIRST})
    with pytest.raises(kinarow.Error, match="SyntaxError"):
        kinarow.tournament("class/syntax.py,random", **OPTIONS)
    with pytest.raises(kinarow.Error, match="no agent can play"):
        kinarow.tournament("class/syntax.py", keep_going=True, **OPTIONS)
    with pytest.raises(kinarow.Error, match="no such file"):
        kinarow.tournament("class/frist.py,random", **OPTIONS)
    run = kinarow.tournament([Path("class"), "random"], games=10, **OPTIONS)
    run = kinarow.resume(run, games=20, quiet=True)
    ratings = run.ratings.set_index("agent")
    assert set(ratings.games) == {60} and ratings.crash[["first", "random"]].sum() == 0
    assert ratings.crash[["syntax", "asks"]].sum() == 100
    assert len(list(run.folder.glob("logs/*"))) < 30


def test_an_agent_that_keeps_hanging_is_given_up_on():
    write(
        {"late": "def agent(p):\n    while len(p.moves) > 1:\n        print('x' * 100_000)\n    return 0\n"}
    )
    run = kinarow.tournament("class,random", games=20, openings="empty", threads=1, **OPTIONS)
    assert run.games.reason.value_counts().to_dict() == {"crash": 18, "timeout": 2}


def test_a_file_plays_as_its_function_does_and_a_config_finds_it():
    write({"first": FIRST}, "random")
    Path("random/study.toml").write_text('agents = "first.py:name=mine,random"')
    runs = [
        kinarow.tournament(
            {"mine": lambda position: position.legal[0], "random": "random"}, games=6, **OPTIONS
        ),
        kinarow.tournament({"mine": "random/first.py", "random": "random"}, games=6, **OPTIONS),
        kinarow.tournament(config="random/study.toml", games=6, **OPTIONS),
    ]
    assert all(run.games.equals(runs[0].games) for run in runs)
    write({"serves": TROUBLE["=serves, too"]}, "random")
    assert kinarow.Game(3).ask("random/first.py") == kinarow.Game(3).ask("random/serves.py") == (0, 0)
    with pytest.raises(kinarow.Error, match="nor any file"):
        kinarow.grade(config="random/study.toml")


def test_an_agent_that_often_fails_or_refuses_one_board_plays_the_rest():
    write({"shaky": "def agent(p):\n    return p.legal[0] if p.rng.random() < 0.1 else 99\n"})
    Path("class/ana").mkdir()
    Path("class/ana/main.py").write_text(TROUBLE["kaggle"])
    grades = kinarow.grade("class", size=4, rule="freestyle,gravity", positions=30, seed=1, quiet=True).grades
    faults = {(row.agent, row.rule): row.faults for row in grades.itertuples()}
    assert (faults["ana", "freestyle"], faults["ana", "gravity"]) == (30, 0)
    assert 20 < faults["shaky", "freestyle"] + faults["shaky", "gravity"] < 60


def test_a_files_whole_answers_are_logged():
    write({"wordy": "def agent(p):\n    return p.legal[0] if p.rejected else ' \"é\\n' * 3000\n"})
    run = kinarow.tournament("class,random", games=2, retries=1, log=True, **OPTIONS)
    lines = [json.loads(line) for line in (run.folder / "transcripts.jsonl").read_text().splitlines()]
    assert len(lines) == run.ratings.set_index("agent").answers["wordy"]
    assert all(line["answer"] == ' "é\n' * 3000 and "not a move" in line["refused"] for line in lines[::2])
    assert not any(line["refused"] for line in lines[1::2])
