"""Static analysis of notebook code: the names that it binds, reads and imports."""

import ast
import re
import symtable
import threading
import warnings
from collections.abc import Iterable
from contextlib import suppress

IDENTIFIER = re.compile(r"[^\W\d]\w*")
MAGIC_LINE = re.compile(r"^([ \t]*)[%!].*$", re.MULTILINE)
FUNCTION_NODES = (ast.FunctionDef, ast.AsyncFunctionDef)
IMPORT_NODES = (ast.Import, ast.ImportFrom)
PARSE_ERRORS = (SyntaxError, ValueError, RecursionError, MemoryError)
COMPILER_LOCK = threading.RLock()
"""Python 3.11's `ast` module and the warning filters are not thread-safe."""


def parse_statements(source: str) -> list[ast.stmt]:
    with COMPILER_LOCK, warnings.catch_warnings(action="ignore"):
        return ast.parse(source).body


def try_parse_statements(source: str) -> list[ast.stmt]:
    """Parse the top-level statements, with magics as `pass`. Return [] on a syntax error."""
    for text in (source, MAGIC_LINE.sub(r"\1pass", source)):
        with suppress(*PARSE_ERRORS):
            return parse_statements(text)
    return []


def parse_nodes(source: str) -> list[ast.AST]:
    return [node for statement in try_parse_statements(source) for node in ast.walk(statement)]


def find_bound_names(nodes: Iterable[ast.AST]) -> set[str]:
    """Return the global names that the top-level statements `nodes` assign or delete."""
    names = set()
    for node in nodes:
        if isinstance(node, (*FUNCTION_NODES, ast.ClassDef)):
            names.add(node.name)
            names.update(n for g in ast.walk(node) if isinstance(g, ast.Global) for n in g.names)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif not isinstance(node, (ast.comprehension, ast.Lambda)):
            names |= find_bound_names(ast.iter_child_nodes(node))
    return names


def find_identifiers(source: str) -> set[str]:
    return set(IDENTIFIER.findall(source))


def find_read_globals(source: str) -> set[str]:
    """Return the globals that `source` reads, or all its identifiers if it cannot be parsed."""
    try:
        pending_scopes = [symtable.symtable(source, "<cell>", "exec")]
    except PARSE_ERRORS:
        return find_identifiers(source)
    names = set()
    while pending_scopes:
        scope = pending_scopes.pop()
        names |= {s.get_name() for s in scope.get_symbols() if s.is_global() and s.is_referenced()}
        pending_scopes += scope.get_children()
    return names


def find_imported_modules(nodes: Iterable[ast.AST]) -> set[str]:
    modules: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.Import):
            modules.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            modules.add(node.module)
    return modules


def find_literal_assignments(source: str) -> frozenset[str] | None:
    """Return the names that `source` assigns literals to, or None if it does anything else."""
    try:
        body = parse_statements(source)
    except PARSE_ERRORS:
        return None
    targets = [target for statement in body for target in getattr(statement, "targets", [None])]
    assigns_only_names = all(isinstance(target, ast.Name) for target in targets)
    return (
        frozenset(find_bound_names(body))
        if assigns_only_names and all(map(is_literal_assignment, body))
        else None
    )


def is_literal_assignment(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.Assign | ast.AnnAssign) or statement.value is None:
        return False
    try:
        ast.literal_eval(statement.value)
    except (ValueError, TypeError):
        return False
    return True
