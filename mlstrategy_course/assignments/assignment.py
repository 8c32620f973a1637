"""What every quiz and lab offers to the commands that set up a course."""

import secrets
from pathlib import Path
from random import Random
from typing import Protocol

OWN_KEY = "own-"  # how the key of a learner's own copy starts


def new_own_key() -> str:
    """A quiz's numbers and options are drawn from its key, so a class's cannot be made own."""
    return OWN_KEY + secrets.token_hex(8)


def is_a_class_key(course_key: str) -> bool:
    return bool(course_key) and not course_key.startswith(OWN_KEY)


class Assignment(Protocol):
    @property
    def name(self) -> str: ...

    def write_source(self, folder: Path, course_key: str) -> None:
        """Write `NAME.ipynb`, with solutions and tests, and its support files into `folder`."""

    def simulate(
        self, student_id: str, course_key: str, skill: float, rng: Random
    ) -> dict[str, str]:
        """A simulated student's answers: the text of each solution cell, by grade id.

        `skill` is the chance of getting a task right. Mistakes are the assignment's known slips.
        """
