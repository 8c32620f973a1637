from pathlib import Path

import click

from autograder.cli.formatting import echo_list
from autograder.errors import AutograderError


class PassingOptionsOn(click.Command):
    """Click would take the first word after `--` for a missing DIR."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        end = args.index("--") if "--" in args else len(args)
        rest = super().parse_args(ctx, args[:end])
        ctx.params["jupyter_options"] = args[end + 1 :]
        return rest


@click.command(cls=PassingOptionsOn)
@click.argument(
    "folder", metavar="[DIR]", default="practice", type=click.Path(file_okay=False, path_type=Path)
)
@click.option("--no-launch", is_flag=True, help="Make the copy, but do not open JupyterLab.")
def command(folder: Path, jupyter_options: list[str], no_launch: bool) -> None:
    """Open JupyterLab on your own copy of the course.

    The copy is in DIR (./practice). Running this again adds what is missing, and refreshes what
    you have not changed. It never overwrites your work. Anything after -- goes to JupyterLab.
    """
    from mlstrategy_course.starter.installed import State
    from mlstrategy_course.starter.personal_copy import open_jupyterlab, refresh

    try:
        folder.mkdir(parents=True, exist_ok=True)
        found = refresh(folder)
    except OSError as error:
        raise AutograderError(f"Cannot write your copy in {folder}: {error}") from error
    click.echo(f"Your copy is in {folder}. Notebooks added: {len(found[State.NEW])}.")
    echo_list("Refreshed", found[State.OUTDATED])
    echo_list("Kept as you changed them, although there is a newer version", found[State.EDITED])
    if not no_launch:
        open_jupyterlab(folder, jupyter_options)
