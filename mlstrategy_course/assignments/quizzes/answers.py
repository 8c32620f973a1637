"""What stands in a quiz's answer cells: the model's answers, and a simulated student's."""

import json
from random import Random

from mlstrategy.quiz.answers import LETTERS
from mlstrategy.quiz.question import Question
from mlstrategy.quiz.variants import Variant
from mlstrategy_course.assignments.quizzes.template import DrawnQuestion


def assignment_line(variable: str, value: object) -> str:
    return f"{variable} = {json.dumps(value, ensure_ascii=False)}"


def model_answer(drawn: DrawnQuestion, student_id: str) -> str:
    question, is_right = _as_shown(drawn, student_id)
    if question.kind == "number":
        return _number(question.answer, question)
    return ", ".join(letter for letter, right in is_right.items() if right)


def simulated_answer(drawn: DrawnQuestion, student_id: str, skill: float, rng: Random) -> object:
    if rng.random() < skill:
        answer = model_answer(drawn, student_id)
    else:
        answer = _mistake(drawn, student_id, rng)
    if drawn.versions[0].kind == "number":
        return answer
    return rng.choice([answer, answer, answer.upper(), f" {answer}", answer.split(", ")])


def _mistake(drawn: DrawnQuestion, student_id: str, rng: Random) -> str:
    question, is_right = _as_shown(drawn, student_id)
    if question.kind == "number":
        unforeseen = question.answer + question.tolerance * rng.randint(5, 20)
        return _number(rng.choice([slip.value for slip in question.slips] + [unforeseen]), question)
    if question.kind == "one":
        return rng.choice([letter for letter, right in is_right.items() if not right])
    misjudged = rng.choice(list(is_right))
    return ", ".join(letter for letter, right in is_right.items() if right != (letter == misjudged))


def _as_shown(drawn: DrawnQuestion, student_id: str) -> tuple[Question, dict[str, bool]]:
    variant = Variant(student_id, drawn.seed)
    question = drawn.versions[variant.column(len(drawn.versions))]
    order = variant.order(len(question.options))
    return question, {
        LETTERS[place]: question.options[number - 1].correct for place, number in enumerate(order)
    }


def _number(value: float, question: Question) -> str:
    return f"{value:.7g}" + ("%" if question.unit == "%" else "")
