"""Reads `source/NAME/`, and builds the engine's plan from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from traitlets.config import Config

from autograder.config import Settings, get_config_value
from autograder.engine.limits import Limits
from autograder.engine.plan import Plan
from autograder.errors import NotFoundError
from autograder.filesystem import Files, read_directory
from autograder.notebook.cells import Cell, Notebook
from autograder.notebook.leak_detection import SolutionLeakDetector
from autograder.notebook.parsing import parse_source_notebook
from autograder.notebook.source_builder import build_source_notebook
from autograder.notebook.topics import annotate_topics

CellTexts = Mapping[str, Mapping[str, str]]
"""Each cell with its hidden tests and without its solution, by notebook id and grade id."""


@dataclass
class AssignmentSource:
    notebooks: dict[str, Notebook]
    """By notebook id, with any header and footer, and without outputs."""
    support_files: Files
    withheld_files: dict[str, str] = field(default_factory=dict)
    """The paths that neither students nor their code may read, each with the reason."""


def read_source(directory: Path, config: Config, ignore_patterns: list[str]) -> AssignmentSource:
    if not directory.is_dir():
        raise NotFoundError(f"There is no directory {directory}. Check the assignment's name.")
    source = parse_source_files(read_directory(directory, ignore_patterns))
    if not source.notebooks:
        raise NotFoundError(f"{directory} holds no notebook. Put the assignment's source there.")
    for notebook in source.notebooks.values():
        header, footer = (_read_included_cells(config, name) for name in ("header", "footer"))
        notebook["cells"] = [*header, *notebook["cells"], *footer]
        annotate_topics(notebook)
    detector = SolutionLeakDetector(source.notebooks, config)
    for path, content in sorted(source.support_files.items()):
        if reason := detector.find_leak(path, content):
            source.withheld_files[path] = reason
            del source.support_files[path]
    return source


def parse_source_files(files: Mapping[str, bytes]) -> AssignmentSource:
    source = AssignmentSource({}, {})
    for path, content in sorted(files.items()):
        if path.endswith(".ipynb") and "/" not in path and not path.startswith("."):
            source.notebooks[path.removesuffix(".ipynb")] = parse_source_notebook(content, path)
        else:
            source.support_files[path] = content
    return source


def _read_included_cells(config: Config, setting_name: str) -> list[Cell]:
    if not (path := get_config_value(config, setting_name, "", "IncludeHeaderFooter")):
        return []
    root = get_config_value(config, "root", "", "CourseDirectory")
    return parse_source_notebook(Path(root, path).read_bytes(), path)["cells"]


def get_editable_paths(config: Config, assignment_id: str) -> list[str]:
    """Return the support files that students edit and submit."""
    paths = get_config_value(config, "exclude_overwriting", {}, "Autograde")
    return list(paths.get(assignment_id, ()))


def build_plan(
    assignment_id: str, source: AssignmentSource, config: Config, cell_texts: CellTexts
) -> Plan:
    """Stubs and generated tests are slow to make, so valid ones in `cell_texts` are reused."""
    editable_paths, files = get_editable_paths(config, assignment_id), source.support_files
    ignores_stderr = get_config_value(config, "enabled", False, "IgnorePattern")
    pattern = get_config_value(config, "pattern", "", "IgnorePattern")
    return Plan(
        assignment_id,
        tuple(
            build_source_notebook(notebook_id, notebook, config, cell_texts.get(notebook_id, {}))
            for notebook_id, notebook in source.notebooks.items()
        ),
        support_files={
            path: content for path, content in files.items() if path not in editable_paths
        },
        editable_files={path: content for path, content in files.items() if path in editable_paths},
        limits=_get_limits(Settings(config)),
        ignored_stderr=pattern if ignores_stderr else "",
    )


def _get_limits(settings: Settings) -> Limits:
    grader = settings.grader
    return Limits(
        settings.cell_timeout, grader.memory_mb, grader.disk_mb, grader.processes, grader.threads
    )
