"""The `mlstrategy` command."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

COMPRESSED_SUFFIXES = {".gz", ".bz2", ".xz", ".zst", ".zip"}
INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
COLUMNS = {
    "label": "The true class or value.",
    "prediction": "The predicted class or value.",
    "score": "The score of the positive class, of two.",
    "confidence": "The model's probability that its own answer is right.",
    "passed": "Pass/fail results, in place of labels and predictions.",
    "rating": "Graded scores, such as 1 to 5, in place of labels and predictions.",
    "second": "A second model's predictions, scores or results.",
    "split": "train, train-dev, dev, test or live.",
    "group": "What correlated rows share: a patient, a user, a question.",
    "trial": "Numbers the repeated trials of one task.",
    "time": "A date, or a number that puts the rows in order.",
    "human": "A person's answer, on any of the rows.",
}


def _add_column_options(command: Callable[..., None]) -> Callable[..., None]:
    for role, description in reversed(COLUMNS.items()):
        command = click.option(f"--{role}", metavar="COLUMN", help=description)(command)
    return command


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
def main() -> None:
    """Machine-learning strategy, applied to your own project."""


@main.command("audit")
@click.argument("file", type=INPUT_FILE)
@click.argument("second_run", type=INPUT_FILE, required=False)
@_add_column_options
@click.option(
    "--slice",
    "slices",
    metavar="COLUMN",
    multiple=True,
    help="A column to search for bad slices; repeat for more. Default: all that are left.",
)
@click.option(
    "--sensitive",
    metavar="COLUMN",
    multiple=True,
    help="A column whose groups to compare, such as sex or language; repeat for more.",
)
@click.option("--id", "sample_id", metavar="COLUMN", help="The sample ID that pairs two runs.")
@click.option("--ignore", metavar="COLUMN", multiple=True, help="A column to leave out.")
@click.option("--on", metavar="SET", help="The set to examine. Default: dev, or else test.")
@click.option(
    "--task",
    type=click.Choice(["classification", "regression"]),
    help="Whether numeric labels are classes or quantities. Default: inferred.",
)
@click.option("--lower-is-better", is_flag=True, help="The lowest graded score is the best.")
@click.option("--metric", metavar="NAME", help="The scorer or metric in a log. Default: the first.")
@click.option("--sheet", metavar="NAME", help="The sheet of a workbook.")
@click.option("--positive", metavar="CLASS", help="The class that high scores point to.")
@click.option("--threshold", type=float, help="The model says positive above this. Default: 0.5.")
@click.option("--miss-cost", type=float, help="The cost of a missed positive. Default: 1.")
@click.option("--false-alarm-cost", type=float, help="The cost of a false alarm. Default: 1.")
@click.option("--day-first/--month-first", default=None, help="How to read 01/02/2027.")
@click.option(
    "--same-source/--different-source",
    default=True,
    help="Whether train and dev come from one distribution.",
)
@click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="The page to write. Default: NAME.audit.html, beside FILE.",
)
def audit_command(file: Path, output: Path | None, slices: tuple[str, ...], **options: Any) -> None:
    """Diagnose a model from a table of its predictions, with one row for each example.

    FILE is CSV, JSON Lines, Parquet, Excel, or a log of Inspect or lm-evaluation-harness, and may
    be compressed. SECOND_RUN is paired with it by sample ID.

    Prints a summary, and writes a page with plots. Columns with conventional names are found in
    any case; the options name others.
    """
    from mlstrategy.audit import AuditError, audit

    stem = Path(file.stem).stem if file.suffix in COMPRESSED_SUFFIXES else file.stem
    output = output or file.with_name(f"{stem}.audit.html")
    if output.suffix.lower() not in (".html", ".htm"):
        raise click.BadParameter("the page's name must end in .html.", param_hint="--output")
    try:
        result = audit(file, slices=slices or None, **options)
        click.echo(str(result))
        result.save(output, title=f"Audit of {file.name}")
    except AuditError as error:
        raise click.ClickException(f"{file.name}: {error}") from None
    except OSError as error:
        raise click.ClickException(f"{error.filename or output}: {error.strerror}.") from None
    click.echo(f"\nThe page with plots: {output}")
