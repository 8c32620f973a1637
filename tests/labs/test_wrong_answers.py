"""Wrong answers that nobody wrote down: mutants of the solutions, and decisions made blindly."""

import ast
import re

import pytest

from mlstrategy_course.assignments.labs.mutation import bench, tried
from tests.support.labs import LABS

pytestmark = pytest.mark.slow

DECIDING = {name: lab for name, lab in LABS.items() if "decision" in lab.tasks}


@pytest.mark.parametrize("lab", LABS.values(), ids=LABS)
def test_no_wrong_mutant_passes(lab):
    """A third of them. The `mutation` module's command tries them all."""
    passed = [
        (task, mutant.name)
        for task, mutant, passes in tried(lab, every=3)
        if passes and mutant.name not in lab.tasks[task].harmless
    ]
    assert passed == []


def test_a_check_with_a_gap_lets_a_mutant_through():
    lab = type(LABS["streams"])(LABS["streams"].folder)
    [cell] = [cell for cell in lab.notebook.cells if cell.id == "check_drift_alarms"]
    cell.source = re.sub(r".*\[1.0, 0, 0, 0\].*\n", "", cell.source)
    lab.partly_marked.update(lab.tasks.keys() - {"drift_alarms"})
    [survivor] = [mutant.name for _, mutant, passes in tried(lab) if passes]
    assert survivor.endswith("=> total + max(0.0, loss - allowance)")


def test_ten_labs_give_about_a_quarter_of_their_marks_to_a_decision():
    assert len(DECIDING) >= 10
    for lab in DECIDING.values():
        points = {c.id: c.metadata.get("nbgrader", {}).get("points", 0) for c in lab.notebook.cells}
        assert 0.2 <= points["check_decision"] / sum(points.values()) <= 0.3


@pytest.mark.parametrize("lab", DECIDING.values(), ids=DECIDING)
def test_a_decision_rewards_no_constant_and_a_sound_answer_on_any_seed(lab, capsys):
    with bench(lab) as checks:
        task, cell = lab.tasks["decision"], checks.cells["check_decision"]
        name = ast.parse(task.model).body[0].name
        for best in {case.best for case in checks.names["cases"](0)}:
            checks.run("decision", f"def {name}(*_): return {best!r}")
            assert "\n0 marks" in capsys.readouterr().out
        for seed in range(3):
            checks.cells["check_decision"] = re.sub(r"seed = [\d_]+", f"seed = {seed}", cell)
            checks.run("decision", task.alternative)
            assert "\n5 marks" in capsys.readouterr().out
