from pathlib import Path

import click


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
def command(folder: Path) -> None:
    """Create a course in DIR, with the book and all its assignments.

    DIR must be new or empty. Each course draws its own numbers for the quizzes.
    """
    from mlstrategy_course.starter.new_course import create_course

    course = create_course(folder)
    names = sorted(path.name for path in (course.root / "release").iterdir())
    click.echo(
        f"Created a course in {folder}, with {len(names)} assignments:\n"
        f"{click.wrap_text(', '.join(names), initial_indent='  ', subsequent_indent='  ')}\n\n"
        "  source/      with solutions and hidden tests: edit these, and keep them private\n"
        "  release/     what students receive\n"
        "  discussion/  your notes on each chapter's open problems\n"
        "  book/        the book's text: `jupyter-book build .` makes the site\n\n"
        "Next, in that folder: autograder release NAME"
    )
