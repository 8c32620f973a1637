"""Harmless XSS payloads. If executed, they set `window.marker` or request a `/marker` URL."""

import base64

from nbformat import from_dict
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output, new_raw_cell

SCRIPT = "window.marker=1"
IMG_TAG = f"<img src=x onerror={SCRIPT}>"
SVG = f'<svg xmlns="http://www.w3.org/2000/svg" onload="{SCRIPT}"><script>{SCRIPT}</script></svg>'
HTML = (
    f"</div></textarea><script>{SCRIPT}</script>{IMG_TAG}{SVG}"
    f'<iframe srcdoc="<script>top.marker=1</script>"></iframe><a href="javascript:{SCRIPT}">go</a>'
    '<style>@import "/marker.css";</style><img src="/marker.png"><a href="marker.html">file</a>'
    '<p style="background-color:url(/marker);position:fixed">kept text</p>'
    f'<input class="score" id="why" autofocus onfocus="{SCRIPT}">'
)
MARKDOWN = [
    HTML,
    f"[go](javascript:{SCRIPT}) [file](marker.html) ![p](/marker.png)",
    f"[go][r]\n\n[r]: javascript:{SCRIPT}",
    f'[go](files/javascript:{SCRIPT}) ![x" onerror="{SCRIPT}](x.png) ![gone](attachment:gone)',
    f"`{IMG_TAG}` $x${IMG_TAG}$y$ ```\n\n    {IMG_TAG}\n\n"
    f"# {IMG_TAG}\n\n| a |\n|---|\n| `|{IMG_TAG}` |",
    f"$\\href{{javascript:{SCRIPT}}}{{go}}$ and $&#92;href{{javascript:{SCRIPT}}}{{go}}$",
    f"$\\text{{{IMG_TAG}}}$ <math><mtext><table><mglyph><style><!--</style>{IMG_TAG}",
]
BUNDLES = [
    {"text/html": HTML},
    {"application/javascript": SCRIPT},
    {"image/svg+xml": SVG},
    {"text/markdown": HTML},
    {"text/latex": f"$\\href{{javascript:{SCRIPT}}}{{go}}$ {IMG_TAG}"},
    {"image/png": f'x" onerror="{SCRIPT}'},
    {"application/vnd.jupyter.widget-view+json": {"model_id": f"</script>{IMG_TAG}"}},
    {"text/plain": IMG_TAG},
]
OUTPUT_METADATA = {"image/png": {"width": f'1" onerror="{SCRIPT}'}, "text/html": {"isolated": True}}


def create_cells():
    """Return cells with the payloads in their saved outputs, and code that emits them again."""
    code = new_code_cell(
        "from IPython.display import display\n"
        f"for bundle in {BUNDLES!r}:\n"
        f"    display(bundle, metadata={OUTPUT_METADATA!r}, raw=True)\n"
        f"print({IMG_TAG!r})\n"
        f"raise type({IMG_TAG!r}, (Exception,), {{}})({IMG_TAG!r})",
        outputs=[
            new_output("display_data", bundle, metadata=OUTPUT_METADATA) for bundle in BUNDLES
        ],
    )
    with_attachments = new_markdown_cell("![a](attachment:a) ![b](attachment:b)")
    with_attachments.attachments = from_dict(
        {
            "a": {"image/svg+xml": base64.b64encode(SVG.encode()).decode()},
            "b": {f'text/html" onerror="{SCRIPT}': IMG_TAG},
        }
    )
    forged = new_markdown_cell("forged", metadata={"tags": [f'">{IMG_TAG}']})
    forged.metadata.nbgrader = {"solution": True, "grade_id": f'"></textarea>{IMG_TAG}'}
    return [*map(new_markdown_cell, MARKDOWN), new_raw_cell(HTML), with_attachments, forged, code]


def watch_page(page):
    """Return a function that asserts that no payload has run, or would run on a click."""
    requested_urls = []
    page.on("request", lambda request: requested_urls.append(request.url))

    def assert_inert():
        page.wait_for_load_state("load")
        assert page.evaluate("window.marker") is None
        assert [
            url for url in requested_urls if "/marker" in url and not url.startswith("data:")
        ] == []
        selector = "[onerror], [onload], [onfocus], iframe, [href^=javascript], [href^=marker]"
        assert page.locator(selector).count() == 0
        assert "\\href" not in page.evaluate(GET_TEXT_OUTSIDE_CODE)

    return assert_inert


GET_TEXT_OUTSIDE_CODE = """() => {
    const body = document.body.cloneNode(true);
    body.querySelectorAll("pre, code, script").forEach(element => element.remove());
    return body.textContent;
}"""
