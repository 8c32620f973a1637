"""Python environments other than the one that runs the tests.

To use a fixture, import it into the test module or its `conftest.py`.
"""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

import pytest
from filelock import FileLock
from platformdirs import user_cache_path

ROOT = Path(__file__).parents[2]
COLAB_PYTHON_VERSION = "3.13"
COLAB_REQUIREMENTS = ROOT / "tests" / "colab-requirements.txt"
UV = (sys.executable, "-m", "uv")


@pytest.fixture(scope="session")
def colab_python() -> Path:
    """The interpreter of an environment with Colab's versions and none of this project's code."""
    return create_environment(ROOT / ".venv-colab", COLAB_PYTHON_VERSION, COLAB_REQUIREMENTS)


def create_environment(directory: Path, python_version: str, requirements: Path) -> Path:
    """Install `requirements` in a virtual environment in `directory`, and return its interpreter.

    The environment is reused, across workers and runs, until either argument's content changes.
    """
    python, stamp = directory / "bin" / "python", directory / "installed"
    specification = f"{python_version}\n{requirements.read_text(encoding='utf-8')}"
    with FileLock(user_cache_path("mlstrategy", ensure_exists=True) / f"{directory.name}.lock"):
        if not (python.exists() and stamp.exists() and stamp.read_text("utf-8") == specification):
            shutil.rmtree(directory, ignore_errors=True)
            _run_command(*UV, "venv", "--python", find_python(python_version), directory)
            _run_command(*UV, "pip", "install", "--python", python, "--requirements", requirements)
            stamp.write_text(specification, encoding="utf-8")
    return python


def find_python(version: str) -> str:
    """Return a value for uv's `--python` that selects Python `version`, such as "3.13".

    Prefer an interpreter on PATH or in pyenv, then one from conda-forge. Without micromamba,
    return `version` itself, so that uv downloads the interpreter.
    """
    for candidate in _list_interpreters(version):
        # A pyenv shim is on PATH even when its version is inactive, and then exits with an error.
        if subprocess.run([candidate, "--version"], capture_output=True).returncode == 0:
            return str(candidate)
    if not shutil.which("micromamba"):
        return version
    prefix = user_cache_path("mlstrategy") / f"python-{version}"
    python = prefix / "bin" / "python"
    if not python.exists():
        options = ["--yes", "--prefix", prefix, "--channel", "conda-forge"]
        _run_command("micromamba", "create", *options, f"python={version}")
    return str(python)


def _list_interpreters(version: str) -> Iterator[Path]:
    pyenv_root = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    yield from sorted(pyenv_root.glob(f"versions/{version}*/bin/python{version}"), reverse=True)
    if on_path := shutil.which(f"python{version}"):
        yield Path(on_path)


def _run_command(*command: object) -> None:
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    assert result.returncode == 0, f"{command} failed:\n{result.stdout}{result.stderr}"
