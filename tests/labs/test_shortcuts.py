"""The nearest code in the book or the library, wired to a task's arguments, does not pass it."""

import ast
import re
from pathlib import Path

import pytest

from mlstrategy import metrics, optimizers
from mlstrategy.network import sigmoid
from mlstrategy_course.assignments.labs.attempts import Attempts
from mlstrategy_course.assignments.labs.mutation import bench
from tests.support.labs import LABS

BOOK = Path(__file__).parents[2] / "book"
CODE_CELL = re.compile(r"^```\{code-cell\}.*?\n(?::.*?\n)*(.*?)^```", re.M | re.S)

# lab, task, the chapter and function that are pasted (if any), and the lines that use them
SHORTCUTS = [
    (
        "metrics",
        "f_beta",
        None,
        "return {d: metrics.f1(y[district == d], alarm[district == d]) for d in district}",
    ),
    ("metrics", "field_precision", None, "return metrics.precision(y, alarm)"),
    ("metrics", "weighted_error", None, "return metrics.error(y, alarm)"),
    (
        "splits",
        "burst_error",
        None,
        "return wrong.mean(), metrics.standard_error(wrong.mean(), len(set(burst)))",
    ),
    (
        "regularization",
        "dropout",
        None,
        "chance = keep_prob[team] if training else 1\n"
        "mask = rng.random(a.shape) < chance\n"
        "return a * mask / chance, mask",
    ),
    (
        "regularization",
        "proximal_step",
        "training/l2-l1 take_proximal_step",
        "LEARNING_RATE, m = rate, 1\nreturn take_proximal_step(W, dW, strength[:, None])",
    ),
    (
        "gradients",
        "numerical_gradients",
        "training/gradient-checking estimate_gradient",
        "params = {k: v.astype(float) for k, v in parameters.items()}\n"
        "return estimate_gradient(cost, params, epsilon)",
    ),
    (
        "gradients",
        "distances",
        "training/gradient-checking compute_relative_distance",
        "return {k: compute_relative_distance(claimed, numerical, [k]) for k in numerical}",
    ),
    (
        "optimizers",
        "rmsprop_step",
        None,
        "step, w = optimizers.RMSprop(rate, beta, epsilon), w.copy()\n"
        "step.step([w], [g])\n"
        "return w, g**2",
    ),
    (
        "streams",
        "learn_online",
        "scale/online-learning learn_online",
        "path = learn_online(x, y, rate)[1]\n"
        "return sigmoid(np.sum(x * [w, *path[:-1]], axis=1)), path[-1]",
    ),
    (
        "streams",
        "windowed",
        "scale/online-learning compute_moving_average",
        "return compute_moving_average(costs, window)",
    ),
    (
        "map-reduce",
        "reduce_step",
        "scale/map-reduce reduce_results",
        "return [reduce_results([(r[k], r[2]) for r in reports if r]) for k in (0, 1)]",
    ),
]


def pasted(place):
    page, name = place.split()
    for cell in CODE_CELL.findall((BOOK / f"{page}.md").read_text()):
        if f"def {name}(" in cell:
            [found] = [node for node in ast.parse(cell).body if getattr(node, "name", "") == name]
            return ast.unparse(found)
    pytest.fail(f"{page} no longer defines {name}. Name its nearest function in SHORTCUTS.")


@pytest.mark.parametrize(("lab", "task", "place", "use"), SHORTCUTS, ids=[s[1] for s in SHORTCUTS])
def test_a_shortcut_runs_and_is_wrong(lab, task, place, use):
    body = f"{pasted(place) if place else ''}\n{use}"
    with bench(LABS[lab]) as checks:
        checks.names |= {"metrics": metrics, "optimizers": optimizers, "sigmoid": sigmoid}
        answer = Attempts.of(checks.cells[task], {"alternative": body, "slips": []})
        with pytest.raises(AssertionError, match="^Hint: "):
            checks.run(task, answer.alternative)
