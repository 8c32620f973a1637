"""Reading and writing the files that tests pass to commands."""

import csv
import io
import zipfile

from bs4 import BeautifulSoup

ZIP_DATE = (2030, 1, 1, 0, 0, 0)


def create_zip(files, date=ZIP_DATE):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name, date), data, zipfile.ZIP_DEFLATED)
    return content.getvalue()


def write_file(path, content):
    """Write text or bytes, creating parent directories. Return `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read_binary_files(directory):
    """Return the content of each file under `directory`, by relative path."""
    paths = (path for path in directory.rglob("*") if path.is_file())
    return {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def read_text_files(directory):
    return {path: content.decode() for path, content in read_binary_files(directory).items()}


def read_page_text(path):
    """Return the text of the page's `main` element, with whitespace collapsed."""
    return " ".join(BeautifulSoup(path.read_text(), "html.parser").main.get_text().split())


def read_csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))
