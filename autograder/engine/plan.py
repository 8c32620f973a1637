"""An assignment as picklable plain data, so that it can be sent to another machine."""

import hashlib
import sys
from dataclasses import dataclass, field
from enum import IntEnum

from autograder.engine.limits import Limits
from autograder.notebook.source import SourceNotebook
from autograder.notebook.static_analysis import (
    find_imported_modules,
    parse_nodes,
    try_parse_statements,
)

FORK_SAFE_MODULES = {
    "numpy",
    "scipy",
    "pandas",
    "matplotlib",
    "sklearn",
    "sympy",
    "ipywidgets",
    "PIL",
}
MODULES_WITH_SIDE_EFFECTS = {"this", "antigravity", "turtle", "tkinter", "idlelib", "__future__"}


class ExecutionMode(IntEnum):
    """How a test is run. Each test gets the strictest mode in which the solution scores best."""

    STRICT = 0
    TRUSTING = 1
    """In the judge, but with the student's operators, constants and working directory."""
    IN_PROCESS = 2
    """In the student process, as nbgrader runs it."""


@dataclass(frozen=True, eq=False)
class Plan:
    name: str
    notebooks: tuple[SourceNotebook, ...]
    support_files: dict[str, bytes]
    """Files that replace the student's copies."""
    editable_files: dict[str, bytes] = field(default_factory=dict)
    """The instructor's version of the files that students edit and submit."""
    limits: Limits = Limits()
    ignored_stderr: str = ""

    def find_preloadable_modules(self) -> list[str]:
        """Return the fork-safe modules that the assignment imports, for the zygote to preload."""
        cells = [cell for notebook in self.notebooks for cell in notebook.cells if cell.is_code]
        scripts = [
            t.decode(errors="replace") for n, t in self.support_files.items() if n.endswith(".py")
        ]
        cell_nodes = [node for cell in cells for node in parse_nodes(cell.cell["source"])]
        script_nodes = [node for script in scripts for node in try_parse_statements(script)]
        safe = FORK_SAFE_MODULES | (sys.stdlib_module_names - MODULES_WITH_SIDE_EFFECTS)
        imported = find_imported_modules([*cell_nodes, *script_nodes])
        modules = {module for module in imported if module.partition(".")[0] in safe}
        if "numpy" in modules:
            modules.add("numpy.random")
        local_modules = {
            name.partition("/")[0].removesuffix(".py")
            for name in self.support_files | self.editable_files
        }
        return sorted(module for module in modules if module.partition(".")[0] not in local_modules)


def compute_files_digest(files: dict[str, bytes]) -> str:
    digest = hashlib.sha256()
    for name, content in sorted(files.items()):
        digest.update(f"{name!a} {len(content)}\n".encode())
        digest.update(content)
    return digest.hexdigest()
