"""This package's settings in `nbgrader_config.py`, and the nbgrader settings that it reads."""

from difflib import get_close_matches
from typing import Any

from traitlets import Bool, CaselessStrEnum, Float, Integer, TraitError, Unicode
from traitlets.config import Config, Configurable
from traitlets.config.loader import DeferredConfig

from autograder.errors import ConfigurationError

CONFIG_FILENAME = "nbgrader_config.py"


class Autograder(Configurable):
    memory_mb = Integer(2048, min=1, help="the memory for one notebook, in whole megabytes").tag(
        config=True
    )
    disk_mb = Integer(1024, min=1, help="the disk space for one notebook, in whole megabytes").tag(
        config=True
    )
    processes = Integer(64, min=1, help="the number of processes that one notebook may have").tag(
        config=True
    )
    threads = Integer(512, min=1, help="the number of threads that one notebook may have").tag(
        config=True
    )
    replace_autograde = Bool(
        True, help="True, or False to make `nbgrader autograde` use nbgrader's own engine"
    ).tag(config=True)
    sandbox = Bool(
        True, help="True, or False to run `nbgrader autograde` and formgrader without the sandbox"
    ).tag(config=True)


class LatePolicy(Configurable):
    percent_per_day = Float(
        0, min=0, max=100, help="the percentage of its score that late work loses a day, 0 to 100"
    ).tag(config=True)
    grace_hours = Float(
        0, min=0, help="the number of hours after the due date in which there is no penalty"
    ).tag(config=True)
    cap_percent = Float(
        100, min=0, max=100, help="the maximum late penalty, as a percentage, 0 to 100"
    ).tag(config=True)


class FeedbackPage(Configurable):
    book_url = Unicode("", help="the URL, in quotes, under which readings are published").tag(
        config=True
    )


# These two mirror nbgrader's classes, which take longer to import than most commands take to run.
class LateSubmissionPlugin(Configurable):
    penalty_method = CaselessStrEnum(
        ["none", "zero"], "none", help='"none", or "zero" to give late work a score of 0'
    ).tag(config=True)


class Execute(Configurable):
    timeout = Float(30, allow_none=True, help="the number of seconds for a cell, or None").tag(
        config=True
    )

    @classmethod
    def section_names(cls) -> list[str]:
        return ["NotebookClient", "ExecutePreprocessor", "Execute"]


OWN_SECTIONS = (Autograder, LatePolicy, FeedbackPage)
SECTIONS = (*OWN_SECTIONS, LateSubmissionPlugin, Execute)


def get_config_value(config: Config, name: str, default: Any, *section_names: str) -> Any:
    """Return `c.SECTION.name` from the first of `section_names` that sets it, or `default`."""
    return next((config[s][name] for s in section_names if name in config[s]), default)


def read_section[Section: Configurable](section_class: type[Section], config: Config) -> Section:
    """Return the section's validated values. Raises `ConfigurationError` for an invalid one."""
    section, traits = section_class(), section_class.class_traits(config=True)
    for section_name in section_class.section_names():
        for name, value in config.get(section_name, {}).items():
            if name in traits:
                _set_trait(section, section_name, name, value)
            elif section_class in OWN_SECTIONS:
                suggestions = " or ".join(get_close_matches(name, traits, 1) or sorted(traits))
                raise ConfigurationError(
                    f"There is no setting c.{section_name}.{name}. Use {suggestions}."
                )
    return section


def _set_trait(section: Configurable, section_name: str, name: str, value: Any) -> None:
    trait = section.traits()[name]
    try:
        # A value from the command line stays a string until the trait's type is known.
        parsed = value.get_value(trait) if isinstance(value, DeferredConfig) else value
        setattr(section, name, parsed)
    except TraitError:
        raise ConfigurationError(
            f"Correct c.{section_name}.{name} = {value!r} in {CONFIG_FILENAME}: "
            f"it must be {trait.help}."
        ) from None


class Settings:
    def __init__(self, config: Config) -> None:
        self.grader = read_section(Autograder, config)
        self.late_policy = read_section(LatePolicy, config)
        self.book_url = read_section(FeedbackPage, config).book_url
        self.penalty_method = read_section(LateSubmissionPlugin, config).penalty_method
        self.penalty_plugin = config.get("AssignLatePenalties", {}).get("plugin_class")
        has_nbgrader_policy = self.penalty_plugin or self.penalty_method == "zero"
        if self.late_policy.percent_per_day and has_nbgrader_policy:
            raise ConfigurationError(
                f"{CONFIG_FILENAME} has two late policies. Remove c.LatePolicy.percent_per_day, "
                "or the penalty_method or plugin_class."
            )
        timeout = read_section(Execute, config).timeout
        self.cell_timeout = timeout if timeout and timeout > 0 else None
