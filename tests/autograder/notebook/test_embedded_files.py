"""A released notebook embeds its support files in a set-up cell."""

import json
import random
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from autograder.notebook.standalone import MAX_EMBEDDED_BYTES, embed_support_files, strip_setup_code

CODE = "from tools.sums import total\nprint(total, open('data/é x.csv').read())"
FILES = {
    "a.ipynb": nbformat.writes(
        new_notebook(cells=[new_markdown_cell("# Title"), new_code_cell(CODE)])
    ).encode(),
    "tools/sums.py": b"total = 3",
    "data/é x.csv": b"1,2",
}


def get_code_sources(files):
    notebook = nbformat.reads(embed_support_files(files)["a.ipynb"].decode(), as_version=4)
    nbformat.validate(notebook)
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def run_notebook(files, directory):
    code = "\n".join(get_code_sources(files))
    return subprocess.check_output([sys.executable, "-"], input=code, cwd=directory, text=True)


def test_setup_cell_is_idempotent_and_keeps_edited_files(tmp_path):
    assert run_notebook(FILES, tmp_path) == run_notebook(FILES, tmp_path) == "3 1,2\n"
    (tmp_path / "data/é x.csv").write_text("mine")
    first, second = run_notebook(FILES, tmp_path).splitlines()
    assert first.startswith("Kept your data/é x.csv") and second == "3 mine"


def test_large_files_and_missing_packages_get_instructions(tmp_path):
    files = FILES | {
        "big.bin": random.Random(0).randbytes(MAX_EMBEDDED_BYTES + 1),
        "requirements.txt": b"numpy>=2\r\njupyterlab>=99\nnot-installed-here == 1.0 # data\n-e .",
    }
    output = run_notebook(files, tmp_path)
    assert '%pip install "not-installed-here==1.0"\n' in output and "Put big.bin," in output
    assert len(embed_support_files(files)["a.ipynb"]) < 5_000


def test_embedding_is_idempotent_and_skips_notebooks_without_files_or_python():
    assert embed_support_files(embed_support_files(FILES)) == embed_support_files(FILES)
    notebook_only = {"a.ipynb": FILES["a.ipynb"]}
    assert embed_support_files(notebook_only) == notebook_only
    r_notebook = json.loads(FILES["a.ipynb"]) | {"metadata": {"kernelspec": {"language": "R"}}}
    files = FILES | {"a.ipynb": json.dumps(r_notebook).encode()}
    assert embed_support_files(files) == files


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_only_generated_lines_are_stripped(newline):
    source = get_code_sources(FILES)[0].replace("\n", newline)
    assert strip_setup_code(source) == ""
    assert strip_setup_code(f"import os\n{source}\nimport math").split() == [
        *("import", "os", "import", "math")
    ]
