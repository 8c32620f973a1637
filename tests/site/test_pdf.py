import re
import shutil
import subprocess
import sys

from pypdf import PdfReader

from tests.site.support import build

LINK = "Download the book as a PDF"


def test_the_pdf_has_contents_figures_and_answers_and_is_linked_while_current(sample, tmp_path):
    folder = shutil.copytree(sample.parents[1], tmp_path / "book")
    front, published = (
        folder / "_build/html" / f for f in ["book/index.html", "_downloads/book.pdf"]
    )
    assert LINK not in front.read_text(encoding="utf-8")
    subprocess.run([sys.executable, "-m", "mlstrategy_course.pdf"], cwd=folder, check=True)

    pages = [page.extract_text() for page in PdfReader(folder / "_build/book.pdf").pages]
    listed = dict(re.findall(r"(?m)^(.+?) (\d+)$", pages[1]))
    assert list(listed) == ["Introduction", "1. Everything", "2. The other chapter", "Answers"]
    chapter, other, answers = (int(listed[name]) - 1 for name in list(listed)[1:])
    assert "In this chapter" in pages[chapter] and "weevil" in pages[other]
    assert re.search(rf"(?m)^{other + 1}$", pages[other])
    text, back = (" ".join(" ".join(part).split()) for part in (pages[:answers], pages[answers:]))
    assert "Which is even?" in text and "A bar of height" in text and "\\sum" not in text
    for answer in ["Four is two twos.", "Divide one by eight.", "size = 4"]:
        assert answer in back and answer not in text

    build(folder)
    assert LINK in front.read_text(encoding="utf-8") and published.exists()
    with (folder / "book/other.md").open("a") as page:
        page.write("\nA correction.\n")
    build(folder)
    assert LINK not in front.read_text(encoding="utf-8") and not published.exists()
