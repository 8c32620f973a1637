"""What a course's `nbgrader_config.py` calls, so that nbgrader's own commands use this package."""

import sys

from traitlets.config import Config

from autograder import feedback


def configure(c: Config) -> None:
    feedback.configure(c)
    c.Autograder.setdefault("replace_autograde", True)
    # Our own commands read this file too, and most of them need none of what follows.
    if "nbgrader.converters" in sys.modules:
        from autograder.integrations.nbgrader_commands import install_overrides

        install_overrides()
