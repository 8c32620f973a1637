"""What a reader and a lecturer do, in the system's Firefox. Playwright cannot drive that build."""

import os
import shutil
import socket

import pytest
from marionette_driver import Wait
from marionette_driver.keys import Keys
from marionette_driver.marionette import Marionette

from tests.site.support import CHAPTERS
from tests.site.test_slides import FAULTY_SLIDES

PATIENCE = 60


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    if not path and not os.environ.get("CI"):
        pytest.skip("Firefox is not installed")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = tmp_path_factory.mktemp("firefox") / "gecko.log"  # Marionette deletes it first
    browser = Marionette(bin=path, port=port, headless=True, gecko_log=str(log))
    try:
        browser.start_session({"timeouts": dict.fromkeys(["implicit", "script"], 1000 * PATIENCE)})
        browser.set_window_rect(width=1400, height=900)
        yield browser
    finally:
        browser.cleanup()


def find(firefox, selector):
    return firefox.find_element("css selector", selector)


def run(firefox, expression):
    return firefox.execute_script(f"return {expression}", sandbox=None)


def wait_for(firefox, expression):
    Wait(firefox, PATIENCE).until(lambda _: run(firefox, expression), message=expression)


def click(firefox, selector):
    run(firefox, f"document.querySelector({selector!r}).scrollIntoView({{block: 'center'}})")
    find(firefox, selector).click()


def test_a_reader_moves_a_figure_decides_answers_reloads_and_searches(firefox, sample_url):
    firefox.navigate(f"{sample_url}book/everything.html")
    find(firefox, "#figure-2 [type=range]").send_keys(Keys.END)
    picture = "document.querySelector('#figure-2 img')"
    wait_for(firefox, f"{picture}.currentSrc.endsWith('/4.svg') && {picture}.naturalWidth > 0")
    assert find(firefox, ".admonition .katex").is_displayed()

    assert not find(firefox, ".outcome").is_displayed()
    click(firefox, "#question-rope [value=B]")
    click(firefox, "#question-rope .primary")
    find(firefox, "#question-share input").send_keys("1 in 8" + Keys.ENTER)
    firefox.refresh()
    assert find(firefox, ".outcome").text == "The well is deep."
    assert find(firefox, "#contents .score").text == "2/5"
    assert find(firefox, ".debrief .tally").text == "You got 1 of the 1 decisions right."

    find(firefox, "#contents [name=q]").send_keys("weevil" + Keys.ENTER)
    wait_for(firefox, "document.querySelector('#found')?.innerText")
    find(firefox, "ul.search a").click()
    assert find(firefox, ":target").text.startswith("Zyzzyva")


def test_a_try_it_cell_runs(firefox, sample_url):
    firefox.navigate(f"{sample_url}book/everything.html")
    find(firefox, ".try-it textarea").send_keys(Keys.CONTROL + Keys.END)
    find(firefox, ".try-it textarea").send_keys(Keys.ENTER + "print" + "(size * 21")
    click(firefox, ".try-it .run")
    wait_for(firefox, "document.querySelector('.try-it .verdict').innerText === 'Not met yet.'")
    assert find(firefox, ".try-it .printed").text.split()[-1] == "42"


@pytest.mark.parametrize("entry", CHAPTERS[5::8], ids=lambda entry: entry.path.stem)
def test_a_chapter_fits_a_narrow_window_and_its_slides_fit(firefox, site_url, entry):
    firefox.set_window_rect(width=500, height=800)
    firefox.navigate(f"{site_url}{entry.docname}.html")
    assert run(firefox, "document.documentElement.scrollWidth <= innerWidth")
    firefox.set_window_rect(width=1400, height=900)
    firefox.navigate(f"{site_url}slides/{entry.file_name.removesuffix('.ipynb')}.html")
    wait_for(firefox, "Reveal.isReady()")
    assert run(firefox, f"({FAULTY_SLIDES})()") == []
