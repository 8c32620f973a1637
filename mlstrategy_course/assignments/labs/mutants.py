"""Small wrong edits of a model solution, each of the kind that a student might make."""

import ast
import copy
from collections.abc import Iterator
from typing import NamedTuple

from mlstrategy_course.assignments.labs.attempts import SOLUTION

OPERATORS: dict[type, list[type]] = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.FloorDiv: [ast.Div],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
    ast.Eq: [ast.NotEq],
    ast.NotEq: [ast.Eq],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
}
CONFUSED = [
    {"min", "max"},
    {"minimum", "maximum"},
    {"argmin", "argmax"},
    {"any", "all"},
    {"sum", "mean"},
    {"mean", "median"},
    {"std", "var"},
    {"ceil", "floor", "round"},
    {"zeros", "ones"},
]
CONTEXT = 16  # characters around an edit, at least, so that its name tells it from the others


class Mutant(NamedTuple):
    name: str  # "before => after"
    source: str


def mutants(cell: str) -> list[Mutant]:
    """Each version of a solution cell that differs by one edit inside its solution region."""
    [region] = SOLUTION.finditer(cell)
    lines = range(cell.count("\n", 0, region.start()) + 1, cell.count("\n", 0, region.end()) + 1)
    tree = ast.parse(cell)
    parents = {child: node for node in ast.walk(tree) for child in ast.iter_child_nodes(node)}
    function = next(node for node in tree.body if isinstance(node, ast.FunctionDef))
    found = {ast.unparse(tree): ""}
    for node in list(ast.walk(tree)):
        if getattr(node, "lineno", 0) not in lines or _makes_no_difference(node, parents[node]):
            continue
        around = node
        while len(ast.unparse(around)) < CONTEXT and not isinstance(around, ast.stmt):
            around = parents[around]
        for edit in _edits(node, function.args.args):
            before, after = ast.unparse(around), _with(around, node, edit)
            found.setdefault(_with(tree, node, edit), f"{_head(before)} => {_head(after)}")
    return [Mutant(name, source) for source, name in found.items() if name]


def _makes_no_difference(node: ast.AST, parent: ast.AST) -> bool:
    """Arrays that go together have one length: `len(x)` is `len(y)`, and `zip` needs no check."""
    if isinstance(parent, ast.keyword):
        return parent.arg == "strict"
    return isinstance(node, ast.Name) and ast.unparse(parent) == f"len({node.id})"


def _edits(node: ast.AST, parameters: list[ast.arg]) -> Iterator[ast.AST]:
    if isinstance(node, (ast.BinOp, ast.BoolOp, ast.AugAssign)):
        yield from (_changed(node, op=other()) for other in OPERATORS.get(type(node.op), ()))
    match node:
        case ast.BinOp(left=left, right=right):
            yield from (left, right)
        case ast.BoolOp(values=values):
            yield from values
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.IfExp(body=body, orelse=orelse):
            yield from (body, orelse)
        case ast.Compare(ops=ops):
            for at, op in enumerate(ops):
                for other in OPERATORS.get(type(op), ()):
                    yield _changed(node, ops=[*ops[:at], other(), *ops[at + 1 :]])
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1 if value else -1))
        case ast.Name(id=name, ctx=ast.Load()):
            others = _confused_with(name) + _of_the_same_type(name, parameters)
            yield from (ast.Name(other, ast.Load()) for other in others)
        case ast.Attribute(attr=name):
            yield from (_changed(node, attr=other) for other in _confused_with(name))
            if name == "T":
                yield node.value
        case ast.Call():
            yield from _call_edits(node)
        case ast.Tuple(elts=[first, second], ctx=ast.Load()):
            yield _changed(node, elts=[second, first])
        case ast.DictComp(key=key, value=value):
            yield _changed(node, key=value, value=key)
        case ast.If() | ast.Assign() | ast.AugAssign() | ast.Expr() | ast.Break():
            yield ast.Pass()


def _call_edits(call: ast.Call) -> Iterator[ast.AST]:
    """A step that was forgotten, a clamp on one term of a sum, and a ceiling taken by adding 1."""
    name = ast.unparse(call.func).rpartition(".")[2]
    if name in ("min", "max", "minimum", "maximum") and len(call.args) == 2:
        yield from call.args
        bound, total = call.args
        if isinstance(total, ast.BinOp) and isinstance(inner := total.left, ast.BinOp):
            rest = _changed(total, left=inner.right)
            yield _changed(inner, right=_changed(call, args=[bound, rest]))
    if name in ("abs", "sqrt", "sorted", "set", "permutation", "ceil", "round", "log", "exp"):
        yield from call.args[:1]
    if name == "ceil":
        yield ast.parse(f"int({ast.unparse(call.args[0])}) + 1", mode="eval").body


def _confused_with(name: str) -> list[str]:
    return sorted(other for group in CONFUSED if name in group for other in group - {name})


def _of_the_same_type(name: str, parameters: list[ast.arg]) -> list[str]:
    types = {each.arg: ast.unparse(each.annotation) for each in parameters if each.annotation}
    return [other for other in types if other != name and types[other] == types.get(name)]


def _changed(node: ast.AST, **fields: object) -> ast.AST:
    twin = copy.copy(node)
    vars(twin).update(fields)
    return twin


def _with(tree: ast.AST, node: ast.AST, edit: ast.AST) -> str:
    return ast.unparse(copy.deepcopy(tree, {id(node): edit}))


def _head(code: str) -> str:
    return code.partition("\n")[0]
