"""Execute the chapters in parallel, and hand them to MyST-NB with their outputs in place."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import nbformat
from dask.system import CPU_COUNT
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.environment import BuildEnvironment
from sphinx.errors import SphinxError
from sphinx.util import logging

from mlstrategy.widgets import frames, tables
from mlstrategy_course.chapters import chapter
from mlstrategy_course.chapters.execution import CACHE_FOLDER, Cache, execute

logger = logging.getLogger(__name__)

MAX_KERNELS = 8
STRICT_VARIABLE = "MLSTRATEGY_STRICT_DEPRECATIONS"
DIRECTIVES = {frames.MIME_TYPE: "framed-figure", tables.MIME_TYPE: "result-table"}


class ChapterFailed(SphinxError):
    category = "A chapter failed"


def use_our_reader(app: Sphinx, config: Config) -> None:
    cache = config.book_execution_cache or str(Path(app.outdir).parent / CACHE_FOLDER.name)
    config.book_execution_cache = cache
    config.nb_custom_formats = {".md": (f"{__name__}.read", {"cache": cache}, False)}


def execute_chapters(app: Sphinx, env: BuildEnvironment, *_changes: set[str]) -> list[str]:
    """Bring the cache up to date, and name the pages whose outputs have changed."""
    cache = Cache(Path(app.config.book_execution_cache))
    paths = {docname: Path(env.doc2path(docname)) for docname in sorted(env.found_docs)}
    notebooks = {
        docname: chapter.parse(path.read_text(encoding="utf-8"))
        for docname, path in paths.items()
        if path.suffix == ".md"
    }
    sources = {docname: _sources(notebook) for docname, notebook in notebooks.items()}

    def run(docname: str) -> str:
        result = execute(sources[docname], paths[docname].parent)
        logger.info(f"executed {docname} in {result.cpu_seconds:.1f} s of CPU")
        if result.tracebacks:
            return f"\n{docname}.md:\n{result.tracebacks[0]}"
        cache.store(sources[docname], result)
        return ""

    stale = [name for name, code in sources.items() if code and not cache.is_current(code)]
    alone = [n for n in stale if any(chapter.has_tag(c, "timed") for c in notebooks[n].cells)]
    failures = "".join(map(run, alone))
    with ThreadPoolExecutor(min(CPU_COUNT, MAX_KERNELS)) as pool:
        failures += "".join(pool.map(run, [name for name in stale if name not in alone]))
    if failures:
        raise ChapterFailed(failures)
    for docname, code in sources.items():
        if code:
            _log_deprecations(docname, cache.load(code).deprecations)
    return [
        docname
        for docname, code in sources.items()
        if code and cache.path(code).stat().st_mtime_ns // 1000 > env.all_docs.get(docname, 0)
    ]


def _log_deprecations(docname: str, deprecations: list[str]) -> None:
    """Log at info level, or as warnings, which fail a `-W` build, if STRICT_VARIABLE is 1."""
    log = logger.warning if os.environ.get(STRICT_VARIABLE) == "1" else logger.info
    for deprecation in deprecations:
        log(f"{docname}.md uses a deprecated API: {deprecation.rstrip()}")


def read(text: str, cache: str) -> NotebookNode:
    """The executed chapter, in which figures, tables and try-it cells have become directives."""
    notebook = chapter.parse(text)
    if sources := _sources(notebook):
        try:
            run = Cache(Path(cache)).load(sources)
        except FileNotFoundError:
            raise ChapterFailed("Its code was edited during the build. Build again.") from None
        for output in run.afterwards:
            logger.warning(output["text"])
        for cell, outputs in zip(chapter.code_cells(notebook), run.outputs, strict=True):
            cell.outputs = [nbformat.from_dict(output) for output in outputs]
    lines, cells = [], []
    for line, cell in zip(notebook.metadata.source_map, notebook.cells, strict=True):
        for piece in _pieces(cell):
            lines.append(line)
            cells.append(piece)
    notebook.cells, notebook.metadata.source_map = cells, lines
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    return notebook


def _sources(notebook: NotebookNode) -> list[str]:
    return [cell.source for cell in chapter.code_cells(notebook)]


def _pieces(cell: NotebookNode) -> list[NotebookNode]:
    hidden = chapter.has_tag(cell, "remove-cell") or chapter.has_tag(cell, "remove-output")
    if cell.cell_type != "code" or hidden:
        return [cell]
    if chapter.has_tag(cell, "try-it"):
        printed = "".join(output.text for output in cell.outputs if output.get("name") == "stdout")
        fields = {"code": cell.source, "solution": chapter.solved(cell), "printed": printed}
        return [_directive("try-it", fields)]
    outputs, cell.outputs = cell.outputs, []
    pieces = [cell]
    for output in outputs:
        if kinds := DIRECTIVES.keys() & output.get("data", {}):
            pieces += [_directive(DIRECTIVES[kind], output.data[kind]) for kind in kinds]
            continue
        if pieces[-1].cell_type != "code":
            pieces.append(nbformat.v4.new_code_cell("...", metadata={"tags": ["remove-input"]}))
        pieces[-1].outputs.append(output)
    return pieces


def _directive(name: str, fields: dict[str, Any]) -> NotebookNode:
    return nbformat.v4.new_markdown_cell(f"```{{{name}}}\n{json.dumps(fields)}\n```")


def setup(app: Sphinx) -> None:
    app.add_config_value("book_execution_cache", "", "")
    app.connect("config-inited", use_our_reader, priority=400)
    app.connect("env-get-outdated", execute_chapters)
