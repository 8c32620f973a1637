"""Formats counts and lists for the terminal."""

import textwrap
from collections.abc import Iterable

import click

MAX_LISTED_ITEMS = 30
LINE_WIDTH = 100


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def echo_list(heading: str, items: Iterable[str], truncate: bool = False) -> None:
    """Print the heading and its items, if any. Use `truncate` only if a file lists them all."""
    if all_items := list(items):
        is_truncated = truncate and len(all_items) > MAX_LISTED_ITEMS
        shown = [*all_items[:MAX_LISTED_ITEMS], "..."] if is_truncated else all_items
        wrapper = textwrap.TextWrapper(
            LINE_WIDTH, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
        )
        click.echo(wrapper.fill(f"{heading} ({len(all_items):,}): {', '.join(shown)}"))
