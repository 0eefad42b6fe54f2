"""The commands of the README and the tutorial, run as written, and the links of the manual."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import kinarow

ROOT = Path(__file__).parents[2]
README = (ROOT / "README.md").read_text()


def blocks(language, page=README):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def shell(line):
    ran = subprocess.run(["bash", "-ec", line], stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert ran.returncode == 0 and "warning:" not in ran.stderr, f"{line}\n{ran.stderr}"
    return ran.stdout


def test_the_first_command_prints_what_the_readme_shows():
    run, test = blocks("sh")[0].splitlines()
    assert test == "cargo test"
    printed = shell(run.replace("cargo run --release --", "kinarow") + " --seed 1")

    def untimed(text):
        return re.sub(r" +([\d.]+ [nµm]s|per move)$", "", text, flags=re.MULTILINE)

    assert untimed(blocks("text")[0]) in untimed(printed)
    (chart,) = Path("results").glob("run-*/plots/sweep.svg")
    assert chart.read_text() == (ROOT / "docs/sweep.svg").read_text()


@pytest.mark.slow
def test_the_other_commands_run_without_a_warning():
    shutil.copytree(ROOT / "examples", "examples")
    lines = [line for block in blocks("sh")[1:] for line in block.splitlines()]
    assert len(lines) >= 8
    assert all(shell(line) for line in lines)


@pytest.mark.slow
def test_the_readmes_training_learns_gomoku():
    install, train = blocks("console")[0].splitlines()
    assert install == "pip install '.[train]'"  # `.ci/release` installs it.
    shell(train)
    ratings = kinarow.load("results/gomoku").ratings.sort_values("step")
    assert ratings.elo_low.iloc[-1] > ratings.elo_high.iloc[0]


@pytest.mark.slow
def test_the_tutorial_runs_from_an_empty_folder():
    tutorial = (ROOT / "docs/tutorial.md").read_text()
    tournament, train, play = blocks("sh", tutorial)
    assert blocks("text", tutorial)[0] in shell(tournament)
    shell(train)
    subprocess.run([sys.executable, "-c", "\n".join(blocks("python", tutorial))], check=True)
    assert "net plays" in shell(f"printf 'c3\\nquit\\n' | {play}")
    assert all(Path(name).exists() for name in re.findall(r"`([\w-]+/[\w-]+\.\w+)`", tutorial))


@pytest.mark.slow
@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/self-play.md", "docs/analysis.md"])
def test_the_python_examples_run(page):
    code = "\n".join(blocks("python", (ROOT / page).read_text()))
    subprocess.run([sys.executable, "-c", code], check=True)
    assert list(Path("results").glob("*/report.html"))


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *ROOT.glob("docs/*.md"), ROOT / "results/baseline/README.md"], ids=str
)
def test_links_lead_somewhere(page):
    for link, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / link if link else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


@pytest.mark.slow
def test_the_baseline_script_gives_the_published_files():
    for folder in ("scripts", "results/baseline"):
        shutil.copytree(ROOT / folder, folder)
    shutil.rmtree("results/baseline/blunders")
    for chart in Path("results/baseline").glob("*.svg"):
        chart.unlink()
    subprocess.run([sys.executable, "scripts/baseline.py", "blunders"], check=True)
    for path in (ROOT / "results/baseline").rglob("*.*"):
        assert path.read_bytes() == path.relative_to(ROOT).read_bytes(), path
