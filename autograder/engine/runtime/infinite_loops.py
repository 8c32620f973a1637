"""Detects a `while` loop that provably never ends, so that it need not run until its timeout.

The loop must only compute with primitive values. If it reaches the same instruction twice with the
same values, it is infinite. Any other loop runs until the cell timeout.
"""

import ast
import dis
import linecache
import math
import signal
import sys
import threading
from collections import ChainMap, Counter
from collections.abc import Callable, Hashable
from contextlib import suppress
from types import CodeType, FrameType
from typing import Any

from autograder.engine.runtime.capture import CapturedStream
from autograder.notebook.static_analysis import parse_nodes

SAMPLE_INTERVAL_SECONDS = 0.25
MAX_COPIED_VALUES = 50_000
PURE_NODES = (
    *(ast.While, ast.If, ast.Assign, ast.AugAssign, ast.Expr, ast.Return),
    *(ast.Pass, ast.Break, ast.Continue, ast.Name, ast.Constant, ast.Tuple, ast.Subscript),
    *(ast.Slice, ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.Call),
    *(ast.operator, ast.unaryop, ast.boolop, ast.expr_context),
    *(ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.In, ast.NotIn),
)
PURE_BUILTINS = (abs, bool, divmod, float, int, len, max, min, pow, print, round, str, sum, math)
JUMP_BACK = dis.opmap["JUMP_BACKWARD"]
PRIMITIVE_TYPES = (type(None), bool, int, str, bytes)


class UnprovableError(Exception):
    pass


def install_infinite_loop_detector(on_detect: Callable[[], None]) -> None:
    sample_counts: Counter[CodeType] = Counter()

    def take_sample(_: int, frame: FrameType | None) -> None:
        while frame and not frame.f_code.co_filename.startswith("<ipython-input"):
            frame = frame.f_back
        if frame is None:
            return
        sample_counts[frame.f_code] += 1
        # Back off exponentially, so that tracing does not slow down a slow solution.
        if sample_counts[frame.f_code].bit_count() == 1 and _is_isolated():
            with suppress(Exception):
                frame.f_trace = CycleDetector(_find_pure_loop(frame), on_detect).trace
                frame.f_trace_opcodes = True
                sys.settrace(lambda *_: None)

    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGVTALRM, take_sample)
        signal.setitimer(signal.ITIMER_VIRTUAL, SAMPLE_INTERVAL_SECONDS, SAMPLE_INTERVAL_SECONDS)


def _is_isolated() -> bool:
    """Return whether no thread, tracer or timer can change the loop's state or interrupt it."""
    is_concurrent = sys.gettrace() or threading.active_count() > 1
    has_alarm = signal.getitimer(signal.ITIMER_REAL)[0]
    return not (is_concurrent or has_alarm) and type(sys.stdout) is CapturedStream


def _find_pure_loop(frame: FrameType) -> ast.While:
    for node in parse_nodes("".join(linecache.getlines(frame.f_code.co_filename))):
        if (
            isinstance(node, ast.While)
            and _contains_frame(node, frame)
            and all(map(_is_pure, ast.walk(node)))
        ):
            return node
    raise UnprovableError


def _contains_frame(loop: ast.While, frame: FrameType) -> bool:
    return loop.lineno <= frame.f_lineno <= (loop.end_lineno or 0)


def _is_pure(node: ast.AST) -> bool:
    if isinstance(node, ast.Attribute):
        return ast.unparse(node.value) == "math" and isinstance(node.ctx, ast.Load)
    return isinstance(node, PURE_NODES)


class CycleDetector:
    """Traces one loop until its state repeats, or until the proof fails or exceeds its budget."""

    def __init__(self, loop: ast.While, on_detect: Callable[[], None]) -> None:
        self.loop, self.on_detect = loop, on_detect
        self.read_names: set[str] = set()
        self.accumulators: set[str] = set()
        """Variables that the loop updates arithmetically. Unless read, they cannot end it."""
        for node in ast.walk(loop):
            match node:
                case ast.AugAssign(ast.Name(name), ast.Add() | ast.Sub() | ast.Mult()):
                    self.accumulators.add(name)
                case ast.AugAssign(ast.Name(name)) | ast.Name(name, ast.Load()):
                    self.read_names.add(name)
        self.seen_states: set[Hashable] = set()
        self.remaining_budget = MAX_COPIED_VALUES

    def trace(self, frame: FrameType, event: str, _: Any) -> Any:
        with suppress(Exception):
            # A single-line loop may emit no line events, but it must execute a backward jump.
            if event == "opcode" and frame.f_code.co_code[frame.f_lasti] != JUMP_BACK:
                return self.trace
            if event in ("line", "opcode") and _contains_frame(self.loop, frame):
                if (state := (event, self._capture_state(frame))) not in self.seen_states:
                    self.seen_states.add(state)
                    return self.trace
                self.on_detect()
        sys.settrace(None)
        frame.f_trace, frame.f_trace_opcodes = None, False

    def _capture_state(self, frame: FrameType) -> Hashable:
        scope = ChainMap(frame.f_locals, frame.f_globals, frame.f_builtins)
        if not all(_is_number(scope.get(name, 0)) for name in self.accumulators - self.read_names):
            raise UnprovableError
        self._consume_budget(100)
        return frame.f_lasti, *(
            name in scope and (self._snapshot_value(scope[name]),) for name in self.read_names
        )

    def _snapshot_value(self, value: Any) -> tuple[Any, ...]:
        self._consume_budget(1)
        value_type = type(value)
        if value_type in PRIMITIVE_TYPES or any(value is pure for pure in PURE_BUILTINS):
            return value_type, value
        if _is_number(value):
            return value_type, value.hex() if value_type is float else value.tobytes()
        if value_type in (tuple, list, set, dict):
            items = [*value, *value.values()] if value_type is dict else value
            return value_type, value_type is tuple or id(value), *map(self._snapshot_value, items)
        if _is_numpy_type(value, "ndarray") and value.flags.owndata and not value.dtype.hasobject:
            self._consume_budget(value.nbytes // 100)
            return id(value), value.tobytes()
        raise UnprovableError

    def _consume_budget(self, value_count: int) -> None:
        self.remaining_budget -= value_count
        if self.remaining_budget < 0:
            raise UnprovableError


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) or _is_numpy_type(value, "float64", "int64", "bool")


def _is_numpy_type(value: Any, *type_names: str) -> bool:
    return type(value).__module__ == "numpy" and type(value).__name__ in type_names
