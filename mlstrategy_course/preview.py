"""`python -m mlstrategy_course.preview FILE...`: build and photograph only these pages."""

import shutil
import subprocess
import sys
from pathlib import Path

import click
import yaml

from mlstrategy_course import sources
from mlstrategy_course.chapters import contents
from mlstrategy_course.chapters.execution import CACHE_FOLDER
from mlstrategy_course.serving import serve

SLICE_HEIGHT = 1500


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--width", default=900, show_default=True, help="Of the window; a phone is 375.")
@click.option("--dark", is_flag=True, help="Use the dark theme.")
@click.option("--screenshots/--no-screenshots", default=True)
def main(files: tuple[Path, ...], width: int, dark: bool, screenshots: bool) -> None:
    """Build some pages into _build/preview/, whatever state the other pages are in."""
    pages = {page.path: page for page in contents.listed(Path.cwd())}
    for file in files:
        if file.resolve() not in pages:
            raise click.ClickException(f"{file} is not in _toc.yml.")
    chosen = [pages[file.resolve()] for file in files]
    folder = Path("_build", "preview", files[0].stem).resolve()
    _stage(folder / "source", chosen, list(pages.values()))

    build = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build"]
    options = ["--path-output", str(folder), "--all", "-q", "-W", "--keep-going"]
    result = subprocess.run(
        [*build, str(folder / "source"), *options], capture_output=True, text=True
    )
    click.echo(result.stderr.split("Traceback (most recent call last):\n  File")[0], nl=False)
    site = folder / "_build" / "html"
    for page in chosen:
        if (site / f"{page.docname}.html").exists():
            click.echo(site / f"{page.docname}.html")
            if screenshots:
                with serve(site) as url:
                    stem = folder / "screenshots" / page.path.stem
                    _screenshot(f"{url}{page.docname}.html", stem, width, dark)
    sys.exit(result.returncode)


def _stage(folder: Path, chosen: list[contents.Chapter], pages: list[contents.Chapter]) -> None:
    """Copy the book, with every other page cut down to the headings that links may need."""
    shutil.rmtree(folder.parent, ignore_errors=True)
    sources.copy_to(folder, book=Path("book"), root=Path.cwd())
    for page in pages:
        if page not in chosen:
            headings = page.headings if page.path.exists() else [(1, page.path.stem)]
            outline = folder / f"{page.docname}.md"
            outline.parent.mkdir(parents=True, exist_ok=True)
            text = "".join(f"{'#' * level} {heading}\n\n" for level, heading in headings)
            outline.write_text(text, encoding="utf-8")
    config = yaml.safe_load((folder / "_config.yml").read_bytes())
    config["sphinx"]["config"]["book_execution_cache"] = str(CACHE_FOLDER.resolve())
    config["sphinx"]["config"]["book_lab_downloads"] = False
    (folder / "_config.yml").write_text(yaml.safe_dump(config), encoding="utf-8")


def _screenshot(url: str, stem: Path, width: int, dark: bool) -> None:
    from playwright.sync_api import sync_playwright  # only the dev extra installs it

    from mlstrategy_course.chromium import launch_chromium

    with sync_playwright() as playwright:
        browser = launch_chromium(playwright)
        page = browser.new_page(
            viewport={"width": width, "height": SLICE_HEIGHT},
            color_scheme="dark" if dark else "light",
        )
        page.on("pageerror", lambda error: click.echo(f"Script error: {error}"))
        page.goto(url, wait_until="networkidle")
        page.add_style_tag(
            content=".outcome { display: block !important } .bar { position: static }"
        )
        height = page.evaluate("document.documentElement.scrollHeight")
        for number, top in enumerate(range(0, height, SLICE_HEIGHT), start=1):
            page.evaluate(_SCROLL_AND_LOAD, top)
            picture = f"{stem}-{number:02}.png"
            page.screenshot(path=picture)
            click.echo(picture)


_SCROLL_AND_LOAD = """top => {
  scrollTo(0, top);
  return Promise.allSettled([...document.images].map(image => {
    image.loading = "eager";
    return image.decode();
  }));
}"""

if __name__ == "__main__":
    main()
