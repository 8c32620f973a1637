"""Values survive an RPC round trip between the judge and the student process, without pickle."""

from collections import Counter, OrderedDict, deque
from concurrent.futures import ThreadPoolExecutor
from multiprocessing import Pipe

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from autograder.engine.rpc.peer import Peer

deterministic = settings(derandomize=True, max_examples=150, deadline=None, database=None)
leaves = st.one_of(
    *(st.none(), st.booleans(), st.integers(), st.floats(allow_nan=False), st.text(), st.binary()),
    *(st.fractions(), st.dates(), st.datetimes(), st.timedeltas(), st.decimals(allow_nan=False)),
    st.complex_numbers(allow_nan=False),
)
values = st.recursive(
    leaves | st.sets(leaves) | st.frozensets(leaves) | st.lists(leaves).map(Counter),
    lambda inner: st.one_of(
        *(st.lists(inner, max_size=4).map(kind) for kind in (list, tuple, deque)),
        *(st.dictionaries(leaves, inner, max_size=4).map(kind) for kind in (dict, OrderedDict)),
    ),
    max_leaves=8,
)


@pytest.fixture(scope="module")
def judge():
    judge_connection, student_connection = Pipe()
    student = Peer(student_connection, restricted=False)
    student.handlers.update(
        echo=lambda value: [value][0],
        copy=lambda value: value.copy(),
        fields=vars,
        pop=lambda items: (issubclass(type(items), list), items.pop(), len(items)),
        drop_text=lambda data_frame: data_frame.pop("text"),
    )
    with ThreadPoolExecutor(1) as thread, judge_connection:
        thread.submit(student.serve)
        yield Peer(judge_connection, restricted=True)


@deterministic
@given(values)
def test_values_keep_their_type_and_contents(judge, value):
    (copy,) = judge.call("copy", [value])
    assert copy == value and type(copy) is type(value)


@deterministic
@given(
    arrays.arrays(
        arrays.scalar_dtypes() | arrays.unicode_string_dtypes(),
        arrays.array_shapes(min_dims=0, min_side=0),
    )
)
def test_arrays_keep_their_dtype_shape_and_bytes(judge, array):
    copy = judge.call("copy", array)
    assert copy is not array
    np.testing.assert_array_equal(copy, array, strict=True)


@pytest.mark.parametrize(
    "item_types", [[float], [np.float64], [float, np.float64], [int, bool, str]]
)
@pytest.mark.parametrize("container", [list, tuple, deque, set])
def test_long_containers_keep_their_item_types(judge, item_types, container):
    items = container(item_types[n % len(item_types)](n) for n in range(100))
    (copy,) = judge.call("copy", [items])
    assert copy == items and Counter(map(type, copy)) == Counter(map(type, items))


def test_cyclic_value_round_trips(judge):
    cyclic_list = []
    cyclic_list.append(cyclic_list)
    assert judge.call("echo", cyclic_list) is cyclic_list


@pytest.mark.parametrize("layout", ["bsr", "coo", "csc", "csr", "dia", "dok", "lil"])
@pytest.mark.parametrize("kind", ["array", "matrix"])
def test_sparse_matrices_keep_their_type_and_entries(judge, layout, kind):
    dense = np.array([[0, 2, 0], [3, 0, 4]], "f4")
    matrix = getattr(scipy.sparse, f"{layout}_{kind}")(dense)
    copy = judge.call("copy", matrix)
    assert type(copy) is type(matrix)
    np.testing.assert_array_equal(copy.toarray(), dense, strict=True)


def test_container_subclass_is_proxied_with_its_own_methods(judge):
    class Stack(list):
        def __iter__(self):
            raise TypeError("use pop")

        def pop(self):
            return -super().pop()

    stack = Stack([1, 2])
    assert judge.call("pop", stack) == (True, -2, 1)
    assert stack == [1]


def test_proxy_exposes_only_public_attributes(judge):
    class Game:
        def __init__(self):
            self.week, self._truth = 1, 2

    assert judge.call("fields", Game()) == {"week": 1}


DAYS = pd.date_range("2027-03-27", periods=3, tz="Europe/Paris", name="day")
DATA_FRAME = pd.DataFrame(
    {
        "number": [1.5, np.nan, 3],
        "text": ["a", None, "c"],
        "mixed": [1, "b", (2,)],
        "missing": pd.array([1, None, 3], "Int64"),
        "category": pd.Categorical(["low", None, "high"], ["low", "high"], ordered=True),
        "bin": pd.cut([1, 5, 9], 2),
        "zoned": [DAYS[0], pd.NaT, DAYS[2]],
        "naive": DAYS.tz_localize(None),
        "span": DAYS - DAYS[0],
        "month": pd.period_range("2027-01", periods=3, freq="M"),
    }
)


@pytest.mark.parametrize(
    "data_frame",
    [
        DATA_FRAME,
        DATA_FRAME[:0],
        DATA_FRAME[[]],
        DATA_FRAME[["number", "number"]],
        DATA_FRAME.set_index(DAYS),
        DATA_FRAME.set_index(["text", "bin"]),
        DATA_FRAME.groupby("category", observed=False)[["number"]].agg(["min", "max"]),
        *(DATA_FRAME.set_index(column) for column in DATA_FRAME),
    ],
)
def test_data_frames_keep_their_labels_and_dtypes(judge, data_frame):
    pd.testing.assert_frame_equal(judge.call("copy", data_frame), data_frame, check_index_type=True)
    for _, column in data_frame.items():
        pd.testing.assert_series_equal(judge.call("copy", column), column)


def test_in_place_change_to_a_data_frame_is_copied_back(judge):
    data_frame = DATA_FRAME.copy()
    judge.call("drop_text", data_frame)
    pd.testing.assert_frame_equal(data_frame, DATA_FRAME.drop(columns="text"))
