"""Recovers code and answers that a student wrote in the wrong cell."""

import ast
from collections.abc import Sequence

from autograder.engine.submission.alignment import AlignedCell
from autograder.notebook.source import SourceCell
from autograder.notebook.static_analysis import IMPORT_NODES, find_bound_names, try_parse_statements
from autograder.notebook.submitted import SubmittedCell

NEARBY_LABEL = "Written in a cell nearby:"


def preserve_added_code(cells: list[AlignedCell]) -> list[AlignedCell]:
    """Move the imports and definitions that were added to a locked cell into a new cell."""
    result = []
    for cell in cells:
        source, submitted = cell
        added = []
        is_locked_code = source and source.is_locked and source.is_code
        if source and is_locked_code and submitted and submitted.source != source.released_text:
            others = [other for other in cells if other is not cell and other.cell_type == "code"]
            if text := _extract_added_code(source, submitted.source, others):
                added = [AlignedCell(None, SubmittedCell("code", text))]
        result += [*added, cell] if source and source.is_test else [cell, *added]
    return result


def _extract_added_code(source: SourceCell, submitted_text: str, others: list[AlignedCell]) -> str:
    """Return the added statements that bind only new names, so locked definitions stay intact."""
    locked_names = find_bound_names(try_parse_statements(source.cell["source"])) - {"*"}
    released_dumps = {
        ast.dump(statement) for statement in try_parse_statements(source.released_text)
    }
    added = [s for s in try_parse_statements(submitted_text) if ast.dump(s) not in released_dumps]
    imports = [
        s for s in added if isinstance(s, IMPORT_NODES) and find_bound_names([s]) - locked_names
    ]
    definitions = [s for s in added if not isinstance(s, IMPORT_NODES) and find_bound_names([s])]
    if source.is_test or not definitions:
        return _unparse_statements(imports)
    reserved_names = locked_names | find_bound_names(
        s for other in others for s in try_parse_statements(other.text)
    )
    return _unparse_statements(
        [
            s
            for s in added
            if s in imports or (s in definitions and not find_bound_names([s]) & reserved_names)
        ]
    )


def _unparse_statements(statements: Sequence[ast.stmt]) -> str:
    try:
        return "\n".join(map(ast.unparse, statements))
    except RecursionError:
        return ""


def find_nearby_answer(cells: list[AlignedCell], index: int) -> str:
    """Return the text to append to the unedited, manually graded answer at `index`.

    This is the student's text between the answer and the next cell with a role, or else in the cell
    directly above.
    """
    below = []
    for cell in cells[index + 1 :]:
        below.append(_extract_student_text(cell))
        if cell.source:
            break
    above = _extract_student_text(cells[index - 1]) if index else ""
    if not (text := "\n\n".join(filter(None, below)) or above):
        return ""
    if cells[index].cell_type == "code":
        return "\n\n" + "\n".join(f"# {line}" for line in [NEARBY_LABEL, *text.splitlines()])
    return f"\n\n*{NEARBY_LABEL}*\n\n{text}"


def _extract_student_text(cell: AlignedCell) -> str:
    source, submitted = cell
    if submitted is None or submitted.is_unchanged:
        return ""
    text = submitted.source.strip()
    if source is None:
        return f"```\n{text}\n```" if text and submitted.cell_type == "code" else text
    prompt = source.released_text.strip()
    extends_prompt = source.is_locked and not source.is_code and text.startswith(prompt)
    return text.removeprefix(prompt).strip() if extends_prompt else ""
