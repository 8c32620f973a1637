"""Matches submitted cells to source cells, and restores deleted or edited locked cells."""

from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from autograder.notebook.source import SourceCell, SourceNotebook
from autograder.notebook.submitted import SubmittedCell

MIN_SIMILARITY = 0.6


class AlignedCell(NamedTuple):
    """A cell of the graded notebook. `source` is None for a cell without a role."""

    source: SourceCell | None
    submitted: SubmittedCell | None

    @property
    def text(self) -> str:
        if self.source and (self.source.is_locked or self.submitted is None):
            return self.source.cell["source"]
        return self.submitted.source if self.submitted else ""

    @property
    def cell_type(self) -> str:
        if self.source:
            return self.source.cell["cell_type"]
        return self.submitted.cell_type if self.submitted else ""

    @property
    def attachments(self) -> dict[str, dict[str, str]] | None:
        if self.source and self.source.is_locked:
            return self.source.cell.get("attachments")
        return self.submitted.attachments if self.submitted else None

    @property
    def is_student_code(self) -> bool:
        """Whether the student added this cell, or changed one that has no role."""
        is_unchanged = self.submitted is not None and self.submitted.is_unchanged
        is_code = self.source is None and self.cell_type == "code"
        return is_code and bool(self.text.strip()) and not is_unchanged


@dataclass
class Alignment:
    cells: list[AlignedCell]
    match_ratio: float
    """The fraction of the source's non-solution cells that the notebook contains verbatim."""
    notes: list[str] = field(default_factory=list)

    @property
    def answers(self) -> dict[str, str]:
        """The text of edited solution cells by grade id, and of added code cells by text."""
        answers = {}
        for cell in self.cells:
            source, submitted = cell
            if submitted is None or not (text := _normalize_whitespace(submitted.source)):
                continue
            if cell.is_student_code:
                answers[text] = text
            elif (
                source
                and source.is_solution
                and text != _normalize_whitespace(source.released_text)
            ):
                answers[source.grade_id or ""] = text
        return answers


def _normalize_whitespace(text: str) -> str:
    return " ".join(text.split())


@lru_cache(maxsize=64)
def _index_source(notebook: SourceNotebook) -> tuple[dict[str, int], dict[str, int], list[str]]:
    cells = list(enumerate(notebook.cells))
    return (
        {cell.grade_id: i for i, cell in cells if cell.grade_id},
        {cell.cell["id"]: i for i, cell in cells if "id" in cell.cell},
        [_normalize_whitespace(cell.released_text) for cell in notebook.cells],
    )


def align_cells(notebook: SourceNotebook, cells: list[SubmittedCell]) -> Alignment:
    released_texts = _index_source(notebook)[2]
    normalized_texts = {
        cell.released_text: text for cell, text in zip(notebook.cells, released_texts, strict=True)
    }
    texts = [
        normalized_texts.get(cell.source) or _normalize_whitespace(cell.source) for cell in cells
    ]
    source_index: int | None
    matches: dict[int, int] = {}
    duplicates: set[int] = set()
    for source_index, cell_indices in _match_by_id(notebook, cells).items():
        unedited = [p for p in cell_indices if texts[p] == released_texts[source_index]]
        edited = [p for p in cell_indices if texts[p] != released_texts[source_index]]
        matches[source_index] = (
            edited + unedited if notebook.cells[source_index].is_solution else unedited + edited
        )[0]
        duplicates.update(p for p in unedited if p != matches[source_index])
    if len(matches) < len(notebook.cells):
        _match_by_text(notebook, cells, texts, matches, duplicates)

    source_indices = {cell_index: source_index for source_index, cell_index in matches.items()}
    ordered = []
    for cell_index, cell in enumerate(cells):
        source_index = source_indices.get(cell_index)
        if source_index is not None and notebook.cells[source_index].grade_id:
            ordered.append((source_index, cell))
        elif cell_index not in duplicates:
            is_unchanged = (
                source_index is not None and texts[cell_index] == released_texts[source_index]
            )
            ordered.append((-1, cell._replace(is_unchanged=is_unchanged)))

    fixed = [n for n, cell in enumerate(notebook.cells) if not cell.is_solution]
    present = set(texts)
    match_ratio = sum(released_texts[n] in present for n in fixed) / len(fixed) if fixed else 1
    missing = [c for n, c in enumerate(notebook.cells) if c.grade_id and n not in matches]
    return Alignment(
        _restore_missing_cells(notebook, ordered), match_ratio, _describe_missing_cells(missing)
    )


def _match_by_id(notebook: SourceNotebook, cells: list[SubmittedCell]) -> dict[int, list[int]]:
    """Map source indices to the indices of submitted cells with the same grade id or cell id."""
    by_grade_id, by_cell_id, _ = _index_source(notebook)
    candidates: dict[int, list[int]] = {}
    for cell_index, cell in enumerate(cells):
        source_index = by_grade_id.get(cell.grade_id)
        if source_index is not None:
            candidates.setdefault(source_index, []).append(cell_index)
    matched = {cell_index for cell_indices in candidates.values() for cell_index in cell_indices}
    for cell_index, cell in enumerate(cells):
        source_index = by_cell_id.get(cell.id)
        if (
            cell_index not in matched
            and source_index is not None
            and source_index not in candidates
        ):
            candidates[source_index] = [cell_index]
    return candidates


def _match_by_text(
    notebook: SourceNotebook,
    cells: list[SubmittedCell],
    texts: list[str],
    matches: dict[int, int],
    duplicates: set[int],
) -> None:
    """Match cells without metadata: by equal text, then by similarity between matched neighbors."""
    released_texts = _index_source(notebook)[2]
    matched = {*matches.values(), *duplicates}

    def find_gap(source_index: int) -> list[int]:
        before = [matches[n] for n in range(source_index) if n in matches]
        after = [matches[n] for n in range(source_index + 1, len(released_texts)) if n in matches]
        span = range(before[-1] + 1 if before else 0, after[0] if after else len(cells))
        cell_type = notebook.cells[source_index].cell["cell_type"]
        return [p for p in span if p not in matched and cells[p].cell_type == cell_type]

    def add_match(source_index: int, cell_index: int) -> None:
        matches[source_index] = cell_index
        matched.add(cell_index)

    fixed = [n for n, c in enumerate(notebook.cells) if not c.is_solution and n not in matches]
    for source_index in fixed:
        same = [
            p
            for p in range(len(cells))
            if p not in matched and texts[p] == released_texts[source_index]
        ]
        if same and released_texts[source_index]:
            add_match(source_index, next((p for p in find_gap(source_index) if p in same), same[0]))
    for source_index, source in enumerate(notebook.cells):
        if (
            source.is_solution
            and source_index not in matches
            and (candidates := find_gap(source_index))
        ):
            edited = [
                p for p in candidates if texts[p] and texts[p] != released_texts[source_index]
            ]
            unmatched = [
                n for n in range(source_index + 1, len(released_texts)) if n not in matches
            ]
            shares_gap = (
                bool(unmatched)
                and unmatched[0] == source_index + 1
                and notebook.cells[unmatched[0]].is_solution
            )
            similarity = {
                p: _compute_similarity(texts[p], released_texts[source_index])
                for p in edited or candidates
            }
            add_match(
                source_index,
                candidates[0] if shares_gap else max(similarity, key=similarity.__getitem__),
            )
    for source_index in fixed:
        if source_index not in matches and notebook.cells[source_index].is_test:
            for cell_index in find_gap(source_index):
                if (
                    _compute_similarity(texts[cell_index], released_texts[source_index])
                    > MIN_SIMILARITY
                ):
                    add_match(source_index, cell_index)
                    break


def _compute_similarity(first: str, second: str) -> float:
    return SequenceMatcher(None, first[:2000].split(), second[:2000].split()).ratio()


def _restore_missing_cells(
    notebook: SourceNotebook, ordered: list[tuple[int, SubmittedCell]]
) -> list[AlignedCell]:
    """Insert missing cells. Locked cells take the source's order; student cells keep theirs."""
    order = [source_index for source_index, _ in ordered if source_index >= 0]
    submitted = dict(ordered)
    layout: list[tuple[int, SubmittedCell | None]] = list(ordered)
    if order != sorted(order):
        layout = [(n, cell) for n, cell in ordered if n < 0 or notebook.cells[n].is_solution]
    present = {source_index for source_index, _ in layout}
    for source_index, source in enumerate(notebook.cells):
        if not source.grade_id or source_index in present:
            continue
        anchors = [(index, n) for index, (n, _) in enumerate(layout) if n >= 0]
        earliest = max((index + 1 for index, n in anchors if n < source_index), default=0)
        if source.is_test:
            index = min((index for index, _ in anchors if index >= earliest), default=len(layout))
        else:
            index = min([earliest, *(index for index, n in anchors if n > source_index)])
        layout.insert(index, (source_index, submitted.get(source_index)))
    return [AlignedCell(notebook.cells[n] if n >= 0 else None, cell) for n, cell in layout]


def _describe_missing_cells(missing: list[SourceCell]) -> list[str]:
    notes = []
    if any(cell.is_locked and cell.is_code for cell in missing):
        notes.append("Some of the assignment's own cells were missing, and were put back.")
    if answers := [cell.grade_id or "" for cell in missing if cell.is_solution]:
        notes.append(f"These answer cells were not found: {', '.join(answers)}.")
    return notes
