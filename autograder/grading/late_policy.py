"""The course's late policy: how many points a given lateness costs."""

import math
from collections.abc import Callable
from functools import partial

from autograder.config import LatePolicy
from autograder.course import Course
from autograder.errors import ConfigurationError

SECONDS_PER_HOUR = 3600
SECONDS_PER_DAY = 86400

PenaltyFunction = Callable[[str, float, float], float]
"""Takes a student id, a notebook's score and the seconds late, and returns the points lost."""


def load_penalty_function(course: Course) -> PenaltyFunction | None:
    """Return None if late work loses nothing."""
    settings = course.settings
    if settings.penalty_plugin:
        return _load_plugin(course)
    if settings.penalty_method == "zero":
        return lambda student_id, score, seconds_late: score
    if settings.late_policy.percent_per_day:
        return partial(compute_daily_penalty, settings.late_policy)
    return None


def compute_daily_penalty(
    policy: LatePolicy, student_id: str, score: float, seconds_late: float
) -> float:
    if seconds_late <= policy.grace_hours * SECONDS_PER_HOUR:
        return 0
    day_count = math.ceil(seconds_late / SECONDS_PER_DAY)
    return score * min(day_count * policy.percent_per_day, policy.cap_percent) / 100


def describe_late_policy(course: Course) -> str:
    settings, policy = course.settings, course.settings.late_policy
    if settings.penalty_plugin:
        return "Your plugin sets the penalty for late work."
    if settings.penalty_method == "zero":
        return "Late work gets a score of 0."
    if not policy.percent_per_day:
        return "Late work has no penalty. To change that, set c.LatePolicy.percent_per_day."
    return (
        f"Late work loses {policy.percent_per_day:g}% of its score for each day begun, up to "
        f"{policy.cap_percent:g}%, with {policy.grace_hours:g} hours of grace."
    )


def _load_plugin(course: Course) -> PenaltyFunction:
    from nbgrader.preprocessors import AssignLatePenalties

    try:
        preprocessor = AssignLatePenalties(config=course.config)
        preprocessor.init_plugin()
    except Exception as error:
        raise _wrap_plugin_error(error) from error

    def compute_penalty(student_id: str, score: float, seconds_late: float) -> float:
        try:
            plugin = preprocessor.plugin_inst
            return float(plugin.late_submission_penalty(student_id, score, seconds_late) or 0)
        except Exception as error:
            raise _wrap_plugin_error(error) from error

    return compute_penalty


def _wrap_plugin_error(error: Exception) -> ConfigurationError:
    message = " ".join(f"{type(error).__name__}: {error}".split())
    return ConfigurationError(
        f"Correct c.AssignLatePenalties.plugin_class, or the plugin itself: {message}"
    )
