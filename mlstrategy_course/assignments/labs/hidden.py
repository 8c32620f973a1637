"""The files in a lab's `hidden/`, which are written out wherever its hidden tests name them."""

import re
import textwrap
from pathlib import Path

IMPORT = re.compile(r"^( *)from hidden\.(\w+) import [\w, ]+$", re.MULTILINE)
INCLUDE = re.compile(r'"@include ([\w.-]+)"')


def with_hidden_files(file: Path) -> str:
    """`from hidden.NAME import ...` becomes that module's code, and "@include NAME" a string."""

    def read(name: str) -> str:
        return (file.parent / "hidden" / name).read_text(encoding="utf-8")

    text = file.read_text(encoding="utf-8")
    # Repeated inside a function, `import numpy as np` would make np local to the whole of it.
    imported = {line for line in text.splitlines() if line.startswith("import ")}

    def module(mark: re.Match[str]) -> str:
        lines = [line for line in read(f"{mark[2]}.py").splitlines() if line not in imported]
        return textwrap.indent("\n".join(lines).strip(), mark[1])

    return INCLUDE.sub(lambda mark: f'"""{read(mark[1])}"""', IMPORT.sub(module, text))
