"""Renders a cell and its outputs as sanitized HTML."""

from markupsafe import Markup, escape

from autograder.notebook.cells import Cell, is_show_only, join_text
from autograder.rendering import text
from autograder.rendering.images import ImageLoader
from autograder.rendering.sanitize.html import IMAGE_TYPES
from autograder.rendering.sanitize.notebook import get_image_attachments, sanitize_output

MAX_OUTPUT_COUNT = 20
MAX_OUTPUT_LENGTH = 4_000


def render_cell(cell: Cell, outputs: list[Cell], images: ImageLoader | None = None) -> Markup:
    source = cell["source"].strip("\n")
    if cell["cell_type"] == "markdown":
        return text.render_markdown_with_images(source, get_image_attachments(cell), images)
    is_source_hidden = is_show_only(cell) and outputs
    fragments = [text.render_code(source)] if source.strip() and not is_source_hidden else []
    return Markup().join([*fragments, *map(_render_output, outputs[:MAX_OUTPUT_COUNT])])


def _render_output(output: Cell) -> Markup:
    if output.get("output_type") == "error":
        return _render_text(f"{output.get('ename')}: {output.get('evalue')}")
    if "data" not in output:
        return _render_text(join_text(output.get("text", "")))
    bundle = output["data"] if isinstance(output["data"], dict) else {}
    if "text/markdown" in bundle and not bundle.keys() & {"text/html", "image/svg+xml"}:
        # render_markdown sanitizes, so calling sanitize_output first would parse it twice.
        return _wrap_output(text.render_markdown(join_text(bundle["text/markdown"])))
    sanitize_output(output)
    data = output["data"]
    image_type = next((mime_type for mime_type in IMAGE_TYPES if mime_type in data), None)
    if "text/html" in data:
        return _wrap_output(text.render_html(data["text/html"]))
    if image_type:
        image = Markup('<img class="plot" alt="A figure" src="data:{};base64,{}">')
        return image.format(image_type, data[image_type])
    if "text/latex" in data:
        return _wrap_output(text.render_html(str(escape(data["text/latex"]))))
    return _render_text(data.get("text/plain", ""))


def _wrap_output(html: Markup) -> Markup:
    return Markup('<div class="output">{}</div>').format(html)


def _render_text(content: str) -> Markup:
    truncated = text.strip_ansi(content[:MAX_OUTPUT_LENGTH]).rstrip()
    suffix = "\n[The rest is in your notebook.]" * (len(content) > MAX_OUTPUT_LENGTH)
    return (
        Markup('<pre class="output">{}</pre>').format(truncated + suffix) if truncated else Markup()
    )
