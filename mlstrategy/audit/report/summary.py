"""Renders the findings as plain text."""

import textwrap
from collections.abc import Iterator

from mlstrategy.audit.findings import Findings
from mlstrategy.audit.report.formatting import describe_columns
from mlstrategy.audit.report.sections import Rows, create_sections

WIDTH = 88


def render_summary(findings: Findings) -> str:
    lines = textwrap.wrap(describe_columns(findings), WIDTH)
    for section in create_sections(findings):
        if not section.in_summary:
            continue
        lines += ["", section.title + (" (!)" if section.is_alert else "")]
        for text in section.paragraphs:
            lines += _wrap_text(text, "  ")
        for text in section.bullets:
            lines += _wrap_text(text, "  - ")
        for index, rows in enumerate(section.tables if section.tables_in_summary else ()):
            lines += [*[""] * bool(index), *_render_table(rows)]
    return "\n".join(lines)


def _wrap_text(text: str, prefix: str) -> list[str]:
    indent = " " * len(prefix)
    return textwrap.wrap(
        text, WIDTH, initial_indent=prefix, subsequent_indent=indent, break_on_hyphens=False
    )


def _render_table(rows: Rows) -> Iterator[str]:
    first_width, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    for name, *cells in rows:
        yield "  ".join(["", name.ljust(first_width), *map(str.rjust, cells, widths)])
