"""An nbgrader course: its configuration and the paths of its directories."""

import glob
import re
import sys
from contextlib import chdir
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from jupyter_core.paths import jupyter_config_path
from nbgrader.coursedir import CourseDirectory
from traitlets import TraitError
from traitlets.config import Config, JSONFileConfigLoader, PyFileConfigLoader

from autograder.config import CONFIG_FILENAME, Settings, get_config_value
from autograder.errors import ConfigurationError, NotFoundError

Step = Literal["source", "release", "submitted", "autograded", "feedback", "solution"]
"""nbgrader's name for a stage of an assignment. Each has its own top-level directory."""
CONFIG_LOADERS = {CONFIG_FILENAME: PyFileConfigLoader, "nbgrader_config.json": JSONFileConfigLoader}
"""In nbgrader's order: in one directory, the JSON file overrides the Python one."""


class Course:
    def __init__(self, coursedir: CourseDirectory, config: Config) -> None:
        self.coursedir = coursedir
        self.config = config
        self.root = Path(coursedir.root)
        self.settings = Settings(config)

    def get_directory(self, step: Step, assignment_id: str, student_id: str = ".") -> Path:
        """Return an assignment's directory. Omit `student_id` for "source" and "release"."""
        step_directory = getattr(self.coursedir, f"{step}_directory")
        return Path(self.coursedir.format_path(step_directory, student_id, assignment_id))

    def list_student_ids(self, step: Step, assignment_id: str) -> list[str]:
        """Return the ids of the students who have a directory for the assignment at `step`."""
        prefix, suffix = str(self.get_directory(step, assignment_id, "\0")).split("\0", 1)
        paths = glob.glob(f"{glob.escape(prefix)}*{glob.escape(suffix)}")
        directories = (path for path in paths if Path(path).is_dir())
        return sorted(path.removeprefix(prefix).removesuffix(suffix) for path in directories)

    def list_assignment_ids(self, step: Step) -> list[str]:
        """Return the ids of the assignments that have a directory at `step`."""
        student_placeholder = "." if step in ("source", "release") else "\1"
        template = str(self.get_directory(step, "\0", student_placeholder))
        pattern = re.escape(template).replace("\0", "(.+)").replace("\1", ".+?")
        paths = glob.glob(re.sub("[\0\1]", "*", glob.escape(template)))
        matches = (re.fullmatch(pattern, path) for path in paths if Path(path).is_dir())
        return sorted({match[1] for match in matches if match})

    def is_notebook_selected(self, notebook_id: str) -> bool:
        """Return whether nbgrader's --notebook option selects `notebook_id`."""
        pattern = self.coursedir.notebook_id
        return notebook_id == pattern or fnmatchcase(notebook_id, pattern)

    def is_student_excluded(self, student_id: str) -> bool:
        return student_id in self.coursedir.student_id_exclude.split(",")

    def get_file_mode(self, converter_name: str, default: int) -> int:
        """Return the `permissions` setting of an nbgrader converter, as a mode for `chmod`."""
        default = 664 if self.coursedir.groupshared else default
        digits = get_config_value(
            self.config, "permissions", default, converter_name, "BaseConverter"
        )
        return int(str(digits), 8)


def load_course(directory: str | Path = ".") -> Course:
    """Load the course in `directory`, from the configuration files that nbgrader would read."""
    directory = Path(directory).absolute()
    if str(directory) not in sys.path:
        sys.path.append(str(directory))  # As in nbgrader, a plugin may be in the course directory.
    with chdir(directory):
        config = _load_config(directory)
        try:
            course = Course(CourseDirectory(config=config), config)
        except TraitError as error:
            raise ConfigurationError(f"Correct {CONFIG_FILENAME}: {error}") from error
    config.CourseDirectory.setdefault("root", str(course.root))
    if not (
        any((directory / filename).is_file() for filename in CONFIG_LOADERS)
        or (course.root / course.coursedir.source_directory).is_dir()
        or course.list_assignment_ids("source")
    ):
        raise NotFoundError(
            "This is not a course directory. "
            f"Change to the one that has source/ or {CONFIG_FILENAME}."
        )
    return course


def _load_config(course_directory: Path) -> Config:
    config = Config()
    for directory in reversed([course_directory, *map(Path, jupyter_config_path())]):
        for filename, loader_class in CONFIG_LOADERS.items():
            try:
                if (path := directory / filename).is_file():
                    config.merge(loader_class(filename, str(directory)).load_config())
            except Exception as error:
                raise ConfigurationError(f"Correct {path}: {error!r}") from error
    return config
