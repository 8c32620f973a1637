"""Where the course's content is, and how the book's sources are copied into a course."""

import shutil
from pathlib import Path

PACKAGE = Path(__file__).parent
# A wheel carries the content inside this package. In a checkout it stands beside it.
ROOT = PACKAGE / "content" if (PACKAGE / "content").is_dir() else PACKAGE.parent
BOOK = ROOT / "book"
EXERCISES = ROOT / "exercises"
ROOT_FILES = ("_config.yml", "_toc.yml", "package.json")
LAB_DOWNLOADS = "_downloads/labs"  # in the built site
# The grader hides these from students' code.
SECRET_PATHS = (EXERCISES, PACKAGE)


def copy_to(folder: Path, book: Path = BOOK, root: Path = ROOT) -> None:
    """Make `folder` a place where `jupyter-book build .` works. Files already there are kept."""
    copies = {root / name: folder / name for name in ROOT_FILES}
    for file in filter(Path.is_file, book.rglob("*")):
        copies[file] = folder / "book" / file.relative_to(book)
    for file, copy in copies.items():
        if not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
