"""One table of spellings, for quizzes, self-checks and the form on what to try next."""

import json
import random

import pytest

from mlstrategy import forms
from mlstrategy.quiz.answers import Unreadable, read_number
from tests.site.test_questions import answer
from tests.site.test_what_next import dev_as_read, type_dev

ONE_IN_EIGHT = [
    *("12.5", " 12.5 % ", "12,5", "1.25e1", "12.5 per cent", "１２.５％", "~12.5", "12.5%."),
    *("12.5 points", "12.5 percentage points", "12.5 pp", "1/8", "1 in 8", "1 out of 8"),
]
FIFTEEN_HUNDRED = ["1500", "1,500", "1 500", "1'500", "1.5k", "1,5 K", "1.5 thousand", "1.5e3"]
NO_NUMBER = ["an eighth", "1/0", "1/2/3", "<b>1</b>", "nan", "inf", "0x10", "1,2,3"]


def test_a_quiz_reads_every_spelling():
    assert all(12.5 in read_number(typed, "%") for typed in ONE_IN_EIGHT)
    assert all(12.5 in read_number(typed, "points") for typed in ONE_IN_EIGHT)
    assert all(1500 in read_number(typed, "") for typed in FIFTEEN_HUNDRED)
    for typed in NO_NUMBER:
        with pytest.raises(Unreadable):
            read_number(typed, "%")


def test_a_self_check_reads_every_spelling_and_says_how(everything):
    for name, spellings in {"share": ONE_IN_EIGHT, "count": FIFTEEN_HUNDRED}.items():
        for typed in spellings:
            assert answer(everything, name, number=typed) == "Right.", typed
    for typed in ["", *NO_NUMBER]:
        assert answer(everything, "share", number=typed).startswith("Type one number"), typed
    for typed in ["12.7", "-12.5"]:
        assert answer(everything, "share", number=typed) == "Not quite. Try again.", typed
    assert answer(everything, "count", number="1500%").endswith("Yours was read as 15.")


def test_the_form_reads_every_spelling(page):
    page.set_content(forms.what_next().data)
    form = page.locator("what-next-form")
    for typed in ONE_IN_EIGHT:
        type_dev(form, typed, "")
        assert dev_as_read(form)[0] == "12.5%", typed
    for typed in FIFTEEN_HUNDRED:
        type_dev(form, "5", typed)
        assert dev_as_read(form)[1] == "1,500", typed


def test_python_and_the_browser_agree_on_anything_typed(page):
    def readings(typed, unit):
        try:
            return read_number(typed, unit)
        except Unreadable:
            return []

    rng = random.Random(0)
    pieces = [*"0123456789", "000", "250", *".,,. -−/%ke", " of ", "points", "s"]
    cases = [
        ("".join(rng.choices(pieces, k=rng.randint(1, 6))), rng.choice(["", "%", "points", "s"]))
        for _ in range(5000)
    ]
    page.add_script_tag(content=forms.read("typed-numbers.js"))
    reader = f"new TypedNumbers({json.dumps(forms.TYPED_NUMBERS)})"
    read = page.evaluate(f"cases => cases.map(each => {reader}.answer(...each))", cases)
    assert sum(map(bool, read)) > 1000
    for case, in_browser in zip(cases, read, strict=True):
        assert in_browser == pytest.approx(readings(*case)), case
