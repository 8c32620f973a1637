"""The files that stand beside a lab's notebook, so that it runs without this package."""

import shutil
from pathlib import Path
from typing import Any

from mlstrategy_course.assignments.labs.hidden import with_hidden_files
from mlstrategy_course.needs import needs_of

CHECKS = Path(__file__).with_name("labcheck.py")


def write_support(lab_source: Path, folder: Path) -> None:
    """Write the check helpers, the lab's own files, the library that it imports, and its needs."""
    handout = [CHECKS, *filter(Path.is_file, lab_source.parent.glob("handout/*"))]
    for file in handout:
        shutil.copyfile(file, folder / file.name)
    if (recipe := lab_source.with_name("prepare.py")).exists():
        defined: dict[str, Any] = {"__name__": recipe.stem}
        exec(compile(with_hidden_files(recipe), recipe, "exec"), defined)
        defined["prepare"](folder)
    modules = [file for file in handout if file.suffix == ".py"]
    needs = needs_of(map(with_hidden_files, [lab_source, *modules]))
    needs.packages -= {file.stem for file in modules}
    for name, content in needs.files().items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    (folder / "requirements.txt").write_text(needs.requirements(), encoding="utf-8")
