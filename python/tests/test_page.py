"""report.html in headless Chromium."""

import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import kinarow

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture
def visit():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(offline=True)
        trouble = []
        page.on("pageerror", trouble.append)
        page.on("dialog", trouble.append)
        page.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url))

        def open_page(folder):
            page.goto((Path(folder).absolute() / "report.html").as_uri())
            return page

        yield open_page
        browser.close()
        assert trouble == []


def test_the_page_shows_the_run_and_steps_through_its_games(visit):
    run = kinarow.tournament(size=[3, "7x9"], games=20, seed=1)
    page = visit(run.folder)
    assert page.locator("figure svg").count() == 11
    assert "kinarow tournament --config" in page.inner_text("body")
    board = page.locator("#board-1")
    assert board.locator("table").first.locator("tr").nth(3).locator("td").nth(1).inner_text() == "random"

    game = run.games.query("rows == 7 and game == 2 and black == 'pattern' and white == 'minimax'").iloc[0]
    board.get_by_label("Game").select_option(label="pattern (black) v minimax (white), game 2")
    assert board.locator(".stone").count() == game.plies
    for button in ("First", "Next", "Next", "Next", "Back"):
        board.get_by_role("button", name=button).click()
    assert board.locator(".stone").count() == 2
    assert f"white {game.moves.split()[1]} (opening)" in board.locator(".viewer p").inner_text()


def test_names_stay_text(visit):
    names = ['<b>&"x"', "</script><img src=x onerror=alert(1)>"]
    quoted = ['"' + name.replace('"', '""') + '"' for name in names]
    Path("games.csv").write_text(
        f"size,black,white,result,moves\n3,{','.join(quoted)},black,a1 a2 b1 b2 c1\n"
    )
    subprocess.run(["kinarow", "report", "games.csv", "-o", "out"], check=True)
    page = visit("out")
    assert page.locator("b, img").count() == 0
    for place in ("table", "figure", "option"):
        assert all(name in page.locator(place).first.text_content() for name in names)
