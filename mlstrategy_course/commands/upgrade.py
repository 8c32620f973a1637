import click

from autograder.cli.formatting import echo_list
from autograder.errors import AutograderError


@click.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
def command(names: tuple[str, ...]) -> None:
    """Bring in new and corrected chapters and assignments.

    Your edits stay. An assignment that students may hold changes only if you give its NAME.
    It is safe to interrupt this, and to run it again.
    """
    from autograder import load_course, lock_course
    from mlstrategy_course.assignments.catalog import assignments
    from mlstrategy_course.starter import first_release
    from mlstrategy_course.starter.installed import Installed
    from mlstrategy_course.starter.upgrading import NEWER, Outcome, Upgrade

    course, known = load_course(), list(assignments())
    asked_for = [name.rstrip("/") for name in names]
    if unknown := [name for name in asked_for if name not in known]:
        raise AutograderError(
            f"{unknown[0]!r} is not one of the course's assignments: {', '.join(known)}."
        )
    with lock_course(course):
        installed = Installed.load(course.root) or first_release.course_record(course.root)
        if not any(
            path.startswith("source/") and installed.present(path) for path in installed.digests
        ):
            raise AutograderError(
                "`autograder init` did not make this course, so nothing was changed."
            )
        upgrade = Upgrade(course, installed)
        upgrade.run(known, asked_for)

    for outcome in Outcome:
        echo_list(outcome.value, upgrade.outcomes.get(outcome, []))
    for notice in upgrade.notices:
        click.echo(notice)
    if upgrade.outcomes.keys() - {Outcome.ADDED, Outcome.UPDATED}:
        click.echo(f"Our versions of those are in {NEWER}/. Copy one over yours to take it.")
    if held := upgrade.outcomes.get(Outcome.HELD):
        click.echo(f"Name those to change all the same: autograder upgrade {' '.join(held)}")
    if changed := [name for name in asked_for if name in upgrade.outcomes.get(Outcome.UPDATED, [])]:
        click.echo(f"To hand out the new version: autograder release {changed[0]}")
    if not upgrade.outcomes:
        click.echo("The course is up to date.")
