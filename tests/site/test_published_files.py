"""What is in the built site, and what must never be."""

import json
import re
import zipfile
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup

from mlstrategy_course.assignments.catalog import assignments
from mlstrategy_course.assignments.labs import Lab
from mlstrategy_course.assignments.quizzes import Quiz

MARKERS = ["BEGIN SOLUTION", "BEGIN HIDDEN TESTS", "BEGIN MARK SCHEME"]


@cache
def soup(path):
    return BeautifulSoup(path.read_bytes(), "html.parser")


def words(text):
    return " ".join(re.findall(r"\w+", text.lower()))


def readable(name, content):
    if name.endswith(".ipynb"):
        return "\n".join("".join(cell["source"]) for cell in json.loads(content)["cells"])
    return content.decode(errors="ignore")


@pytest.fixture(scope="module")
def published(site):
    """The words of every file, inside archives too. Third-party files and frames are apart."""
    texts = set()
    for path in site.rglob("*"):
        if not path.is_file() or {"vendor", "_figures"} & set(path.relative_to(site).parts):
            continue
        if path.suffix == ".zip":
            with zipfile.ZipFile(path) as archive:
                texts |= {readable(name, archive.read(name)) for name in archive.namelist()}
        elif path.suffix == ".html":
            texts.add(soup(path).get_text())
        else:
            texts.add(readable(path.name, path.read_bytes()))
    return "\n".join(map(words, texts))


def test_no_internal_link_is_broken(site):
    broken = []
    for page in site.rglob("*.html"):
        for element in soup(page).select("[href], [src], [srcset]"):
            link = urlsplit(element.get("href") or element.get("src") or element.get("srcset"))
            if link.scheme or link.netloc:
                continue
            target = (page.parent / unquote(link.path)).resolve() if link.path else page
            if not target.is_file() or (
                link.fragment and not soup(target).find(id=unquote(link.fragment))
            ):
                broken.append((page.name, link.geturl()))
    assert broken == []


def test_every_lab_and_no_quiz_can_be_downloaded(site):
    labs = {name for name, each in assignments().items() if isinstance(each, Lab)}
    assert {path.stem for path in site.glob("_downloads/labs/*")} == labs
    for name in labs:
        with zipfile.ZipFile(site / "_downloads" / "labs" / f"{name}.zip") as archive:
            assert {f"{name}/{name}.ipynb", f"{name}/requirements.txt"} <= set(archive.namelist())


@pytest.mark.parametrize(
    "name", [name for name, each in assignments().items() if isinstance(each, Lab)]
)
def test_no_solution_hidden_test_or_rubric_is_published(published, name):
    source = "\n".join(cell.source for cell in assignments()[name].notebook.cells)
    secrets = re.findall(r"(?s)BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)(.*?)[#= ]+END \1", source)
    assert {"SOLUTION", "HIDDEN TESTS"} <= {kind for kind, _ in secrets}
    # A line such as `return x` proves nothing by turning up elsewhere.
    telling = [words(text) for _, text in secrets if len(words(text)) > 40]
    assert [text for text in telling if text in published] == []


@pytest.mark.parametrize(
    "name", [name for name, each in assignments().items() if isinstance(each, Quiz)]
)
def test_no_graded_question_or_answer_is_published(published, name):
    for question in assignments()[name].text["questions"]:
        right = [option for option in question.get("options", []) if option.get("correct")]
        texts = [question["prompt"], question.get("why", ""), *(option["why"] for option in right)]
        # The longest stretch of each text that is the same in every student's version.
        fixed = [max(map(words, re.split("<<.*?>>", str(text))), key=len) for text in texts]
        assert [text for text in fixed if len(text) > 60 and text in published] == []


def test_no_marked_region_is_published(published):
    assert [marker for marker in MARKERS if words(marker) in published] == []
