"""The `autograder` command: finds subcommands, configures logging, and prints errors."""

import gc
import logging
from importlib import import_module
from importlib.metadata import entry_points
from typing import Any

import click

from autograder import __version__
from autograder.cli.startup import skip_unused_imports
from autograder.errors import AutograderError, translate_os_errors

COMMANDS = {
    "status": "Show what is not final, and the command to run next.",
    "release": "Check an assignment, then generate its student version.",
    "import": "Copy an LMS download to submitted/.",
    "grade": "Score the submissions of an assignment.",
    "due": "Set the due date of an assignment.",
    "extend": "Give one student more time.",
    "reviewed": "Close the review of a submission.",
    "marking": "Write sheets for manual grading, and load their grades.",
    "similar": "List submissions that are unusually alike.",
    "feedback": "Write a feedback page for each student.",
    "report": "Write a page on how the class did.",
    "export": "Write the grades for a spreadsheet or an LMS.",
    "gradescope": "Write an autograder zip for Gradescope.",
    "settings": "List the course's settings, and what each means.",
}
"""Listed here so that --help imports none of their modules."""
COMMAND_ENTRY_POINT = "autograder.commands"
GC_THRESHOLD = 50_000

logger = logging.getLogger("autograder")


class _StderrHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = f"{record.levelname} {record.name}: " if record.levelno < logging.WARNING else ""
        click.echo(prefix + self.format(record), err=True)


def _enable_debug_logging(context: click.Context, parameter: click.Parameter, value: bool) -> None:
    if value:
        logger.setLevel(logging.DEBUG)


def _create_verbose_option() -> click.Option:
    return click.Option(
        ["-v", "--verbose"],
        is_flag=True,
        expose_value=False,
        callback=_enable_debug_logging,
        help="Log each step, and print the full traceback of an error.",
    )


class _CommandGroup(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        if not logger.handlers:
            logger.addHandler(_StderrHandler())
            logger.propagate = False
        level = logger.level
        try:
            return super().main(*args, **kwargs)
        finally:
            logger.setLevel(level)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with translate_os_errors():
                return super().invoke(ctx)
        except AutograderError as error:
            logger.debug("The command failed", exc_info=error)
            raise click.ClickException(str(error)) from error

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [*COMMANDS, *sorted(entry_points(group=COMMAND_ENTRY_POINT).names)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        gc.set_threshold(GC_THRESHOLD)  # Imports and notebooks create many objects, little garbage.
        skip_unused_imports()
        if cmd_name in COMMANDS:
            module_name = "import_" if cmd_name == "import" else cmd_name
            command = import_module(f"autograder.cli.commands.{module_name}").command
        else:
            entries = entry_points(group=COMMAND_ENTRY_POINT, name=cmd_name)
            command = next((entry.load() for entry in entries), None)
        if command and not any(parameter.name == "verbose" for parameter in command.params):
            command.params.append(_create_verbose_option())
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        skip_unused_imports()
        added = {
            entry.name: entry.load().get_short_help_str(formatter.width)
            for entry in entry_points(group=COMMAND_ENTRY_POINT)
        }
        with formatter.section("Commands"):
            formatter.write_dl([*COMMANDS.items(), *added.items()])


@click.group(
    cls=_CommandGroup,
    params=[_create_verbose_option()],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__)
def main() -> None:
    """Run a course on nbgrader: release assignments, grade them, and return the results."""
