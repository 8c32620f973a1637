"""Determines each test's execution mode by grading the instructor's solution."""

from dataclasses import dataclass, field
from typing import NamedTuple

from autograder.engine.plan import ExecutionMode
from autograder.engine.runner import Runner
from autograder.engine.scoring import score_source
from autograder.engine.submission.script import analyze_source
from autograder.notebook.source import SourceNotebook


class Trial(NamedTuple):
    """The solution's result on one test in one mode."""

    mode: ExecutionMode
    score: float
    is_measuring: bool


@dataclass
class Calibration:
    modes: dict[str, dict[str, ExecutionMode]] = field(default_factory=dict)
    """By notebook and grade id, for the tests that are not strict."""
    failing: dict[str, dict[str, float]] = field(default_factory=dict)
    """The solution's score, by notebook and grade id, on each test where it loses points."""
    measuring_tests: list[str] = field(default_factory=list)

    @property
    def in_process(self) -> list[str]:
        return self._list_tests(ExecutionMode.IN_PROCESS)

    def describe_modes(self) -> list[str]:
        """Return one line for each category of test that is not strict."""
        tests_by_description = {
            "These tests trust the student's operators, constants and files": (
                self._list_tests(ExecutionMode.TRUSTING)
            ),
            "These tests measure time or memory, so they also run beside the student's code, "
            "which could forge that measurement": self.measuring_tests,
            "These tests cannot run in the judge, and run in the student's process, where a "
            "student could forge them": self.in_process,
        }
        return [
            f"{description}: {'; '.join(tests)}."
            for description, tests in tests_by_description.items()
            if tests
        ]

    def _list_tests(self, expected_mode: ExecutionMode) -> list[str]:
        return [
            f"{notebook}: {test}"
            for notebook, modes in self.modes.items()
            for test, mode in modes.items()
            if mode is expected_mode
        ]


def calibrate(runner: Runner) -> Calibration:
    calibration = Calibration()
    for source in runner.plan.notebooks:
        points = {test.grade_id or "": test.points for test in source.tests}
        for test, best in _find_best_trials(runner, source, points).items():
            if best.mode is not ExecutionMode.STRICT:
                calibration.modes.setdefault(source.name, {})[test] = best.mode
            if best.score < points[test]:
                calibration.failing.setdefault(source.name, {})[test] = best.score
            if best.is_measuring:
                calibration.measuring_tests.append(f"{source.name}: {test}")
    return calibration


def _find_best_trials(
    runner: Runner, source: SourceNotebook, points: dict[str, float]
) -> dict[str, Trial]:
    """Try the modes from the strictest, and advance a test while the solution loses points."""
    in_process_tests = analyze_source(source).in_process_tests
    modes: dict[str, ExecutionMode] = {}
    best: dict[str, Trial] = {}
    pending_tests = list(points)
    for mode in ExecutionMode:
        if not pending_tests:
            break
        for test in pending_tests:
            modes[test] = ExecutionMode.IN_PROCESS if test in in_process_tests else mode
        scored = score_source(runner, source, modes, with_solutions=True, run_show_only=False)
        for test in pending_tests:
            trial = Trial(modes[test], scored.scores[test] or 0.0, test in scored.measuring_tests)
            if test not in best or trial.score > best[test].score:
                best[test] = trial
        pending_tests = [test for test in pending_tests if best[test].score < points[test]]
    return best
