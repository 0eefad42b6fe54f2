"""ConnectX agents, as Kaggle plays them."""

import json
import sys
import time
from pathlib import Path

import pytest

import kinarow

OPTIONS = {"rule": "gravity", "seed": 1, "no_report": True, "quiet": True}
PICK = """
def pick(board, number, columns=7):
    free = [col for col in range(columns) if board[col] == 0]
    return free[int(number) % len(free)]
"""
# Each leans on another part of the interface.
SUBMISSIONS = {
    "keys": """def agent(obs, config):
    return pick(obs['board'], obs['mark'] * config['inarow'] + config['rows'])""",
    "clock": """def agent(obs, config):
    times = [config.actTimeout, config.timeout, config.agentTimeout, config.runTimeout, config.episodeSteps]
    return pick(obs.board, len(repr([*times, obs.remainingOverageTime])) + sum(times) + obs.step)""",
    "one_argument": """def agent(observation):
    return pick(observation.board, observation.step ** 2 // 3) or None""",
    "copies": """import copy
def agent(obs, config):
    deep, shallow = copy.deepcopy(obs), copy.copy(obs)
    deep.board[0], shallow.mark = 1, 5
    columns = copy.deepcopy(config).columns
    return pick(obs.board, sum(deep['board']) + shallow['mark'] + obs.mark + columns)""",
    "first_step": """def agent(obs, config):
    global stride
    if obs.step < 2:
        stride = 2 + obs.step
    return pick(obs.board, stride * obs.step // 2)""",
    "globals": """calls = []
def agent(obs, config):
    calls.append(1)
    return pick(obs.board, len(calls) * 3)""",
    "last_callable": """def agent(obs, config):
    return 0
def act(state, rules):
    return pick(state.board, 5 - state.step // 4, rules.columns)
if __name__ == '__main__':
    raise SystemExit""",
    "spoils": """def agent(obs, config):
    print('thinking')
    column = pick(obs.board, config.columns + obs.step // 3)
    obs.board[:], config.columns = [1] * 42, 1
    return column""",
    "callable_object": """class Agent:
    def __call__(self, obs, config):
        fields = len(vars(obs)) + len(dict(config))
        return pick(obs.board, fields + obs.get('step') // 5 + hasattr(obs, 'lastAction'))
agent = Agent()""",
    "neighbours": """import os
from _tables import OFFSET
def agent(obs, config):
    return pick(obs.board, OFFSET + obs.step // 2 + len(os.path.basename(config['__raw_path__'])))""",
}


@pytest.fixture
def submissions(monkeypatch):
    # Each test has its own copy of the module, which a process would refuse to take for the last one's.
    monkeypatch.setattr(sys, "path", sys.path.copy())
    sys.modules.pop("_tables", None)
    Path("field").mkdir()
    Path("field/_tables.py").write_text("OFFSET = 4")
    for name, text in SUBMISSIONS.items():
        Path(f"field/{name}.py").write_text(f"{PICK}\n{text}\n")
    return [f"field/{name}.py" for name in sorted(SUBMISSIONS)]


@pytest.mark.parametrize("clock", [{}, {"move_time": "2s", "time_margin": "60s"}])
def test_submissions_play_alike_in_memory_and_in_processes_of_their_own(submissions, clock):
    served = kinarow.tournament("field", games=4, **clock, **OPTIONS)
    in_memory = kinarow.tournament(
        list(map(kinarow.connectx, submissions)), games=4, threads=2, **clock, **OPTIONS
    )
    assert served.games.equals(in_memory.games) and set(served.games.reason) <= {"line", "full"}


@pytest.mark.slow
def test_submissions_play_the_same_games_as_under_kaggle(submissions):
    from kaggle_environments import make

    games = kinarow.tournament("field", games=2, openings="empty", **OPTIONS).games
    assert len(games) == 90 and games.moves.nunique() > 80
    for game in games.itertuples():
        env = make("connectx")
        env.run([f"field/{game.black}.py", f"field/{game.white}.py"])
        columns = [step[ply % 2].action for ply, step in enumerate(env.steps[1:])]
        assert columns == [ord(move[0]) - ord("a") for move in game.moves.split()], (game.black, game.white)
        Path("episode.json").write_text(json.dumps(env.toJSON()))
        assert kinarow.report("episode.json", quiet=True).samples().move.tolist() == columns


def test_the_overage_falls_as_it_is_spent_and_is_safe_to_spend():
    told = []

    def slow(observation, configuration):
        told.append((configuration.actTimeout, observation.remainingOverageTime))
        time.sleep(0.3 * (observation.step < 2))
        return observation.board.index(0)

    options = {"games": 2, "openings": "empty", **OPTIONS}
    run = kinarow.tournament(
        [kinarow.connectx(slow), "random"], move_time="100ms", time_margin="60s", **options
    )
    assert set(run.games.reason) == {"line"} and told[0] == (0.1, 60) and 50 < told[1][1] <= 59.8
    told.clear()
    kinarow.tournament([kinarow.connectx(slow), "random"], game_time="60s", time_margin="0s", **options)
    assert told[0] == (2, 58) and told[1][1] <= 57.7


def test_being_shown_the_start_of_the_game_costs_none_of_the_first_moves_time():
    def sets_up(observation):
        time.sleep(0.3 * (observation.step < 2))
        return observation.board.index(0)

    run = kinarow.tournament([kinarow.connectx(sets_up), "random"], games=2, move_time="5s", **OPTIONS)
    assert run.timing.max_move_us.max() < 300_000


def test_one_submission_never_plays_with_a_module_of_anothers():
    for column, folder in enumerate(map(Path, "ab")):
        folder.mkdir()
        (folder / "favourite.py").write_text(f"COLUMN = {column}")
        (folder / "main.py").write_text("import favourite\ndef agent(obs): return favourite.COLUMN")
    assert kinarow.Game(rule="gravity").ask("a/main.py") == (5, 0)
    with pytest.raises(kinarow.Error, match="has a module favourite beside it"):
        kinarow.connectx("b/main.py")
    run = kinarow.tournament({"a": "a/main.py", "b": "b/main.py"}, games=2, openings="empty", **OPTIONS)
    assert sorted(moves[0] for moves in run.games.moves) == ["a", "b"]


def test_a_submission_that_a_game_asks_keeps_its_globals_between_moves():
    Path("counts.py").write_text("asked = []\ndef agent(obs):\n    asked.append(1)\n    return len(asked)")
    game = kinarow.Game(rule="gravity")
    assert [game.ask("counts.py")[1] for _ in range(3)] == [1, 2, 3]
