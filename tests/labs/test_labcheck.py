from collections import deque

import numpy as np
import pandas as pd
import pytest

from mlstrategy_course.assignments.labs.labcheck import (
    Case,
    array,
    call,
    check,
    decide,
    example,
    expect,
    indices,
    matches,
    members,
    number,
    parts,
)


@pytest.mark.parametrize(
    ("got", "want"),
    [
        (np.ones((3, 1)), np.ones(3)),
        (np.ones((3, 1)), [1, 1, 1]),
        (1.0, np.ones(3)),
        (np.ones(1), 1.0),
        (np.nan, np.nan),
        (None, 0),
        ("1", 1),
        ([1, None], np.ones(2)),
        ([[1], [1, 1]], np.ones(2)),
        ({"a": 1}, {"a": 1, "b": 2}),
        (0, None),
    ],
)
def test_nothing_is_broadcast_or_coerced(got, want):
    assert not matches(got, want)


def test_any_container_or_number_type_will_do():
    assert matches([np.float32(0.5), {np.str_("a"): [True, 2]}], (0.5, {"a": np.array([1.0, 2])}))


@pytest.mark.parametrize(
    "change", [lambda d: d["a"][0].fill(1), lambda d: d["a"].pop(), lambda d: d.update(b=1)]
)
def test_changed_arguments_are_noticed_and_the_originals_kept(change):
    data = {"a": [np.zeros(2)]}
    with pytest.raises(AssertionError, match="changed its arguments"):
        call(change, data)
    assert matches(data, {"a": [np.zeros(2)]})


def test_only_a_worked_example_shows_values():
    with pytest.raises(AssertionError, match="Wanted 1234"):
        example(5678, 1234)
    with pytest.raises(AssertionError, match="^Hint: Wrong.$"):
        expect(5678, 1234, "Wrong.")


def test_an_error_cannot_carry_hidden_inputs_into_a_hint(capsys):
    def telltale(secret):
        raise type(secret, (KeyError,), {})(secret)

    with pytest.raises(KeyError):
        call(telltale, "hidden")
    assert capsys.readouterr().out == "Hint: Your code raised KeyError.\n"


def test_float32_arithmetic_is_close_enough_and_a_small_slip_is_not():
    x = np.random.default_rng(0).normal(size=(20, 20))
    assert matches(x.astype(np.float32) @ x.astype(np.float32), x @ x)
    assert not matches(x * 1.001, x)


def test_a_number_may_be_an_array_without_axes_but_not_a_list_of_one():
    assert number(np.where(True, 2, 3)) == 2
    with pytest.raises(AssertionError, match="Wanted one number"):
        number([2])


def test_a_set_will_do_only_where_order_does_not_matter():
    assert sorted(members({2, 1})) == [1, 2]
    with pytest.raises(AssertionError, match="length 2"):
        parts({2, 1}, 2)


@pytest.mark.parametrize("form", [number, parts, members, lambda got: indices(got, 3)])
def test_a_missing_return_is_named(form):
    with pytest.raises(AssertionError, match="`return` missing"):
        form(None)


def test_jupyter_shows_the_hint_first_and_keeps_the_traceback_of_a_bug():
    with pytest.raises(AssertionError) as wrong:
        check(lambda: expect(1, 2, "Add one."))
    assert wrong.value._render_traceback_() == [
        "Hint: Add one.",
        'Failed at: check(lambda: expect(1, 2, "Add one."))',
    ]
    with pytest.raises(ZeroDivisionError) as bug:
        check(lambda: call(lambda: 1 / 0))
    assert not hasattr(bug.value, "_render_traceback_")


def test_a_mask_is_not_taken_for_row_numbers():
    with pytest.raises(AssertionError, match="row numbers"):
        indices(np.array([True, False]), 2)


@pytest.mark.parametrize("like", [pd.Index, pd.Series, deque, lambda v: np.array(v, object)])
def test_anything_like_an_array_will_do(like):
    assert list(indices(like([2, 0]), 3)) == [2, 0]
    assert matches(like([2, 0]), [2, 0])
    assert matches(like([2, 0]), np.array([2, 0]))


def test_a_table_is_read_by_rows_and_must_not_be_changed():
    table = pd.DataFrame({"a": [1, 2], "b": [3, np.nan]})
    assert matches(call(lambda t: t.fillna(4), table), [[1, 3], [2, 4]])
    with pytest.raises(AssertionError, match="changed its arguments"):
        call(lambda t: t.insert(0, "c", 0), table)
    assert list(table) == ["a", "b"]


@pytest.mark.parametrize(
    ("got", "named"),
    [({0: 1}, "a dict"), (np.eye(2), "a 2-dimensional array"), (type("Key", (), {})(), "another")],
)
def test_a_hint_names_the_type_received(got, named):
    with pytest.raises(AssertionError, match=named):
        array(got, 2)
    with pytest.raises(AssertionError, match=named):
        expect(got, np.ones(2), when="it rains")


CASES = [Case((n,), "odd" if n % 3 else "third", f"n leaves {n % 3}") for n in range(30)]


@pytest.mark.parametrize(
    ("choose", "marks"),
    [
        (lambda n: "odd", 0),
        (lambda n: "third", 0),
        (lambda n: "odd" if n % 3 or n < 15 else "third", 2.5),
        (lambda n: "odd" if n % 3 or n < 9 else "third", 5),
    ],
)
def test_a_decision_is_marked_from_the_best_constant_upwards(choose, marks, capsys):
    assert decide(choose, CASES, points=5) == marks
    assert ("Hint: Your choice went wrong when n leaves" in capsys.readouterr().out) == (marks < 5)
