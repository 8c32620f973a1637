"""Chapters and lab solutions run without errors or warnings with Colab's versions.

By default a few quick notebooks run. `make check-colab` sets COLAB_ALL_NOTEBOOKS=1 to run them all.
"""

import json
import os
from pathlib import Path

import nbformat
import pytest
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from mlstrategy.challenge import MET
from mlstrategy_course.assignments.catalog import labs
from mlstrategy_course.chapters import chapter
from mlstrategy_course.chapters.contents import chapters
from mlstrategy_course.site.downloads import standing_alone
from tests.support.environments import colab_python  # noqa: F401

pytestmark = pytest.mark.slow

CHAPTERS = {page.path.stem: page.path for page in chapters() if page.number}
LABS = labs()
RUN_ALL = os.environ.get("COLAB_ALL_NOTEBOOKS") == "1"
# Together these use ipywidgets, pandas and scikit-learn's regularization parameter.
CHAPTER_NAMES = list(CHAPTERS) if RUN_ALL else ["one-number", "l2-l1"]
LAB_NAMES = list(LABS) if RUN_ALL else ["metrics", "flights"]

SHOW_DEPRECATIONS = """\
import warnings
warnings.filterwarnings("default", category=DeprecationWarning, module="mlstrategy|labcheck")"""
# A failed redraw raises nothing: it replaces the image with a message.
MOVE_CONTROLS = """\
import ipywidgets as _widgets
for _panel in list(_widgets.Widget.widgets.values()):
    if type(_panel) is _widgets.VBox:
        _, *_controls, _image = _panel.children
        for _control in _controls:
            _control.index = (_control.index + 1) % len(_control.options)
            assert _image.value.startswith("<img"), _image.value"""


@pytest.fixture
def execute_notebook(colab_python, tmp_path_factory):  # noqa: F811
    """Execute a notebook in a directory, and fail on any exception or output to stderr."""
    kernels = tmp_path_factory.mktemp("kernels")
    (kernels / "colab").mkdir()
    command = [str(colab_python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    specification = {"argv": command, "display_name": "Colab", "language": "python"}
    (kernels / "colab" / "kernel.json").write_text(json.dumps(specification))

    def execute(notebook: NotebookNode, directory: Path) -> None:
        manager = AsyncKernelManager(
            kernel_name="colab",
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[str(kernels)]),
            transport="ipc",
            ip=str(kernels / "socket"),
        )
        notebook.cells.insert(0, new_code_cell(SHOW_DEPRECATIONS))
        client = NotebookClient(notebook, km=manager, timeout=900, startup_timeout=300)
        environment = os.environ | {"IPYTHONDIR": str(kernels / "ipython")}
        client.execute(cwd=directory, env=environment, cleanup_kc=True)
        assert get_stream_text(notebook.cells, "stderr") == ""

    return execute


def get_stream_text(cells: list[NotebookNode], stream_name: str) -> str:
    outputs = (output for cell in cells for output in cell.get("outputs", []))
    return "".join(output.text for output in outputs if output.get("name") == stream_name)


@pytest.mark.parametrize("name", CHAPTER_NAMES)
def test_a_chapter_runs_with_its_claims_solutions_and_controls(name, execute_notebook, tmp_path):
    cells = chapter.code_cells(chapter.parse(CHAPTERS[name].read_text(encoding="utf-8")))
    solutions = [chapter.solved(cell) for cell in cells if chapter.has_tag(cell, "try-it")]
    sources = [*(cell.source for cell in cells), MOVE_CONTROLS, *solutions]
    download, _ = standing_alone(new_notebook(cells=list(map(new_code_cell, sources))))
    notebook = nbformat.reads(download.decode(), as_version=4)

    execute_notebook(notebook, tmp_path)
    assert "%pip install" not in get_stream_text(notebook.cells, "stdout")
    for cell in notebook.cells[len(notebook.cells) - len(solutions) :]:
        assert MET in get_stream_text([cell], "stdout")


@pytest.mark.parametrize("name", LAB_NAMES)
def test_a_lab_solution_passes_its_checks(name, execute_notebook, tmp_path):
    LABS[name].write_source(tmp_path, "course key")
    execute_notebook(nbformat.read(tmp_path / f"{name}.ipynb", as_version=4), tmp_path)
