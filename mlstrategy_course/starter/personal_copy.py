"""A learner's own chapters and assignments, and a JupyterLab with no instructor's tools."""

import os
import sysconfig
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbformat.v4 import new_markdown_cell, new_notebook

from autograder.notebook.parsing import parse_notebook
from autograder.notebook.student_version import create_student_version
from mlstrategy_course.assignments.catalog import assignments
from mlstrategy_course.chapters.notebooks import KERNEL, chapter_notebook, chapters
from mlstrategy_course.starter import first_release
from mlstrategy_course.starter.installed import Files, Installed, State, files_in

START_PAGE = "start-here.ipynb"
WELCOME = """\
# Your copy of the course

Open a chapter or an assignment, and choose **Run > Run All Cells**. For a score and hints, save \
the assignment and press **Validate**. Or open a terminal (**File > New > Terminal**) and run, \
for example:

```
autograder check assignments/metrics/metrics.ipynb
```

To start a notebook afresh, rename it and run `autograder practice` again."""


def refresh(folder: Path) -> dict[State, list[str]]:
    """Add what `folder` lacks, and renew what is unchanged. Returns the notebooks, as they were."""
    installed = Installed.load(folder) or first_release.practice_record(folder)
    installed.save()
    found: dict[State, list[str]] = defaultdict(list)
    for item, notebook, files in _items(installed.course_key):
        is_missing = not os.path.lexists(folder / notebook)
        state = State.NEW if is_missing else installed.state(item, files)
        if state is not State.EDITED:
            installed.write(item, files)
            installed.record(item, files)
            installed.save()
        if notebook != START_PAGE:
            found[state].append(Path(notebook).stem)
    return found


def _items(key: str) -> Iterator[tuple[str, str, Files]]:
    """Each file or folder of a copy, with its notebook's path and its files."""
    book, catalog = chapters(), assignments()
    links = [WELCOME, "\n## Chapters\n"]
    for chapter in book:
        path = f"chapters/{chapter.file_name}"
        number = f"Chapter {chapter.number}: " if chapter.number else ""
        links.append(f"- {number}[{chapter.title}]({path})")
        notebook = chapter_notebook(chapter.path, book, lambda name: f"../{_path_of(name)}")
        yield path, path, {path: _saved(notebook)}
    links.append("\n## Assignments\n")
    after = {name: chapter.number or 0 for chapter in book for name in chapter.assignments}
    for name in sorted(catalog, key=lambda name: after.get(name, len(book))):
        item, path = f"assignments/{name}", _path_of(name)
        when = f", after chapter {after[name]}" if name in after else ""
        links.append(f"- {type(catalog[name]).__name__}: [{name}]({path}){when}")
        with TemporaryDirectory() as scratch:
            catalog[name].write_source(Path(scratch), key)
            files = files_in(Path(scratch), item)
        source = nbformat.from_dict(parse_notebook(files.pop(path), path))
        yield item, path, {**files, path: _saved(create_student_version(source))}
    start = new_notebook(cells=[new_markdown_cell("\n".join(links), id="start")])
    start.metadata.kernelspec = KERNEL
    yield START_PAGE, START_PAGE, {START_PAGE: _saved(start)}


def _path_of(assignment: str) -> str:
    return f"assignments/{assignment}/{assignment}.ipynb"


def _saved(notebook: nbformat.NotebookNode) -> bytes:
    return f"{nbformat.writes(notebook)}\n".encode()


def open_jupyterlab(folder: Path, arguments: list[str]) -> None:
    settings = [str(Path(__file__).with_name("student_jupyter")), os.getenv("JUPYTER_CONFIG_PATH")]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, settings))
    # So that its terminals find `autograder`, even if the environment was not activated.
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])
    os.chdir(folder)
    from jupyterlab.labapp import LabApp

    LabApp.launch_instance([f"--LabApp.default_url=/lab/tree/{START_PAGE}", *arguments])
