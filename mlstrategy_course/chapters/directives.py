"""The MyST directives in a page's text."""

import re
from dataclasses import dataclass

import yaml
from markdown_it import MarkdownIt
from mdit_py_plugins.colon_fence import colon_fence_plugin

_OPTIONS = re.compile(r"\A(---\n.*?\n---\n|(:[\w-]+:[^\n]*\n)*)", re.S)
_markdown = MarkdownIt().use(colon_fence_plugin)


@dataclass(frozen=True)
class Directive:
    name: str
    argument: str
    body: str
    lines: slice


def directives(text: str, *names: str) -> list[Directive]:
    """The outermost directives with one of `names`, or all of them."""
    return [
        Directive(opening[1], opening[2], _OPTIONS.sub("", token.content), slice(*token.map))
        for token in _markdown.parse(text)
        if (opening := re.match(r"\{([\w-]+)\} *(.*)", token.info))
        and token.map
        and (opening[1] in names or not names)
    ]


def assignments_in(body: str) -> dict[str, str]:
    """The names in an `assignments` directive, by kind."""
    names = yaml.safe_load(body)
    if not isinstance(names, dict) or not names.keys() <= {"quiz", "lab"}:
        raise ValueError("Expected a line `quiz: NAME`, a line `lab: NAME`, or both.")
    return names


def python_blocks(text: str) -> list[str]:
    return [token.content for token in _markdown.parse(text) if token.info == "python"]
