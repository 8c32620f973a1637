"""MyST Markdown rewritten as the Markdown that JupyterLab understands."""

import base64
import html
import mimetypes
import re
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from string import ascii_uppercase

import yaml
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from myst_parser.mdit_to_docutils.base import default_slugify

from mlstrategy.quiz.question import Question
from mlstrategy_course.chapters.contents import Chapter
from mlstrategy_course.chapters.directives import assignments_in, directives

_ADMONITIONS = {"attention", "caution", "hint", "important", "note", "tip", "warning"}
DEBRIEF = "What the decisions showed. This gives away their answers."
_OUTCOME = "<!-- outcome -->"

_markdown = MarkdownIt().use(dollarmath_plugin)
_markdown.add_render_rule(
    "math_inline", lambda _renderer, tokens, at, *_: f"${html.escape(tokens[at].content)}$"
)


@dataclass(frozen=True)
class Neighbours:
    """The notebooks that links can lead to."""

    pages: Sequence[Chapter]
    assignment_path: Callable[[str], str] | None = None


def to_plain_markdown(text: str, path: Path, book: Neighbours) -> str:
    """`text` comes from the page at `path`; links to the pages of `book` lead to notebooks."""
    text = re.sub(
        rf"(?ms){_OUTCOME}(.*?)(?=^#+ |^---$|\Z)", _fold_outcome, _without_directives(text, book)
    )
    text = re.sub(r"(?m)^\([\w-]+\)=\n", "", text)
    text = re.sub(r"\{(?:term|doc|ref|abbr|kbd)\}`([^`<]+?) ?(?:<[^`]*>)?`", r"\1", text)
    text = re.sub(
        r"(!\[[^\]]*\])\(([^):]+)\)", lambda m: f"{m[1]}({_embedded(path.parent / m[2])})", text
    )
    return re.sub(
        r"\]\(([\w./-]+\.md|(?=#))(?:#([\w-]+))?\)",
        lambda m: f"]({_link((path.parent / (m[1] or path)).resolve(), m[2], book) or m[1]})",
        text,
    )


def _without_directives(text: str, book: Neighbours) -> str:
    lines = text.splitlines()
    for each in reversed(directives(text)):
        lines[each.lines] = ["", _directive(each.name, each.argument, each.body, book), ""]
    return "\n".join(lines)


def _directive(name: str, argument: str, body: str, book: Neighbours) -> str:
    match name:
        case "self-check":
            return _question(body, "Self-check")
        case "decision":
            return f"{_question(body, 'Your decision')}\n\n{_OUTCOME}"
        case "assignments":
            return _assignments(assignments_in(body), book.assignment_path)
        case "debrief":
            return _folded(DEBRIEF, body)
        case "library":
            return _folded(f"In {argument}", body)
        case "glossary":
            return textwrap.dedent(re.sub(r"(?m)^(\S.*)\n", r"**\1**\n", body)).replace(
                "\n  ", "\n"
            )
        case "tableofcontents":
            return "\n".join(f"- [{page.title}]({page.file_name})" for page in book.pages[1:])
        case "math":
            return f"$$\n{body.strip()}\n$$"
        case "code" | "code-block":
            return f"```{argument}\n{body}```"
        case "figure" | "image":
            return f"![]({argument})\n\n{body}"
        case "raw":
            return ""
    title = name.capitalize() if name in _ADMONITIONS else argument
    quoted = _without_directives(f"**{title}**\n\n{body}" if title else body, book)
    return "\n".join(f"> {line}".rstrip() for line in quoted.splitlines())


def _assignments(names: dict[str, str], path: Callable[[str], str] | None) -> str:
    if path:
        return "\n".join(f"- [The {name} {kind}]({path(name)})" for kind, name in names.items())
    items = "".join(f"- The **{name}** {kind}\n" for kind, name in names.items())
    return f"{items}\nGet these from your instructor, or with `autograder practice`."


def _question(body: str, title: str) -> str:
    question = Question.from_dict(yaml.safe_load(body))
    parts = ["---", f"**{title}**", question.prompt]
    if question.kind == "number":
        unit = question.unit if question.unit == "%" else f" {question.unit}".rstrip()
        explanation = [f"**{question.answer:g}{unit}.** {question.why}"]
        explanation += [f"If you got {s.value:g}{unit}: {s.why}" for s in question.slips]
        parts.append(_folded("Work it out, then open this.", "\n\n".join(explanation)))
    else:
        choose = "Choose one" if question.kind == "one" else "Choose all that apply"
        parts.append(f"*{choose}, then click an option to see whether it is right.*")
        for letter, option in zip(ascii_uppercase, question.options, strict=False):
            verdict = "Right" if option.correct else "Wrong"
            summary = _markdown.renderInline(f"**{letter}.** {option.text}")
            parts.append(_folded(summary, f"**{verdict}.** {option.why}"))
    return "\n\n".join(parts)


def _folded(summary: str, content: str) -> str:
    return (
        f"<details><summary>{summary}</summary><blockquote>\n\n{content}\n\n</blockquote></details>"
    )


def _fold_outcome(match: re.Match[str]) -> str:
    outcome = match[1].strip()
    return f"---\n\n{_folded('Once you have decided, read on.', outcome)}\n\n" if outcome else ""


def _link(target: Path, slug: str | None, book: Neighbours) -> str | None:
    for page in book.pages:
        if page.path == target:
            # JupyterLab's anchor is the heading's own text, with hyphens for spaces.
            anchors = {default_slugify(text): text.replace(" ", "-") for _, text in page.headings}
            return f"<{page.file_name}#{anchors[slug]}>" if slug in anchors else page.file_name
    return None


def _embedded(picture: Path) -> str:
    data = base64.b64encode(picture.read_bytes()).decode()
    return f"data:{mimetypes.guess_type(picture)[0]};base64,{data}"
