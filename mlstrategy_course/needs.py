"""What some code needs in order to run where this package is not installed."""

import ast
import re
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from IPython.core.inputtransformer2 import TransformerManager

import mlstrategy

LIBRARY = Path(mlstrategy.__file__).parent
DISTRIBUTIONS = {
    "PIL": "pillow",
    "backports": "backports-zstd",
    "charset_normalizer": "charset-normalizer",
    "dateutil": "python-dateutil",
    "python_calamine": "python-calamine",
    "sklearn": "scikit-learn",
}
SMALL_DATA_BYTES = 50_000

Module = tuple[str, ...]


@dataclass
class Needs:
    paths: set[Path]
    """The library's modules and data."""
    packages: set[str]
    """The other packages, by the names under which they are imported."""

    def files(self) -> dict[str, bytes]:
        return {p.relative_to(LIBRARY.parent).as_posix(): p.read_bytes() for p in self.paths}

    def requirements(self) -> str:
        names = {"jupyterlab", *(DISTRIBUTIONS.get(name, name.lower()) for name in self.packages)}
        lines = metadata.requires("mlstrategy") or []
        declared = {re.split(r"[^\w-]", line)[0].lower(): line for line in lines}
        return "".join(f"{declared.get(name, name)}\n" for name in sorted(names))


def needs_of(code: Iterable[str]) -> Needs:
    """Follows the imports through the library. Large data comes only if a string names it."""
    modules: set[Path] = set()
    packages: set[str] = set()
    strings: set[str] = set()
    unread: list[tuple[str | bytes, Module]] = [(_as_python(text), ()) for text in code]
    while unread:
        text, package = unread.pop()
        nodes = list(ast.walk(ast.parse(text)))
        strings.update(
            n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)
        )
        for module in (module for node in nodes for module in _used_by(node, package)):
            packages.add(module[0])
            for file in _library_files(module) - modules:
                modules.add(file)
                unread.append((file.read_bytes(), file.parent.relative_to(LIBRARY.parent).parts))
    data = {
        file
        for folder in {module.parent for module in modules} - {LIBRARY}
        for file in folder.rglob("*")
        if file.is_file() and "__pycache__" not in file.parts
        if strings & {file.name, file.stem}
        or (file.suffix != ".py" and file.stat().st_size < SMALL_DATA_BYTES)
    }
    return Needs(modules | data, packages - {LIBRARY.name, *sys.stdlib_module_names})


def _as_python(cell: str) -> str:
    try:
        ast.parse(cell)
    except SyntaxError:
        return TransformerManager().transform_cell(cell)
    return cell


def _used_by(node: ast.AST, package: Module) -> Iterator[Module]:
    match node:
        case ast.Import(names):
            yield from (tuple(alias.name.split(".")) for alias in names)
        case ast.ImportFrom(module, names, level):
            base = package[: len(package) + 1 - level] if level else ()
            base += tuple(module.split(".")) if module else ()
            yield from ((*base, alias.name) for alias in names)
        case ast.Call(ast.Name("distribution" | "files"), [ast.Constant(str(name))]):
            yield tuple(name.split("."))  # A package that is read for its data.


def _library_files(module: Module) -> set[Path]:
    if module[0] != LIBRARY.name:
        return set()
    stems = [LIBRARY.parent.joinpath(*module[:depth]) for depth in range(1, len(module) + 1)]
    candidates = (
        file for stem in stems for file in (stem / "__init__.py", stem.with_suffix(".py"))
    )
    return {file for file in candidates if file.is_file()}
