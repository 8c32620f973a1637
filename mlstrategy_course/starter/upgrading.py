"""Brings a course folder's chapters and assignments up to the installed version."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from enum import Enum
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder import (
    ChangeDecision,
    Course,
    generate_assignment,
    is_distributed,
    open_transaction,
    snapshot_source,
)
from autograder.config import CONFIG_FILENAME
from autograder.notebook.cells import get_grade_id, is_graded
from autograder.notebook.parsing import parse_notebook
from mlstrategy_course import sources
from mlstrategy_course.assignments.catalog import assignments
from mlstrategy_course.starter.installed import Files, Installed, State, files_in
from mlstrategy_course.starter.root_files import with_additions

CONFIG_TEMPLATE = Path(__file__).with_name(f"{CONFIG_FILENAME}.txt")
NEWER = "newer"


class Outcome(Enum):
    ADDED = "Added"
    UPDATED = "Updated"
    MERGED = "Kept as you edited them, with what this version needs added"
    EDITED = "Left alone, as you have edited them"
    HELD = "Left alone, as students may hold them"
    MARKED = "Left alone, as work is in on a question that the new version drops"
    DELETED = "Left out, as you have deleted them"


class Upgrade:
    def __init__(self, course: Course, installed: Installed) -> None:
        self.course, self.installed = course, installed
        self.outcomes: dict[Outcome, list[str]] = defaultdict(list)
        self.notices: list[str] = []

    def run(self, names: Iterable[str], asked_for: Collection[str] = ()) -> None:
        """Of the assignments `names`, those `asked_for` change even if students hold them."""
        with open_transaction(self.course) as self.installed.writer:
            self._update_items(names, asked_for)
            self.installed.save()

    def _update_items(self, names: Iterable[str], asked_for: Collection[str]) -> None:
        for path, content in _single_files().items():
            self._file(path, content)
        catalog = assignments()
        for name in names:
            source = self.course.get_directory("source", name)
            item = source.relative_to(self.course.root).as_posix()
            with TemporaryDirectory() as scratch:
                catalog[name].write_source(Path(scratch), self.installed.course_key)
                self._assignment(name, item, files_in(Path(scratch), item), name in asked_for)

    def _file(self, path: str, content: bytes) -> None:
        files = {path: content}
        state = self.installed.state(path, files)
        if state in (State.NEW, State.OUTDATED):
            self.installed.write(path, files)
            self._record(path, path, files, state)
        elif state is State.EDITED and self._merge(path, content):
            self._leave(path, files, Outcome.MERGED)
        elif state is not State.CURRENT:
            self._leave(path, files, Outcome[state.name])

    def _merge(self, path: str, content: bytes) -> bool:
        if path not in sources.ROOT_FILES:
            return False
        file = self.course.root / path
        theirs = file.read_text(encoding="utf-8")
        merged = with_additions(path, theirs, content.decode(), self.installed.digests)
        if merged != theirs:
            self.installed.writer.write(file, merged.encode())
        return merged != theirs

    def _assignment(self, name: str, item: str, files: Files, asked_for: bool) -> None:
        state = self.installed.state(item, files)
        if state is State.CURRENT:
            return
        if state is State.EDITED or (state is State.DELETED and not asked_for):
            return self._leave(name, files, Outcome[state.name])
        if state is State.OUTDATED:
            if self.course.list_student_ids("submitted", name) and self._drops_a_question(
                item, files
            ):
                return self._leave(name, files, Outcome.MARKED)
            if not asked_for and self._may_be_held(name):
                return self._leave(name, files, Outcome.HELD)
            snapshot_source(self.course, name)
        self.installed.write(item, files)
        # In a new edition of the course, a question that has changed is another question.
        summary = generate_assignment(self.course, name, {"*": ChangeDecision.REPLACED})
        self.notices += [f"{name}: {line}" for line in summary.describe() if asked_for]
        self._record(name, item, files, state)

    def _may_be_held(self, name: str) -> bool:
        on_the_site = self.course.root / "_build" / "html" / sources.LAB_DOWNLOADS / f"{name}.zip"
        return on_the_site.exists() or is_distributed(self.course, name)

    def _drops_a_question(self, item: str, files: Files) -> bool:
        """It would count for no one, and so change grades that may have been given out."""
        return bool(_questions(files_in(self.course.root / item, item)) - _questions(files))

    def _record(self, name: str, item: str, files: Files, state: State) -> None:
        self.installed.record(item, files)
        self.outcomes[Outcome.UPDATED if state is State.OUTDATED else Outcome.ADDED].append(name)
        self.installed.writer.remove(self.course.root / NEWER / item)

    def _leave(self, name: str, files: Files, outcome: Outcome) -> None:
        self.outcomes[outcome].append(name)
        for path, content in files.items():
            self.installed.writer.write(self.course.root / NEWER / path, content)


def _questions(files: Files) -> set[str]:
    notebooks = (
        text for path, text in files.items() if path.endswith(".ipynb") and "/." not in path
    )
    cells = (cell for notebook in notebooks for cell in parse_notebook(notebook)["cells"])
    return {get_grade_id(cell) for cell in cells if is_graded(cell)}


def _single_files() -> Files:
    """The contents come first: they learn which chapters are new before those are recorded."""
    return {
        **{name: (sources.ROOT / name).read_bytes() for name in sources.ROOT_FILES},
        CONFIG_FILENAME: CONFIG_TEMPLATE.read_bytes(),
        **files_in(sources.BOOK, "book"),
        **files_in(sources.EXERCISES / "discussion", "discussion"),
    }
