import copy
import csv
import pickle
import random
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest

import kinarow


def test_a_game_takes_cells_names_actions_and_moves():
    game = kinarow.Game(size=(3, 4), k=3)
    for move in [(0, 0), "A2", np.int64(1), kinarow.Move("b2"), np.array([0, 2])]:
        assert game.result is None
        game.play(move)
    assert (game.result, game.legal, game.moves) == ("black", [], [(0, 0), (1, 0), (0, 1), (1, 1), (0, 2)])
    assert "black wins by a line" in str(game) and not game.batch.legal.any()
    assert len(ElementTree.fromstring(game._repr_svg_()).findall("{*}circle")) == 2  # White's are O
    for other in (game.copy(), copy.copy(game), copy.deepcopy(game), pickle.loads(pickle.dumps(game))):
        assert other.undo() == (0, 2) and (other.result, other.to_move, game.result) == (
            None,
            "black",
            "black",
        )
    assert kinarow.Game(32, moves="af32 aa1").moves == [(31, 31), (0, 26)]


@pytest.mark.parametrize(
    ("move", "why"),
    [("b2", "b2 is already taken"), ("d1", "off the board"), (-1, "off the board"), (9, "off the board")]
    + [(move, "is not a move") for move in (None, True, 1.0, "two", (1, 2, 3), {1, 2})],
)
def test_an_illegal_move_is_refused_and_changes_nothing(move, why):
    game = kinarow.Game(3, moves="b2")
    with pytest.raises(kinarow.Error, match=why) as caught:
        game.play(move)
    assert isinstance(caught.value, ValueError) and game.moves == [(1, 1)]


@pytest.mark.parametrize("board", [{"size": 33}, {"size": 3, "k": 4}, {"k": -1}, {"k": "5"}, {"rule": "go"}])
def test_a_bad_board_is_refused(board):
    with pytest.raises(kinarow.Error):
        kinarow.Game(**board)


def test_renju_forbids_a_double_three_and_playing_it_loses():
    game = kinarow.Game(9, rule="renju", moves="c5 a1 d5 a3 e3 i9 e4 i7")
    assert (4, 4) not in game.legal and not game.batch.legal[0, 40] and len(game.legal) == 72
    assert "Forbidden now: e5." in str(game.position)
    game.play("e5")
    assert game.result == "white"


@pytest.mark.parametrize("rule", ["freestyle", "standard", "renju", "caro"])
def test_it_replays_a_tournaments_games_to_their_results(rule):
    run = kinarow.tournament("random,pattern", size="7x9", rule=rule, games=40, seed=1)
    for row in run.games.itertuples():
        assert kinarow.Game("7x9", rule=rule, moves=row.moves).result == row.result


def test_the_position_is_the_dataclass_and_a_prompt():
    position = kinarow.Game(3, moves="b2 a1 c1").position
    assert position == kinarow.Position(
        rows=3,
        cols=3,
        k=3,
        rule="freestyle",
        moves=[(1, 1), (0, 0), (0, 2)],
        grid=[[-1, 0, 1], [0, 1, 0], [0, 0, 0]],
        to_move="white",
        legal=[(0, 1), (1, 0), (1, 2), (2, 0), (2, 1), (2, 2)],
        time_left=1.0,
        rng=position.rng,
    )
    assert isinstance(position.rng, random.Random)
    assert str(position).splitlines() == [
        "    a  b  c",
        " 1  O  .  X",
        " 2  .  X  .",
        " 3  .  .  .",
        "To win, make 3 or more in a row, in any direction.",
        "The last move was c1.",
        "O (white) is to move.",
    ]


def test_any_agent_can_be_asked_and_the_solver_agrees():
    async def waits(position):
        return "c1"

    game = kinarow.Game(3, moves="a1 a2 b1 b2")
    agents = ["expert:nodes=5k", "perfect", lambda p: 2, waits, kinarow.batched(lambda b: b.legal.argmax(1))]
    assert [game.ask(agent) for agent in agents] == [(0, 2)] * 5 and len(game.moves) == 4
    assert len({kinarow.Game(seed=1).ask("random") for _ in range(3)}) == 1
    with pytest.raises(kinarow.Error, match="a1 is already taken"):
        game.ask(lambda position: 0)
    solution = kinarow.solve(game, all=True)
    assert (solution.value, solution.best) == ("black", (0, 2))
    assert (solution.values[1, 2], solution.values[2, 2]) == ("draw", "white")
    assert kinarow.solve(kinarow.Game(3)).value == "draw"


def test_samples_are_the_exported_ones_as_arrays():
    run = kinarow.tournament("random,pattern", size=[3, "5x6"], k=3, openings="random:1", games=6, seed=1)
    with pytest.raises(kinarow.Error, match="choose with size"):
        run.samples()
    samples = run.samples(symmetries=True, size=(5, 6))
    subprocess.run(["kinarow", "export", run, "--format=samples", "--symmetries", "-o", "s.csv"], check=True)
    with open("s.csv") as file:
        rows = [row for row in csv.DictReader(file) if row["rows"] == "5"]
    assert len(rows) == len(samples) == 4 * len(run.samples(size="5x6")) > 0
    for n, row in enumerate(rows):
        game = kinarow.Game("5x6", 3, moves=row["position"])
        for field in ("planes", "legal", "last_move"):
            assert np.array_equal(getattr(samples, field)[n], getattr(game.batch, field)[0])
        game.play(samples.policy[n].argmax())
        assert game.moves == kinarow.Game("5x6", 3, moves=f"{row['position']} {row['move']}").moves
        assert (samples.value[n], samples.game[n]) == (int(row["outcome"]), int(row["game_id"]))
    assert (samples.policy.sum(1) == 1).all()
