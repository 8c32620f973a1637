import re
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest
from nbclient import NotebookClient

from mlstrategy.figures import figure
from mlstrategy.widgets.controls import Exhibit, slider
from mlstrategy.widgets.live import panel
from mlstrategy_course.chapters.notebooks import chapter_notebook, chapters
from tests.site.support import PAGES, each


@pytest.mark.parametrize(**each(PAGES))
def test_a_notebook_has_no_raw_directive_or_dead_link(entry):
    notebook = chapter_notebook(entry.path)
    nbformat.validate(notebook)
    text = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert not re.findall(r"(?:```|:::)\{.*|\{[a-z]+\}`.*|\]\([^):]*\.md.*", text)
    assert set(re.findall(r"\]\(<?([\w-]+\.ipynb)", text)) <= {
        page.file_name for page in chapters()
    }
    assert not any("quoted(" in cell.source for cell in notebook.cells)


@pytest.mark.slow
def test_no_notebook_needs_a_name_from_a_removed_cell(tmp_path):
    for page in chapters():
        nbformat.write(chapter_notebook(page.path), tmp_path / page.file_name)
    undefined_names = ["--isolated", "--select", "F821", "--output-format", "concise"]
    done = subprocess.run(
        [shutil.which("ruff"), "check", *undefined_names, tmp_path], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout


def test_a_downloaded_notebook_runs_on_its_own_library_with_live_widgets(everything, tmp_path):
    with everything.expect_download() as download:
        everything.get_by_role("link", name="Download as a notebook").click()
    download.value.save_as(tmp_path / download.value.suggested_filename)
    notebook = nbformat.read(tmp_path / "01-everything.ipynb", as_version=4)
    text = "\n".join(cell.source for cell in notebook.cells)
    assert "> **In this chapter**" in text and "$x_1^2$" in text and "a claim" not in text
    assert re.search(r"read on.</summary><blockquote>\s+The well is deep.", text)
    assert "(<02-other.ipynb#A-later-heading>)" in text
    assert re.search(r"(?s)<summary><strong>B.</strong> \$2\^2\$</summary>.*?Right", text)

    notebook.cells.append(nbformat.v4.new_code_cell(MOVE_THE_SLIDER))
    NotebookClient(notebook).execute(cwd=tmp_path)
    library, changed = notebook.cells[-1].outputs[0].text.split()
    assert library.startswith(str(tmp_path.resolve())) and changed == "True"


MOVE_THE_SLIDER = """
import gc, ipywidgets, mlstrategy
panel, = [each for each in gc.get_objects() if type(each) is ipywidgets.VBox]
height, side, picture = panel.children[-3:]
before = picture.value
height.value = "3 m"
print(mlstrategy.__file__, picture.value != before)
"""


def test_a_redraw_that_fails_says_so():
    def draw(size):
        return figure(title=str(1 / size))[0]

    control, picture = panel(Exhibit(draw, {"size": slider("Size", [1, 0])}, "", "")).children
    control.index = 1
    assert "could not be drawn. ZeroDivisionError" in picture.value


def test_the_listed_requirements_cover_what_notebooks_import(site):
    with zipfile.ZipFile(site / "_downloads" / "notebooks" / "mlstrategy-book.zip") as archive:
        listed = set(re.findall(r"(?m)^[\w-]+", archive.read("requirements.txt").decode()))
        # No notebook imports the command line, or what makes the recordings.
        used = [n for n in archive.namelist() if not re.search(r"/cli\.py|/making/", n)]
        code = [archive.read(name).decode() for name in used if name.endswith(".py")]
    code += [
        c.source
        for page in PAGES
        for c in chapter_notebook(page.path).cells
        if c.cell_type == "code"
    ]
    imported = set(
        re.findall(
            r"(?m)^\s*(?:from (?=\S+ import )|import (?=[\w.]+(?: as \w+)?$))(\w+)", "\n".join(code)
        )
    )
    comes_with = {
        "IPython": "ipywidgets",
        "PIL": "matplotlib",
        "backports": "backports-zstd",
        "charset_normalizer": "charset-normalizer",
        "dateutil": "python-dateutil",
        "distributed": "dask",
        "python_calamine": "python-calamine",
        "scipy": "scikit-learn",
        "sklearn": "scikit-learn",
        "threadpoolctl": "scikit-learn",
    }
    outside = imported - {"mlstrategy", *sys.stdlib_module_names}
    assert {comes_with.get(name, name) for name in outside} <= listed
