"""What one run of `grade` did, and its description for the instructor."""

from dataclasses import dataclass, field
from statistics import mean
from typing import Self

from autograder.course import Course
from autograder.engine.calibration import Calibration
from autograder.engine.plan import Plan
from autograder.review_reasons import ReviewReason

MAX_LISTED_REVIEWS = 30
UNSUPPORTED_SETTINGS = (
    *("sanitize_preprocessors", "autograde_preprocessors"),
    *("pre_convert_hook", "post_convert_hook"),
)


@dataclass
class GradingSummary:
    assignment_id: str
    submission_count: int
    test_points: float
    ignored_settings: list[str]
    unchanged_count: int = 0
    test_scores: list[float] = field(default_factory=list)
    """The total from the tests, for each submission that this run graded."""
    version_counts: dict[int, int] = field(default_factory=dict)
    current_version: int = 0
    calibration: Calibration = field(default_factory=Calibration)
    are_ids_comparable: bool = True
    unknown_lateness_count: int = 0
    review_reasons: dict[str, list[ReviewReason]] = field(default_factory=dict)
    """The open reviews, by student id."""

    @classmethod
    def create(cls, course: Course, plan: Plan, submission_count: int) -> Self:
        points = sum(test.points for notebook in plan.notebooks for test in notebook.tests)
        ignored = [key for key in UNSUPPORTED_SETTINGS if key in course.config.Autograde]
        return cls(plan.name, submission_count, points, [f"c.Autograde.{key}" for key in ignored])

    def describe(self) -> list[str]:
        graded_count = self.submission_count - self.unchanged_count
        lines = [
            f"{self.assignment_id}: {graded_count} graded, "
            f"{self.unchanged_count} unchanged since the last run."
        ]
        if scores := self.test_scores:
            lines.append(
                f"Test scores out of {self.test_points:g}: mean {mean(scores):.1f}, "
                f"lowest {min(scores):.3g}, highest {max(scores):.3g}."
            )
        lines += [
            *self.calibration.describe_modes(),
            *self._describe_caveats(),
            *self._describe_reviews(),
        ]
        # Filenames come from students, and must not reach the terminal as control codes.
        return ["".join(c if c.isprintable() else "?" for c in line) for line in lines]

    def _describe_caveats(self) -> list[str]:
        lines = [
            f"The model solution of {notebook_id} loses points on: {', '.join(tests)}."
            for notebook_id, tests in self.calibration.failing.items()
        ]
        if self.version_counts.keys() - {self.current_version}:
            counts = (f"{count} on version {key}" for key, count in self.version_counts.items())
            lines.append(f"Each is graded on the version it has: {', '.join(counts)}.")
        if not self.are_ids_comparable:
            lines.append(
                "The ids that students typed are not those of this course, so they were not "
                "compared with who submitted. To compare them, import with a roster that has them."
            )
        if count := self.unknown_lateness_count:
            lines.append(f"Lateness unknown: {count}. `autograder status` says what to run.")
        if self.ignored_settings:
            lines.append(f"This grader does not use {', '.join(self.ignored_settings)}.")
        return lines

    def _describe_reviews(self) -> list[str]:
        reviews = list(self.review_reasons.items())
        lines = [f"Needs review ({len(reviews)}):"] if reviews else []
        for student_id, reasons in reviews[:MAX_LISTED_REVIEWS]:
            lines.append(f"  {student_id}: {' '.join(map(str, reasons))}")
        if len(reviews) > MAX_LISTED_REVIEWS:
            lines.append(f"  The rest are listed by: autograder report {self.assignment_id}")
        return lines
