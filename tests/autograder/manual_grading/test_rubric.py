"""Parsing of rubrics."""

import pytest

from autograder.errors import NotebookError
from autograder.notebook.rubric import parse_rubric


def test_rubric_syntax_variants_are_parsed():
    text = "x = 1\n# * [−0,5] **Loop**: one\n#     two\n# - [+.5] Bonus\n# note"
    items, remainder = parse_rubric(text, is_code=True)
    assert [(item.name, item.points) for item in items] == [("Loop", -0.5), ("Bonus", 0.5)]
    assert items[0].text.endswith("one two") and remainder == "x = 1\n# note"
    assert parse_rubric("- [1] A reference", is_code=False)[0] == []
    for invalid_text in ("- [+1] A\n- [2] B", "- [+1] A: one\n- [+1] A: two"):
        with pytest.raises(NotebookError):
            parse_rubric(invalid_text, is_code=False)
