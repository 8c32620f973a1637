"""The browser's dependencies: pinned in package.json, fetched into a cache, copied to the site."""

import hashlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import platformdirs
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.errors import SphinxError
from sphinx.util import logging
from sphinx.util.osutil import copyfile

logger = logging.getLogger(__name__)

FONTS = [
    "source-sans-3/files/source-sans-3-latin-wght-normal.woff2",
    "source-serif-4/files/source-serif-4-latin-wght-normal.woff2",
    "source-serif-4/files/source-serif-4-latin-wght-italic.woff2",
]
EDITOR = [
    "index.js",
    "layout.css",
    "extensions/commands/index.js",
    "languages/python.js",
    "prism/languages/python.js",
]
REVEAL = ["reveal.css", "reveal.js", "plugin/notes.js"]
PYODIDE = [
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "pyodide-lock.json",
]


class FetchFailed(SphinxError):
    category = "The site's assets could not be fetched"


def npm_packages(manifest: Path) -> Path:
    """The node_modules folder for this package.json."""

    def install(folder: Path) -> None:
        shutil.copyfile(manifest, folder / "package.json")
        options = ["--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund"]
        _run([shutil.which("npm") or "npm", "install", *options], folder)

    return _cached(manifest.read_bytes(), install) / "node_modules"


def python_archives(manifest: Path) -> Path:
    """A folder with numpy and the standard library for the browser, trimmed and precompiled."""
    pin = json.loads(manifest.read_bytes())["config"]["wheel"]
    precompile = Path(__file__).with_name("precompile.cjs")

    def prepare(folder: Path) -> None:
        target = ["--platform", pin["platform"], "--python-version", pin["python"]]
        pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
        _run([*pip, *target, pin["requirement"]], folder)
        wheel = next(folder.glob("*.whl"))
        _run(["node", precompile, npm_packages(manifest) / "pyodide", wheel], folder)
        wheel.unlink()

    return _cached(manifest.read_bytes() + precompile.read_bytes(), prepare)


def _run(command: list[str | Path], folder: Path) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise FetchFailed(
            f"`{' '.join(map(str, command))}` failed. Put its cause right, and build again:\n"
            f"{done.stderr.strip()[-1500:]}"
        )


def _cached(key: bytes, fill: Callable[[Path], None]) -> Path:
    cache = platformdirs.user_cache_path("mlstrategy", ensure_exists=True)
    folder = cache / hashlib.sha256(key).hexdigest()[:16]
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            unfinished = Path(scratch, "files")
            unfinished.mkdir()
            fill(unfinished)
            if not folder.exists():  # another build may have got there first
                unfinished.rename(folder)
    return folder


def fetch(app: Sphinx, config: Config) -> None:
    manifest = Path(app.srcdir, "package.json")
    if not shutil.which("npm"):
        logger.info("npm is missing: the site has CDN maths, and no Run buttons or slides.")
        return
    config.book_npm_packages = str(npm_packages(manifest))
    config.book_python_archives = str(python_archives(manifest))


def publish(app: Sphinx) -> None:
    if app.builder.format != "html" or not app.config.book_npm_packages:
        return
    packages, vendor = Path(app.config.book_npm_packages), Path(app.outdir, "_static", "vendor")
    katex, editor = packages / "katex/dist", packages / "prism-code-editor/dist"
    copies = {packages / "@fontsource-variable" / font: Path(font).name for font in FONTS}
    for file in [katex / "katex.min.css", *katex.glob("fonts/*.woff2")]:
        copies[file] = f"katex/{file.relative_to(katex)}"
    for name in REVEAL:
        copies[packages / "reveal.js/dist" / name] = f"reveal/{Path(name).name}"
    if app.config.book_python_archives:
        for archive in Path(app.config.book_python_archives).glob("*.zip"):
            copies[archive] = f"pyodide/{archive.name}"
        for name in PYODIDE:  # not every static host serves .mjs as JavaScript
            copies[packages / "pyodide" / name] = f"pyodide/{name.replace('.mjs', '.js')}"
        for file in _with_imports(editor / name for name in EDITOR):
            copies[file] = f"editor/{file.relative_to(editor.resolve())}"
    for name in json.loads(Path(app.srcdir, "package.json").read_bytes())["dependencies"]:
        for licence in (packages / name).glob("LICENSE*"):
            copies[licence] = f"licences/{Path(name).name}.txt"
    for file, name in copies.items():
        (vendor / name).parent.mkdir(parents=True, exist_ok=True)
        copyfile(file, vendor / name)


def _with_imports(modules: Iterable[Path]) -> set[Path]:
    found: set[Path] = set()
    for module in modules:
        imports = re.findall(r'(?m)^import [^"]*"(\.[^"]+)"', module.read_text(encoding="utf-8"))
        found |= {module.resolve(), *_with_imports(module.parent / name for name in imports)}
    return found


def setup(app: Sphinx) -> None:
    app.add_config_value("book_npm_packages", "", "env")
    app.add_config_value("book_python_archives", "", "env")
    app.connect("config-inited", fetch, priority=400)
    app.connect("builder-inited", publish)
