import os
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest

import kinarow

ROOT = Path(__file__).parents[2]


def agent(body, before=""):
    lines = "".join(f"    {line}\n" for line in body.splitlines())
    Path("my agent.py").write_text(
        f"import kinarow, os\n{before}\ndef choose(p):\n{lines}kinarow.serve(choose)\n"
    )
    return {"mine": [sys.executable, "my agent.py"]}


@pytest.mark.parametrize(("size", "k"), [("3", 3), ("6x7", 4)])
def test_a_seeded_agent_repeats_on_any_number_of_threads(size, k):
    engines = {"mine": [sys.executable, ROOT / "examples/agent.py"]}
    one, two = (
        kinarow.tournament(
            engines=engines, agents="random", size=size, k=k, games=60, seed=1, threads=threads
        )
        for threads in (1, 2)
    )
    assert (one.folder / "games.csv").read_bytes() == (two.folder / "games.csv").read_bytes()
    assert set(one.games.reason) <= {"line", "full"} and one.games.moves.nunique() > 50


def test_a_list_of_engine_flags_brings_in_each():
    run = kinarow.tournament(engine=[f"{name}=kinarow engine random" for name in "abc"], size=5, games=2)
    assert set(run.ratings.agent) == set("abc")


def test_the_position_is_the_games_and_prints_do_no_harm():
    checks = """
assert (p.rows, p.cols, p.k, p.rule) == (7, 9, 5, "renju") and 29 < p.time_left <= 30  # Its clock is running.
assert [p.grid[r][c] for r, c in p.moves] == [(1, -1)[ply % 2] for ply in range(len(p.moves))]
assert p.to_move == ("black", "white")[len(p.moves) % 2] and all(p.grid[r][c] == 0 for r, c in p.legal)
if len(p.legal) + len(p.moves) < 63: open("saw-forbidden", "w").close()
print("0,0"); os.write(1, b"1,1\\n")
return p.rng.choice(p.legal)
"""
    engines = agent(checks, before="print('loading', end='', flush=True)")
    run = kinarow.tournament(engines=engines, size="7x9", rule="renju", games=60, seed=1, move_time="30s")
    # Black has no choice of the last cell, forbidden or not.
    assert set(run.games.query("plies < 63").reason) == {"line"} and Path("saw-forbidden").exists()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("return 1 / 0", "ZeroDivisionError"),
        ("return None", "None is not a move"),
        ("return 3, 3", "off the board"),
    ],
)
def test_a_broken_agents_error_reaches_the_user(body, message):
    with pytest.raises(kinarow.Error) as caught:
        kinarow.tournament(engines=agent(body), agents="random", size=3)
    assert message in str(caught.value) and caught.value.exit_code == 1


def test_a_manager_without_the_extension_is_served():
    commands = (
        "start 15\r\nINFO rule 1\r\nYXSTOP\r\nBOARD\r\n1,0,1\r\n0,0,2\r\n2,0,2\r\nDONE\r\nTURN 4,0\r\nEND\r\n"
    )
    command = agent("assert p.k == 5 and p.to_move == 'white' and p.grid[0][1] == -1\nreturn p.legal[0]")[
        "mine"
    ]
    ran = subprocess.run(command, input=commands, capture_output=True, text=True, check=True)
    assert ran.stdout.split() == ["OK", "UNKNOWN", "YXSTOP", "3,0", "5,0"]


def test_the_answer_to_about_is_the_first_line():
    command = agent("return p.legal[0]", before="print('loading', end='')")["mine"]
    buffered = {**os.environ, "PYTHONUNBUFFERED": ""}
    assert (
        subprocess.check_output(command, input=b"ABOUT\nEND\n", env=buffered)
        == f'name="python", version="{kinarow._native.VERSION}", kinarow="1"\n'.encode()
    )


@pytest.mark.parametrize(("rule", "name"), [(2, "a continuous game"), (8, "caro in which overlines win")])
def test_a_rule_that_is_not_played_is_refused_by_name(rule, name):
    commands = f"START 15\nINFO rule {rule}\nBEGIN\n"
    replies = subprocess.check_output(agent("return p.legal[0]")["mine"], input=commands, text=True)
    assert f"ERROR rule {rule} ({name}) is not supported" in replies


@pytest.mark.slow
def test_the_learned_policy_beats_random_and_troubles_pattern():
    subprocess.run([sys.executable, ROOT / "examples/learn_policy.py", "policy"], check=True)
    scores = kinarow.load("policy/rated").winrates.set_index(["agent", "opponent"]).score
    assert scores["policy", "random"] > 0.97 and scores["policy", "pattern"] > 0.25


def test_a_function_among_the_engines_is_pointed_to_the_agents():
    with pytest.raises(kinarow.Error, match="give a function in agents="):
        kinarow.tournament(engines={"mine": len})


def test_no_run_of_commands_stops_it_answering():
    rng = random.Random(1)
    words = ["START", "RECTSTART", "RESTART", "BEGIN", "TURN", "TAKEBACK", "BOARD", "DONE", "DONE", "é"]
    words += ["", "", "X\rY", "INFO rule", "INFO time_left", "INFO kinarow_k", "INFO kinarow_forbidden"]
    values = ["", "0", "1", "1", "2", "2", "3", "-1", "x", "9" * 30]
    lines = (
        f"{rng.choice(words)} {','.join(rng.choices(values, k=rng.randrange(4)))}\n" for _ in range(50_000)
    )
    command = agent("return p.rng.choice(p.legal)")["mine"]
    commands = "".join(lines).encode() + b"\xff\nDONE\nABOUT\n"
    *replies, last = subprocess.run(
        command, input=commands, capture_output=True, check=True
    ).stdout.splitlines()
    assert last.startswith(b"name=") and any(re.fullmatch(rb"\d+,\d+", reply) for reply in replies)
    assert all(re.fullmatch(rb"|OK|\d+,\d+|(ERROR|UNKNOWN) .*", reply) for reply in replies)
