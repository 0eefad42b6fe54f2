"""report.html in headless Chromium."""

import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import kinarow

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(params=[1280, 390])
def visit(request):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(offline=True, viewport={"width": request.param, "height": 800})
        trouble = []
        page.on("pageerror", trouble.append)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("dialog", trouble.append)
        page.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url))

        def open_page(folder):
            page.goto((Path(folder).absolute() / "report.html").as_uri())
            assert page.evaluate("document.documentElement.scrollWidth") <= request.param
            return page

        yield open_page
        browser.close()
        assert trouble == []


def test_tabs_the_matrix_and_the_filter_lead_to_a_game_by_mouse_and_by_keyboard(visit):
    run = kinarow.tournament(size=[3, "7x9"], games=40, seed=1, annotate=True)
    page = visit(run.folder)
    assert "pattern is stronger than random" in page.inner_text(".answer")
    assert "run.toml repeats it" in page.inner_text("body")
    small, board = page.locator("#board-0"), page.locator("#board-1")
    page.get_by_role("tab", name="3x3").click()
    assert small.is_visible() and not board.is_visible()
    page.keyboard.press("ArrowRight")
    assert board.is_visible() and not small.is_visible()
    for chart in page.locator("figure svg:visible").all():
        assert chart.bounding_box()["width"] >= 0.7 * float(chart.get_attribute("width"))

    # Pattern's score against random.
    board.locator("[data-pairing='1 2']").press("Enter")
    listed = board.get_by_label("Game").locator("option")
    assert listed.count() == 4 and all("pattern beats random" in text for text in listed.all_inner_texts())
    page.keyboard.press("End")
    assert listed.count() == 0 and "no such game" in board.locator(".status").inner_text()
    board.get_by_label("Against").select_option("minimax")
    number, telling = listed.first.inner_text().split(": ")
    games = run.games.query("rows == 7 and black != 'random' and white != 'random'")
    game = games[games.game == int(number)].iloc[0]
    assert telling == f"minimax beats pattern as {game.result}, the quickest"
    assert board.locator(".stone").count() == game.plies and board.locator(".graph polyline").count() == 1
    for button in ("First", "Next", "Next", "Next", "Back"):
        board.get_by_role("button", name=button).click()
    assert board.locator(".stone").count() == 2
    assert f"white {game.moves.split()[1]} (opening)" in board.locator(".status").inner_text()
    board.get_by_label("Ply").press("ArrowRight")
    assert board.locator(".stone").count() == 3


def test_the_default_runs_page_is_small():
    assert (kinarow.tournament(quiet=True).folder / "report.html").stat().st_size < 1e6


def test_a_review_draws_the_evaluation_and_jumps_to_the_turning_point(visit):
    comment = "=</script><b>so"

    def talker(position):
        return kinarow.Move(position.legal[0], score=0.25, comment=comment)

    run = kinarow.tournament([talker, "perfect"], size=3, games=4, seed=1, annotate=True)
    assert set(run.annotations.query("score == 0.25").text) == {comment}
    review = kinarow.review(run, agent="talker")
    turn = review.turning_points.query("lost_the_game").iloc[0]
    assert review.review.agent.tolist() == ["talker"] and turn.proved
    page = visit(review.folder)
    page.get_by_role("button", name="Last").click()
    page.get_by_role("button", name="Turning point").press("Enter")
    assert page.locator(".stone").count() == turn.ply
    assert page.locator(".graph polyline, .better").count() == 2 and page.locator("b").count() == 0
    assert all(part in page.inner_text(".status") for part in (f"Better was {turn.better}", comment))


def test_names_stay_text(visit):
    names = ['<b>&"x"', "</script><img src onerror=alert()>"]  # Short enough for a chart to show whole.
    quoted = ['"' + name.replace('"', '""') + '"' for name in names]
    Path("games.csv").write_text(
        f"size,black,white,result,moves\n3,{','.join(quoted)},black,a1 a2 b1 b2 c1\n"
    )
    subprocess.run(["kinarow", "report", "games.csv", "-o", "out"], check=True)
    page = visit("out")
    assert page.locator("b, img").count() == 0
    for place in ("table", "figure", "select"):
        assert all(name in page.locator(place).first.text_content() for name in names)
