"""`python -m mlstrategy_course.pdf`: print the built site as one PDF, with Chromium."""

import io
from pathlib import Path
from tempfile import NamedTemporaryFile

import click
from playwright.sync_api import sync_playwright
from pypdf import PdfReader

from mlstrategy_course.chapters import contents
from mlstrategy_course.chromium import launch_chromium
from mlstrategy_course.printed_book import PrintedBook
from mlstrategy_course.site.pdf_link import PDF, PRINTED_FROM, edition


@click.command()
def main() -> None:
    """Print the book in this folder. Build the site before, and again after, to link to the PDF."""
    site, pages = Path("_build", "html").resolve(), contents.chapters(Path.cwd())
    if not (site / "_static" / "vendor").is_dir():
        raise click.ClickException("Build the site first, with npm installed: jupyter-book build .")
    book = PrintedBook(site, pages)
    with sync_playwright() as playwright, NamedTemporaryFile(dir=site, suffix=".html") as file:
        page = launch_chromium(playwright).new_page()

        def printed(page_numbers: dict[str, int]) -> bytes:
            file.seek(0)
            file.write(book.as_html(page_numbers).encode())
            file.flush()
            page.goto(Path(file.name).as_uri(), timeout=0)
            return page.pdf(
                prefer_css_page_size=True, print_background=True, outline=True, tagged=True
            )

        # Chromium cannot tell a page's number in advance, so a first printing finds them.
        draft = PdfReader(io.BytesIO(printed({})))
        numbers = {
            name.lstrip("/"): (draft.get_destination_page_number(place) or 0) + 1
            for name, place in draft.named_destinations.items()
        }
        content = printed(numbers)
    site.with_name(PDF).write_bytes(content)
    site.with_name(PRINTED_FROM).write_text(edition(pages))
    click.echo(f"Wrote {len(draft.pages)} pages to {Path('_build', PDF)}")


if __name__ == "__main__":
    main()
