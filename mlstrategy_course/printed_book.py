"""The built site as one page for printing: contents, every chapter, and the answers."""

import html
import posixpath
from pathlib import Path
from string import ascii_uppercase
from urllib.parse import urlsplit

from bs4 import BeautifulSoup, Tag

from mlstrategy_course.chapters.contents import Chapter

ANSWERS = "answers"
STYLES = ["fonts", "vendor/katex/katex.min", "base", "content", "interactive", "paper"]
ON_SCREEN_ONLY = (
    "script, style, source, .needs-script, .headerlink, .button, .toctree-wrapper, .spoken,"
    " details.hide, .choice label:not(:has([checked])), .readout [hidden]"
)


class PrintedBook:
    def __init__(self, site: Path, pages: list[Chapter]) -> None:
        self.pages = pages
        self.title = pages[0].title
        self.parts: list[str] = []
        answers = []
        for page in pages:
            soup = BeautifulSoup((site / f"{page.docname}.html").read_bytes(), "html.parser")
            prose = soup.select(".prose")[0]
            _for_paper(prose)
            self._relink(prose, page)
            if moved := _take_answers(prose, page):
                answers.append(f"<h2>{html.escape(_heading(page))}</h2>{''.join(moved)}")
            self.parts.append(_part(_anchor(page.docname), _heading(page), prose.decode_contents()))
        self.parts.append(_part(ANSWERS, "Answers", f"<h1>Answers</h1>{''.join(answers)}"))

    def as_html(self, page_numbers: dict[str, int]) -> str:
        """It belongs at the site's root. `page_numbers` are by anchor, from an earlier printing."""
        entries = {_anchor(page.docname): _heading(page) for page in self.pages}
        entries |= {_anchor(self.pages[0].docname): "Introduction", ANSWERS: "Answers"}
        contents = "".join(
            f'<a href="#{at}">{html.escape(text)}<span>{page_numbers.get(at, "")}</span></a>'
            for at, text in entries.items()
        )
        links = "".join(f'<link rel="stylesheet" href="_static/{name}.css">' for name in STYLES)
        title = html.escape(self.title)
        return (
            f'<!DOCTYPE html><html lang="en" data-theme="light"><meta charset="utf-8">'
            f'<title>{title}</title>{links}<body class="prose"><p class="cover">{title}</p>'
            f'<nav class="contents"><h1>Contents</h1>{contents}</nav>{"".join(self.parts)}'
        )

    def _relink(self, prose: Tag, page: Chapter) -> None:
        def from_root(path: str) -> str:
            return posixpath.normpath(posixpath.join(page.docname, "..", path))

        docnames = {each.docname for each in self.pages}
        for target in prose.select("[id]"):
            target["id"] = _anchor(page.docname, str(target["id"]))
        for image in prose.select("img[src]:not([src^='data:'])"):
            image.attrs |= {"src": from_root(str(image["src"])), "loading": "eager"}
        for link in prose.select("a[href]"):
            address = urlsplit(str(link["href"]))
            docname = (
                from_root(address.path).removesuffix(".html") if address.path else page.docname
            )
            if docname in docnames:
                link["href"] = f"#{_anchor(docname, address.fragment)}"
            elif not address.scheme:
                link.unwrap()


def _for_paper(prose: Tag) -> None:
    for node in prose.select(ON_SCREEN_ONLY):
        node.extract()
    for form in prose.select(".cell_output .text_html:has([data-lm-suppress-shortcuts])"):
        form.replace_with(_parsed('<p class="on-the-site">This part is played on the website.</p>'))
    for folded in prose.select("details"):
        folded["open"] = ""


def _take_answers(prose: Tag, page: Chapter) -> list[str]:
    """Number the questions and challenges, and leave in each a link to its answer."""
    answers = []
    for count, question in enumerate(prose.select(".question, .try-it"), 1):
        number, anchor = f"{page.number}.{count}", f"answer-{page.number}-{count}"
        options = dict(zip(ascii_uppercase, question.select(".option"), strict=False))
        reasons = []
        for letter, option in options.items():
            option.select("input")[0].replace_with(_parsed(f"<b>{letter}</b>"))
            why = option.select(".why")[0].extract()
            reasons.append(f"<p><b>{letter}.</b> {why.decode_contents()}</p>")
        for part in question.select(".working .why, .solution > div"):
            reasons.append(f"<div>{part.decode_contents()}</div>")
        for node in question.select(".working, .slip, .solution"):
            node.extract()
        right = ", ".join(at for at, option in options.items() if option.has_attr("data-correct"))
        question.append(_parsed(f'<a class="to-answer" href="#{anchor}">Answer {number}</a>'))
        heading = f'<a href="#{question["id"]}">{number}</a> {right}'
        answers.append(
            f'<div class="answer" id="{anchor}"><p><b>{heading}</b></p>{"".join(reasons)}</div>'
        )
    return answers


def _part(anchor: str, heading: str, content: str) -> str:
    quoted = "".join(c if c.isalnum() else f"\\{ord(c):06x}" for c in heading)
    running_head = f'<style>@page {anchor} {{ @top-center {{ content: "{quoted}" }} }}</style>'
    return f'{running_head}<article id="{anchor}" style="page: {anchor}">{content}</article>'


def _heading(page: Chapter) -> str:
    return f"{page.number}. {page.title}" if page.number else page.title


def _anchor(docname: str, fragment: str = "") -> str:
    return "--".join(filter(None, [docname.replace("/", "-"), fragment]))


def _parsed(markup: str) -> BeautifulSoup:
    return BeautifulSoup(markup, "html.parser")
