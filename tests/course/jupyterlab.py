"""Starting JupyterLab, and doing in it what a student does."""

import json
import os
import re
import socket
import subprocess
import time
from contextlib import contextmanager

TIMEOUT_MS = 180_000
OPTIONS = [
    "--no-browser",
    "--ServerApp.ip=127.0.0.1",
    "--LabApp.extension_manager=readonly",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]


def account(home):
    """The environment of a user whose Jupyter settings are all under `home`."""
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    return {**os.environ, **{name: str(home / name.lower()) for name in folders}}


@contextmanager
def serving(command, cwd, home):
    """Run `command`, which starts JupyterLab, and yield the address that it would open."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    home.mkdir(exist_ok=True)
    log = home / "server.log"
    with log.open("wb") as output:
        server = subprocess.Popen(
            [*command, *OPTIONS, f"--port={port}"],
            cwd=cwd,
            env=account(home),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        wait_until(lambda: server.poll() is not None or b"is running at" in log.read_bytes())
        assert server.poll() is None, log.read_text()
        about = json.loads(next(home.glob("jupyter_runtime_dir/jpserver-*.json")).read_bytes())
        yield f"{about['url']}?token={about['token']}"
    finally:
        server.terminate()
        server.wait()


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_MS / 1000
    while not condition():
        assert time.monotonic() < deadline, f"timed out after {TIMEOUT_MS} ms"
        time.sleep(0.1)


def visit(page, address):
    page.set_default_timeout(TIMEOUT_MS)
    page.set_viewport_size({"width": 1280, "height": 1400})
    page.goto(address)
    page.locator("#jp-MainMenu").wait_for()
    page.locator("#jupyterlab-splash").wait_for(state="detached")


def choose(page, menu, item):
    page.locator(".lm-MenuBar-item").get_by_text(menu, exact=True).click()
    page.locator(".lm-Menu").get_by_text(item, exact=True).click()


def open_notebook(page, name):
    """The notebook in front, once it is `name` and its kernel is ready."""
    tab = page.locator(".lm-TabBar-tab.jp-mod-current", has_text=name)
    notebook = page.locator(f"[id='{tab.get_attribute('data-id')}']")
    page.locator(
        "#jp-main-statusbar", has_text=re.compile(rf"\| Idle.*{re.escape(name)}")
    ).wait_for()
    return notebook


def retype(notebook, old, new):
    """Replace the text of the code cell that holds `old`."""
    editor = notebook.locator(".jp-CodeCell .cm-content", has_text=old).first
    editor.click()
    editor.page.keyboard.press("Control+a")
    editor.page.keyboard.insert_text(new)


def save(page, path, expected):
    choose(page, "File", "Save Notebook")
    wait_until(lambda: path.exists() and expected.encode() in path.read_bytes())


def instructor_tools(page):
    """The instructor's tools that this JupyterLab offers, on the screen or from its server."""
    found = ["Create Assignment"] if page.locator("[data-id*=nbgrader-create]").count() else []
    menu = page.locator(".lm-MenuBar-item").get_by_text("Nbgrader", exact=True)
    if menu.count():
        menu.click()
        items = page.locator(".lm-Menu .lm-Menu-itemLabel").all_inner_texts()
        found += [item for item in items if item in ("Formgrader", "Course List")]
        page.keyboard.press("Escape")
    root = page.url.split("/lab")[0]
    return found + [
        path for path in ("/formgrader", "/formgraders") if page.request.get(root + path).ok
    ]
