"""The directories of one attempt."""

import os
from typing import Any, NamedTuple

from autograder.engine.limits import Limits

NBGRADER_FILES = ("timestamp.txt", "submission_secret.txt")
"""The files that nbgrader adds to a submission's directory."""


class Workspace(NamedTuple):
    scratch_directory: str
    """The only directory that the attempt may write to."""
    support_directory: str
    """The assignment's support files, which student code cannot modify."""
    limits: Limits

    @classmethod
    def unpack(
        cls, scratch_directory: str, support_directory: str, limits: list[Any]
    ) -> "Workspace":
        return cls(scratch_directory, support_directory, Limits(*limits))

    @property
    def work_directory(self) -> str:
        return os.path.join(self.scratch_directory, "work")

    @property
    def temp_directory(self) -> str:
        return os.path.join(self.scratch_directory, "tmp")

    @property
    def snapshot_directory(self) -> str:
        """A template's copy of the scratch directory, taken at the end of the setup cells."""
        return os.path.join(os.path.dirname(self.scratch_directory), "snapshot")
