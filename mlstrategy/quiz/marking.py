"""A quiz's test cells: `check` is the part that students see, and `mark` the hidden part.

Every submission imports this module afresh, so it stays small.
"""

import os
import sys

from .answers import LETTERS, Unreadable, read_letters, read_number
from .variants import Variant

# What this kernel has seen, by seed: (student, options, columns) as shown, and who answered.
shown: dict[str, tuple[str, int, int]] = {}
answered: dict[str, str] = {}

NO_VERDICT = "This is a notice, not a fault: Validate cannot tell whether your answers are right."


class Test:
    def __init__(self, student_id: object, seed: str, options: int) -> None:
        self.variant = Variant(student_id, seed)
        self.options = options

    def check(self, answer: object) -> None:
        """Say how the answer reads. Faults go to stderr: Validate sees them, Run All goes on."""
        seed, student = self.variant.seed, self.variant.student
        if _validate_would_claim_success():
            print(NO_VERDICT, file=sys.stderr)
        if seed in shown and shown[seed][0] != student:
            print(
                "STUDENT_ID has changed since this question was shown. "
                "Put it back, or run the question's cell and answer again.",
                file=sys.stderr,
            )
            return
        try:
            print(self._echo(_typed(answer)))
            answered[seed] = student
        except Unreadable as fault:
            print(fault, file=sys.stderr)

    def _echo(self, answer: object) -> str:
        raise NotImplementedError

    def _column(self, columns: int) -> int:
        _, options, numbers = shown.get(self.variant.seed, ("", self.options, columns))
        if options != self.options or columns not in (1, numbers):
            raise ValueError("The question and its test differ in their options or numbers.")
        return self.variant.column(columns)


class Choice(Test):
    def __init__(self, student_id: object, seed: str, options: int, several: bool = False) -> None:
        super().__init__(student_id, seed, options)
        self.several = several

    def mark(
        self, answer: object, right: list[list[int]], hints: dict[int, str] | None = None
    ) -> float | None:
        """`right` lists the right options' numbers: once, or for each column of numbers.

        The credit is the share of right options chosen, less the share of wrong ones chosen.
        """
        key = set(right[self._column(len(right))])
        order = self.variant.order(self.options)
        try:
            letters = read_letters(_typed(answer), self.options, self.several)
        except Unreadable as fault:
            return _score(0, [str(fault)])
        chosen = {order[LETTERS.index(letter)] for letter in letters}
        if chosen == key:
            return None
        wrong = sorted(chosen - key)
        advice = [(hints or {}).get(each, "That option does not hold here.") for each in wrong]
        if self.several and key - chosen:
            advice.append("You left out at least one option that holds.")
        credit = len(chosen & key) / len(key) - len(wrong) / max(self.options - len(key), 1)
        return _score(max(credit, 0), advice)

    def _echo(self, answer: object) -> str:
        return f"Read as {', '.join(read_letters(answer, self.options, self.several))}."


class Number(Test):
    def __init__(self, student_id: object, seed: str, unit: str = "") -> None:
        super().__init__(student_id, seed, options=0)
        self.unit = unit

    def mark(
        self,
        answer: object,
        right: list[float],
        tolerance: float,
        hint: str,
        slips: dict[str, list[float]] | None = None,
    ) -> float | None:
        """`right`, and each slip's list, has a value for each column of numbers."""
        column = self._column(len(right))
        try:
            readings = read_number(_typed(answer), self.unit)
        except Unreadable as fault:
            return _score(0, [str(fault)])

        def matches(values: list[float]) -> bool:
            return any(abs(value - values[column]) <= tolerance * 1.000001 for value in readings)

        if matches(right):
            return None
        recognized = [why for why, values in (slips or {}).items() if matches(values)]
        return _score(0, recognized[:1] or [hint])

    def _echo(self, answer: object) -> str:
        unit = self.unit if self.unit in ("", "%") else f" {self.unit}"
        readings = [f"{value:.10g}{unit}" for value in read_number(answer, self.unit)]
        if len(readings) > 1:
            return f"This could mean {' or '.join(readings)}. Type the one that you mean."
        return f"Read as {readings[0]}."


def _validate_would_claim_success() -> bool:
    """True once in a run of nbgrader's Validate, which says "Success!" unless a cell complains."""
    if os.getenv("NBGRADER_EXECUTION") != "validate":
        return False
    os.environ["NBGRADER_EXECUTION"] = "validate, with its notice"
    # An instructor's source has its hidden tests, so there the verdict is a real one.
    return "test.mark(" not in vars(sys.modules["__main__"]).get("In", [""])[-1]


def _typed(answer: object) -> object:
    """A test passes `lambda: answer_1`, as a cell that fails leaves the name undefined."""
    try:
        return answer() if callable(answer) else answer
    except NameError:
        raise Unreadable(
            'No answer was set. If you typed one, put it in quotes, as in "b" or "7.5%", '
            "and run its cell."
        ) from None


def _score(share: float, hints: list[str]) -> float:
    # A cell's last value is its share of the points, and None is all of them. Raising instead
    # would put the key in a traceback.
    for hint in dict.fromkeys(hints):
        print(f"Hint: {hint}")
    return round(float(share), 4)
