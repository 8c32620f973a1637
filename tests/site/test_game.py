"""The game, on a page of the sample book and in JupyterLab."""

import re

import nbformat
import pytest
from playwright.sync_api import expect

from mlstrategy.game.board import twelve_weeks
from mlstrategy.game.rules import Game
from mlstrategy.widgets.frames import SWITCH
from tests.course import jupyterlab
from tests.site.support import assert_accessible

PHONE = {"viewport": {"width": 375, "height": 700}, "reduced_motion": "reduce"}


@pytest.fixture(scope="module")
def address(sample, sample_url, worker_id):
    """A copy of a sample page, with the game's cell output at the end of its text."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(SWITCH, "1")
        shown = []
        patch.setattr("mlstrategy.game.board.display", lambda data, raw: shown.append(data))
        twelve_weeks()
    page = (sample / "book" / "other.html").read_text(encoding="utf-8")
    game = page.replace("</main>", f"<h2>The game</h2>{shown[0]['text/html']}</main>")
    assert game != page
    path = sample / "book" / f"game-{worker_id}.html"
    path.write_text(game, encoding="utf-8")
    yield f"{sample_url}book/{path.name}"
    path.unlink()


def press(page, name):
    """Reach a button with the Tab key alone, and press it."""
    for _ in range(60):
        page.keyboard.press("Tab")
        if page.locator("button:focus", has_text=name).count():
            return page.keyboard.press("Enter")
    pytest.fail(f"Tab does not reach {name}.")


def promise(page, *ends):
    for end in ends:
        page.keyboard.press("Tab")
        page.keyboard.type(end)
    page.keyboard.press("Enter")


def assert_fit_to_use(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        page.evaluate("Promise.all(document.getAnimations().map(each => each.finished))")
        if not page.evaluate("'axe' in window"):
            assert_accessible(page)
        violations = page.evaluate("axe.run('#twelve-weeks').then(report => report.violations)")
        assert [(each["id"], each["nodes"][0]["html"]) for each in violations] == []


def test_a_whole_game_by_keyboard_on_a_phone_with_a_reload(visit, address):
    page = visit(f"{address}?city=7", permissions=["clipboard-read", "clipboard-write"], **PHONE)
    board, focused = page.locator("#twelve-weeks"), page.locator(":focus")
    assert_fit_to_use(page)
    assert not [url for url in page.requested if "pyodide" in url]

    press(page, "Take the job")
    expect(focused).to_have_text("From the mayor")
    press(page, "Start week 1")
    expect(board).to_contain_text("City 7, week 1")
    same = Game(7).evidence(["human", "audit"])
    for name, finding in [
        ("Test an expert", f"{same['human'][0]:.1%}"),
        ("Read 100 mistakes", "The mayor minds"),
        ("Audit the data", f"Wrong training labels: {200 * same['audit']['wrong'][0]:.0f}"),
        ("Plot a learning curve", "Training examples"),
    ]:
        press(page, name)
        expect(focused).to_contain_text(finding)
        expect(focused).to_be_in_viewport()
    assert board.locator("canvas").first.evaluate("canvas => canvas.width") == 16
    assert_fit_to_use(page)

    before = board.inner_text()
    page.reload()
    expect(board).to_have_text(before, use_inner_text=True)
    press(page, "Relabel")
    expect(focused).to_contain_text("Relabel: done. Dev error fell")
    expect(focused).to_be_in_viewport()
    expect(board.get_by_role("button", name="Buy camera frames")).to_be_disabled()

    press(page, "Stop here")
    expect(focused).to_have_text("Before the council")
    promise(page, "2", "10.5")
    expect(focused).to_contain_text("no promise over 4 points")
    assert_fit_to_use(page)
    board.get_by_label("From").fill("6.5")
    page.keyboard.press("Enter")
    expect(focused).to_have_text("The key to the city")
    expect(board).to_contain_text("Wrong labels.")
    link = board.get_by_role("link", name="Chapter 8").first.get_attribute("href")
    assert link == address.rpartition("/")[0] + "/problem/error-analysis.html"
    press(page, "Challenge a colleague")
    expect(board.get_by_role("status")).to_contain_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()").endswith(
        f"{address}?city=7#twelve-weeks"
    )
    assert_fit_to_use(page)

    board.get_by_role("button", name="Deal a new city").dblclick()
    expect(board).to_contain_text("12 weeks left")
    expect(board).not_to_contain_text("City 7,")


def test_a_lost_connection_is_reported_and_the_player_can_try_again(page, address):
    page.context.route("**/numpy.zip", lambda route: route.abort())
    page.goto(address)
    page.get_by_role("button", name="Take the job").click()
    page.get_by_role("button", name="Start week 1").click()
    expect(page.locator("#twelve-weeks [role=status]")).to_contain_text("could not load Python")
    page.context.unroute("**/numpy.zip")
    page.get_by_role("button", name="Start week 1").click()
    expect(page.locator("#twelve-weeks")).to_contain_text("12 weeks left")


def test_it_plays_in_jupyterlab(page, tmp_path):
    code = "from mlstrategy.game.board import twelve_weeks\ntwelve_weeks(city=7)"
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)])
    notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(notebook, tmp_path / "game.ipynb")
    with jupyterlab.serving(["jupyter", "lab", "--allow-root"], tmp_path, tmp_path / "home") as url:
        jupyterlab.visit(page, re.sub(r"/?\?", "/lab/tree/game.ipynb?", url))
        board = jupyterlab.open_notebook(page, "game.ipynb").locator(".twelve-weeks")
        jupyterlab.choose(page, "Run", "Run All Cells")
        for name in ("Take the job", "Start week 1", "Audit the data", "Relabel", "Stop here"):
            button = board.get_by_role("button", name=name).element_handle()
            button.press("Enter")
            button.wait_for_element_state("hidden")  # a move is ignored until the last is answered
        expect(page.locator(":focus")).to_have_text("Before the council")
        promise(page, "6.5", "10.5")
        expect(board).to_contain_text("The key to the city")
        link = board.get_by_role("link", name="Chapter 8").first
        expect(link).to_have_attribute("href", "08-error-analysis.ipynb")
