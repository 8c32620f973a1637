"""Renders a page from its template, escaping every value that is not marked as HTML."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from autograder.rendering import text
from autograder.rendering.scores import format_score

_environment = Environment(
    loader=PackageLoader("autograder.rendering", "templates"),
    autoescape=True,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=StrictUndefined,
)
_environment.filters.update(
    comment=text.render_comment, markdown=text.render_markdown, score=format_score
)


def render_page(template_name: str, **values: Any) -> bytes:
    return _environment.get_template(template_name).render(values).encode(errors="replace")
