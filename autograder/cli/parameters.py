"""Parameter types that several commands share."""

import re
from pathlib import Path, PurePath

import click

from autograder.errors import ConfigurationError

MAX_ASSIGNMENT_ID_BYTES = 128

OUTPUT_FILE = click.Path(dir_okay=False, path_type=Path)
INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


def parse_assignment_id(text: str) -> str:
    """Accept "NAME/" and "source/NAME/" too, which is how a shell completes the name."""
    name = PurePath(text.strip()).name
    is_too_long = len(name.encode()) > MAX_ASSIGNMENT_ID_BYTES
    if not name.strip(".") or is_too_long or re.search(r"[+*?\[\]\x00-\x1f]", name):
        raise ConfigurationError(
            f"An assignment cannot be called {text!r}. Give its directory in source/ a name of up "
            f"to {MAX_ASSIGNMENT_ID_BYTES} characters, with none of + * ? [ ]."
        )
    return name


assignment_argument = click.argument("assignment_id", metavar="NAME", type=parse_assignment_id)
