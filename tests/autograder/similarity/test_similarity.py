"""Detection of similar submissions."""

from random import Random

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from autograder.similarity.comparison import Document, SimilarityIndex
from autograder.similarity.ngrams import NgramExtractor
from benchmarks import copying
from benchmarks.copying import LONG, SHORT
from tests.support import xss


def hash_code_tokens(text):
    return NgramExtractor().extract_ngrams(*text)[0].hashes


def test_hashes_ignore_identifiers_comments_and_layout():
    rng = Random(0)
    original = Document("def f(a):\n    '''Doc.'''\n    b = g(a, 'x'); return b.c + len(a)", True)
    reformatted = Document(
        '%time\ndef h(z):\n\n\ty = k(z,\n  "x",)  # so\n\treturn y.c+len( z )', True
    )
    different = Document(original.source.replace("len(a)", "len(b)"), True)
    assert hash_code_tokens(original) == hash_code_tokens(reformatted)
    assert hash_code_tokens(original) != hash_code_tokens(different)
    reused_extractor = NgramExtractor()
    for _ in range(500):
        garbage = "".join(rng.choices("ab ()[]'\"\\\n\t#,.;$?\0é=", k=40))
        code, words = result = reused_extractor.extract_ngrams(garbage, True)
        assert result == NgramExtractor().extract_ngrams(garbage, True)
        assert all(
            0 <= line <= garbage.count("\n") for line in code.line_indices + words.line_indices
        )


def test_simulated_class_has_true_positives_and_no_false_positive():
    submissions, copied = copying.simulated_class(170, seed=7)
    pairs = copying.listed(submissions, SHORT + LONG)
    full_copies = {pair for pair, kind in copied.items() if kind.startswith(("all", "the memo"))}
    assert len(full_copies) == 6 and full_copies <= pairs <= copied.keys()


def test_short_independent_answers_give_no_false_positive():
    for student_count in (2, 5, 30, 200):
        rng = Random(student_count)
        submissions = {str(n): copying.honest(rng, SHORT, False) for n in range(student_count)}
        assert copying.listed(submissions, SHORT) == set()


def test_released_code_and_common_passages_are_ignored():
    rng = Random(1)
    passage = copying.honest(rng, LONG, True)

    def find_pairs(copy_count, released=()):
        submissions = {f"{n:02}": copying.honest(rng, SHORT, False) for n in range(40)}
        for student_id in sorted(submissions)[:copy_count]:
            submissions[student_id] += [copying.disguised(text, rng) for text in passage]
        return {pair.student_ids for pair in SimilarityIndex(submissions, released).find_pairs()}

    assert find_pairs(2) == {("00", "01")} and len(find_pairs(3)) == 3
    assert find_pairs(2, released=passage) == find_pairs(15) == set()


@pytest.mark.browser
def test_command_renders_a_sanitized_pair_and_leaves_the_gradebook_unchanged(essay_course, page):
    course = essay_course
    assert "0 pairs, among 4" in course.run("similar", "ps1")
    rng = Random(2)
    original = copying.honest(rng, LONG, False)
    copy = [copying.disguised(text, rng) for text in original]
    for student_id, texts in (("s1001", original), ("s1002", copy)):
        cells = [new_code_cell(f"{text.source}\n# {xss.HTML}") for text in texts]
        notebook = course.fill_notebook({}, *cells, new_markdown_cell(xss.HTML))
        course.submit_file(student_id, notebook, "renamed.ipynb")
    course.submit_file("s1003", {"cells": [{"source": 7}, 1]})
    gradebook_before = (course.root / "gradebook.db").read_bytes()
    assert "1 pair, among 4 submissions.\n    s1001 and s1002:" in course.run("similar", "ps1")
    assert (course.root / "gradebook.db").read_bytes() == gradebook_before

    assert_inert = xss.watch_page(page)
    page.goto((course.root / "reports/ps1-similar.html").as_uri())
    assert_inert()
    left, right = (page.locator("pre", has_text="def fit").nth(side) for side in (0, 1))
    assert left.bounding_box()["y"] == right.bounding_box()["y"]
    assert "my_" in right.locator("mark").nth(2).inner_text()
