import click

import autograder
from autograder import ChangeDecision
from autograder.cli.parameters import assignment_argument


@click.command("release")
@assignment_argument
@click.option(
    "--corrected",
    metavar="ID",
    multiple=True,
    help="This test also applies to students who have the question's earlier wording.",
)
@click.option(
    "--replaced",
    metavar="ID",
    multiple=True,
    help="This is a new question: students who have the earlier one keep its test.",
)
def command(assignment_id: str, corrected: tuple[str, ...], replaced: tuple[str, ...]) -> None:
    """Check assignment NAME, then generate its student version and distribute it.

    The model solution must get full points, and the blank version none. Earlier versions are kept,
    and each student is graded on the one that they received. If a question's wording and its test
    have both changed, give --corrected or --replaced, with its ID or with '*' for all of them.
    """
    if both := set(corrected) & set(replaced):
        raise click.UsageError(
            f"{min(both)} is either corrected or replaced. Leave one option out."
        )
    decisions = dict.fromkeys(corrected, ChangeDecision.CORRECTED)
    decisions |= dict.fromkeys(replaced, ChangeDecision.REPLACED)
    summary = autograder.release_assignment(autograder.load_course(), assignment_id, decisions)
    click.echo("\n".join(summary.describe()))
