"""The `autograder` metadata of notebooks, cells and outputs.

| On       | Key                                 | Value                                      |
|----------|-------------------------------------|--------------------------------------------|
| notebook | `unique`                            | the variable that holds the student's id   |
| notebook | `code_stub`                         | the text that replaces a solution          |
| notebook | `title_pattern`                     | a regular expression that finds titles     |
| notebook | `version`                           | the stamp of the released version          |
| cell     | `title`                             | the question's title                       |
| cell     | `reread`, `reread_title`, `section` | the suggested reading                      |
| cell     | `score`                             | "share" if the test returns a fraction     |
| output   | `unique`                            | the student id that it was displayed for   |

A course may add keys of its own, and read them with `get_autograder_metadata`.
"""

import re
from collections.abc import Mapping
from typing import Any

from autograder.notebook.cells import Node, Notebook, get_metadata, get_typed_field

_VERSION_STAMP = re.compile(rb'"version": ?"([0-9a-f]{12})"')


def get_autograder_metadata(node: Node) -> dict[str, Any]:
    return get_typed_field(get_metadata(node), "autograder", dict)


def update_autograder_metadata(node: dict[str, Any], fields: Mapping[str, Any]) -> None:
    node["metadata"]["autograder"] = {**get_autograder_metadata(node), **fields}


def get_id_variable(notebook: Node) -> str | None:
    return get_autograder_metadata(notebook).get("unique")


def get_code_stub(notebook: Node) -> str | None:
    return get_autograder_metadata(notebook).get("code_stub")


def get_title_pattern(notebook: Node) -> str | None:
    return get_autograder_metadata(notebook).get("title_pattern")


def set_version_stamp(notebook: Notebook, stamp: str) -> None:
    update_autograder_metadata(notebook, {"version": stamp})


def find_version_stamp(content: bytes) -> str:
    """Search an unparsed notebook. Quotes in cell text are escaped, so only metadata matches."""
    match = _VERSION_STAMP.search(content)
    return match[1].decode() if match else ""


def get_title(cell: Node) -> str:
    return get_autograder_metadata(cell).get("title") or ""


def returns_fraction(test: Node) -> bool:
    """Return whether the test's last expression is a fraction of its points, not a score."""
    return get_autograder_metadata(test).get("score") == "share"


def get_displayed_id(output: Node) -> str | None:
    student_id = get_autograder_metadata(output).get("unique")
    return student_id if isinstance(student_id, str) else None
