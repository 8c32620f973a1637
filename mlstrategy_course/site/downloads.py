"""Each chapter as one notebook that carries what it needs of the library, and all in a zip."""

import shutil
import zipfile
from pathlib import Path
from typing import Any

import nbformat
from sphinx.application import Sphinx

from autograder.notebook.standalone import embed_support_files
from mlstrategy_course.chapters.execution import LIBRARY, library_files
from mlstrategy_course.chapters.notebooks import chapter_notebook, chapters
from mlstrategy_course.needs import Needs, needs_of

FOLDER = "_downloads/notebooks"
WHOLE_BOOK = f"{FOLDER}/mlstrategy-book.zip"
MAX_CARRIED_BYTES = 10 * 2**20  # more than an assignment's, as nobody hands a chapter in
README = """\
In this folder, with Python 3.13 or later:

    pip install -r requirements.txt
    jupyter lab

Each notebook also works alone, as on Colab: its first code cell unpacks what it imports.
Links between chapters work for the notebooks that are in the same folder.
"""


def library() -> dict[str, bytes]:
    return {
        path.relative_to(LIBRARY.parent).as_posix(): path.read_bytes() for path in library_files()
    }


def write_zip(path: Path, files: dict[str, bytes]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in sorted(files.items()):
            archive.writestr(name, content)


def standing_alone(notebook: nbformat.NotebookNode) -> tuple[bytes, Needs]:
    needs = needs_of(cell.source for cell in notebook.cells if cell.cell_type == "code")
    files = needs.files() | {"requirements.txt": needs.requirements().encode()}
    files["chapter.ipynb"] = nbformat.writes(notebook).encode()
    return embed_support_files(files, MAX_CARRIED_BYTES)["chapter.ipynb"], needs


def write_notebooks(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    folder = Path(app.outdir, FOLDER)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    files, of_all = library() | {"README.txt": README.encode()}, Needs(set(), set())
    book = chapters(Path(app.srcdir))
    for page in book:
        files[page.file_name], needs = standing_alone(chapter_notebook(page.path, book))
        (folder / page.file_name).write_bytes(files[page.file_name])
        of_all.packages |= needs.packages
    files["requirements.txt"] = of_all.requirements().encode()
    write_zip(Path(app.outdir, WHOLE_BOOK), files)


def offer(app: Sphinx, docname: str, _template: str, context: dict[str, Any], _tree: Any) -> None:
    context["book_download"] = WHOLE_BOOK
    for page in chapters(Path(app.srcdir)):
        if page.docname == docname and page.number:
            context["notebook_download"] = f"{FOLDER}/{page.file_name}"


def setup(app: Sphinx) -> None:
    app.connect("html-page-context", offer)
    app.connect("build-finished", write_notebooks)
