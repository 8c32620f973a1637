"""What the check cells of a lab are written with. A copy stands beside each notebook.

A failed check raises an AssertionError that starts with "Hint: ". Its first line is the same for
everyone who made that slip. An error in the student's code comes through as it is, after a hint.
"""

import copy
import re
import traceback
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np

NUMBERS = (bool, int, float, np.bool_, np.integer, np.floating)
WRONG_FORM = "The result does not have the type or shape that the docstring describes."
NO_RESULT = "Your function returned None. Is a `return` missing?"
TOLERANCE = 1e-4  # relative, and loose enough for an answer that computes in float32
SHOW_INPUTS = False  # `autograder check` turns this on, for a learner's own copy
# A hint names no other type, since the name of a class could be made to spell out a hidden input.
KNOWN_TYPES = "bool int float str list tuple set dict generator function ndarray Series DataFrame"

_latest_arguments: list[Any] = []


class Case(NamedTuple):
    """One situation in which a decision is marked."""

    evidence: tuple[Any, ...]  # the arguments of the student's function
    best: Any  # the right choice, or a set of choices that are equally good
    when: str  # the kind of situation, worded to follow "wrong when"


def fail(hint: str) -> NoReturn:
    raise AssertionError("\n".join([f"Hint: {hint}", *_inputs(_latest_arguments)]))


def require(condition: Any, hint: str) -> None:
    if not condition:
        fail(hint)


def check(checks: Callable[[], None]) -> None:
    """Run a cell's checks at once, inside a function, so that they overwrite none of your names."""
    _run(checks)
    print("These checks pass.")


def partial(checks: Callable[[], float | None]) -> float | None:
    """Like `check`, for a cell that ends in the marks that it awards. None is full marks."""
    marks = _run(checks)
    return None if marks is None else float(marks)


def call(function: Callable[..., Any], *args: Any, when: str = "", **kwargs: Any) -> Any:
    """Call your function on copies of the arguments, and see that it leaves them as they were.

    `when` describes an unusual input, for the hint if the call raises an error.
    """
    given = _copy((args, kwargs))
    _latest_arguments[:] = [*args, *kwargs.values()]
    try:
        result = function(*given[0], **given[1])
    except NotImplementedError:
        raise AssertionError("Hint: This task has no answer yet.") from None
    except Exception as error:
        if str(error).startswith("Hint: "):  # from the grader: a time limit, for example
            raise
        name = next(k.__name__ for k in type(error).__mro__ if k.__module__ == "builtins")
        _hint(f"Your code raised {name}{f' when {when}' if when else ''}.", _latest_arguments)
        raise
    require(
        _unchanged(given, (args, kwargs)),
        "Your code changed its arguments. Build new values: `a -= b` and `a.sort()` work in place.",
    )
    return result


def expect(
    got: Any,
    want: Any,
    hint: str = "",
    slips: Mapping[str, Any] | None = None,
    tolerance: float = TOLERANCE,
    *,
    when: str = "",
) -> None:
    """Fail unless `got` matches `want`. `when` describes the input, or `hint` is a whole sentence.

    Neither should guess at a cause. `slips` maps causes to the results of those mistakes.
    """
    if not matches(got, want, tolerance):
        hint = hint or f"The result is wrong when {when}."
        cause = _diagnose(got, want, hint, slips or {}, tolerance)
        fail(f"{cause}\nWanted {_shown(want)}\nGot {_shown(got)}" if SHOW_INPUTS else cause)


def example(
    got: Any, want: Any, slips: Mapping[str, Any] | None = None, tolerance: float = TOLERANCE
) -> None:
    """Like `expect`, for a worked example: a failure shows both values."""
    if not matches(got, want, tolerance):
        hint = "Your result differs from the worked example in the check cell."
        cause = _diagnose(got, want, hint, slips or {}, tolerance)
        fail(f"{cause}\nWanted {_shown(want)}\nGot {_shown(got)}")


def deal(
    seed: int, make: Callable[..., Any], kinds: Mapping[str, tuple[Any, ...]], each: int
) -> list[Case]:
    """`each` cases of every kind, shuffled. `make(rng, *kinds[when])` gives (evidence, best)."""
    rng = np.random.default_rng(seed)
    cases = [Case._make((*make(rng, *kinds[when]), when)) for when in list(kinds) * each]
    return [cases[i] for i in rng.permutation(len(cases))]


def decide(
    function: Callable[..., Any], cases: Iterable[Case], points: float, enough: float = 0.9
) -> float:
    """The marks for a decision, in halves, with a hint on the kinds of case that went wrong.

    The best constant answer earns nothing, and a share `enough` of right choices earns `points`.
    Between them the marks rise as a square, since any sensible rule gets the easy cases.
    """
    cases = list(cases)
    bests = [case.best if isinstance(case.best, set) else {case.best} for case in cases]
    missed: dict[str, list[Case]] = {}
    for case, best in zip(cases, bests, strict=True):
        choice = call(function, *case.evidence, when=case.when)
        if not any(matches(choice, each) for each in best):
            missed.setdefault(case.when, []).append(case)
            if not isinstance(choice, (str, *NUMBERS)) and not any(None in b for b in bests):
                _wrong_form(choice, "one of the choices that the docstring lists")
    right = len(cases) - sum(map(len, missed.values()))
    constant = max(Counter(each for best in bests for each in best).values())
    share = max(0, right - constant) / (int(enough * len(cases)) - constant)
    marks = points if share >= 1 else int(2 * points * share**2) / 2
    print(f"Right in {right} of {len(cases)} cases, where one fixed answer gets {constant}.")
    print(f"{marks:g} marks of {points:g}.")
    if marks < points:
        kinds = Counter(case.when for case in cases)
        for when in sorted(missed, key=lambda when: -len(missed[when]) / kinds[when])[:3]:
            _hint(f"Your choice went wrong when {when}.", missed[when][0].evidence)
    return marks


def matches(got: Any, want: Any, tolerance: float = TOLERANCE) -> bool:
    """Whether the two have the same structure, shapes and values. Nothing is broadcast."""
    pairs = _pairs(got, want)
    return pairs is not None and all(_close(a, b, tolerance) for a, b in pairs)


def array(got: Any, *shape: int | None) -> np.ndarray:
    """`got` as finite numbers of this shape, in which None stands for any length."""
    values = _numbers(got)
    wanted = f"an array of numbers with the shape {str(shape).replace('None', 'any')}"
    if values is None or values.ndim != len(shape):
        _wrong_form(got, wanted)
    if any(n not in (None, size) for n, size in zip(shape, values.shape, strict=True)):
        _wrong_form(got, wanted)
    require(np.isfinite(values).all(), "The result holds NaN or infinity.")
    return values


def number(got: Any) -> float:
    """`got` as one number, which may be infinite."""
    value = _numbers(got)
    if value is None or value.ndim:
        _wrong_form(got, "one number")
    require(not np.isnan(value), "The result is NaN.")
    return float(value)


def indices(got: Any, count: int) -> np.ndarray:
    """`got` as positions in a sequence of `count` things."""
    values = array(got, None)
    require(
        values.size == 0
        or (values.dtype.kind in "iu" and 0 <= values.min() <= values.max() < count),
        "Return row numbers: integers from 0 up to the number of rows, not a mask or the rows.",
    )
    return values.astype(int)


def parts(got: Any, count: int | None = None) -> list[Any]:
    """`got` as a list, of `count` items if that is given."""
    if not _is_sequence(got) or count not in (None, len(got)):
        _wrong_form(got, "a list" if count is None else f"a tuple or list of length {count}")
    return _items(got)


def members(got: Any) -> list[Any]:
    """`got` as a list, where order does not matter and so a set will do."""
    return list(got) if isinstance(got, (set, frozenset)) else parts(got)


def _run(checks: Callable[[], Any]) -> Any:
    _latest_arguments.clear()
    try:
        # nbgrader gives no marks to a cell that writes a warning.
        with warnings.catch_warnings(action="ignore"):
            return checks()
    except AssertionError as failure:
        # Jupyter would bury the hint under this file's frames. An error in your code keeps its own.
        if str(failure).startswith("Hint: "):
            frames = traceback.extract_tb(failure.__traceback__)
            where = [f"Failed at: {f.line}" for f in frames if f.filename != __file__ and f.line]
            lines = [str(failure), *where[:1]]
            failure._render_traceback_ = lambda: lines  # type: ignore[attr-defined]
        raise


def _shown(value: Any) -> str:
    """With numpy's scalars as plain numbers, and no more digits than the checks look at."""
    with np.printoptions(legacy="1.25", threshold=60):
        return re.sub(r"\d+\.\d{7,}(e[+-]\d+)?", lambda n: f"{float(n[0]):.6g}", repr(value))


def _hint(hint: str, arguments: Sequence[Any]) -> None:
    print("\n  ".join([f"Hint: {hint}", *_inputs(arguments)]))


def _inputs(arguments: Sequence[Any]) -> list[str]:
    if not SHOW_INPUTS:
        return []
    texts = ["a function" if callable(each) else _shown(each) for each in arguments]
    texts = [" ".join(text.split()) for text in texts]
    return [
        f"Argument {place}: {text if len(text) <= 300 else text[:300] + ' ...'}"
        for place, text in enumerate(texts, 1)
    ]


def _received(got: Any) -> str:
    name = next((k.__name__ for k in type(got).__mro__ if k.__name__ in KNOWN_TYPES.split()), "")
    if isinstance(got, NUMBERS):
        return "one number"
    if name == "ndarray":
        return f"a {min(got.ndim, 9)}-dimensional array"
    return f"a {name}" if name else "an object of another type"


def _wrong_form(got: Any, wanted: str) -> NoReturn:
    fail(NO_RESULT if got is None else f"{WRONG_FORM}\nWanted {wanted}, and got {_received(got)}.")


def _diagnose(got: Any, want: Any, hint: str, slips: Mapping[str, Any], tolerance: float) -> str:
    for slip, result in slips.items():
        if matches(got, result, tolerance):
            return slip
    if got is None:
        return NO_RESULT
    pairs = _pairs(got, want)
    if pairs is None:
        may_differ = want is None or (isinstance(want, list) and _is_sequence(got))
        same_type = isinstance(want, dict) and isinstance(got, dict)
        return hint if may_differ or same_type else f"{WRONG_FORM}\nIt is {_received(got)}."
    if any(isinstance(a, np.ndarray) and np.isnan(a).any() for a, _ in pairs):
        return "The result holds NaN. Look for 0 / 0, or the mean of nothing."
    return hint


def _is_sequence(value: Any) -> bool:
    """A list, a tuple, an array, a pandas Index or Series, or anything else that is like them."""
    if isinstance(value, (str, bytes, Mapping)):
        return False
    has = [hasattr(value, name) for name in ("__array__", "__len__", "__getitem__")]
    return (isinstance(value, Sequence) or all(has)) and getattr(value, "ndim", 1) > 0


def _items(sequence: Any) -> list[Any]:
    return list(np.asarray(sequence) if hasattr(sequence, "__array__") else sequence)


def _numbers(value: Any) -> np.ndarray | None:
    if not (isinstance(value, (np.ndarray, *NUMBERS)) or _is_sequence(value)):
        return None
    try:
        values = np.asarray(value)
        values = np.array(values.tolist()) if values.dtype == object else values
    except ValueError:
        return None
    return values if values.dtype.kind in "biuf" else None


def _pairs(got: Any, want: Any) -> list[tuple[Any, Any]] | None:
    """The leaves of both values side by side, or None if their structures differ."""
    if want is None or isinstance(want, str):
        return [(got, want)] if isinstance(got, type(want)) else None
    if isinstance(want, dict):
        if not isinstance(got, dict) or set(got) != set(want):
            return None
        branches = [_pairs(got[key], want[key]) for key in want]
    elif isinstance(want, (list, tuple)):
        if not _is_sequence(got) or len(got) != len(want):
            return None
        branches = [_pairs(a, b) for a, b in zip(_items(got), want, strict=True)]
    else:
        values = _numbers(got)
        same_shape = values is not None and values.shape == np.shape(want)
        return [(values, want)] if same_shape else None
    if any(branch is None for branch in branches):
        return None
    return [pair for branch in branches for pair in branch or []]


def _close(got: Any, want: Any, tolerance: float) -> bool:
    if want is None or isinstance(want, str):
        return got == want
    return bool(np.allclose(got, want, rtol=tolerance, atol=tolerance / 100))


def _copy(value: Any) -> Any:
    """Copy data. Functions and random generators are passed as they are."""
    if isinstance(value, dict):
        return {key: _copy(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_copy(item) for item in value)
    is_data = isinstance(value, (np.ndarray, set)) or _is_pandas(value)
    return copy.copy(value) if is_data else value


def _is_pandas(value: Any) -> bool:
    return type(value).__module__.partition(".")[0] == "pandas" and hasattr(value, "equals")


def _unchanged(after: Any, before: Any) -> bool:
    if isinstance(before, dict):
        return _unchanged(list(after.items()), list(before.items()))
    if type(before) in (list, tuple):
        same_length = type(after) is type(before) and len(after) == len(before)
        return same_length and all(map(_unchanged, after, before))
    if isinstance(before, np.ndarray):
        return np.array_equal(after, before, equal_nan=before.dtype.kind == "f")
    if _is_pandas(before):
        return bool(before.equals(after))
    return after is before or bool(after == before)
