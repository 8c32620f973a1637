"""Student content cannot execute scripts, and benign content is preserved."""

import copy
import random
import re
from html.parser import HTMLParser

import nbformat
import pytest
from nbconvert.filters.markdown_mistune import markdown2html_mistune
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from autograder.rendering.sanitize.notebook import sanitize_notebook
from autograder.rendering.text import render_markdown
from tests.support import xss
from tests.support.assignments import ARITHMETIC_ANSWERS, DOUBLE_TEST, HALVE_TEST
from tests.support.files import write_file


def sanitize_markdown(source):
    notebook = new_notebook(cells=[new_markdown_cell(source)])
    sanitize_notebook(notebook)
    return notebook.cells[0].source


@pytest.mark.parametrize(
    "source",
    [
        "a < b, b > c and c <= d",
        "$x<y$ and $z>w$, with $$a<b>c$$ & \\$5",
        "`<script>` and\n\n```python\nif a<b: print('<b>')\n```",
        "> quoted\n\n| a | b |\n|---|---|\n| 1<2 | [site](https://example.org/?a=1&b=2) |",
        "![my plot](figures/plot.png), $\\left(\\frac{a}{b}\\right) \\le \\delta$",
    ],
)
def test_benign_markdown_is_unchanged(source):
    assert sanitize_markdown(source) == source


@pytest.mark.browser
def test_text_that_resembles_a_tag_is_rendered_literally(page):
    source = sanitize_markdown("If a<b and c>d, *then* List<int>,<br>$x<y$")
    page.set_content(markdown2html_mistune(source))
    assert page.inner_text("body").strip() == "If a<b and c>d, then List<int>,\n$x<y$"


def test_benign_outputs_are_preserved_in_a_valid_notebook():
    table = "<table><tbody><tr><td>1 &lt; 2</td></tr></tbody></table>"
    bundles = [{"text/html": table}, {"image/png": "aGk=\n"}, {"text/latex": "$a<b$"}]
    benign = new_code_cell("x", outputs=[new_output("display_data", bundle) for bundle in bundles])
    notebook = new_notebook(cells=[copy.deepcopy(benign), *xss.create_cells()])
    notebook.metadata.widgets = {"state": xss.IMG_TAG}
    sanitize_notebook(notebook)
    nbformat.validate(notebook)
    assert notebook.cells[0] == benign and "widgets" not in notebook.metadata


class ActiveContentParser(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.matches = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        if tag in ("script", "svg", "style", "iframe", "input"):
            self.matches.append(tag)
        for name, value in attributes:
            if name.startswith("on") or (name == "href" and value.startswith(("java", "marker"))):
                self.matches.append(name)


@pytest.mark.slow
def test_random_markdown_and_html_yields_no_active_content():
    rng = random.Random(0)
    tokens = [xss.IMG_TAG, "<script>", "</script>", "<svg onload=a>", "<a href='javascript:a'>"]
    tokens += ["[a](", "![", "]", ")", "javascript:a", "`", "```", "$", "$$", "\\", "\\begin{a}"]
    tokens += ["\\end{a}", "\n", "\n\n", "    ", "> ", "# ", "- ", "|", "<!--", "-->", '"', "'"]
    tokens += ["<", ">", "<div>", "<pre>", "<b ", "&lt;", "&#60;", "img src=x onerror=a", "\r", " "]
    for _ in range(3000):
        source = "".join(rng.choices(tokens, k=rng.randint(2, 12)))
        nbconvert_html = markdown2html_mistune(sanitize_markdown(source))
        assert ActiveContentParser(nbconvert_html).matches == [], source
        assert ActiveContentParser(render_markdown(source)).matches == [], source


@pytest.mark.parametrize(
    "source",
    [
        "<div>" * 100_000,
        ">" * 20_000 + "<b>",
        "$" + "\\frac" * 9_000 + "$",
        "$\\newcommand{\\a}[1]{\\frac\\frac#1#1}" + "\\a{" * 20 + "}" * 20 + "$",
    ],
    ids=["tags", "quotes", "fractions", "macros"],
)
def test_extreme_nesting_is_rendered_as_text(source):
    assert len(sanitize_markdown(source)) < 20 * len(source)
    assert "<math" not in render_markdown(source)


@pytest.mark.parametrize(
    "text, formula_count",
    [
        ("$5 a day and $30 a week", 0),
        ("From $5-$10, or 5$ and 6$.", 0),
        ("It costs $5, as $x^2$ grows", 1),
        ("$2x$ and $ y = 3 $", 2),
    ],
)
def test_prices_are_not_parsed_as_math(text, formula_count):
    html = render_markdown(text)
    assert html.count("<math") == formula_count
    assert html.count("$") == text.count("$") - 2 * formula_count


@pytest.mark.browser
def test_payload_executes_without_sanitizing(page):
    page.set_content(markdown2html_mistune(xss.HTML))
    assert page.evaluate("window.marker") == 1


@pytest.mark.browser
def test_feedback_and_report_sanitize_notebooks_graded_by_stock_nbgrader(graded_course, browser):
    course = graded_course
    sources = {"check_double": DOUBLE_TEST, "check_halve": HALVE_TEST, "why": xss.HTML}
    notebook = course.fill_notebook_json(ARITHMETIC_ANSWERS | sources, *xss.create_cells())
    for step in ("submitted", "autograded"):
        course.get_student_path(step, "zoe").unlink()
        write_file(course.get_student_path(step, "zoe"), notebook)
    path = course.get_student_path("autograded", "slips")
    with_payload = re.sub(
        r'("evalue": "Hint: )This rounds down', lambda m: m[1] + xss.IMG_TAG, path.read_text()
    )
    assert xss.IMG_TAG in with_payload
    path.unlink()
    write_file(path, with_payload)
    with course.open_gradebook() as gradebook:
        gradebook.update_or_create_student("zoe", first_name=xss.IMG_TAG)
    message = f"The file {xss.IMG_TAG}.ipynb was renamed."
    course.open_review("zoe", message, student_note=message)
    course.run("feedback", "ps1")
    course.run("report", "ps1")
    # The pages' content security policy would mask a failure of the sanitizer.
    with browser.new_context(bypass_csp=True) as context:
        page = context.new_page()
        assert_inert = xss.watch_page(page)
        for stem in ("feedback/zoe/ps1/sums", "feedback/slips/ps1/sums", "reports/ps1"):
            page.goto((course.root / f"{stem}.html").as_uri())
            assert_inert()
            assert stem.startswith("feedback/slips") or message in page.inner_text("main")
