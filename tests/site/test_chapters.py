"""Every chapter has the same anatomy, and the book as a whole has enough of each thing."""

import ast
import re
from dataclasses import replace

import pytest
import yaml

from mlstrategy.quiz.question import Question
from mlstrategy_course.chapters import chapter
from mlstrategy_course.chapters import directives as parsing
from mlstrategy_course.chapters.library_boxes import library_boxes
from mlstrategy_course.sources import EXERCISES
from tests.site.support import CHAPTERS, PAGES, each, notebook_of

CLOSING = [
    *("Where the rule breaks", "Try it", "Take-away"),
    *("Check yourself", "Open problems", "Practise"),
]


def directives(entry, *names):
    return [each.body for each in parsing.directives(entry.text, *names)]


def questions(entry, *names):
    return [Question.from_dict(yaml.safe_load(body)) for body in directives(entry, *names)]


def calls(entry, name):
    code = "\n".join(cell.source for cell in chapter.code_cells(notebook_of(entry)))
    return [
        node
        for node in ast.walk(ast.parse(code))
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == name
    ]


def figures_with_sliders(entry):
    return [call for call in calls(entry, "explore") if "slider(" in ast.unparse(call)]


@pytest.mark.parametrize(**each(CHAPTERS))
def test_anatomy(entry):
    text, cells = entry.path.read_text(encoding="utf-8"), chapter.code_cells(notebook_of(entry))
    headings = [heading for _, heading in entry.headings]
    assert [heading for heading in headings if heading in CLOSING] == CLOSING
    assert headings[-1] == CLOSING[-1]
    assert re.search(
        r"(?s)\{admonition\} In this chapter.*?(minutes|hours?)\b", text.split("\n## ")[0]
    )
    assert any(re.search(r"(?m)^SEED = 0$", cell.source) for cell in cells)
    assert len(directives(entry, "self-check")) >= 4
    assert len(directives(entry, "assignments")) == 1
    assert calls(entry, "explore")
    assert any(chapter.has_tag(cell, "diagram") for cell in cells)
    assert any(chapter.has_tag(cell, "try-it") for cell in cells)
    assert any(chapter.has_tag(cell, "remove-cell") and "assert " in cell.source for cell in cells)


@pytest.mark.parametrize(**each(PAGES))
def test_every_checked_number_stands_in_the_text(entry):
    cells = [cell for cell in notebook_of(entry).cells if not chapter.has_tag(cell, "remove-cell")]
    text = " ".join(" ".join(cell.source for cell in cells).lower().split())
    phrases = [
        call.args[0].value
        for call in calls(entry, "quoted")
        if isinstance(call.args[0], ast.Constant)
    ]
    assert [phrase for phrase in phrases if phrase.lower() not in text] == []


@pytest.mark.parametrize(**each(CHAPTERS))
def test_each_open_problem_has_its_notes(entry):
    problems = entry.text.split("\n## Open problems\n")[1].split("\n## ")[0]
    notes = (EXERCISES / "discussion" / entry.path.name).read_text(encoding="utf-8")
    numbers = re.findall(r"(?m)^\d+\. ", problems)
    assert 2 <= len(numbers) <= 3 and re.findall(r"(?m)^\d+\. ", notes) == numbers


@pytest.mark.parametrize(**each(CHAPTERS))
def test_a_question_that_asks_for_points_accepts_them(entry):
    asked = [q for q in questions(entry, "self-check", "decision") if q.kind == "number"]
    in_points = [q for q in asked if re.search(r"(in|many)\s+(percentage\s+)?points", q.prompt)]
    assert [q.id for q in in_points if q.unit not in ("points", "%")] == []


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("box", library_boxes("scikit-learn"), ids=lambda box: box.page)
def test_a_scikit_learn_box_runs(box, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "sklearn" in box.code
    exec(box.code, {"__name__": "__main__"})


def test_an_answer_saved_in_the_last_release_is_marked_as_it_was(released):
    """It is saved as a question's id and the letters chosen, or the number typed."""

    def keys(entry):
        asked = questions(entry, "self-check", "decision")
        return {q.id: (q.kind, q.answer, [o.correct for o in q.options]) for q in asked}

    (book,) = released.python.parents[1].glob("lib/*/site-packages/book")
    kept = 0
    for entry in CHAPTERS[:21]:
        then, now = keys(replace(entry, path=book.parent / f"{entry.docname}.md")), keys(entry)
        assert [id for id in then.keys() & now.keys() if then[id] != now[id]] == [], entry.docname
        kept += len(then.keys() & now.keys())
    assert kept > 84


def test_the_book_has_enough_of_everything():
    assert [entry.number for entry in CHAPTERS] == list(range(1, 27))
    assert sum(len(figures_with_sliders(entry)) for entry in CHAPTERS) >= 30
    assert sum(len(directives(entry, "self-check")) for entry in CHAPTERS) >= 84
    assert len(directives(CHAPTERS[20], "decision")) == 15
    real_data = re.compile(
        r"import .*\b(digits|breast_cancer|photos)\b|\b(digits|breast_cancer|photos)\("
    )
    assert sum(bool(real_data.search(entry.path.read_text("utf-8"))) for entry in CHAPTERS) >= 6
