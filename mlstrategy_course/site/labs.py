"""The labs' student versions, zipped for download. In a course they come from its own source/."""

import shutil
import tempfile
from pathlib import Path

from sphinx.application import Sphinx
from sphinx.config import Config

from autograder import Course, build_student_files, load_course
from autograder.config import CONFIG_FILENAME
from autograder.notebook.metadata import get_id_variable
from autograder.notebook.parsing import parse_notebook
from mlstrategy_course.assignments.catalog import assignments
from mlstrategy_course.assignments.labs import Lab
from mlstrategy_course.site.downloads import write_zip
from mlstrategy_course.sources import LAB_DOWNLOADS


def find_labs(app: Sphinx, config: Config) -> None:
    """Name the assignments that a chapter may offer for download. A quiz is never one of them."""
    config.book_labs = []
    if not config.book_lab_downloads:
        return
    if course := _course(app):
        sources = Path(course.root, course.coursedir.source_directory).glob("*/*.ipynb")
        names = {notebook.parent.name for notebook in sources}
        config.book_labs = sorted(
            name for name in names if _is_lab(course.get_directory("source", name))
        )
    else:
        config.book_labs = [name for name, each in assignments().items() if isinstance(each, Lab)]


def write_labs(app: Sphinx, error: Exception | None) -> None:
    # What an earlier build offered must go, once an instructor has withdrawn it.
    shutil.rmtree(Path(app.outdir, LAB_DOWNLOADS), ignore_errors=True)
    if error or app.builder.format != "html":
        return
    course = _course(app)
    for name in {name for page in app.env.metadata.values() for name in page.get("labs", [])}:
        with tempfile.TemporaryDirectory() as scratch:
            source = course.get_directory("source", name) if course else Path(scratch)
            if not course:
                assignments()[name].write_source(source, course_key="")
            handout = build_student_files(source, course, name)
        files = {f"{name}/{file}": content for file, content in handout.files.items()}
        write_zip(Path(app.outdir, LAB_DOWNLOADS, f"{name}.zip"), files)


def _course(app: Sphinx) -> Course | None:
    if not Path(app.srcdir, CONFIG_FILENAME).is_file():
        return None
    return load_course(app.srcdir)


def _is_lab(source: Path) -> bool:
    notebooks = [parse_notebook(path.read_bytes(), path.name) for path in source.glob("*.ipynb")]
    return not any(map(get_id_variable, notebooks))


def setup(app: Sphinx) -> None:
    app.add_config_value("book_lab_downloads", True, "")
    app.add_config_value("book_labs", [], "env")
    app.connect("config-inited", find_labs)
    app.connect("build-finished", write_labs)
