"""Scores one set of files against a source directory, with no course and no gradebook."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config

from autograder.engine.processes.launchers import SpawnLauncher
from autograder.engine.runner import Runner
from autograder.engine.scoring import ScoredNotebook, score_submission
from autograder.filesystem import exclude_conflicting_files
from autograder.versions.source import build_plan, read_source


def score_files(source_directory: Path, files: Mapping[str, bytes]) -> dict[str, ScoredNotebook]:
    """Return the scored notebooks by notebook id. `files` run unconfined, so trust them."""
    source = read_source(source_directory, Config(), CourseDirectory().ignore)
    plan = build_plan(source_directory.name, source, Config(), {})
    with closing(SpawnLauncher()) as launcher, closing(Runner(plan, launcher, [])) as runner:
        return score_submission(runner, exclude_conflicting_files(files, plan.support_files), {})
