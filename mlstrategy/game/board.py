"""The game in a notebook, where the kernel plays it, or on the site, where Pyodide does."""

import os
from importlib.resources import files
from typing import Any

from IPython.display import display

from mlstrategy.figures import COLOURS
from mlstrategy.game.desk import cover
from mlstrategy.game.session import respond
from mlstrategy.widgets.frames import SWITCH

NOTEBOOK_LINKS = "{number:02}-{stem}.ipynb"


def twelve_weeks(city: int | None = None) -> None:
    """Show the game. In a notebook, `city` is the number of the first city to deal."""
    colours = "".join(f"--{name}:{colour};" for name, colour in COLOURS.items())
    style = f".twelve-weeks{{{colours}}}{_read('board.css')}"
    if SWITCH in os.environ:
        display({"text/html": _for_the_site(style), "text/plain": "The game."}, raw=True)
    else:
        display(_for_a_kernel(style, city))


def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _for_the_site(style: str) -> str:
    return (
        f"<style>{style}</style>"
        '<div id="twelve-weeks" class="twelve-weeks" data-lm-suppress-shortcuts="true">'
        f"{cover('It loads Python: 17 MB.')}</div>"
        "<noscript>The game needs JavaScript.</noscript>"
        f'<script type="module">{_read("board.js")}'
        'const board = document.getElementById("twelve-weeks");'
        'if (location.protocol === "file:")'
        ' board.replaceWith("To play the game, open this page from a web server.");'
        'else import(new URL("_static/game.js", book.root))'
        ".then(({ connect }) => connect(board, mount));</script>"
    )


def _for_a_kernel(style: str, city: int | None) -> Any:
    import anywidget  # the book build is spared importing ipywidgets
    import traitlets

    class Board(anywidget.AnyWidget):
        _esm = _read("board.js") + _read("kernel.js")
        _css = style
        front = traitlets.Unicode(cover()).tag(sync=True)
        saved = traitlets.Any(None).tag(sync=True)

    def answer(board: Board, request: dict[str, Any], _buffers: object) -> None:
        first = {} if board.saved else {"city": city}
        board.saved = respond(board.saved, request | first, NOTEBOOK_LINKS)
        board.send(board.saved["html"])

    board = Board()
    board.on_msg(answer)
    return board
