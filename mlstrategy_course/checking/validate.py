"""A Jupyter server extension, in place of nbgrader's own for the Validate button.

nbgrader's runs the visible checks, and then says "Success!" of work that may be wrong. This one
gives a learner the real score.
"""

import asyncio
import html
import json
from pathlib import Path
from typing import Any

from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from nbgrader.server_extensions.validate_assignment import handlers
from tornado import web

from autograder.errors import AutograderError
from mlstrategy.quiz.marking import NO_VERDICT
from mlstrategy_course.checking.copies import NotOwnCopy, own_copy
from mlstrategy_course.checking.scoring import Report, score

# The dialog takes HTML only as the error of a failed cell. This hides the rest of that frame.
STYLE = """<style>
#validation-message > div:not(:last-child) { display: none }
#validation-message pre { font-family: var(--jp-ui-font-family); white-space: normal }
#validation-message td { padding: .2em .6em; text-align: left; vertical-align: top }
#validation-message td:first-child { white-space: nowrap; font-weight: bold }
#validation-message small { display: block; white-space: pre-wrap; font-size: 90% }
.nbgrader-ErrorDialog .jp-Dialog-header { color: inherit; background: none }
</style>"""
NO_CLAIM = "The visible checks found no fault. They cannot tell whether your answers are right."


class Validate(handlers.ValidateAssignmentHandler):
    @web.authenticated
    async def post(self) -> None:
        path = self.get_argument("path", None) or (self.get_json_body() or {}).get("path", "")
        root = Path(self.root_dir).resolve()
        if not (notebook := (root / path).resolve()).is_relative_to(root):
            raise web.HTTPError(403, "That notebook is outside this server's folder.")
        try:
            result = _dialog(_page(await asyncio.to_thread(lambda: score(own_copy(notebook)))))
        except NotOwnCopy:
            result = self.validate_notebook(path)
            if result["success"] and _found_no_fault(result["value"]):
                result = _dialog(f"<p>{NO_CLAIM}</p>")
        except (AutograderError, OSError) as problem:
            result = {"success": False, "value": str(problem)}
        self.finish(json.dumps(result))


def _found_no_fault(found: dict[str, list[dict[str, str]]]) -> bool:
    cells = [cell for kind in found.values() for cell in kind]
    return all(cell.get("raw_error", "").strip() == NO_VERDICT for cell in cells)


def _dialog(body: str) -> dict[str, Any]:
    return {"success": True, "value": {"failed": [{"source": "", "error": STYLE + body}]}}


def _page(report: Report) -> str:
    rows = "".join(
        f"<tr><td>{question.score:.3g} / {question.points:g}</td><td>{html.escape(question.title)}"
        + "".join(f"<small>{html.escape(line)}</small>" for line in question.advice)
        + "</td></tr>"
        for question in report.questions
    )
    notes = "".join(f"<p>{html.escape(note)}</p>" for note in report.notes)
    return f"<h2>{report.total}</h2>{notes}<table>{rows}</table>"


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: ServerApp) -> None:
    app = server.web_app
    app.settings["root_dir"] = server.root_dir
    routes = dict(handlers.default_handlers) | {"/assignments/validate": Validate}
    base = app.settings["base_url"]
    app.add_handlers(".*$", [(url_path_join(base, at), each) for at, each in routes.items()])
