"""Renders Markdown with formgrader's parser, so that both see the same elements."""

import re
from html import escape

from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath, MathInlineParser

from autograder.rendering.sanitize.html import (
    ALLOWED_TAGS,
    IMAGE_TYPES,
    is_safe_image,
    is_safe_link,
)

_NOT_A_TAG = re.compile(
    rf"""<(?!!--|/?({"|".join(ALLOWED_TAGS)})(\s+[\w-]+\s*=\s*("[^"<]*"|'[^'<]*'|[^\s"'<>]+))*\s*/?>)""",
    re.IGNORECASE,
)


class CurrencyAwareInlineParser(MathInlineParser):
    """Parses "$5 a day and $30 a week" as text, where Jupyter would find a formula."""

    SPECIFICATION = {
        **MathInlineParser.SPECIFICATION,
        "inline_math_tex": (
            r"(?<![$\\\d])\$(?!\d[^$]*\s\$|\d[\d.,]*\s+[A-Za-z]{2})"
            r"(?P<math_inline_tex>[^$]+)(?<!\\)\$(?!\d)"
        ),
    }


class SanitizingRenderer(IPythonRenderer):
    """Sets `is_unsafe` if the source has content that formgrader must not render unsanitized."""

    def __init__(self, attachments: dict[str, dict[str, str]]) -> None:
        super().__init__(escape=False, exclude_anchor_links=True, attachments=attachments)
        self.is_unsafe = False

    def convert(self, source: str, as_formgrader: bool) -> str:
        inline = None if as_formgrader else CurrencyAwareInlineParser(hard_wrap=False)
        return MarkdownWithMath(renderer=self, inline=inline).render(source)

    def inline_html(self, html: str) -> str:
        self.is_unsafe = True
        # Markdown parses "a<b and c>d" as a tag. Escape it, or the sanitizer would drop it.
        return _NOT_A_TAG.sub("&lt;", html)

    def block_html(self, html: str) -> str:
        return self.inline_html(html) + "\n"

    def block_code(self, code: str, info: str | None = None) -> str:
        self.is_unsafe |= "mermaid" in (info or "")
        return f"<pre><code>{escape(code)}</code></pre>\n"

    def text(self, text: str) -> str:
        # This dollar sign is not a formula delimiter. Its own element stops it from pairing later.
        return super().text(text).replace("$", "<span>$</span>")

    def link(self, text: str, url: str, title: str | None = None) -> str:
        self.is_unsafe |= not is_safe_link(url)
        return super().link(text, url, title)

    def image(self, text: str, url: str, title: str | None = None) -> str:
        if url.startswith("attachment:"):
            bundle = self.attachments.get(url.removeprefix("attachment:"), {})
            mime_type = next((mime_type for mime_type in IMAGE_TYPES if mime_type in bundle), None)
            url = f"data:{mime_type};base64,{bundle[mime_type]}" if mime_type else ""
        if is_safe_image(url):
            return super().image(text, url, title)
        self.is_unsafe = True
        label = f"[picture: {text}]" if text else "[picture]"
        return super().link(label, url) if is_safe_link(url) else label
