"""Converts raw outputs to notebook outputs. Those of the student process are untrusted."""

import json
import re
from typing import Any

from autograder.engine.limits import Limits, StopReason
from autograder.engine.steps import RawOutputs

Output = dict[str, Any]

NOTES_BY_EVENT = {
    "input": "input() cannot be answered during grading. Take it out, and use a fixed value.",
    "install": "Nothing is installed during grading. Take out `pip install`, and use only the "
    "packages that the assignment lists.",
}


def build_stop_output(stop_reason: StopReason, limits: Limits) -> Output:
    out_of_memory = ("LimitExceeded", f"This needed more than {limits.memory_mb} MB of memory.")
    name, hint = {
        StopReason.CELL_TIMEOUT: (
            "CellTimeoutError",
            f"This was stopped after {limits.seconds or 0:g} s. Look for a loop that never ends.",
        ),
        StopReason.INFINITE_LOOP: (
            "CellTimeoutError",
            "This was stopped in a `while` loop that never ends: nothing that it tests changes.",
        ),
        StopReason.MEMORY: out_of_memory,
        StopReason.ALLOCATION: out_of_memory,
        StopReason.DISK: (
            "LimitExceeded",
            f"This wrote too many files, or more than {limits.disk_mb} MB.",
        ),
        StopReason.PROCESSES: (
            "LimitExceeded",
            f"This started more than {limits.processes} processes.",
        ),
        StopReason.THREADS: ("LimitExceeded", f"This started more than {limits.threads} threads."),
        StopReason.STUDENT_DIED: ("ProcessDied", "Python crashed or exited while it ran this."),
        StopReason.JUDGE_DIED: ("ProcessDied", "The test could not be completed."),
    }[stop_reason]
    return _build_error(name, f"Hint: {hint}", [f"{name}: {hint}"])


def build_measurement_output(score: float) -> Output:
    """Build the output of a test that scored lower in its second run than in the judge.

    The second run's own output is discarded, because student code can read the tests there.
    """
    if score:
        return build_cell_outputs([("result", json.dumps({"data": {"text/plain": repr(score)}}))])[
            0
        ]
    hint = "This test measures the time or the memory that your code uses, and it failed."
    return _build_error("AssertionError", f"Hint: {hint}", [f"AssertionError: {hint}"])


def build_cell_outputs(raw_outputs: RawOutputs) -> list[Output]:
    """Convert the outputs of a cell that ran in the student process."""
    return [output for kind, text in raw_outputs if (output := _parse_output(kind, text))]


def build_test_outputs(
    student: RawOutputs, judge: RawOutputs, student_code: str, ignored_stderr: str
) -> list[Output]:
    """Convert a test's outputs. Only the judge's keep the types that nbgrader scores."""
    outputs = [_to_display_data(output) for output in build_cell_outputs(student)]
    for kind, text in judge:
        if kind == "error":
            outputs.append(_build_test_error(json.loads(text), student_code))
        elif not (kind == "stderr" and ignored_stderr and re.search(ignored_stderr, text)):
            outputs += build_cell_outputs([(kind, text)])
    return outputs


def build_in_process_test_outputs(raw_outputs: RawOutputs, ignored_stderr: str) -> list[Output]:
    outputs = []
    for kind, text in raw_outputs:
        ignored = kind == "stderr" and ignored_stderr and re.search(ignored_stderr, text)
        for output in build_cell_outputs([(kind, text)]):
            outputs.append(_to_display_data(output) if kind == "warning" or ignored else output)
    return outputs


def _build_test_error(error: dict[str, Any], student_code: str) -> Output:
    line = error.get("student_line")
    if line is None:
        return _build_error(error["ename"], error["evalue"], error["traceback"])
    # Feedback quotes hints, so a student's exception message could leak a hidden input as one.
    evalue = error["evalue"].replace("Hint:", "Hint -")
    quoted = [f"----> 1 {line}"] if line and line in student_code else []
    frames = [*error["traceback"][:-1], *quoted, f"{error['ename']}: {evalue}"]
    return _build_error(error["ename"], evalue, frames)


def _build_error(name: str, value: str, traceback: list[str]) -> Output:
    return {"output_type": "error", "ename": name, "evalue": value, "traceback": traceback}


def _to_display_data(output: Output) -> Output:
    data = output.get("data") or {"text/plain": output.get("text") or output.get("evalue", "")}
    return {"output_type": "display_data", "data": data, "metadata": {}}


def _parse_output(kind: str, text: str) -> Output | None:
    if kind in ("stdout", "stderr", "warning"):
        name = "stdout" if kind == "stdout" else "stderr"
        return {"output_type": "stream", "name": name, "text": text}
    try:
        if kind == "error":
            error = json.loads(text)
            lines = [str(line) for line in error["traceback"]]
            return _build_error(str(error["ename"]), str(error["evalue"]), lines)
        if kind in ("display", "result"):
            bundle = json.loads(text)["data"]
            data = {mime: value for mime, value in bundle.items() if isinstance(value, str)}
            if kind == "display":
                return {"output_type": "display_data", "data": data, "metadata": {}}
            data["text/plain"] = data.get("text/plain") or " "
            result = {"output_type": "execute_result", "execution_count": None}
            return {**result, "data": data, "metadata": {}}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return (
            _build_error("Error", "", ["An output could not be read."]) if kind == "error" else None
        )
    return None
