from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from mlstrategy_course.serving import serve
from tests.site.support import SITE, build, copy_sample

expect.set_options(timeout=60_000)


@pytest.fixture(scope="session")
def site():
    assert (SITE / "index.html").exists(), "Build the site first: jupyter-book build ."
    return SITE


@pytest.fixture(scope="session")
def site_url(site):
    with serve(site) as url:
        yield url


@pytest.fixture(scope="session")
def sample(once):
    """A small book with one of everything."""
    return once("sample-book", lambda folder: build(copy_sample(folder))) / "_build" / "html"


@pytest.fixture(scope="session")
def sample_url(sample):
    with serve(sample) as url:
        yield url


@pytest.fixture
def visit(browser):
    """Open a page. The test fails on any console error, and on any request to the outside."""
    faults = []

    def open_page(url, **options):
        context = contexts.enter_context(browser.new_context(**options))
        context.set_default_timeout(60_000)
        page = context.new_page()
        page.requested = []
        context.on("request", lambda request: page.requested.append(request.url))
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on(
            "console",
            lambda line: line.type == "error" and faults.append(str(line.location) + line.text),
        )
        pages.append(page)
        page.goto(url)
        return page

    pages = []
    with ExitStack() as contexts:
        yield open_page
    local = ("http://127.0.0.1:", "file:", "data:", "blob:")
    outside = [url for page in pages for url in page.requested if not url.startswith(local)]
    assert faults + outside == []


@pytest.fixture
def everything(visit, sample_url):
    return visit(f"{sample_url}book/everything.html")
