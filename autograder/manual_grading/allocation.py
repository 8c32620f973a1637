"""Distributes ungraded answers among the graders."""

import math
from collections import Counter
from collections.abc import Collection, Sequence

from autograder.manual_grading.answers import Answer
from autograder.storage.records import CellId, SheetSettings

DEFAULT_GRADER = "marker"


def allocate_answers(
    answers: Sequence[Answer],
    settings: SheetSettings,
    cell_ids: Sequence[CellId],
    new_graders: list[str],
    selected_cell_ids: Collection[CellId],
) -> None:
    """Assign each waiting answer. `new_graders`, if any, take over `selected_cell_ids`."""
    graders = dict(settings.graders)
    for cell_id in cell_ids:
        is_selected = bool(new_graders) and cell_id in selected_cell_ids
        rebalance = is_selected and new_graders != graders.get(cell_id)
        if rebalance:
            graders[cell_id] = new_graders
        elif cell_id not in graders:
            graders[cell_id] = next(iter(graders.values()), [DEFAULT_GRADER])
        question_answers = [answer for answer in answers if answer.stored.cell_id == cell_id]
        _allocate_question(question_answers, graders[cell_id], rebalance)
    settings.graders = list(graders.items())


def _allocate_question(answers: Sequence[Answer], graders: list[str], rebalance: bool) -> None:
    """An answer keeps its grader, unless they have left or, with `rebalance`, have too many."""
    waiting = [answer.stored for answer in answers if answer.is_waiting]
    loads = Counter(dict.fromkeys(graders, 0))
    if not rebalance:
        finished = (answer.stored.assigned_grader for answer in answers if not answer.is_waiting)
        loads.update(grader for grader in finished if grader in loads)
    max_load = math.ceil(len(waiting) / len(graders))
    unassigned = []
    for answer in waiting:
        grader = answer.assigned_grader
        if grader in loads and not (rebalance and loads[grader] >= max_load):
            loads[grader] += 1
        else:
            unassigned.append(answer)
    for answer in unassigned:
        answer.assigned_grader = min(graders, key=loads.__getitem__)
        loads[answer.assigned_grader] += 1
