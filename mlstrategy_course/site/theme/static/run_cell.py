"""Runs in the reader's browser: executes a try-it cell as a notebook would."""

import linecache
import sys
import traceback

from pyodide.code import eval_code

FILE = "your code"


def run_cell(code: str) -> str:
    """Run `code` in a fresh namespace. Return its error as text, or nothing."""
    linecache.cache[FILE] = (len(code), None, code.splitlines(keepends=True), FILE)
    try:
        value = eval_code(code, {"__name__": "__main__"}, filename=FILE)
        if value is not None:
            print(repr(value))
    except BaseException as error:
        report = traceback.TracebackException.from_exception(error)
        report.stack[:] = [frame for frame in report.stack if frame.filename == FILE]
        return "".join(report.format())
    finally:
        sys.stdout.flush()
    return ""
