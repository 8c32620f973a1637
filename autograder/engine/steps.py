"""The protocol between the runner and the judge: the steps of a job, and their results."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

from autograder.review_reasons import ReviewCode, ReviewReason

MAX_DETAIL_LENGTH = 260
ENVIRONMENT_DETAIL_NAMES: dict[str, str | None] = {
    ReviewCode.MODULE_NOT_INSTALLED: "module",
    ReviewCode.IMPORT_FAILED: "error",
    ReviewCode.FILE_NOT_FOUND: "path",
    ReviewCode.SANDBOX_DENIED: None,
    ReviewCode.MULTIPROCESSING_MANAGER_DENIED: None,
    ReviewCode.MAGIC_NOT_FOUND: "error",
}
"""The codes that the student process may report, each with the parameter that its detail fills."""


class TrustedDefinition(NamedTuple):
    """A compiled statement of the assignment that defines `name`. The judge executes it itself."""

    name: str
    code: bytes
    is_constant: bool


class Statement(NamedTuple):
    code: bytes
    is_hidden: bool
    definition: str
    """The source of a visible import or function definition, which student code may depend on."""


class RunCell(NamedTuple):
    """Run a cell in the student process, up to the statement at index `stop_before` if set."""

    source: str
    stop_before: int | None = None
    trusted_definitions: Sequence[TrustedDefinition] = ()


class RunTest(NamedTuple):
    """Run a test in the judge."""

    filename: str
    text: str
    statements: Sequence[Statement]
    trusting: bool
    detect_aliasing: bool
    """Set for the instructor's solution: fail if passing containers by value weakens the test."""
    trusted_definitions: Sequence[TrustedDefinition] = ()


class SkipTest(NamedTuple):
    """Replaces a test that was stopped in an earlier attempt."""

    trusted_definitions: Sequence[TrustedDefinition] = ()


Step = RunCell | RunTest | SkipTest


class NameSets(NamedTuple):
    solution_names: list[str]
    """The names that the instructor's solution defines, and so the student must."""
    student_identifiers: list[str]
    """Every identifier in the student's code."""
    always_shared: list[str]
    """The names that are sent to the student process even if a hidden statement assigns them."""


class Job(NamedTuple):
    steps: list[Step]
    name_sets: NameSets
    id_variable: str | None
    setup_step_count: int = 0
    """If nonzero, the student process forks a template after this many steps."""

    def pack(self) -> list[Any]:
        return [[(type(step).__name__, step) for step in self.steps], *self[1:]]

    @classmethod
    def unpack(cls, steps: list[Any], name_sets: list[list[str]], *rest: Any) -> "Job":
        types: dict[str, Any] = {t.__name__: t for t in (RunCell, RunTest, SkipTest)}
        return cls([types[name](*fields) for name, fields in steps], NameSets(*name_sets), *rest)


class SecondRun(IntEnum):
    """When a test must be rerun in the student process, as nbgrader would run it."""

    NEVER = 0
    IF_POINTS_LOST = 1
    ALWAYS = 2


class EnvironmentCause(NamedTuple):
    """A module, file or service that the student's machine had and the grader lacks."""

    code: ReviewCode
    detail: str = ""

    def encode(self) -> str:
        return f"{self.code}:{self.detail[:MAX_DETAIL_LENGTH]}"

    def to_review_reason(self, tests: list[str]) -> ReviewReason:
        name = ENVIRONMENT_DETAIL_NAMES[self.code]
        return ReviewReason(self.code, {"tests": tests, **({name: self.detail} if name else {})})


RawOutputs = Sequence[Sequence[str]]
"""Pairs of a kind, such as "stdout" or "error", and a text."""


class StepResult(NamedTuple):
    student: RawOutputs = ()
    judge: RawOutputs = ()
    changed_constants: Sequence[str] = ()
    second_run: int = SecondRun.NEVER
    is_visible_failure: bool = False
    """Whether the test failed at a statement that students can see."""

    def get_texts(self, kind: str) -> list[str]:
        return [text for output_kind, text in self.student if output_kind == kind]

    def get_environment_causes(self) -> list[EnvironmentCause]:
        """Decode the causes that the untrusted student process reported. Ignore unknown codes."""
        fields = (text.partition(":") for text in self.get_texts("environment"))
        return [
            EnvironmentCause(ReviewCode(code), detail[:MAX_DETAIL_LENGTH])
            for code, _, detail in fields
            if code in ENVIRONMENT_DETAIL_NAMES
        ]
