"""The book's pages, in the order of _toc.yml."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from sphinx_external_toc.parsing import parse_toc_yaml

from mlstrategy_course.chapters.directives import assignments_in, directives
from mlstrategy_course.sources import ROOT


@dataclass(frozen=True)
class Chapter:
    docname: str
    path: Path
    number: int | None
    """0 for the front page, and None for a reference page."""

    @property
    def file_name(self) -> str:
        prefix = "" if self.number is None else f"{self.number:02}-"
        return f"{prefix}{self.path.stem}.ipynb"

    @property
    def text(self) -> str:
        return self.path.read_text(encoding="utf-8")

    @property
    def headings(self) -> list[tuple[int, str]]:
        """Each heading's level and text."""
        prose = re.sub(r"(?ms)^(`{3,}).*?^\1$", "", self.text)
        return [(len(marks), text) for marks, text in re.findall(r"(?m)^(#+) +(.+)", prose)]

    @property
    def assignments(self) -> list[str]:
        """The quiz and the lab that the chapter sends its reader to."""
        found = directives(self.text, "assignments")
        return [name for each in found for name in assignments_in(each.body).values()]

    @property
    def title(self) -> str:
        return next((text for _, text in self.headings), self.path.stem)


def listed(root: Path | None = None) -> list[Chapter]:
    """Every page named in the contents of the book at `root`; by default, the installed book."""
    site_map = parse_toc_yaml((root or ROOT) / "_toc.yml")
    numbers = itertools.count(1)

    def with_descendants(name: str, number: int | None) -> Iterator[Chapter]:
        docname = name.removesuffix(".md")
        yield Chapter(docname, ((root or ROOT) / f"{docname}.md").resolve(), number)
        for part in site_map[name].subtrees:
            for child in part.files():
                yield from with_descendants(child, next(numbers) if part.numbered else None)

    return list(with_descendants(site_map.root.docname, 0))


def chapters(root: Path | None = None) -> list[Chapter]:
    """The listed pages that are Markdown files."""
    return [chapter for chapter in listed(root) if chapter.path.exists()]
