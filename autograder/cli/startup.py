"""Skips imports that together would more than triple the time that a command takes to start."""

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import Any

ARCHIVE_FUNCTIONS = ("unpack_archive", "unpack_tarfile", "unpack_zipfile")


def skip_unused_imports() -> None:
    # jsonschema builds this optional grammar for a format that notebooks never use.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # nbgrader's `__init__` only imports its four JupyterLab extensions, and with them everything.
    if "nbgrader" not in sys.modules and (spec := find_spec("nbgrader")):
        package = sys.modules["nbgrader"] = module_from_spec(spec)
        vars(package)["__version__"] = import_module("nbgrader._version").__version__
        _import_with_stub("nbgrader.utils", "setuptools.archive_util", *ARCHIVE_FUNCTIONS)
        _import_with_stub("nbgrader.auth", "requests", "request")


def _import_with_stub(module_name: str, dependency_name: str, *function_names: str) -> None:
    """Import a module without its slow dependency, which is loaded when a function is called."""

    def create_proxy(name: str) -> Callable[..., Any]:
        return lambda *args, **kwargs: getattr(import_module(dependency_name), name)(
            *args, **kwargs
        )

    stub = ModuleType(dependency_name)
    for name in function_names:
        setattr(stub, name, create_proxy(name))
    if sys.modules.setdefault(dependency_name, stub) is stub:
        import_module(module_name)
        del sys.modules[dependency_name]
