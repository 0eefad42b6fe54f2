"""What docs/compatibility.md promises of the package. Add to these tests, but never change what they hold."""

import inspect
import operator
import shutil
from pathlib import Path

import pytest

import kinarow
import kinarow.envs

STORED = Path(__file__).parents[2] / "tests/data/format-2"

# The parameters that may be given by position, and after the star those that need their names.
SIGNATURES = {
    "tournament": "agents * engines client shards",
    "resume": "folder * agents",
    "rate": "agents * engines",
    "grade": "agents * engines",
    "report": "paths *",
    "review": "paths *",
    "solve": "game *",
    "analyse": "games_or_file agent top * engines size k rule out",
    "exploit": "agents * engines size k rule games openings nodes seed out",
    "load": "folder *",
    "serve": "choose * name",
    "batched": "function batch_size *",
    "connectx": "agent *",
    "network": "evaluate sims search batch_size *",
    "self_play": "net size k rule * games seed openings threads symmetries",
    "Position": "* rows cols k rule moves grid to_move legal time_left rng rejected",
    "Move": "cell score comment *",
    "Batch": "planes legal last_move seeds *",
    "planes": "features *",
    "SelfPlay": "net size k rule * seed openings threads symmetries",
    "SelfPlay.play": "self games *",
    "Samples.draw": "self count seed *",
    "Solution": "value best values nodes score scores *",
    "Run": "folder *",
    "Run.samples": "self symmetries * size k rule",
    "Game": "size k rule * moves seed",
    "Game.play": "self move *",
    "Game.ask": "self agent *",
    "Game.analyse": "self agent top *",
    "envs.Env": "size k rule * opponent openings side render_mode",
    "envs.VectorEnv": "num_envs size k rule * opponent openings side threads render_mode",
    "envs.aec_env": "size k rule * openings render_mode",
}


@pytest.mark.parametrize(("name", "promised"), SIGNATURES.items())
def test_parameters_keep_their_names_and_places(name, promised):
    positional, named = (part.split() for part in promised.split("*"))
    parameters = inspect.signature(operator.attrgetter(name)(kinarow)).parameters
    assert list(parameters)[: len(positional)] == positional
    assert set(named) <= set(parameters)
    added = [parameter for key, parameter in parameters.items() if key not in positional + named]
    assert all(parameter.default is not parameter.empty for parameter in added)


def test_objects_keep_their_attributes():
    tables = "winrates ratings boards timing games sprt annotations scale review turning_points"
    for thing, names in [
        (kinarow.Run("."), f"folder complete {tables} grades grades_by_depth mistakes analysis exploits"),
        (kinarow.Game(), "rows cols k rule moves legal to_move result position batch undo copy svg"),
        (kinarow.envs.Env(), "action_masks"),
        (kinarow.envs.VectorEnv(1), "action_masks"),
        (
            kinarow.Samples,
            "planes legal last_move policy value game move ply plies_left root_value save load",
        ),
        (kinarow.Error(), "exit_code"),
    ]:
        assert set(names.split()) <= set(dir(thing))


def test_a_stored_run_of_agents_in_memory_resumes():
    shutil.copytree(STORED / "python", "run")
    agents = {
        "function": lambda position: position.legal[0],
        "batched": kinarow.batched(lambda batch: batch.legal.argmax(1)),
    }
    games = kinarow.resume("run", games=4, agents=agents).games
    assert list(games.moves) == 2 * list(kinarow.load(STORED / "python").games.moves)


def test_stored_folders_of_format_3_open():
    stored = STORED.with_name("format-3")
    analysis = kinarow.load(stored / "analysis")
    assert analysis.analysis.position.unique().tolist() == ["b2", "b2 a1"] and len(analysis.samples()) == 2
    assert kinarow.load(stored / "exploits").exploits.agent.tolist() == ["random"]
    shutil.copytree(stored / "logged", "run")
    function = {"function": lambda position: kinarow.Move(position.legal[0], comment="first")}
    kinarow.resume("run", games=4, agents=function)
    before, after = (
        (folder / "transcripts.jsonl").read_text() for folder in (stored / "logged", Path("run"))
    )
    assert after.startswith(before) and len(after) > len(before)
