"""Releases, grades and reports on the assignments of an nbgrader course. See docs/api.md."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.2.0"

if TYPE_CHECKING:
    from autograder.api import *  # noqa: F403
else:
    # A course's kernel imports this file too, and its Python may be too old for `api`.
    def __getattr__(name: str) -> Any:
        api = import_module("autograder.api")
        if name != "__all__" and name not in api.__all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(api, name)
