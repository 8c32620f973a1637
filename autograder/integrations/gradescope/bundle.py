"""Builds the zip: the two scripts, this grader, and a course with one assignment."""

import ast
import io
import json
import sys
import tempfile
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import autograder
from autograder.config import CONFIG_FILENAME
from autograder.course import Course
from autograder.engine.processes.launchers import create_launcher, is_sandbox_available
from autograder.engine.processes.scratch import write_files
from autograder.errors import NotebookError, PreconditionError
from autograder.filesystem import write_file_atomically
from autograder.integrations.gradescope.grading import (
    COURSE_DIRECTORY,
    DECISIONS_FILENAME,
    MANIFEST_FILENAME,
    score_solution,
)
from autograder.integrations.gradescope.requirements import build_requirements
from autograder.storage.assignments import read_assignment
from autograder.storage.store import read_store
from autograder.storage.versions import VERSIONS_DIRECTORY
from autograder.versions.history import VersionHistory
from autograder.versions.version import Version

SCRIPT_NAMES = ("setup.sh", "run_autograder")
# The sections that affect a test's score. Directories, the exchange and lateness are omitted.
CONFIG_SECTIONS = (
    *("Autograder", "Execute", "ExecutePreprocessor", "NotebookClient", "IgnorePattern"),
    *("ClearSolutions", "ClearHiddenTests", "ClearMarkScheme", "InstantiateTests"),
)


@dataclass
class GradescopeBundle:
    path: Path
    test_points: float
    manual_points: float


def write_gradescope_bundle(
    course: Course, assignment_id: str, path: Path | None = None, packages: Sequence[str] = ()
) -> GradescopeBundle:
    """Write the zip to `path`, or to gradescope/NAME.zip. It installs `packages` too."""
    with read_store(course) as store:
        read_assignment(store, assignment_id)
        history = VersionHistory(store, assignment_id)
        history.add_source()
    versions = history.versions
    if not versions[-1].released_notebooks:
        raise PreconditionError(
            f"{assignment_id} has unreleased changes. Run: autograder release {assignment_id}"
        )
    plan = versions[-1].plan
    test_points = sum(test.points for each in plan.notebooks for test in each.tests)
    if not any(notebook.tests for notebook in plan.notebooks):
        raise NotebookError(f"{assignment_id} has no test for Gradescope to run.")

    requirements = build_requirements([version.plan for version in versions], tuple(packages))
    files = _collect_course_files(course, assignment_id, versions)
    files[DECISIONS_FILENAME] = json.dumps(
        {str(k): v for k, v in history.decisions.items()}
    ).encode()
    with tempfile.TemporaryDirectory() as directory:
        write_files(Path(directory), files)
        solution_scores = score_solution(
            Path(directory), assignment_id, lambda: create_launcher(is_sandbox_available())
        )
    files |= {
        MANIFEST_FILENAME: json.dumps(
            {"assignment_id": assignment_id, "solution_scores": solution_scores}
        ).encode(),
        "python-version": f"{sys.version_info.major}.{sys.version_info.minor}".encode(),
        "requirements.txt": requirements.encode(),
    }
    path = path or course.root / "gradescope" / f"{assignment_id}.zip"
    write_file_atomically(path, _create_zip(files | _collect_grader_files()))
    points = sum(question.graded_cell.points for question in history.current.questions.values())
    return GradescopeBundle(path, test_points, points - test_points)


def _collect_course_files(
    course: Course, assignment_id: str, versions: list[Version]
) -> dict[str, bytes]:
    files = {CONFIG_FILENAME: _serialize_config(course, assignment_id).encode()}
    for version in versions:
        for path, content in version.to_snapshot().get_files().items():
            files[f"{VERSIONS_DIRECTORY}/{assignment_id}/{version.number}/{path}"] = content
            step, _, relative_path = path.partition("/")
            if version is versions[-1] and relative_path:
                files[f"{step}/{assignment_id}/{relative_path}"] = content
    return {f"{COURSE_DIRECTORY}/{path}": content for path, content in files.items()}


def _serialize_config(course: Course, assignment_id: str) -> str:
    """Return the settings as literals, because the course's config file may import anything."""
    config = course.config
    values = {
        f"{s}.{key}": value for s in CONFIG_SECTIONS for key, value in config.get(s, {}).items()
    }
    values["CourseDirectory.ignore"] = list(course.coursedir.ignore)
    editable_files = config.get("Autograde", {}).get("exclude_overwriting", {})
    values["Autograde.exclude_overwriting"] = {
        assignment_id: list(editable_files.get(assignment_id, ()))
    }
    return "".join(f"c.{key} = {value!a}\n" for key, value in values.items() if _is_literal(value))


def _is_literal(value: object) -> bool:
    try:
        return bool(ast.literal_eval(ascii(value)) == value)
    except ValueError, SyntaxError:
        return False


def _collect_grader_files() -> dict[str, bytes]:
    package = Path(autograder.__file__).parent
    paths = (path.relative_to(package) for path in package.rglob("*") if path.is_file())
    files = {
        f"autograder/{path.as_posix()}": (package / path).read_bytes()
        for path in paths
        if path.parts[0] not in ("build", "dist")
        and not any(part.startswith(".") or part == "__pycache__" for part in path.parts)
    }
    # A checkout on Windows may have changed the line endings.
    return files | {
        n: files[f"autograder/integrations/gradescope/{n}"].replace(b"\r\n", b"\n")
        for n in SCRIPT_NAMES
    }


def _create_zip(files: dict[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for filename, data in sorted(files.items()):
            entry = zipfile.ZipInfo(filename)
            entry.create_system = 3  # Unix, so that the mode is read
            entry.external_attr = (0o100755 if filename in SCRIPT_NAMES else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return content.getvalue()
