"""What the site costs: `python -m benchmarks.site [weight] [slider] [try-it] [redraw] [build]`.

The first three measure the site in _build/html. `redraw` and `build` execute the whole book.
"""

import gzip
import subprocess
import sys
import tarfile
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median

import click
from playwright.sync_api import Page, Response, Route, sync_playwright

from mlstrategy_course import sources
from mlstrategy_course.chapters import chapter, contents
from mlstrategy_course.chapters.execution import execute
from mlstrategy_course.chromium import launch_chromium
from mlstrategy_course.serving import serve

SITE = Path("_build", "html")
CHAPTERS = [page for page in contents.chapters() if page.number]

STOCK_PAGE = """\
---
file_format: mystnb
kernelspec: {name: python3}
---
# A stock page

The curve $y = x^p$.

```{code-cell}
import matplotlib.pyplot as plt, numpy as np
from ipywidgets import interact

@interact(p=(1, 5))
def draw(p=2):
    plt.plot(np.linspace(0, 1) ** p)
    plt.show()
```
"""
# The stock page's CDN scripts are answered from the npm packages that the CDNs serve. npm has no
# copy of its minified require.js, so that is left out, in stock's favour.
CDN_PACKAGES = {
    "**/npm/mathjax@3/**": ("mathjax@3.2.2", "mathjax@3/"),
    "**/html-manager@*/**": ("@jupyter-widgets/html-manager@1.0.6", "/dist/"),
}

MOVE_SLIDERS = """async () => {
  const frame = () => new Promise(requestAnimationFrame);
  const painted = () => frame().then(frame);
  const times = [];
  for (const slider of document.querySelectorAll(".exhibit input[type=range]")) {
    const image = slider.closest(".exhibit").querySelector("img");
    image.scrollIntoView();
    slider.form.dispatchEvent(new Event("pointerenter"));
    await new Promise(done => setTimeout(done, 500));
    for (let position = 0; position <= slider.max; position++) {
      await painted();
      const start = performance.now();
      slider.value = position;
      slider.dispatchEvent(new Event("input", {bubbles: true}));
      await image.decode();
      await painted();
      times.push(performance.now() - start);
    }
  }
  return times;
}"""

TIME_REDRAWS = """\
import time as _time
from mlstrategy.widgets import frames as _frames, live as _live

_redraws = []

def _time_redraws(exhibit):
    for control in _live.panel(exhibit).children[:-1] if exhibit.controls else []:
        start = _time.perf_counter()
        control.index = 0 if control.index else len(control.options) - 1
        _redraws.append(_time.perf_counter() - start)

_frames.publish = _time_redraws
"""


@contextmanager
def chromium() -> Iterator[Page]:
    with sync_playwright() as playwright:
        yield launch_chromium(playwright).new_page()


def jupyter_book_build(folder: Path) -> float:
    start = time.perf_counter()
    command: list[str | Path] = [Path(sys.executable).with_name("jupyter-book"), "build", folder]
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def kilobytes(page: Page, url: str) -> float:
    """All that a first visit loads, gzipped."""
    responses: list[Response] = []

    def keep(response: Response) -> None:
        responses.append(response)

    page.goto("about:blank")
    page.on("response", keep)
    page.goto(url)
    page.wait_for_selector(".try-it .run:enabled, mjx-container", timeout=120_000)
    page.wait_for_load_state("networkidle")
    page.remove_listener("response", keep)
    return sum(len(gzip.compress(each.body())) for each in list(responses) if each.ok) / 1000


def answer_from_npm(page: Page, pattern: str, package: str, marker: str, folder: Path) -> None:
    folder.mkdir()
    subprocess.run(["npm", "pack", package], cwd=folder, check=True, capture_output=True)
    with tarfile.open(next(folder.glob("*.tgz"))) as archive:
        archive.extractall(folder, filter="data")

    def answer(route: Route) -> None:
        name = route.request.url.partition(marker)[2].partition("?")[0]
        route.fulfill(
            path=next(folder.glob(f"package/**/{name}")),
            headers={"Access-Control-Allow-Origin": "*"},
        )

    page.route(pattern, answer)


def weight() -> None:
    with tempfile.TemporaryDirectory() as scratch, chromium() as page:
        book = Path(scratch, "stock")
        book.mkdir()
        (book / "index.md").write_text(STOCK_PAGE)
        (book / "_toc.yml").write_text("format: jb-book\nroot: index\n")
        (book / "_config.yml").write_text("title: Stock\n")
        jupyter_book_build(book)
        # Routing also turns the browser's cache off, so that every visit is a first one.
        page.route("https://**/*", lambda route: route.abort())
        for number, (pattern, (package, marker)) in enumerate(CDN_PACKAGES.items()):
            answer_from_npm(page, pattern, package, marker, Path(scratch, str(number)))
        with serve(book / SITE) as url:
            stock = kilobytes(page, f"{url}index.html")
        with serve(SITE) as url:
            ours = {
                each.path.stem: kilobytes(page, f"{url}{each.docname}.html") for each in CHAPTERS
            }
    click.echo(f"First view of a stock page with a widget: {stock:.0f} KB")
    summarize("First view of a chapter", ours, "{:.0f} KB")
    summarize(
        "  as a share of stock", {name: size / stock for name, size in ours.items()}, "{:.0%}"
    )


def slider() -> None:
    times = {}
    with chromium() as page, serve(SITE) as url:
        for each in CHAPTERS:
            page.goto(f"{url}{each.docname}.html")
            page.add_style_tag(content=".outcome { display: block !important }")
            if moves := page.evaluate(MOVE_SLIDERS):
                times[each.path.stem] = median(moves)
    summarize("Slider input to the frame after the repaint, a chapter's median", times, "{:.0f} ms")


def try_it() -> None:
    first, later = {}, {}
    with serve(SITE) as url:
        for each in CHAPTERS:
            with chromium() as page:
                page.goto(f"{url}{each.docname}.html")
                page.wait_for_selector(".try-it .run:enabled")
                first[each.path.stem], later[each.path.stem] = (
                    seconds_to_run(page),
                    seconds_to_run(page),
                )
    summarize("Try-it, first result in a new browser", first, "{:.1f} s")
    summarize("Try-it, later result", later, "{:.2f} s")


def seconds_to_run(page: Page) -> float:
    return page.evaluate(
        """() => new Promise(done => {
          const cell = document.querySelector(".try-it"), start = performance.now();
          cell.querySelector(".run").click();
          const seconds = () => (performance.now() - start) / 1000;
          const finish = () => cell.dataset.state === "busy" || done(seconds());
          new MutationObserver(finish).observe(cell, {attributes: true});
        })"""
    )


def redraw() -> None:
    def slowest(page: contents.Chapter) -> float:
        cells = chapter.code_cells(chapter.parse(page.path.read_text(encoding="utf-8")))
        run = execute(
            [TIME_REDRAWS, *(cell.source for cell in cells), "print(max(_redraws))"],
            page.path.parent,
        )
        return float(run.outputs[-1][0]["text"])

    with ThreadPoolExecutor(2) as pool:
        times = {
            page.path.stem: time
            for page, time in zip(CHAPTERS, pool.map(slowest, CHAPTERS), strict=True)
        }
    summarize("Redraw in a live kernel, a chapter's slowest figure", times, "{:.2f} s")


def build() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        sources.copy_to(folder)
        click.echo(f"Cold build: {jupyter_book_build(folder):.0f} s")
        click.echo(f"Rebuild with no edit: {jupyter_book_build(folder):.0f} s")
        edited = folder / f"{CHAPTERS[-1].docname}.md"
        text = edited.read_text(encoding="utf-8")
        edited.write_text(text.replace("SEED = 0", "SEED = 0  # edited"), encoding="utf-8")
        click.echo(
            f"Rebuild after editing {edited.stem}'s code: {jupyter_book_build(folder):.0f} s"
        )


def summarize(title: str, values: dict[str, float], style: str) -> None:
    worst = max(values, key=values.__getitem__)
    middle, most = style.format(median(values.values())), style.format(values[worst])
    click.echo(f"{title}: median {middle}, worst {most} ({worst})")


MEASURES = {"weight": weight, "slider": slider, "try-it": try_it, "redraw": redraw, "build": build}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(MEASURES)))
def main(names: tuple[str, ...]) -> None:
    for name in names or MEASURES:
        MEASURES[name]()


if __name__ == "__main__":
    main()
