"""The audit's exception, and safe quoting of user text in messages."""

from collections.abc import Iterable

MAX_QUOTE_LENGTH = 40


class AuditError(ValueError):
    """The table, or an option, cannot be used. The message says where and why."""


def shorten_text(text: object, max_length: int = MAX_QUOTE_LENGTH) -> str:
    """Truncate user text to `max_length`, and replace control characters with spaces."""
    plain = "".join(c if c.isprintable() else " " for c in str(text)[: max_length + 1]).strip()
    return plain if len(plain) <= max_length else f"{plain[: max_length - 3]}..."


def format_list(texts: Iterable[object], max_count: int = 12) -> str:
    items = list(texts)
    suffix = f" and {len(items) - max_count:,} more" if len(items) > max_count else ""
    return ", ".join(f"'{shorten_text(text)}'" for text in items[:max_count]) + suffix
