"""Links to the sections and glossary terms of release 0.2.0 still work."""

import re
import subprocess
from dataclasses import replace
from types import SimpleNamespace

import pytest
from bs4 import BeautifulSoup
from docutils import nodes
from sphinx.util.nodes import make_id

from mlstrategy_course.chapters.directives import directives
from mlstrategy_course.site.anchors import read_renamed_anchors
from tests.site.support import PAGES, ROOT, each

RELEASE_COMMIT = "832a8bb"  # 0.2.0


def list_anchors(entry):
    """Return the HTML anchors of the page's headings and glossary terms, from its source."""
    empty_document = SimpleNamespace(ids={})
    terms = [
        term
        for glossary in directives(entry.text, "glossary")
        for term in re.findall(r"(?m)^\S.*", glossary.body)
    ]
    return {nodes.make_id(heading) for _, heading in entry.headings} | {
        make_id(None, empty_document, "term", term) for term in terms
    }


def list_released_anchors(entry, directory):
    revision = f"{RELEASE_COMMIT}:{entry.docname}.md"
    path = directory / entry.path.name
    path.write_bytes(subprocess.check_output(["git", "show", revision], cwd=ROOT))
    return list_anchors(replace(entry, path=path))


def list_released_pages():
    command = ["git", "ls-tree", "-r", "--name-only", RELEASE_COMMIT, "book"]
    paths = subprocess.check_output(command, cwd=ROOT, text=True).splitlines()
    return [entry for entry in PAGES if f"{entry.docname}.md" in paths]


def parse_page(site, docname):
    return BeautifulSoup((site / f"{docname}.html").read_bytes(), "html.parser")


RELEASED_PAGES = list_released_pages()


def test_no_released_page_is_removed():
    assert len(RELEASED_PAGES) == 30


@pytest.mark.parametrize(**each(RELEASED_PAGES))
def test_the_table_maps_every_removed_anchor_to_a_current_one(entry, tmp_path):
    anchors, renamed = list_anchors(entry), read_renamed_anchors(ROOT, entry.docname)
    missing = list_released_anchors(entry, tmp_path) - anchors - renamed.keys()
    assert not missing, f"Map {sorted(missing)} to anchors among {sorted(anchors)}"
    assert set(renamed.values()) <= anchors
    assert not renamed.keys() & anchors


@pytest.mark.parametrize(**each(RELEASED_PAGES))
def test_every_released_anchor_is_on_the_built_site(entry, site, tmp_path):
    anchors = {element["id"] for element in parse_page(site, entry.docname).select("[id]")}
    assert list_released_anchors(entry, tmp_path) - anchors == set()


def test_an_old_anchor_is_inside_the_renamed_section_or_term(sample):
    page = parse_page(sample, "book/other")
    assert page.select("section#a-later-heading > #a-renamed-heading")
    assert page.select("dt#term-Zyzzyva > #term-Weevil")


def test_an_entry_that_does_not_apply_is_skipped(sample):
    page = parse_page(sample, "book/other")
    assert len(page.select("#the-other-chapter")) == 1
    assert not page.select("#an-orphaned-anchor")
