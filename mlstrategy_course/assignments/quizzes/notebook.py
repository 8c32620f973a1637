"""A quiz as an nbgrader source notebook: a question cell, an answer cell and a test cell each."""

import json
import textwrap
from typing import Any

from autograder.notebook.cells import create_cell_metadata
from autograder.notebook.metadata import update_autograder_metadata
from mlstrategy.quiz.display import FIELD
from mlstrategy.quiz.question import Question
from mlstrategy_course.assignments.quizzes.answers import assignment_line, model_answer
from mlstrategy_course.assignments.quizzes.template import DrawnQuestion
from mlstrategy_course.assignments.rereading import reread

Cell = dict[str, Any]

KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
FOLDED = {"source_hidden": True}
INSTRUCTIONS = """\
1. Type your student id in the next cell. It decides your numbers and the order of your options, \
so do not change it afterwards.
2. Choose **Run > Run All Cells** to see the questions.
3. Type each answer between its quotes, as in `"b"`, `"a, c"` or `"7.5%"`. Then run that cell and \
the next, which says whether the answer can be read. It never says whether it is right.
4. Save the notebook and hand it in.

Where you choose all that hold, right choices earn credit and wrong ones take it away. The figures \
in the scenarios are invented."""
TITLE_PATTERN = r"""(?m)^ *title=["'](?:Question )?(.*)["'],"""


def source_notebook(
    name: str, heading: str, questions: list[DrawnQuestion], course_key: str
) -> dict[str, Any]:
    cells = [
        _cell("markdown", "instructions", f"{heading}\n\n{INSTRUCTIONS}"),
        _cell("code", "student_id", _solution('STUDENT_ID = ""'), solution=True),
    ]
    for number, drawn in enumerate(questions, start=1):
        cells += [_question(number, drawn), _answer(number, drawn), _test(number, drawn)]
    ours = {"assignment": name, "course_key": course_key, "unique": "STUDENT_ID", "code_stub": ""}
    notebook = {
        "cells": cells,
        "metadata": {"kernelspec": KERNEL},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    update_autograder_metadata(notebook, {**ours, "title_pattern": TITLE_PATTERN})
    return notebook


def public_part(number: int, drawn: DrawnQuestion) -> dict[str, Any]:
    """All that a student's notebook holds about a question."""
    fields = drawn.fields
    options = enumerate(fields.get("options", ()), start=1)
    return {
        "title": f"Question {number}. {fields['title']}",
        "prompt": fields["prompt"].strip(),
        "options": {place: str(option["text"]).strip() for place, option in options},
        "instruction": _instruction(drawn.versions[0]),
        "numbers": drawn.numbers,
        "plot": fields.get("plot", {}),
    }


def _question(number: int, drawn: DrawnQuestion) -> Cell:
    call = _call("ask", "STUDENT_ID", seed=drawn.seed, **public_part(number, drawn))
    source = f"# Run this cell to see question {number}\nfrom mlstrategy.quiz.display import ask"
    cell = _cell("code", f"question_{number}", f"{source}\n\n{call}")
    cell["metadata"] |= {"jupyter": FOLDED, "tags": ["show-only"]}
    return cell


def _instruction(question: Question) -> str:
    if question.kind != "number":
        return "Choose one." if question.kind == "one" else "Choose all that hold."
    if question.unit == "%":
        return f"Give a percentage, to within {question.tolerance:g} of a percentage point."
    return f"Give a number, to within {question.tolerance:g} {question.unit}".strip() + "."


def _answer(number: int, drawn: DrawnQuestion) -> Cell:
    variable = f"answer_{number}"
    model = assignment_line(variable, model_answer(drawn, student_id=""))
    source = _solution(f'{variable} = ""', f"{model}  # for a blank STUDENT_ID")
    return _cell("code", variable, source, solution=True)


def _test(number: int, drawn: DrawnQuestion) -> Cell:
    question, variable = drawn.versions[0], f"answer_{number}"
    if question.kind == "number":
        kind, shape = "Number", f'unit="{question.unit}"'
        reasons, key = [question.why], _number_key(drawn)
    else:
        kind = "Choice"
        shape = f"options={len(question.options)}, several={question.kind == 'several'}"
        reasons, key = _choice_key(drawn)
    page, section = reread(drawn.fields["chapter"]), drawn.fields.get("section", "")
    lines = [
        "# Run this cell to check that your answer can be read",
        f"from mlstrategy.quiz.marking import {kind}",
        "",
        f'test = {kind}(STUDENT_ID, seed="{drawn.seed}", {shape})',
        f"test.check(lambda: {variable})",
        "### BEGIN HIDDEN TESTS",
        f"# Reread: [{page['reread_title']}]({page['reread']}) {section}".strip(),
        *(f"# {line}" for reason in reasons for line in textwrap.wrap(reason, 96)),
        _call("test.mark", f"lambda: {variable}", **key),
        "### END HIDDEN TESTS",
    ]
    grade_id = drawn.fields["id"].replace("-", "_")
    cell = _cell("code", grade_id, "\n".join(lines), grade=True, points=1)
    cell["metadata"]["jupyter"] = FOLDED
    update_autograder_metadata(cell, {"score": "share"})
    return cell


def _choice_key(drawn: DrawnQuestion) -> tuple[list[str], dict[str, Any]]:
    right = [
        [place for place, option in enumerate(version.options, start=1) if option.correct]
        for version in drawn.versions
    ]
    always = set(right[0]).intersection(*right)
    whys = {place: option.why for place, option in enumerate(drawn.versions[0].options, start=1)}
    reasons = [f"{place}: {whys[place]}" for place in sorted(always)]
    # Without its numbers, an option reads the same for everyone, and the report can count it.
    hints = {
        place: f"You chose “{FIELD.sub('…', str(option['text']).strip(' .'))}”. {whys[place]}"
        for place, option in enumerate(drawn.fields["options"], start=1)
        if place not in always
    }
    if right.count(right[0]) == len(right):
        right = right[:1]
    return reasons, {"right": right, "hints": hints}


def _number_key(drawn: DrawnQuestion) -> dict[str, Any]:
    first = drawn.versions[0]
    return {
        "right": [float(f"{version.answer:.7g}") for version in drawn.versions],
        "tolerance": first.tolerance,
        "slips": {
            slip.why: [float(f"{version.slips[place].value:.7g}") for version in drawn.versions]
            for place, slip in enumerate(first.slips)
        },
        "hint": drawn.fields["hint"].strip(),
    }


def _solution(prompt: str, *model: str) -> str:
    return "\n".join([prompt, "### BEGIN SOLUTION", *model, "### END SOLUTION"])


def _call(function: str, first: str, **keywords: object) -> str:
    """A call laid out for the instructor who edits it. Empty dicts are left out."""
    lines = [f"{function}(", f"    {first},"]
    for name, value in keywords.items():
        if isinstance(value, dict):
            entries = [f"        {_literal(key)}: {_literal(item)}," for key, item in value.items()]
            lines += [f"    {name}={{", *entries, "    },"] if entries else []
        elif name == "prompt":
            lines.append(f'    {name}=r"""\n{value}\n""",')
        else:
            lines.append(f"    {name}={_literal(value)},")
    return "\n".join([*lines, ")"])


def _literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _cell(cell_type: str, grade_id: str, source: str, **role: object) -> Cell:
    cell = {
        "cell_type": cell_type,
        "id": grade_id,
        "metadata": create_cell_metadata(grade_id, **role),
        "source": source,
    }
    return cell | {"execution_count": None, "outputs": []} if cell_type == "code" else cell
