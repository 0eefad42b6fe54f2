"""report.html in headless Chromium."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

import kinarow

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
LONG_NAMES = [f"resnet20x256_selfplay_lr{rate}_batch1024_temperature1.0_final" for rate in (0.1, 0.01, 0.05)]
OTHER_SCRIPTS = ["五子棋大师", "오목 인공지능", "ตัวแทนโกโมกุ", "وكيل الذكاء"]
DOUBLE_THREE = "h8 a1 i8 b1 g9 c1 g10 e1 g8"

# Each shape of a drawing, wherever it has been moved to.
SHAPES = """svg => [...svg.querySelectorAll("rect, circle, polyline, polygon, text")].map(shape => {
    const [box, frame] = [shape.getBBox(), svg.getScreenCTM().inverse().multiply(shape.getScreenCTM())];
    const looks = ["fill", "stroke", "stroke-width"].map(name => shape.getAttribute(name));
    const place = [box.x + box.width / 2 + frame.e, box.y + box.height / 2 + frame.f];
    return [[shape.tagName, shape.textContent, ...looks].join(), ...place];
})"""

# Every text's contrast by WCAG's formula, with the shape that it is drawn on or else its background.
CONTRASTS = """() => {
    const luminance = colour => {
        const linear = colour.match(/[\\d.]+/g).map(value => value / 255)
            .map(value => value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2];
    };
    const under = element => {
        const { x, y, width, height } = element.getBoundingClientRect();
        const covers = box => box.left < x + width / 2 && x + width / 2 < box.right
            && box.top < y + height / 2 && y + height / 2 < box.bottom;
        const shapes = [...element.closest("svg")?.querySelectorAll("rect, circle:not([fill=none])") ?? []];
        const shape = shapes.findLast(shape => covers(shape.getBoundingClientRect()));
        if (shape) return getComputedStyle(shape).fill;
        while (getComputedStyle(element).backgroundColor.startsWith("rgba")) element = element.parentElement;
        return getComputedStyle(element).backgroundColor;
    };
    const hasText = element => [...element.childNodes].some(node => node.nodeType === 3 && node.data.trim());
    const visible = [...document.querySelectorAll("body *")].filter(one => one.getClientRects().length);
    return visible.filter(hasText).map(element => {
        const ink = getComputedStyle(element)[element.closest("svg") ? "fill" : "color"];
        const [dark, light] = [ink, under(element)].map(luminance).sort((a, b) => a - b);
        return [(light + 0.05) / (dark + 0.05), element.textContent, luminance(under(element))];
    });
}"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser):
    trouble = []

    def open_page(folder, width=1280, theme="light"):
        page = browser.new_page(offline=True, viewport={"width": width, "height": 844}, color_scheme=theme)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("dialog", lambda dialog: trouble.append(dialog))
        page.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url))
        page.goto((Path(folder).absolute() / "report.html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        return page

    yield open_page
    for context in browser.contexts:
        context.close()
    assert trouble == []


def shown(page, selector):
    return page.locator(f"section:visible {selector}")


def menu(page, label):
    return shown(page, f"select[aria-label={label}]")


def pieces(page, name):
    return shown(page, f".board > svg [data-piece={name}]").count()


def stones(page):
    return pieces(page, "first") + pieces(page, "second")


def status(page):
    return shown(page, ".status").inner_text()


def press(page, button):
    page.get_by_role("button", name=button, exact=True).click()


def report_of(moves, size=15, rule="freestyle", result="black"):
    Path("games.csv").write_text(
        f"size,rule,black,white,result,moves\n{size},{rule},one,two,{result},{moves}\n"
    )
    return kinarow.report("games.csv", quiet=True).folder


def field(names, **keywords):
    agents = {name: f"pattern:noise={index / 40}" for index, name in enumerate(names)}
    return kinarow.tournament(agents, **{"size": 9, "games": 4, "seed": 1, "quiet": True, **keywords})


@pytest.mark.parametrize("width", [1280, 390])
def test_tabs_the_matrix_and_the_filter_lead_to_a_game_by_mouse_and_by_keyboard(visit, width):
    run = kinarow.tournament(size=[3, "7x9"], games=40, seed=1, annotate=True)
    page = visit(run.folder, width)
    assert "pattern is stronger than random" in page.inner_text(".answer")
    assert "run.toml repeats it" in page.text_content("#repeat")
    small, board = page.locator("#tab-0"), page.locator("#tab-1")
    page.get_by_role("tab", name="3x3").press("Enter")
    assert small.is_visible() and not board.is_visible()
    page.keyboard.press("ArrowRight")
    assert board.is_visible() and not small.is_visible()
    for chart in page.locator("figure svg:visible").all():
        assert chart.bounding_box()["width"] >= 0.51 * float(chart.get_attribute("width"))

    # Pattern's score against random.
    board.locator("[data-pairing='1 2']").press("Enter")
    listed = menu(page, "Game").locator("option")
    assert listed.count() >= 4 and all("pattern beats random" in text for text in listed.all_inner_texts())
    menu(page, "Result").select_option("losses")
    assert listed.count() == 0 and "no such game" in shown(page, ".count").inner_text()
    menu(page, "Against").select_option("minimax")
    number, telling = listed.first.inner_text().split(": ")
    games = run.games.query("rows == 7 and black != 'random' and white != 'random'")
    game = games[games.game == int(number)].iloc[0]
    assert telling == f"minimax beats pattern as {game.result} ({game.plies} plies)"
    assert stones(page) == game.plies and board.locator(".graph polyline").count() == 1
    for button in ("First", "Next", "Next", "Next", "Back"):
        press(page, button)
    assert stones(page) == 2 and f"white {game.moves.split()[1]} (opening)" in status(page)
    board.get_by_label("Ply").press("ArrowRight")
    assert stones(page) == 3


def test_the_address_holds_the_place_on_every_kind_of_page(visit):
    run = kinarow.tournament("random,pattern:noise=1", size=[3, 4], games=10, seed=1, quiet=True)
    grades = kinarow.grade("random,pattern:noise=1", size=[3, 4], positions=30, seed=1, quiet=True)
    exploits = kinarow.exploit("random,pattern:noise=1", size=3, games=400, seed=1, quiet=True)
    for folder in (run, kinarow.review(run, quiet=True), grades, exploits):
        page = visit(folder)

        def place(page=page):
            menus = shown(page, "select").evaluate_all("menus => menus.map(menu => menu.value)")
            return shown(page, "h2").inner_text(), menus, status(page), stones(page)

        places = [place()]
        page.get_by_role("tab").first.click()
        places.append(place())
        menu(page, "Agent").select_option("random")
        places.append(place())
        shown(page, "select").last.select_option(index=1)
        press(page, "First")
        press(page, "Next")
        last = place()
        assert last[3] == 1 and places[0][0] != places[1][0]
        page.reload()
        assert place() == last
        copy = visit(folder)
        copy.goto(page.url)
        assert place(copy) == last
        for earlier in reversed(places):
            page.go_back()
            assert place() == earlier
        page.goto(page.url + "#tab=none&agent=nobody&game=1e9&ply=-x")
        assert stones(page) > 0


def test_labels_tell_long_names_apart(visit):
    page = visit(field([*LONG_NAMES, "base"], size=[7, 9]))
    charts = page.locator("figure:visible").all()
    assert len(charts) == 3
    for holder in (*charts, shown(page, ".matrix")):
        words = holder.locator("text, [scope=row] span").all_text_contents()
        assert {re.search(r"lr[\d.]+", text)[0] for text in words if "resnet" in text} == {
            "lr0.1",
            "lr0.01",
            "lr0.05",
        }


def test_a_png_numbers_the_names_that_it_cannot_draw(visit):
    run = field([*OTHER_SCRIPTS, "Гомоку"], png=True)
    key = (run.folder / "plots/ratings-9x9-k5-freestyle.key.txt").read_text("utf-8")
    assert sorted(re.findall(r"^\[\d\] (.*)$", key, re.MULTILINE)) == sorted(OTHER_SCRIPTS)
    chart = visit(run).locator("#ratings-9x9-k5-freestyle").text_content()
    assert all(name in chart for name in OTHER_SCRIPTS)


def test_rare_results_are_kept_and_the_longest_is_true(visit):
    run = kinarow.tournament("pattern,pattern:noise=0.4", size=15, games=1000, seed=2, quiet=True)
    games = run.games.assign(winner=lambda table: table.black.where(table.result == "black", table.white))
    page = visit(run)
    menu(page, "Agent").select_option("pattern")
    menu(page, "Result").select_option("losses")
    lost = games.query("winner != 'pattern' and result != 'draw'")
    listed = menu(page, "Game").locator("option")
    assert {int(text.split(":")[0]) for text in listed.all_inner_texts()} == set(lost.game)
    assert lost.game.max() > 200 and f"{len(lost)} of {len(lost)} games" in shown(page, ".count").inner_text()

    menu(page, "Result").select_option("wins")
    won = games.query("winner == 'pattern' and result != 'draw'")
    assert (
        f"{listed.count()} of {len(won)} games. A run has every game in games.csv"
        in shown(page, ".count").inner_text()
    )
    for side, plies in won.groupby("result").plies:
        for words, extreme in (("longest", plies.max()), ("quickest", plies.min())):
            assert listed.filter(has_text=f"as {side}, the {words} ({extreme} plies)").count() == 1


def test_the_viewer_stays_with_many_agents(visit):
    run = field([f"agent {number}" for number in range(40)], size=[5, 6, 7, 8], k=4, games=2)
    page = visit(run)
    assert stones(page) > 0 and re.match(r"Showing [\d,]+ of 1,560 games", shown(page, ".count").inner_text())
    assert (run.folder / "report.html").stat().st_size < 3e6


def test_a_pairing_that_the_page_has_no_room_for_is_not_said_to_have_no_games(visit):
    page = visit(field(map(str, range(34)), size="3..12", k=3, games=2))
    shown(page, "[data-pairing='32 33']").click()
    assert re.search(r"first 500 of 561 pairings.*games\.csv", shown(page, ".count").inner_text())


def test_an_address_opens_the_same_game_after_the_run_has_grown(visit):
    run = kinarow.tournament("random,pattern", size=3, games=20, seed=1, quiet=True)
    page = visit(run)
    menu(page, "Game").select_option("4 random v pattern")
    before = status(page)
    kinarow.resume(run, games=400, quiet=True)
    page.reload()
    assert menu(page, "Game").input_value() == "4 random v pattern" and status(page) == before


def test_pages_are_bounded_in_bytes(visit):
    def talker(position):
        return kinarow.Move(position.rng.choice(position.legal), comment="<why> " * 333)

    run = kinarow.tournament(
        [talker, "random"], size=4, games=5000, seed=1, annotate=True, quiet=True, threads=1
    )
    review = kinarow.review(run, games=1000, nodes=50, quiet=True)
    assert all((folder.folder / "report.html").stat().st_size < 2.2e6 for folder in (run, review))
    page = visit(review)
    assert f"A review of {run.folder.name} (seed 1)" == page.inner_text("h1")
    menu(page, "Game").select_option(index=500)
    assert "annotations.csv" in status(page)
    assert (kinarow.tournament(quiet=True).folder / "report.html").stat().st_size < 150e3


def test_a_renju_game_shows_its_fouls(visit):
    page = visit(report_of(DOUBLE_THREE, rule="renju", result="white"))
    assert "black loses by a double three" in status(page) and pieces(page, "foul") == 1
    press(page, "Back")
    assert (stones(page), pieces(page, "foul")) == (8, 1)
    press(page, "Back")
    assert pieces(page, "foul") == 0


def test_gomoku_has_stones_on_intersections_and_its_line_marked(visit):
    page = visit(report_of("h8 a1 i8 b1 j8 c1 k8 d1 l8"))
    shapes = shown(page, ".board > svg").evaluate(SHAPES)
    lines = [place for looks, *place in shapes if looks.startswith("polyline")]
    xs, ys = ({round(place[axis]) for place in lines} for axis in (0, 1))
    circles = [place for looks, *place in shapes if looks.startswith("circle")]
    assert len(xs) == len(ys) == 15 and all(round(x) in xs and round(y) in ys for x, y in circles)
    assert pieces(page, "winning") == 5 and shown(page, ".board > svg > circle").count() == 5
    press(page, "Back")
    assert pieces(page, "winning") == 0


def test_connect_four_and_tic_tac_toe_have_their_own_words(visit):
    report_of("d6 d5 e6 e5 c6 g6 f6", "6x7", "gravity")
    page = visit(kinarow.review("games.csv", quiet=True))
    assert re.search(r"two \(yellow\) plays column \d\..*Better was column \d\.", status(page), re.DOTALL)
    assert shown(page, ".board > svg > text").all_text_contents() == list("1234567")
    press(page, "Last")
    assert "red wins by a line" in status(page)
    page = visit(report_of("a1 a2 b1 b2 c1", 3))
    assert (
        "X wins by a line" in status(page)
        and shown(page, ".board > svg [data-piece=first] polyline").count() == 6
    )


@pytest.mark.parametrize(
    ("moves", "size", "rule", "result"),
    [
        (DOUBLE_THREE, 15, "renju", "white"),
        ("d6 d5 e6 e5 c6 g6 f6", "6x7", "gravity", "black"),
        ("a1 a2 b1 b2 c1", 3, "freestyle", "black"),
    ],
)
def test_the_page_saves_the_drawing_that_a_notebook_and_the_command_line_give(
    visit, moves, size, rule, result
):
    page = visit(report_of(moves, size, rule, result))
    with page.expect_download() as download:
        press(page, "Save as SVG")
    svg = kinarow.Game(size, rule=rule, moves=moves).svg()
    command = ["kinarow", "judge", "--moves", moves, "--size", str(size), "--rule", rule, "--svg"]
    assert subprocess.check_output(command, text=True).strip() == svg
    drawings = []
    for text in (download.value.path().read_text(), svg):
        page.set_content(text)
        drawings.append(page.locator("svg").evaluate(SHAPES))
    for saved, drawn in zip(*drawings, strict=True):
        assert saved[0] == drawn[0] and saved[1:] == pytest.approx(drawn[1:], abs=0.6)


@pytest.mark.parametrize("width", [1280, 390])
def test_a_review_steps_by_keys_and_by_clicks_on_its_graph(visit, width):
    comment = "=</script><b>so"

    def talker(position):
        return kinarow.Move(position.legal[0], score=0.25, comment=comment)

    run = kinarow.tournament([talker, "perfect"], size=3, games=4, seed=1, annotate=True)
    assert set(run.annotations.query("score == 0.25").text) == {comment}
    review = kinarow.review(run, agent="talker")
    turn = review.turning_points.query("lost_the_game").iloc[0]
    assert review.review.agent.tolist() == ["talker"] and turn.proved
    page = visit(review.folder, width)
    press(page, "Last")
    page.get_by_role("button", name="Turning point").press("Enter")
    assert stones(page) == turn.ply and pieces(page, "better") == 1 and page.locator("b").count() == 0
    assert all(part in status(page) for part in (f"Better was {turn.better}", comment))

    for target in ("h1", ".board > svg", "button:text('Turning point')"):
        page.click(target)
        before = stones(page)
        page.keyboard.press("ArrowRight")
        assert stones(page) == before + 1
        page.keyboard.press("ArrowLeft")
        assert stones(page) == before
    press(page, "First")
    page.locator(".graph > svg .blunder").first.click()
    assert stones(page) == turn.ply
    assert page.locator(".graph .key").inner_text().split() == ["inaccuracy", "mistake", "blunder"]


def test_a_grade_shows_its_mistakes_on_the_board(visit):
    grades = kinarow.grade("random,perfect", positions=50, seed=1, quiet=True)
    worst = grades.mistakes.iloc[0]
    page = visit(grades)
    assert "lowest rate of blunders is 0.0% (perfect)" in page.inner_text(".answer")
    assert stones(page) == len(worst.position.split()) + 1 and pieces(page, "better") == 1
    assert f"plays {worst.played}." in status(page) and f"Better was {worst.better}." in status(page)


@pytest.mark.parametrize("agents", [2, 3, 5, 30])
def test_a_phone_has_the_answer_and_the_leaders_in_view(visit, agents):
    names = [*LONG_NAMES, *(f"runs/alphazero_seed{seed}/best.pt" for seed in range(27))][:agents]
    page = visit(field(names, size=[7, 9], games=2), 390)
    assert page.locator(".answer").bounding_box()["y"] < 200
    tables = page.locator("table:not(.matrix):visible").all()
    assert len(tables) == 2
    ratings = shown(page, "figure[id^=ratings] text").all()[:6]
    for part in (*tables, *ratings):
        box = part.bounding_box()
        assert box["x"] >= 0 and box["x"] + box["width"] <= 380


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_text_has_contrast_in_both_themes(visit, theme):
    runs = [kinarow.tournament(rule=rule, games=6, seed=1, quiet=True) for rule in ("renju", "gravity")]
    others = [
        field(map(str, range(8)), size=[7, 9]),
        kinarow.tournament("pattern,random", size=3, sprt=(0, 50), seed=1, quiet=True),
        kinarow.review(runs[1], games=1, nodes=100, quiet=True),
        kinarow.grade(positions=20, seed=1, quiet=True),
        kinarow.rate("pattern", size=3, step=1, within=200, seed=1, quiet=True),
    ]
    for folder in runs + others:
        page = visit(folder, theme=theme)
        texts = page.evaluate(CONTRASTS)
        assert len(texts) > 20 and [text for text in texts if text[0] < 4.5] == []
        assert (texts[0][2] < 0.05) == (theme == "dark")


def test_names_stay_text(visit):
    names = ['<i>&"x"', "</script><img src=x>"]  # Short enough for a chart to show whole.
    quoted = ['"' + name.replace('"', '""') + '"' for name in names]
    Path("games.csv").write_text(
        f"size,black,white,result,moves\n3,{','.join(quoted)},black,a1 a2 b1 b2 c1\n"
    )
    subprocess.run(["kinarow", "report", "games.csv", "-o", "out"], check=True)
    page = visit("out")
    assert page.locator("i, img").count() == 0
    for place in ("table", "figure", "select"):
        assert all(name in page.locator(place).first.text_content() for name in names)
