"""Compiles an aligned notebook into the steps that the judge executes."""

import ast
import marshal
import re
import warnings
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from autograder.engine.plan import ExecutionMode
from autograder.engine.steps import NameSets, RunCell, RunTest, Statement, Step, TrustedDefinition
from autograder.engine.submission.alignment import AlignedCell
from autograder.engine.submission.in_process_detection import requires_student_process
from autograder.notebook.source import SourceCell, SourceNotebook
from autograder.notebook.static_analysis import (
    COMPILER_LOCK,
    FUNCTION_NODES,
    IMPORT_NODES,
    find_bound_names,
    find_identifiers,
    find_literal_assignments,
    find_read_globals,
    is_literal_assignment,
    parse_statements,
    try_parse_statements,
)

DEFINITION_NODES = (*IMPORT_NODES, *FUNCTION_NODES)
DYNAMIC_NAME_ACCESS = re.compile(
    r"import \*|__main__|%(run|reset|store)|\b(globals|locals|vars|dir)\("
)


class Script(NamedTuple):
    steps: dict[int, Step]
    """By cell index, in execution order."""
    name_sets: NameSets
    id_variable: str | None
    code_cell_count: int
    setup_step_count: int
    """The number of leading steps that run only the assignment's unmodified code."""


class SourceAnalysis:
    """The static analysis of one source notebook, computed once for all submissions."""

    def __init__(self, notebook: SourceNotebook) -> None:
        code = [cell for cell in notebook.cells if cell.is_code and not cell.is_test]
        executed = [cell for cell in code if not cell.is_show_only]
        trusted_by_cell = {id(cell): _find_trusted_statements(cell) for cell in executed}
        provided = {ast.dump(s) for statements in trusted_by_cell.values() for s in statements}
        all_statements = [s for cell in executed for s in try_parse_statements(cell.solution_text)]
        solution_statements = [s for s in all_statements if ast.dump(s) not in provided]
        self.solution_names = find_bound_names(solution_statements)
        self.solution_functions = {
            s.name for s in solution_statements if isinstance(s, FUNCTION_NODES)
        }
        self.trusted_definitions = {
            key: self._compile_definitions(statements)
            for key, statements in trusted_by_cell.items()
        }
        self.show_only_names = {
            id(cell): find_bound_names(try_parse_statements(cell.released_text))
            - find_bound_names(all_statements)
            for cell in code
            if cell.is_show_only
        }
        self.fixed_texts = {cell.released_text for cell in code if not cell.is_solution}
        self.fixed_identifiers = find_identifiers(
            "\n".join(text for text in self.fixed_texts if find_literal_assignments(text) is None)
        )
        self.tests = {test.grade_id: _compile_test(test) for test in notebook.tests}
        solution_code = [
            s for c in notebook.cells if c.is_code for s in try_parse_statements(c.solution_text)
        ]
        modules = find_bound_names(s for s in solution_code if isinstance(s, ast.Import))
        self.in_process_tests = {
            test.grade_id
            for test in notebook.tests
            if requires_student_process(test.cell["source"], modules)
        }

    def _compile_definitions(self, statements: list[ast.stmt]) -> list[TrustedDefinition]:
        return [
            TrustedDefinition(
                name,
                _compile_tree(ast.Module([statement], []), "<assignment>"),
                is_literal_assignment(statement),
            )
            for statement in statements
            for name in find_bound_names([statement]) - self.solution_names
        ]


_analyze_cached = lru_cache(maxsize=64)(SourceAnalysis)


def analyze_source(notebook: SourceNotebook) -> SourceAnalysis:
    with COMPILER_LOCK:
        return _analyze_cached(notebook)


def _find_trusted_statements(cell: SourceCell) -> list[ast.stmt]:
    """Return the statements that the judge executes itself, so students cannot override them."""
    return [
        statement
        for statement in try_parse_statements(cell.released_text)
        if isinstance(statement, IMPORT_NODES)
        or (
            cell.is_locked
            and (isinstance(statement, FUNCTION_NODES) or is_literal_assignment(statement))
        )
    ]


def _compile_tree(tree: ast.Module | ast.Expression, filename: str) -> bytes:
    mode = "eval" if isinstance(tree, ast.Expression) else "exec"
    with warnings.catch_warnings(action="ignore"):
        return marshal.dumps(compile(tree, filename, mode, dont_inherit=True))


def _compile_test(test: SourceCell) -> list[tuple[Statement, set[str]]]:
    """Compile each statement of `test`, and pair it with the names that it binds."""
    text, filename = test.cell["source"], f"<test {test.grade_id}>"
    compiled = []
    try:
        body = parse_statements(text)
        for statement in body:
            lines = range(statement.lineno, (statement.end_lineno or 0) + 1)
            is_hidden = not test.hidden_lines.isdisjoint(lines)
            tree: ast.Module | ast.Expression = ast.Module([statement], [])
            is_suppressed = text.rstrip().endswith(";")
            if statement is body[-1] and isinstance(statement, ast.Expr) and not is_suppressed:
                tree = ast.Expression(statement.value)
            is_shared = isinstance(statement, DEFINITION_NODES) and not is_hidden
            definition = ast.unparse(statement) if is_shared else ""
            compiled.append(
                (
                    Statement(_compile_tree(tree, filename), is_hidden, definition),
                    find_bound_names([statement]),
                )
            )
    except SyntaxError:
        # For example, a magic. The solution then fails in the judge, so calibration selects
        # IN_PROCESS.
        return [
            (Statement(_compile_tree(ast.parse("raise SyntaxError"), filename), True, ""), set())
        ]
    return compiled


def build_script(
    notebook: SourceNotebook,
    cells: list[AlignedCell],
    modes: Mapping[str, ExecutionMode],
    *,
    run_show_only: bool,
    detect_aliasing: bool,
) -> Script:
    analysis = analyze_source(notebook)
    code = {
        index: aligned.source.released_text
        if aligned.source and aligned.source.is_locked
        else aligned.text
        for index, aligned in enumerate(cells)
        if aligned.cell_type == "code" and _should_run(aligned)
    }
    if not run_show_only:
        code = _drop_unused_show_only(code, cells, analysis)
    student_identifiers = find_identifiers("\n".join(code.values()))

    steps: dict[int, Step] = {index: RunCell(text) for index, text in code.items()}
    always_shared = set(analysis.solution_functions)
    for index, (source, _) in enumerate(cells):
        if source is None or not source.is_test:
            continue
        mode = modes.get(source.grade_id or "", ExecutionMode.STRICT)
        if mode is ExecutionMode.IN_PROCESS:
            steps[index] = RunCell(source.cell["source"])
            always_shared |= find_read_globals(source.cell["source"])
            continue
        statements = [
            statement
            if bound_names & (student_identifiers | {"*"})
            else statement._replace(definition="")
            for statement, bound_names in analysis.tests[source.grade_id]
        ]
        filename, trusting = f"<test {source.grade_id}>", mode is ExecutionMode.TRUSTING
        steps[index] = RunTest(
            filename, source.cell["source"], statements, trusting, detect_aliasing
        )
    _attach_trusted_definitions(steps, notebook, cells, analysis)
    setup_indices = _find_setup_indices(steps, code, analysis)
    return Script(
        {index: steps[index] for index in [*setup_indices, *sorted(steps.keys() - setup_indices)]},
        NameSets(list(analysis.solution_names), list(student_identifiers), list(always_shared)),
        notebook.id_variable,
        sum(cell.is_code for cell in notebook.cells),
        len(setup_indices),
    )


def _find_setup_indices(
    steps: dict[int, Step], code: dict[int, str], analysis: SourceAnalysis
) -> list[int]:
    """Return the indices of the leading cells that are identical to the assignment's.

    A cell among them that only assigns literals which they never read, such as the student's name,
    is deferred until after them.
    """
    setup_indices: list[int] = []
    deferred: set[str] = set()
    for index in sorted(steps):
        if (text := code.get(index)) is None:
            break
        literals = find_literal_assignments(text)
        if literals is not None and literals.isdisjoint(analysis.fixed_identifiers):
            deferred |= literals
        elif text not in analysis.fixed_texts or (
            deferred and (deferred & find_identifiers(text) or DYNAMIC_NAME_ACCESS.search(text))
        ):
            break
        else:
            setup_indices.append(index)
    return setup_indices


def _should_run(aligned: AlignedCell) -> bool:
    source, submitted = aligned
    if source is None:
        return submitted is not None and not submitted.is_skipped
    return not (source.is_test or source.is_skipped or (source.is_solution and submitted is None))


def _drop_unused_show_only(
    code: dict[int, str], cells: list[AlignedCell], analysis: SourceAnalysis
) -> dict[int, str]:
    """Drop the show-only cells after the last one that defines a name which other cells read."""
    names_by_index = {
        index: analysis.show_only_names[key]
        for index in code
        if (key := id(cells[index].source)) in analysis.show_only_names
    }
    provided = set().union(*names_by_index.values())
    used: set[str] = set()
    for index, text in code.items():
        if index not in names_by_index and not provided.isdisjoint(find_identifiers(text)):
            used |= find_read_globals(text)
    last_needed = max(
        (index for index, defined in names_by_index.items() if defined & used), default=-1
    )
    return {
        index: text
        for index, text in code.items()
        if index not in names_by_index or index <= last_needed
    }


def _attach_trusted_definitions(
    steps: dict[int, Step],
    notebook: SourceNotebook,
    cells: list[AlignedCell],
    analysis: SourceAnalysis,
) -> None:
    """Attach to each test step the trusted definitions of the source cells above it."""
    cell_indices = {id(aligned.source): index for index, aligned in enumerate(cells)}
    deferred: list[TrustedDefinition] = []
    for source in notebook.cells:
        deferred += analysis.trusted_definitions.get(id(source), ())
        if source.is_test:
            index = cell_indices[id(source)]
            steps[index], deferred = steps[index]._replace(trusted_definitions=deferred), []
