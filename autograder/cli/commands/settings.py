import click

import autograder
from autograder.config import CONFIG_FILENAME, SECTIONS, read_section


@click.command("settings")
def command() -> None:
    """List the settings in nbgrader_config.py that this grader reads, with their current values."""
    config = autograder.load_course().config
    click.echo(f"# To change one, put its line in {CONFIG_FILENAME}.")
    for section_class in SECTIONS:
        section = read_section(section_class, config)
        for name, trait in sorted(section_class.class_traits(config=True).items()):
            value = getattr(section, name)
            click.echo(f"\n# {trait.help}\nc.{section_class.__name__}.{name} = {value!r}")
