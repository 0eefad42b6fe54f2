"""`analyse`, `exploit`, and a network's value in `grade`."""

import numpy as np
import pytest

import kinarow


def centred(batch):
    """Likes the middle cell of tic-tac-toe, and is always a little hopeful."""
    logits = np.zeros(batch.legal.shape, np.float32)
    logits[:, 4] = 2
    return logits, np.full(len(batch), 0.2, np.float32)


def test_a_game_is_analysed_by_expert_or_the_solver_and_drawn():
    game = kinarow.Game(3, moves="a1 b1")
    moves = game.analyse("perfect", top=7)
    values = kinarow.solve(game, all=True).values
    assert {one.move: one.score for one in moves} == {
        cell: {"black": 1, "draw": 0.5}[value] for cell, value in values.items()
    }
    best = game.analyse()[0]
    assert best.proved and best.line[0] == best.move
    assert kinarow.Game(3, moves=game.moves + best.line).result == "black"
    assert ">A</text>" in moves._repr_html_() and "100.0%, proved" in moves._repr_html_()


@pytest.mark.parametrize("search", ["gumbel", "puct"])
@pytest.mark.parametrize("sims", [0, 50])
def test_a_network_gives_its_priors_and_visits(search, sims):
    net = kinarow.network(centred, sims=sims, search=search)
    game = kinarow.Game(3)
    moves = game.analyse(net, top=20)
    assert len({one.move for one in moves}) == len(moves) == 9
    assert moves[0].move == game.ask(net)
    assert sum(one.nodes for one in moves) == sims
    assert sum(one.prior for one in moves) == pytest.approx(1)
    assert next(one.prior for one in moves if one.move == (1, 1)) == pytest.approx(
        np.exp(2) / (np.exp(2) + 8)
    )


def test_a_function_gives_its_one_move_and_score():
    [only] = kinarow.Game(3).analyse(lambda position: kinarow.Move("b2", score=0.75))
    assert (only.move, only.score, only.proved) == ((1, 1), 0.75, False)


def test_labels_become_samples(tmp_path):
    run = kinarow.analyse([kinarow.Game(3, moves="b2"), "a1 b1", ""], "perfect", top=9)
    assert list(run.analysis.query("rank == 1").position) == ["b2", "a1 b1", ""]
    kinarow.load(run.folder).samples().save(tmp_path / "labels")
    samples = kinarow.Samples.load(tmp_path / "labels")
    assert list(samples.value) == list(samples.root_value) == [0, 1, 0]
    assert list(samples.ply) == [1, 2, 0] and not samples.plies_left.any()
    assert list(samples.policy[0]) == [0.25, 0, 0.25, 0, 0, 0, 0.25, 0, 0.25]
    assert samples.policy[2] == pytest.approx(1 / 9)
    assert samples.planes[0, 1, 1, 1] == 1 and len(run.samples(symmetries=True)) == 24
    with pytest.raises(kinarow.Error, match="several boards"):
        kinarow.analyse([kinarow.Game(3), kinarow.Game(4)])


def test_exploit_plays_a_batched_agent_in_batches():
    sizes = []

    def first_empty(batch):
        sizes.append(len(batch))
        return batch.legal.argmax(1)

    run = kinarow.exploit({"first": kinarow.batched(first_empty)}, size=3, games=4000, seed=1)
    assert list(run.exploits.exploitability) == [1] and max(sizes) >= 50
    assert run.games.plies.is_monotonic_increasing and run.games.plies[0] == 5
    samples = kinarow.self_play(
        kinarow.network(centred), size=3, games=4, openings=run.folder / "weak-spots.txt"
    )
    assert samples.ply.min() > 0


def test_grade_holds_a_networks_value_against_the_truth():
    def exact(batch):
        values = []
        for own, other, is_black in batch.planes:
            black, white = (
                np.flatnonzero(plane) for plane in ((own, other) if is_black.any() else (other, own))
            )
            game = kinarow.Game(
                3, moves=[(black, white)[ply % 2][ply // 2] for ply in range(len(black) + len(white))]
            )
            winner = kinarow.solve(game).value
            values.append(0 if winner == "draw" else 1 if winner == game.to_move else -1)
        return np.zeros(batch.legal.shape), np.array(values)

    def always_winning(batch):
        return np.zeros(batch.legal.shape), np.ones(len(batch))

    agents = {
        "exact": kinarow.network(exact, sims=0),
        "sure": kinarow.network(always_winning, sims=0),
        "pattern": "pattern",
    }
    grades = kinarow.grade(agents, size=3, positions=60, seed=1).grades.set_index("agent")
    assert grades.valued["exact"] > 60 and grades.valued["pattern"] == 0
    assert (grades.value_mse["exact"], grades.value_accuracy["exact"]) == (0, 1)
    assert grades.value_mse["sure"] > 1 and grades.value_accuracy["sure"] < 0.5


def test_faults_leave_an_analysis_incomplete_and_never_replace_one():
    def shy(position):
        return "b2"

    run = kinarow.analyse(["a1", "b2"], shy, size=3, out="labels")
    assert not run.complete and list(run.analysis.position) == ["a1"]
    with pytest.raises(kinarow.Error, match="gave no legal move: b2 is already taken"):
        kinarow.analyse(["b2"], shy, size=3, out="labels", force=True)
    assert len(run.analysis) == 1


def test_a_users_own_analysis_csv_does_not_hide_a_runs_games():
    run = kinarow.tournament("random", size=3, games=2)
    (run.folder / "analysis.csv").write_text("mine")
    assert len(run.samples()) == run.games.plies.sum()
