"""The graded questions, in every version that several course keys give."""

import math
import re
from difflib import SequenceMatcher
from statistics import mean

import pytest
import yaml

from mlstrategy.quiz.display import FIELD, fill
from mlstrategy.quiz.question import Question
from mlstrategy_course.assignments.catalog import assignments
from mlstrategy_course.assignments.quizzes import Quiz
from mlstrategy_course.assignments.quizzes.answers import model_answer
from mlstrategy_course.assignments.quizzes.template import VERSIONS, draw_question
from mlstrategy_course.chapters.contents import chapters

QUIZZES = {name: each for name, each in assignments().items() if isinstance(each, Quiz)}
KEYS = [f"course-{number}" for number in range(8)]
ALL = [drawn for quiz in QUIZZES.values() for drawn in quiz.questions(KEYS[0])]


def of_kind(kind):
    return [drawn for drawn in ALL if drawn.versions[0].kind == kind]


@pytest.mark.parametrize(
    ("name", "covered"),
    [
        ("goal", range(1, 6)),
        ("problem", range(6, 11)),
        ("training", range(11, 16)),
        ("scale", range(16, 21)),
        ("peacetopia", [3, 4, 5, 6, 7, 9, 21]),
        ("real", range(23, 27)),
    ],
)
def test_a_quiz_covers_its_chapters_in_15_questions_half_with_own_numbers(name, covered):
    questions = QUIZZES[name].questions(KEYS[0])
    assert len({drawn.fields["id"] for drawn in questions}) == len(questions) == 15
    assert {drawn.fields["chapter"] for drawn in questions} == set(covered)
    assert {drawn.versions[0].kind for drawn in questions} == {"one", "several", "number"}
    assert sum(len(drawn.versions) == VERSIONS for drawn in questions) >= 8


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize("name", QUIZZES)
def test_every_version_has_one_answer(name, key):
    for drawn in QUIZZES[name].questions(key):
        for version in drawn.versions:
            right = sum(option.correct for option in version.options)
            assert "<<" not in repr(version), version.id
            if version.kind == "number":
                assert math.isfinite(version.answer), version.id
                for slip in version.slips:
                    assert abs(slip.value - version.answer) > 2 * version.tolerance, version.id
            else:
                assert right == 1 or version.kind == "several", version.id
                assert 0 < right < len(version.options), version.id


@pytest.mark.parametrize("key", KEYS)
@pytest.mark.parametrize("name", QUIZZES)
def test_numbers_are_shown_exactly_and_briefly(name, key):
    for drawn in QUIZZES[name].questions(key):
        texts = [drawn.fields["prompt"], *(o["text"] for o in drawn.fields.get("options", ()))]
        for column in zip(*drawn.numbers.values(), strict=True):
            values = dict(zip(drawn.numbers, column, strict=True))
            for field in FIELD.finditer(" ".join(texts)):
                shown = fill(field[0], values).replace(",", "")
                exact = fill(f"<<{field[1].partition(':')[0]}>>", values)
                assert float(shown) == float(exact), (drawn.fields["id"], field[0])
                assert len(shown) <= 8, (drawn.fields["id"], shown)


def test_each_question_names_a_section_of_the_book():
    headings = {page.number: [text for _, text in page.headings] for page in chapters()}
    for drawn in ALL:
        assert drawn.fields["section"] in headings[drawn.fields["chapter"]], drawn.fields["id"]


def test_a_neighbours_number_is_seldom_right():
    for drawn in of_kind("number"):
        pairs = [(a, b) for a in drawn.versions for b in drawn.versions if a is not b]
        assert mean(abs(a.answer - b.answer) <= a.tolerance for a, b in pairs) < 0.35, drawn.fields


def test_position_does_not_give_the_answer_away():
    for drawn in of_kind("one"):
        letters = [model_answer(drawn, f"s{number}") for number in range(400)]
        fair = 1 / len(drawn.versions[0].options)
        for letter in set(letters):
            assert abs(letters.count(letter) / 400 - fair) < 0.1, drawn.fields["id"]


def test_the_order_stored_in_a_release_does_not_give_the_answer_away():
    versions = [
        drawn.versions[0]
        for quiz in QUIZZES.values()
        for key in KEYS
        for drawn in quiz.questions(key)
        if drawn.versions[0].kind == "one" and len(drawn.versions[0].options) == 4
    ]
    for place in range(4):
        assert 0.15 < mean(version.options[place].correct for version in versions) < 0.35


def test_no_graded_question_repeats_one_in_the_book():
    def words(text):
        return re.findall(r"[a-z]+", text.lower())

    public = [
        words(question["prompt"] + " ".join(str(o["text"]) for o in question.get("options", ())))
        for chapter in chapters()
        for body in re.findall(
            r"(?ms)^(`{3,})\{(?:self-check|decision)\}\n(.*?)^\1$", chapter.path.read_text("utf-8")
        )
        for question in [yaml.safe_load(body[1])]
    ]
    assert public
    for drawn in ALL:
        version = drawn.versions[0]
        matcher = SequenceMatcher(autojunk=False)
        matcher.set_seq2(words(" ".join([version.prompt, *(o.text for o in version.options)])))
        for question in public:
            matcher.set_seq1(question)
            run = matcher.find_longest_match()
            assert run.size < 10, (version.id, " ".join(question[run.a : run.a + run.size]))


def test_courses_differ_and_a_course_key_always_gives_the_same_quiz():
    fields = QUIZZES["goal"].text["questions"][0]
    assert draw_question(fields, "one") == draw_question(fields, "one")
    assert draw_question(fields, "one").numbers != draw_question(fields, "two").numbers


RIGHT, WRONG = {"text": "a", "why": "w", "correct": True}, {"text": "b", "why": "w"}


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"options": [WRONG, {**WRONG, "text": "c"}]}, "and a correct one"),
        ({"options": [RIGHT, {**RIGHT, "text": "c"}, WRONG]}, "kind: several"),
        ({"options": [RIGHT, {**WRONG, "text": "a"}]}, "same text"),
        ({"options": [RIGHT, {"text": "b"}]}, "`why` is missing"),
        ({"options": [RIGHT, {**WRONG, "text": False}]}, "put it in quotes"),
        ({"options": [RIGHT, {**WRONG, "corect": True}]}, "`corect` is not a field"),
        ({"answer": 1, "why": "w"}, "`tolerance` is missing"),
        ({"answer": 1, "tolerance": 1, "why": "w", "slips": [{"value": 2, "why": "w"}]}, "slip 2"),
    ],
)
def test_a_faulty_question_is_refused_by_name(fields, message):
    with pytest.raises(ValueError, match=f"Question q: .*{message}"):
        Question.from_dict({"id": "q", "prompt": "p", **fields})
