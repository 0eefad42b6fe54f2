"""`python -m kinarow.train`, and the example's loop."""

import functools
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pandas
import pytest

import kinarow

torch = pytest.importorskip("torch")
import kinarow.train  # noqa: E402
from kinarow.train.learner import Learner  # noqa: E402
from kinarow.train.model import Model  # noqa: E402
from kinarow.train.recipe import Recipe  # noqa: E402

TRAIN = [sys.executable, "-m", "kinarow.train"]
SMALL = ["--size", "6", "--k", "4", "--out", "out"]
ROOT = Path(__file__).parents[2]


def stopped(command, after, how):
    """What a command prints if it gets a signal at a line that matches."""
    # A shell's background job ignores SIGINT, and its children would too.
    heed = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, preexec_fn=heed) as process:
        assert any(re.search(after, line) for line in process.stdout)
        process.send_signal(how)
        return process.stdout.read(), process.wait()


def state():
    return torch.load("out/state.pt", weights_only=True)


@pytest.mark.parametrize(
    "board", [(1, 1), (3,), ("4x9", 4, "caro"), (7, 5, "renju"), (None, None, "gravity"), (32, 6)]
)
@pytest.mark.parametrize("zero", [False, True])
def test_it_lowers_its_loss_on_any_board(board, zero):
    recipe = Recipe.fitted(kinarow.Game(*board), zero, 1, 0.1, 1, 0).changed(["sims=2"])
    torch.manual_seed(1)
    model = Model(recipe).on(torch.device("cpu"))
    samples = kinarow.self_play(
        model.player(), **recipe.board, games=1, seed=1, openings=recipe.starts(1)[:1]
    )[-8:]
    learner = Learner(model, is_distributed=False)
    losses = [learner.step(samples, 0.3).sum() for _ in range(10)]
    assert losses[-1] < losses[0]


@pytest.mark.parametrize("zero", [False, True])
def test_an_untrained_network_tells_cells_apart_and_so_can_be_rated(zero):
    torch.manual_seed(1)
    model = Model(Recipe.fitted(kinarow.Game(15), zero, 1, 5, 1, 0)).on(torch.device("cpu"))
    logits, _ = model(torch.zeros(1, model.stem.in_channels, 15, 15))
    assert len(logits.unique()) > 200
    run = kinarow.rate({"net": model.agent(8, tactics=True)}, size=15, games=100, seed=1, quiet=True)
    assert run.ratings.elo.notna().all()


def test_it_uses_only_the_public_api():
    code = "".join(path.read_text() for path in Path(kinarow.train.__file__).parent.glob("*.py"))
    assert "from .." not in code and set(re.findall(r"kinarow\.(\w+)", code)) <= {*kinarow.__all__, "train"}


def test_a_checkpoint_that_holds_code_is_refused_and_not_run():
    class Trap:
        def __reduce__(self):
            return os.mkdir, ("ran",)

    torch.save({"recipe_json": Trap()}, "trap.pt")
    with pytest.raises(kinarow.Error, match="more than tensors"):
        kinarow.train.agent("trap.pt")
    assert not Path("ran").exists()


def test_a_stored_checkpoint_still_plays():
    net = kinarow.train.agent(ROOT / "tests/data/format-3/checkpoint.pt", sims=0)
    torch.manual_seed(1)
    untrained = Model(net.function.__self__.recipe).agent(0)
    run = kinarow.tournament({"net": net, "untrained": untrained}, size=6, k=4, games=100, seed=1)
    assert run.ratings.set_index("agent").score["net"] > 0.65
    with pytest.raises(kinarow.Error, match="only on 6x6"):
        kinarow.Game(7).ask(net)
    with pytest.raises(kinarow.Error, match=r"net cannot play 6x6 k=5.*only on 6x6 with k=4"):
        kinarow.tournament({"net": net, "other": "random"}, size=6, out="never")
    assert not Path("never").exists()


def test_a_stored_training_continues():
    shutil.copytree(ROOT / "tests/data/format-3/training", "out")
    subprocess.run([*TRAIN, "--size", "3", "--minutes", "0.08", "--out", "out"], check=True)
    steps = kinarow.load("out").ratings.step.tolist()
    assert steps[:2] == [0, 32] and steps[-1] > 32


def test_it_learns_and_after_ctrl_c_or_a_kill_the_same_command_continues():
    command = [*TRAIN, *SMALL, "--minutes", "0.25", "--seed", "1"]
    printed, code = stopped(command, "policy loss", signal.SIGINT)
    first = state()
    assert code == 130 and "continues" in printed and first["optimiser"]["muon"].any()
    assert len(set(kinarow.Samples.load("out/replay-0.npz").game)) > first["progress"]["games"] / 2
    stopped(command, "policy loss", signal.SIGKILL)
    assert state()["progress"]["games"] >= first["progress"]["games"]
    subprocess.run(command, check=True)

    last = state()
    assert (
        last["optimiser"]["adam"]["state"][0]["step"]
        == last["progress"]["steps"]
        > first["progress"]["steps"]
    )
    progress = pandas.read_csv("out/progress.csv")
    assert progress.games.is_monotonic_increasing and progress.minutes.iloc[-1] >= 0.22
    ratings = kinarow.load("out").ratings.sort_values("step")
    assert len(ratings) >= 3 and ratings.step.iloc[0] == 0
    assert progress.policy_loss.iloc[-1] < progress.policy_loss.dropna().iloc[0]
    assert all(map(torch.is_tensor, torch.load("out/checkpoints/0.pt", weights_only=True).values()))
    assert len(kinarow.load("out/self-play").games) > 0 and Path("out/training.svg").exists()
    engine = {"net": [*TRAIN, "--serve", "--out", "out"]}
    run = kinarow.tournament("random", engines=engine, size=6, k=4, games=2, threads=1, seed=1)
    assert list(run.games.reason) == ["line", "line"]


@pytest.mark.slow
def test_bad_flags_are_refused_and_nothing_is_written():
    def refusal(*flags):
        done = subprocess.run([*TRAIN, *flags], capture_output=True, text=True)
        assert done.returncode == 2 and "Traceback" not in done.stderr
        return done.stderr

    assert "--set has no 'simz'" in refusal("--set", "simz=3")
    assert "unknown search" in refusal("--set", "search=uct")
    assert "cannot read" in refusal("--serve")
    assert not list(Path().iterdir())
    Path("out").mkdir()
    Path("out/notes.txt").touch()
    assert "is in use" in refusal(*SMALL)
    Path("out/notes.txt").unlink()
    subprocess.run([*TRAIN, *SMALL, "--minutes", "0.01"], check=True)
    assert "other settings" in refusal("--size", "7", "--out", "out") and "other settings" in refusal(
        *SMALL, "--zero"
    )


@pytest.mark.slow
def test_two_processes_play_their_own_games_and_train_one_network():
    # Each process keeps its own weights, so that they can be compared.
    Path("both.py").write_text(
        "import runpy, torch\n"
        "from kinarow.train.loop import Training\n"
        "save = Training.save\n"
        "Training.save = lambda self: (save(self), torch.save(self.model.state_dict(), f'{self.rank}.pt'))\n"
        "runpy.run_module('kinarow.train', run_name='__main__')\n"
    )
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    torchrun = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={port}",
    ]
    subprocess.run(
        [*torchrun, "both.py", *SMALL, "--minutes", "0.2"],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
        check=True,
    )
    start, one, other = (torch.load(path) for path in ("out/checkpoints/0.pt", "0.pt", "1.pt"))
    assert all(torch.equal(one[name], other[name]) for name in one) and not torch.equal(
        one["place"], start["place"]
    )
    own, others = (kinarow.Samples.load(f"out/replay-{rank}.npz") for rank in (0, 1))
    assert list(own.move[:100]) != list(others.move[:100])
    assert state()["progress"]["games"] >= 1.9 * len(kinarow.load("out/self-play").games) - 64


@pytest.mark.slow
def test_the_example_continues_after_ctrl_c():
    command = [sys.executable, "-u", ROOT / "examples/alphazero.py", *SMALL, "--minutes", "0.3"]
    assert stopped(command, " 256 games", signal.SIGINT)[1] == 130
    printed = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert " 128 games" not in printed and kinarow.load("out").ratings.step.max() > 256


def test_a_setting_that_may_be_a_fraction_is_one_in_every_recipe():
    recipe = Recipe.fitted(kinarow.Game(15), True, 1, 600, 16, 0)
    assert recipe.sims > 32 and recipe.changed(["uses=2.5"]).uses == 2.5
