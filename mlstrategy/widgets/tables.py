"""A result as a table, written in Markdown so that the site and JupyterLab both set it."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from IPython.display import display

from mlstrategy.widgets.controls import Format, as_text

MIME_TYPE = "application/vnd.mlstrategy.table+json"


def table(
    rows: Iterable[Sequence[Any]] | Mapping[Any, Any],
    *,
    columns: Sequence[str],
    caption: str,
    formats: Format | Sequence[Format] = "{:,}",
) -> None:
    """Display `rows`, or a mapping from each row's first value to the rest.

    `formats` is one for each column, or one for every number after the first column.
    Text stands as it is, and is Markdown. None is an empty cell.
    """
    if isinstance(rows, Mapping):
        rows = [[first, *np.atleast_1d(np.array(rest, object))] for first, rest in rows.items()]
    if isinstance(formats, str) or callable(formats):
        formats = ["{:,}", *[formats] * (len(columns) - 1)]
    values = [list(row) for row in rows]
    if any(len(row) != len(columns) for row in [*values, formats]):
        raise ValueError(f"Each row, and the formats, need one entry for each of {columns}.")
    cells = [list(map(_cell, row, formats)) for row in values]
    has_numbers = [any(map(_is_number, column)) for column in zip(*values, strict=True)]
    rule = ["--:" if at and numbers else ":--" for at, numbers in enumerate(has_numbers)]
    lines = ("|".join(text.replace("|", r"\|") for text in row) for row in [columns, rule, *cells])
    markdown = "\n".join(f"|{line}|" for line in lines)
    whole = f"{markdown}\n\n{caption}"
    content = {"table": markdown, "caption": caption}
    display({MIME_TYPE: content, "text/markdown": whole, "text/plain": whole}, raw=True)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | np.number)


def _cell(value: object, format: Format) -> str:
    if value is None:
        return ""
    if isinstance(value, str):
        return " ".join(value.split())
    text = as_text(value, format)
    return text.replace("-", "\N{MINUS SIGN}") if _is_number(value) else text
