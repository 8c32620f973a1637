"""Run a chapter's code cells, and keep the outputs until the code or the library changes."""

import ast
import hashlib
import json
import os
import re
import sys
import tempfile
from dataclasses import asdict, dataclass, field
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient

import mlstrategy

LIBRARY = Path(mlstrategy.__file__).parent
CACHE_FOLDER = Path("_build", "executed")
CELL_TIMEOUT_SECONDS = 600

_ENVIRONMENT = {
    "MLSTRATEGY_FRAMES": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}
# Deprecation warnings are recorded apart from stderr, so that a build can choose to allow them.
_DEPRECATIONS_CELL = """\
import warnings as _warnings
_deprecations = []
def _record_deprecation(message, category, filename, lineno, *rest, _show=_warnings.showwarning):
    if issubclass(category, (DeprecationWarning, FutureWarning)) or "Deprec" in category.__name__:
        _deprecations.append(_warnings.formatwarning(message, category, filename, lineno))
    else:
        _show(message, category, filename, lineno, *rest)
_warnings.showwarning = _record_deprecation
_warnings.filterwarnings("default", category=DeprecationWarning, module="mlstrategy")"""
_CONTROLS_CELL = """\
import sys as _sys
if "mlstrategy.widgets" in _sys.modules:
    _sys.modules["mlstrategy.widgets.frames"].check_controls()"""
_CLOSING_CELL = """\
import os as _os, sys as _sys
sum(_os.times()[:4]), sorted(set(_deprecations)), [
    module.__file__ for name, module in list(_sys.modules.items())
    if name.split(".")[0] == "mlstrategy" and module.__file__
]"""

_LAST_CELLS = (_CONTROLS_CELL, _CLOSING_CELL)

Outputs = list[dict[str, Any]]


@dataclass(frozen=True)
class Run:
    outputs: list[Outputs]
    cpu_seconds: float
    library: dict[str, str]
    """The digest of each library file that the chapter used."""
    afterwards: Outputs = field(default_factory=list)
    """From moving each figure's controls after the last cell."""
    deprecations: list[str] = field(default_factory=list)
    """Formatted deprecation warnings. They appear in neither `outputs` nor `warnings`."""

    @property
    def tracebacks(self) -> list[str]:
        return [
            re.sub(r"\x1b\[[\d;]*m", "", "\n".join(output["traceback"]))
            for output in chain(*self.outputs, self.afterwards)
            if output["output_type"] == "error"
        ]

    @property
    def warnings(self) -> list[str]:
        outputs = chain(*self.outputs, self.afterwards)
        return [output["text"] for output in outputs if output.get("name") == "stderr"]


def execute(sources: list[str], folder: Path, environment: dict[str, str] | None = None) -> Run:
    """Run every cell in a fresh kernel in `folder`, even after one has failed."""
    library = _library_digests()
    cells = list(map(nbformat.v4.new_code_cell, [_DEPRECATIONS_CELL, *sources, *_LAST_CELLS]))
    with tempfile.TemporaryDirectory() as sockets:
        NotebookClient(
            nbformat.v4.new_notebook(cells=cells),
            km=_kernel(Path(sockets)),
            timeout=CELL_TIMEOUT_SECONDS,
            startup_timeout=CELL_TIMEOUT_SECONDS,
            allow_errors=True,
        ).execute(cwd=folder, env=os.environ | _ENVIRONMENT | (environment or {}), cleanup_kc=True)
    cpu_seconds, deprecations, modules = ast.literal_eval(cells[-1].outputs[-1].data["text/plain"])
    imported = {Path(module).relative_to(LIBRARY).as_posix() for module in modules}
    packages = {Path(name).parent for name in imported}
    data = {n for n in library if not n.endswith(".py") and Path(n).parent in packages}
    used = {name: library[name] for name in library if name in imported | data}
    _, *outputs, of_controls, _ = (cell.outputs for cell in cells)
    return Run(outputs, cpu_seconds, used, of_controls, deprecations)


def _kernel(sockets: Path) -> AsyncKernelManager:
    # With no folders to search, "python3" is this interpreter, whatever else is installed.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    if sys.platform != "win32":  # kernels that start together can race for a TCP port
        manager.transport, manager.ip = "ipc", str(sockets / "kernel")
    return manager


def _library_digests() -> dict[str, str]:
    return {
        path.relative_to(LIBRARY).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in library_files()
    }


def library_files() -> list[Path]:
    return sorted(
        path for path in LIBRARY.rglob("*") if path.is_file() and "__pycache__" not in path.parts
    )


class Cache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def path(self, sources: list[str]) -> Path:
        versions = [version(name) for name in ("numpy", "matplotlib", "scikit-learn")]
        key = hashlib.sha256(json.dumps([sources, versions]).encode()).hexdigest()
        return self.folder / f"{key[:24]}.json"

    def load(self, sources: list[str]) -> Run:
        return Run(**json.loads(self.path(sources).read_bytes()))

    def is_current(self, sources: list[str]) -> bool:
        if not self.path(sources).exists():
            return False
        return self.load(sources).library.items() <= _library_digests().items()

    def store(self, sources: list[str], run: Run) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=self.folder, delete=False) as file:
            json.dump(asdict(run), file)
        Path(file.name).replace(self.path(sources))
