import os
import shutil
import subprocess
from pathlib import Path

from mlstrategy_course import sources
from mlstrategy_course.chapters import chapter, contents
from mlstrategy_course.site.assets import npm_packages

ROOT = Path(__file__).parents[2]
SAMPLE = Path(__file__).with_name("sample")
SITE = Path(os.environ.get("BOOK_SITE", ROOT / "_build" / "html")).resolve()
PAGES = contents.listed(ROOT)
CHAPTERS = [page for page in PAGES if page.number]


def each(pages):
    """The arguments of `pytest.mark.parametrize` for one test a page."""
    return {"argnames": "entry", "argvalues": pages, "ids": [page.path.stem for page in pages]}


def notebook_of(entry):
    return chapter.parse(entry.path.read_text(encoding="utf-8"))


def copy_sample(folder):
    shutil.copytree(SAMPLE, folder, dirs_exist_ok=True)
    sources.copy_to(folder, book=SAMPLE / "book")
    return folder


def build(folder, *options, check=True, **environment):
    """Run `jupyter-book build .`, and return its exit status and all that it said."""
    done = subprocess.run(
        [shutil.which("jupyter-book"), "build", ".", *options]
        + (["-W", "--keep-going"] if check else []),
        cwd=folder,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert not check or done.returncode == 0, done.stdout
    return done


def assert_accessible(page):
    page.add_script_tag(path=npm_packages(ROOT / "package.json") / "axe-core" / "axe.min.js")
    report = page.evaluate("axe.run({resultTypes: ['violations']})")
    serious = "\n".join(
        f"{violation['id']}: {node['html'][:200]} {node['failureSummary']}"
        for violation in report["violations"]
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"][:3]
    )
    assert not serious, serious


def shown_frame(figure):
    """The address of the frame on show, once the browser has it."""
    image = figure.locator("img")
    image.scroll_into_view_if_needed()
    return image.evaluate(
        """async image => {
            do await new Promise(requestAnimationFrame);
            while (!image.complete || !image.currentSrc);
            await image.decode();
            return image.currentSrc;
        }"""
    )
