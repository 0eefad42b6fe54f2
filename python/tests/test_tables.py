import inspect
import re
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

import kinarow


def test_options_are_flags_and_tables_are_frames():
    run = kinarow.tournament(
        size=range(3, 5), agents=["random:name=NA", "pattern:name=007"], games=10, force=False
    )
    assert run.complete and list(run.boards.rows) == [3, 4] and len(run.games) == 20
    assert set(kinarow.load(run.folder).winrates.agent) == {"NA", "007"}
    assert run.timing.moves.sum() == (run.games.plies - run.games.opening_plies).sum()
    with pytest.raises(kinarow.Error, match=r"no sprt\.csv"):
        _ = run.sprt
    test = kinarow.tournament(agents="pattern,random", sprt=(-5, 50), no_games=True)
    assert list(test.sprt.verdict) == ["H1"]


def test_anchors_and_gauntlets_take_lists_and_dicts():
    agents = ["random", "pattern", "minimax", "mcts"]
    for anchor in ({"pattern": 1800, "random": -2.5}, ["pattern=1800", "random=-2.5"]):
        run = kinarow.tournament(agents, size=3, games=2, anchor=anchor, gauntlet=agents[:2], seed=2**64 - 1)
        assert list(run.ratings.set_index("agent").elo[agents[:2]]) == [-2.5, 1800] and len(run.games) == 10
    with pytest.raises(kinarow.Error, match="size would lose the values"):
        kinarow.tournament(size={"rows": 6})


@pytest.mark.parametrize(
    "command", ["tournament", "resume", "rate", "grade", "report", "review", "solve", "analyse", "exploit"]
)
def test_every_flag_is_a_keyword(command):
    flags = re.findall(r"^ +(?:-\w, )?--([\w-]+)", subprocess.getoutput(f"kinarow {command} -h"), re.M)
    keywords = {
        name.rstrip("_").replace("_", "-") for name in inspect.signature(getattr(kinarow, command)).parameters
    }
    position = {"solve": {"size", "k", "rule", "moves"}, "analyse": {"moves"}}.get(command, set())
    assert flags and set(flags) - keywords <= {"help", "json", "dry-run", *position}


def test_bad_input_raises_with_kinarows_message():
    with pytest.raises(kinarow.Error, match='did you mean "minimax"') as caught:
        kinarow.tournament(agents="minmax")
    assert caught.value.exit_code == 2
    with pytest.raises(kinarow.Error, match=r'move_time: "100" is not a time'):
        kinarow.rate("random", move_time=100)
    with pytest.raises(kinarow.Error, match="increment= adds to the game's time: give game_time= too"):
        kinarow.tournament(increment="1s")
    with pytest.raises(kinarow.Error, match="holds no results"):
        kinarow.load("nowhere")


def test_guarded_names_read_back_as_themselves():
    Path("games.csv").write_text("black,white,result\n=1+1,'tis,black\n")
    subprocess.run(["kinarow", "report", "games.csv", "-o", "out"], check=True)
    assert list(kinarow.load("out").ratings.agent) == ["=1+1", "'tis"]


def test_the_package_needs_only_numpy_and_starts_without_it():
    assert [need[:5] for need in metadata.requires("kinarow") if "extra ==" not in need] == ["numpy"]
    check = "import kinarow, sys; assert not {'pandas', 'numpy', 'distributed'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_the_plot_script_draws_a_real_run():
    run = kinarow.tournament(size=[3, 9], games=20)
    subprocess.run([sys.executable, Path(__file__).parents[2] / "scripts/plot.py", run.folder], check=True)
    assert (run.folder / "scores.png").read_bytes().startswith(b"\x89PNG")


def test_a_predicted_score_with_three_decimals_is_no_count():
    run = kinarow.rate("random", size=6, k=4, games=2, seed=1)
    (run.folder / "winrates.csv").write_text("rows,cols,k,rule,agent,predicted\n6,6,4,freestyle,a,0.125\n")
    assert list(run.winrates.predicted) == [0.125]


def test_a_reports_samples_leave_out_the_agents_that_it_does():
    run = kinarow.tournament("random,pattern,minimax", size=3, games=2, seed=1, quiet=True)
    kept = run.games.query("black != 'random' and white != 'random'")
    assert len(kinarow.report(run, exclude="random", quiet=True).samples()) == kept.plies.sum()
