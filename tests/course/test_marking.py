"""A quiz's cells, run as a kernel runs them, on answers as people type them."""

import ast
import json
import subprocess
import sys
from itertools import combinations
from random import Random
from statistics import mean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlstrategy.quiz import marking
from mlstrategy.quiz.marking import Choice, Number
from mlstrategy.quiz.variants import Variant
from mlstrategy_course.assignments.catalog import assignments

QUIZZES = ["goal", "problem", "training", "scale", "peacetopia"]


@pytest.fixture(autouse=True)
def fresh_kernel():
    marking.shown.clear()
    marking.answered.clear()


def cells_of(name, folder):
    assignments()[name].write_source(folder, "key")
    notebook = json.loads((folder / f"{name}.ipynb").read_bytes())
    return {cell["id"]: cell for cell in notebook["cells"] if cell["cell_type"] == "code"}


def run(source, namespace):
    *statements, last = ast.parse(source).body
    exec(compile(ast.Module(statements, []), "cell", "exec"), namespace)
    return eval(compile(ast.Expression(last.value), "cell", "eval"), namespace)


def scores(cells, answers):
    namespace = {}
    exec("\n".join(answers.values()), namespace)
    tests = [cell for cell in cells.values() if cell["metadata"]["nbgrader"]["grade"]]
    return [1 if (score := run(cell["source"], namespace)) is None else score for cell in tests]


def choice(right, options=4, several=False):
    """A test, and a function that marks an answer against the letters in `right`."""
    test = Choice("id", "seed", options, several)
    order = Variant("id", "seed").order(options)
    key = [[order["abcdef".index(letter)] for letter in right]]
    return lambda answer: test.mark(answer, right=key, hints={})


@pytest.mark.parametrize("answer", ["b", "B", " b", "b.", "(b)", "B)", "option b", ["b"], "ｂ"])
def test_one_letter(answer):
    assert choice("b")(answer) is None


@pytest.mark.parametrize(
    "answer", ["a, c", "CA", "a c", "a and c", "a; c", "a & c", ["c", "a"], ("A", "c"), {"a", "c"}]
)
def test_several_letters(answer):
    assert choice("ac", several=True)(answer) is None


@pytest.mark.parametrize(
    ("answer", "unit", "value"),
    [
        *[(text, "%", 7) for text in ("7%", " 7 %", "7", 7, 7.0, "7,0", "7 per cent", 0.07, "~7")],
        *[(text, "", 0.25) for text in ("0.25", ".25", "0,25", "1/4", "25%", "2.5e-1", 0.25)],
        *[(text, "", 250_000) for text in ("250,000", "250 000", "250k", "0.25M", "250_000")],
        ("\N{MINUS SIGN}0.4", "", -0.4),
        ("1,268", "", 1268),
        ("1,268", "", 1.268),
        ("9.5 s", "s", 9.5),
        ("0.5%", "%", 0.5),
        ("21 points", "%", 21),
    ],
)
def test_numbers(answer, unit, value):
    test = Number("id", "seed", unit)
    assert test.mark(answer, right=[value], tolerance=0.001, hint="h") is None
    assert test.mark(answer, right=[value + 0.01], tolerance=0.001, hint="h") == 0


@pytest.mark.parametrize(
    ("test", "answer", "message"),
    [
        *[(Choice("id", "s", 4), blank, "no answer yet") for blank in ("", " ", None, [], ...)],
        *[(Choice("id", "s", 4), odd, "letters a to d") for odd in ("e", 2, "a or b", True)],
        (Choice("id", "s", 4), "a, b", "takes one letter"),
        (Number("id", "s"), "", "no answer yet"),
        *[(Number("id", "s"), odd, "one number") for odd in ("b", "1-2", (0, 5), "nan", "1/0")],
    ],
)
def test_the_check_names_a_missing_or_unreadable_answer(test, answer, message, capsys):
    test.check(answer)
    assert message in capsys.readouterr().err


def test_the_check_points_out_two_readings(capsys):
    Number("id", "seed", "%").check(0.07)
    assert "0.07% or 7%" in capsys.readouterr().out


@pytest.mark.slow
@settings(derandomize=True, deadline=None)
@given(st.text() | st.text("0123456789.,%/ek-") | st.floats() | st.lists(st.text("abcx")))
def test_no_answer_breaks_a_test(answer):
    assert choice("ac", several=True)(answer) in (None, 0, 0.5)
    assert Number("id", "s", "%").mark(answer, right=[7], tolerance=0.1, hint="h") in (None, 0)


def test_partial_credit():
    mark = choice("ac", options=5, several=True)
    assert [mark(answer) for answer in ("a", "abc", "ab", "b", "abcde")] == [
        0.5,
        0.6667,
        0.1667,
        0,
        0,
    ]
    guesses = [mark(each) for size in range(1, 6) for each in combinations("abcde", size)]
    assert mean(1 if score is None else score for score in guesses) < 0.25


@pytest.mark.parametrize("name", QUIZZES)
def test_right_answers_earn_all_and_mistakes_earn_hints(name, tmp_path, capsys):
    cells, quiz = cells_of(name, tmp_path), assignments()[name]
    for number in range(15):
        student = f"s{number}" if number else ""
        assert scores(cells, quiz.simulate(student, "key", 1, Random(number))) == [1] * 15
        assert "Hint" not in capsys.readouterr().out
        assert max(scores(cells, quiz.simulate(student, "key", 0, Random(number)))) < 1
        assert capsys.readouterr().out.count("Hint: ") >= 15


def test_the_letter_beside_the_right_option_on_screen_is_the_one_that_scores(tmp_path):
    cells, quiz = cells_of("peacetopia", tmp_path), assignments()["peacetopia"]
    for student in ("", "ab123", " AB123 ", "ab132", 4711):
        text = quiz.displays(student, "key")["question_1"][0]["data"]["text/markdown"]
        letter = text[text.index(".** Agree on limits") - 1]
        namespace = {"STUDENT_ID": student, "answer_1": letter}
        assert run(cells["three_scores"]["source"], namespace) is None
    assert quiz.displays("ab123", "key") == quiz.displays(" AB123 ", "key")
    assert quiz.displays("ab123", "key") != quiz.displays("ab132", "key")


def test_a_slip_is_named(capsys):
    Number("id", "s").mark("3", right=[2], tolerance=0.1, hint="general", slips={"named": [3]})
    Number("id", "s").mark("4", right=[2], tolerance=0.1, hint="general", slips={"named": [3]})
    assert capsys.readouterr().out == "Hint: named\nHint: general\n"


def test_changing_the_id_after_seeing_a_question_is_pointed_out(tmp_path, capsys):
    cells = cells_of("peacetopia", tmp_path)
    run(cells["question_1"]["source"], {"STUDENT_ID": "first"})
    run(cells["three_scores"]["source"], {"STUDENT_ID": "first", "answer_1": "a"})
    run(cells["three_scores"]["source"], {"STUDENT_ID": "second", "answer_1": "a"})
    assert "STUDENT_ID has changed" in capsys.readouterr().err
    shown = assignments()["peacetopia"].displays("second", "key")["question_1"]
    assert "Your id has changed" in shown[0]["data"]["text/markdown"]


def test_an_option_added_to_the_question_but_not_to_its_test_is_an_error(tmp_path):
    cells = cells_of("peacetopia", tmp_path)
    namespace = {"STUDENT_ID": "", "answer_1": "a"}
    run(cells["question_1"]["source"].replace("options={", 'options={5: "New",'), namespace)
    with pytest.raises(ValueError, match="differ in their options"):
        run(cells["three_scores"]["source"], namespace)


def test_marking_needs_only_the_standard_library_and_the_files_beside_the_notebook(tmp_path):
    cells = cells_of("goal", tmp_path).values()
    script = "\n".join(cell["source"] for cell in cells if "tags" not in cell["metadata"])
    done = subprocess.run(
        [sys.executable, "-S", "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.stderr, done.stdout.count("Read as") + done.stdout.count("could mean")) == ("", 15)
    assert "Hint" not in done.stdout
