"""Infers the task from the columns, and computes the outcomes of all but classification."""

import numpy as np

from mlstrategy.audit import parsing
from mlstrategy.audit.classification import ClassificationParser
from mlstrategy.audit.errors import AuditError, format_list, shorten_text
from mlstrategy.audit.options import Options
from mlstrategy.audit.outcomes import Metric, Outcomes, Task
from mlstrategy.audit.roles import Roles, find_class_columns, find_score_columns, normalize_name
from mlstrategy.audit.table import Column

MAX_MAGNITUDE = 1e30  # fourth powers of errors must not overflow
_SAMPLE_ROW_COUNT = 20_000


def compute_outcomes(roles: Roles, options: Options) -> Outcomes:
    task, notes = _infer_task(roles, options)
    if task == "classification":
        outcomes = ClassificationParser(roles, options.positive, options.threshold).parse()
    elif task == "regression":
        outcomes = _parse_regression(roles)
    elif task == "graded":
        outcomes = _parse_ratings(roles, options.lower_is_better)
    else:
        outcomes = _parse_pass_fail(roles)
    if options.lower_is_better and task != "graded":
        raise AuditError("--lower-is-better applies to graded scores. Name them with --rating.")
    if task != "classification" and (options.costs or options.threshold is not None):
        raise AuditError("Costs and --threshold need two classes and a --score.")
    outcomes.notes[:0] = notes
    return outcomes


def _infer_task(roles: Roles, options: Options) -> tuple[Task, list[str]]:
    if {"passed", "rating"} <= roles.specified.keys():
        raise AuditError("Give --passed or --rating, not both.")
    if "passed" in roles.specified:
        return "pass/fail", []
    if "rating" in roles.specified:
        return "graded", []
    if not (label := roles.peek_column("label")):
        if options.task:
            raise _create_missing_label_error(roles)
        return ("graded" if _find_rating_columns(roles) else "pass/fail"), []
    if options.task:
        return ("regression" if options.task == "regression" else "classification"), []
    if _has_grader_verdicts(roles, label):
        return "pass/fail", []
    prediction = roles.peek_column("prediction") or roles.peek_column("score")
    if not prediction and roles.find_candidates("rating"):
        return "graded", []
    return _infer_labelled_task(roles, label, prediction)


def _infer_labelled_task(
    roles: Roles, label: Column, prediction: Column | None
) -> tuple[Task, list[str]]:
    """Distinguish quantities from numbered classes, with a note if the choice is uncertain."""
    if prediction is None:
        return "classification", []
    rows = np.arange(0, len(label), len(label) // _SAMPLE_ROW_COUNT + 1)
    actual, predicted = (parsing.coerce_numbers(c.take_rows(rows)) for c in (label, prediction))
    is_numeric = np.isfinite(actual) & np.isfinite(predicted)
    is_label_numeric = np.isfinite(actual).mean() > 0.9
    actual, predicted = actual[is_numeric], predicted[is_numeric]
    values = np.unique(actual)
    if not is_label_numeric or len(values) <= 2:
        return "classification", []
    if (values % 1).any():
        return "regression", []
    if find_class_columns(roles.unassigned, [f"{value:.0f}" for value in values]):
        return "classification", []
    if (predicted % 1).any():
        are_probabilities = predicted.min() >= 0 and predicted.max() <= 1 and len(values) == 3
        return ("classification" if are_probabilities else "regression"), []
    name = shorten_text(label.name)
    if _are_quantities(actual, predicted):
        note = (
            f"'{name}' was read as a quantity. If it numbers classes, give --task classification."
        )
        return "regression", [note]
    note = f"'{name}' was read as classes. If it holds counts or ratings, give --task regression."
    return "classification", [note]


def _are_quantities(actual: np.ndarray, predicted: np.ndarray) -> bool:
    """Test whether wrong integer predictions are closer to the label than shuffled ones are."""
    value_count, error = len(np.unique(actual)), np.mean(actual != predicted)
    if value_count > 20 and error > 0.9:
        return True
    if value_count < 4 or error < (0.5 if value_count > 20 else 0.2):
        return False
    shuffled = np.random.default_rng(0).permutation(predicted)
    distances, chance = (np.abs(actual - each)[actual != each] for each in (predicted, shuffled))
    if len(distances) < 20 or not len(chance):
        return False
    margin = 3 * distances.std() / np.sqrt(len(distances))
    return bool(distances.mean() + margin < 0.85 * chance.mean())


def _has_grader_verdicts(roles: Roles, label_column: Column) -> bool:
    """Return whether a grader has marked the answers by something other than an exact match."""
    verdicts = _filter_verdict_columns(roles, "passed")
    if not verdicts or roles.specified.keys() & {"label", "prediction", "score"}:
        return False
    label = parsing.parse_categories(label_column)
    if not (prediction_column := roles.peek_column("prediction")):
        classes, names = label.names, roles.unassigned
        scores = roles.find_candidates("score") or find_score_columns(names, classes)
        return not (scores and len(classes) == 2 or find_class_columns(names, classes))
    codes_by_key = {key: code for code, key in enumerate(label.keys)}
    is_match = parsing.parse_categories(prediction_column).recode(codes_by_key) == label.codes
    return bool((is_match != parsing.parse_verdicts(roles.table[verdicts[0]])).any())


def _filter_verdict_columns(roles: Roles, role: str) -> list[str]:
    return [n for n in roles.find_candidates(role) if parsing.contains_verdicts(roles.table[n])]


def _find_rating_columns(roles: Roles) -> list[str]:
    """Find graded scores in a table that has no labels."""
    if "rating" in roles.specified:
        return roles.find_candidates("rating")
    verdicts = roles.find_candidates("passed")
    if any(normalize_name(name) != "grade" for name in verdicts):
        return []
    names = verdicts or roles.find_candidates("rating") or roles.find_candidates("score")
    columns = [roles.table[name] for name in [*names[:1], *roles.find_candidates("second")]]
    if not names or all(map(parsing.contains_verdicts, columns)):
        return []
    values = parsing.coerce_numbers(columns[0])
    if not (values := np.unique(values[np.isfinite(values)])).size:
        return []
    prediction = roles.peek_column("prediction")
    if prediction and np.isfinite(parsing.coerce_numbers(prediction)).all():
        raise AuditError(
            f"'{shorten_text(names[0])}' could hold true values or graded scores. "
            "Name it with --label or --rating."
        )
    # A classifier's score whose label column has an unknown name must not pass for a grade.
    is_discrete = (values * 4 % 1 == 0).all() and len(values) <= 101
    return names if is_discrete or names != roles.find_candidates("score") else []


def _create_missing_label_error(roles: Roles) -> AuditError:
    return AuditError(
        f"No column of true labels was found among {format_list(roles.table, 30)}. Name one with "
        "--label, pass/fail results with --passed, or graded scores with --rating."
    )


def _parse_pass_fail(roles: Roles) -> Outcomes:
    names = roles.find_candidates("passed")
    is_ambiguous = "passed" not in roles.specified and not roles.find_candidates("label")
    if names and is_ambiguous and _filter_verdict_columns(roles, "prediction"):
        raise AuditError(
            f"'{shorten_text(names[0])}' could hold true labels or verdicts. "
            "Name it with --label or --passed."
        )
    names = names or _filter_verdict_columns(roles, "rating")
    if not (
        passed := roles.take_column("passed", names or _filter_verdict_columns(roles, "score"))
    ):
        raise _create_missing_label_error(roles)
    outcomes = Outcomes(Metric("pass/fail"), _parse_failures(passed))
    if second := roles.take_column("second"):
        outcomes.second_loss = _parse_failures(second)
    if confidence := roles.take_column("confidence"):
        outcomes.confidence = parsing.parse_probabilities(confidence)
    if human := _take_human_column(roles, outcomes.notes):
        verdicts = parsing.parse_verdicts(human)
        outcomes.human_loss = np.where(verdicts == parsing.MISSING, np.nan, 1 - verdicts)
    return outcomes


def _parse_failures(column: Column) -> np.ndarray:
    verdicts = parsing.parse_verdicts(column)
    parsing.reject_missing(column, verdicts == parsing.MISSING)
    return verdicts == 0


def _take_human_column(roles: Roles, notes: list[str]) -> Column | None:
    """Without labels, a column named `human` is ambiguous, so it must be specified."""
    if "human" in roles.specified:
        return roles.take_column("human")
    if names := roles.find_candidates("human"):
        notes.append(
            f"Column '{shorten_text(names[0])}' was not used. If it holds a person's result on the "
            "same item, name it with --human. If it is a person's verdict on the model's answer, "
            "audit the judge: give it as --label, and the judge's verdicts as --prediction."
        )
    return None


def _parse_ratings(roles: Roles, lower_is_better: bool) -> Outcomes:
    notes: list[str] = []
    rating = roles.take_column("rating", _find_rating_columns(roles) or None)
    assert rating
    ratings = _parse_model_columns(rating, roles, _take_human_column(roles, notes))
    low = min(float(np.nanmin(each, initial=np.inf)) for each in ratings.values())
    high = max(float(np.nanmax(each, initial=-np.inf)) for each in ratings.values())
    if low >= 0 and high <= 1:
        low, high = 0, 1
    metric = Metric(
        "graded", high - low or 1, low if lower_is_better else high, not lower_is_better
    )
    losses = {role: np.abs(each - metric.best_value) for role, each in ratings.items()}
    outcomes = Outcomes(metric, losses["first"], notes=notes)
    outcomes.second_loss, outcomes.human_loss = losses.get("second"), losses.get("human")
    return outcomes


def _parse_regression(roles: Roles) -> Outcomes:
    label = roles.take_column("label")
    names = roles.find_candidates("prediction") or roles.find_candidates("score")
    if not label or not (prediction := roles.take_column("prediction", names)):
        raise AuditError(
            f"No column of predictions was found among {format_list(roles.table, 30)}. "
            "Name one with --prediction."
        )
    actual = _parse_quantities(label)
    predictions = _parse_model_columns(prediction, roles, roles.take_column("human"))
    losses = {role: np.abs(each - actual) for role, each in predictions.items()}
    # Absolute errors have no upper bound, so the scale is set far above any that was observed.
    max_loss = 100 * max(float(np.nanmax(each, initial=0)) for each in losses.values()) or 1
    outcomes = Outcomes(Metric("regression", max_loss), losses["first"])
    outcomes.label, outcomes.prediction = actual, predictions["first"]
    outcomes.second_loss, outcomes.human_loss = losses.get("second"), losses.get("human")
    return outcomes


def _parse_model_columns(
    first: Column, roles: Roles, human: Column | None
) -> dict[str, np.ndarray]:
    values = {"first": _parse_quantities(first)}
    if second := roles.take_column("second"):
        values["second"] = _parse_quantities(second)
    if human:
        values["human"] = _parse_quantities(human, allow_missing=True)
    return values


def _parse_quantities(column: Column, allow_missing: bool = False) -> np.ndarray:
    values = (parsing.parse_optional_numbers if allow_missing else parsing.parse_numbers)(column)
    if (is_too_large := np.abs(values) > MAX_MAGNITUDE).any():
        column.reject_rows(is_too_large, f"is over the limit of {MAX_MAGNITUDE:g} in magnitude.")
    return values
