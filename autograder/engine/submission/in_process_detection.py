"""Detects tests that must run in process, because a wrong solution would pass in the judge."""

import ast
import re

from autograder.notebook.static_analysis import parse_nodes


def requires_student_process(source: str, modules: set[str]) -> bool:
    nodes = parse_nodes(source)
    return (
        _patches_library(nodes, modules)
        or _records_warnings(nodes)
        or _compares_result_identity(nodes)
    )


def _patches_library(nodes: list[ast.AST], modules: set[str]) -> bool:
    """A patch in the judge does not affect the student process, so the test would be vacuous."""
    for node in nodes:
        if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load):
            target = ast.unparse(node)
            if target.partition(".")[0] in modules and target != "sys.stdout":
                return True
        if isinstance(node, ast.Call) and node.args:
            is_patch = re.search(r"\bpatch(\.object)?$", ast.unparse(node.func))
            if is_patch and not re.match(r"'(__main__\.|sys\.stdout)", ast.unparse(node.args[0])):
                return True
    return False


def _records_warnings(nodes: list[ast.AST]) -> bool:
    """Student warnings never reach the judge, so an assertion of no warnings would pass."""
    code = "\n".join(ast.unparse(node) for node in nodes if isinstance(node, ast.Call))
    return bool(
        re.search(r"catch_warnings\(record=True|(filter|warnings)\((action=)?'error'", code)
    )


def _compares_result_identity(nodes: list[ast.AST]) -> bool:
    """Results are passed by value, so `f() is not f()` is always true in the judge."""
    values: dict[str, ast.expr] = {}
    for node in (node for node in nodes if isinstance(node, ast.Assign)):
        sides = (getattr(side, "elts", [side]) for side in (node.targets[0], node.value))
        values |= {ast.unparse(name): value for name, value in zip(*sides, strict=False)}

    def get_callee(operand: ast.expr) -> str | None:
        value = values.get(ast.unparse(operand), operand)
        return ast.unparse(value.func) if isinstance(value, ast.Call) else None

    return any(
        get_callee(node.left) and get_callee(node.left) == get_callee(node.comparators[0])
        for node in nodes
        if isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.IsNot)
    )
