"""Computes a classifier's outcomes from its labels, and its predictions or scores."""

import numpy as np

from mlstrategy.audit import parsing
from mlstrategy.audit.errors import AuditError, format_list, shorten_text
from mlstrategy.audit.outcomes import Metric, Outcomes
from mlstrategy.audit.parsing import BOOLEANS, MISSING, Categories
from mlstrategy.audit.roles import Roles, find_class_columns, find_score_columns
from mlstrategy.audit.table import Column


class ClassificationParser:
    def __init__(self, roles: Roles, positive: str | None, threshold: float | None) -> None:
        self.roles, self.threshold, self.positive_name = roles, threshold, positive
        label_column = roles.take_column("label")
        assert label_column
        self.label_column = label_column
        self.label = parsing.parse_required_categories(label_column)
        self.codes_by_key = {key: code for code, key in enumerate(self.label.keys)}
        if self.codes_by_key.keys() <= BOOLEANS.keys():
            self._merge_boolean_spellings()
        self.classes = list(self.label.names)

    def parse(self) -> Outcomes:
        roles = self.roles
        outcomes = Outcomes(Metric("classification"), np.array([]), self.classes, self.label.codes)
        self._add_predictions(outcomes)
        outcomes.loss = np.asarray(outcomes.prediction != self.label.codes)
        if outcomes.positive is None and len(self.label.keys) == 2:
            outcomes.positive = self._find_positive()
        if outcomes.score is None and (confidence := roles.take_column("confidence")):
            outcomes.confidence = parsing.parse_probabilities(confidence)
        if second := roles.take_column("second"):
            outcomes.second_loss = self._parse_second(second, outcomes) != self.label.codes
        if human := roles.take_column("human"):
            codes = self._parse_predictions(human)
            outcomes.human_loss = np.where(codes == MISSING, np.nan, codes != self.label.codes)
        if unknown_classes := self.classes[len(self.label.names) :]:
            outcomes.notes.append(
                f"Answers that are no row's label count as wrong: {format_list(unknown_classes)}."
            )
        return outcomes

    def _merge_boolean_spellings(self) -> None:
        if {"0", "-1"} <= self.codes_by_key.keys():  # two classes, not two spellings of one
            return
        codes = (BOOLEANS[key] for key in self.label.keys)
        spellings = dict(zip(codes, self.label.names, strict=True))
        names = [spellings.get(0, "0"), spellings.get(1, "1")]
        self.label = Categories(self.label.recode(BOOLEANS), names, ["0", "1"])
        # Where the labels are 0 and 1, a prediction of -1 is an abstention.
        self.codes_by_key = {
            key: code for key, code in BOOLEANS.items() if key != "-1" or key in self.codes_by_key
        }

    def _contains_scores(self, column: Column) -> bool:
        return parsing.contains_fractions(column) and not parsing.contains_fractions(
            self.label_column
        )

    def _add_predictions(self, outcomes: Outcomes) -> None:
        roles, score, class_columns = self.roles, None, []
        if "score" not in roles.specified:
            class_columns = find_class_columns(roles.unassigned, self.classes)
        if class_columns:
            roles.assign_columns("score", class_columns)
        prediction = roles.take_column("prediction")
        if not class_columns:
            named_scores = list(find_score_columns(roles.unassigned, self.classes))
            score = roles.take_column("score", roles.find_candidates("score") or named_scores)
        if prediction and not score and not class_columns and self._contains_scores(prediction):
            roles.assigned["score"] = roles.assigned.pop("prediction")
            prediction, score = None, prediction
        if prediction:
            outcomes.prediction = self._parse_predictions(prediction)
            parsing.reject_missing(prediction, outcomes.prediction == MISSING)
        if class_columns:
            self._add_class_scores(outcomes, class_columns)
        elif score and len(self.label.keys) == 2:
            self._add_score(outcomes, score)
        elif score and prediction:
            outcomes.confidence = parsing.parse_probabilities(score)
        elif score:
            counts = np.bincount(self.label.codes)
            self.label_column.reject_rows(
                self.label.codes == counts.argmin(),
                f"is one of {len(counts)} classes, but a single score serves two. Correct it, or "
                "add a column of predictions, or a probability for each class (p_cat, p_dog, ...).",
            )
        elif not prediction:
            raise AuditError(
                f"No column of predictions was found among {format_list(roles.table, 30)}. "
                "Name one with --prediction, or a column of scores with --score."
            )

    def _parse_predictions(self, column: Column) -> np.ndarray:
        answers = parsing.parse_categories(column)
        if answers.keys and not self.codes_by_key.keys() & set(answers.keys):
            labels = format_list(self.label.names, 5)
            problem = f"is none of the labels, which are {labels}."
            column.reject_rows(answers.codes != MISSING, problem)
        for key, name in zip(answers.keys, answers.names, strict=True):
            if key not in self.codes_by_key:
                self.codes_by_key[key] = len(self.classes)
                self.classes.append(name)
        return answers.recode(self.codes_by_key)

    def _add_class_scores(self, outcomes: Outcomes, names: list[str]) -> None:
        columns = [self.roles.table[name] for name in names]
        scores = np.column_stack([parsing.parse_probabilities(column) for column in columns])
        if len(names) == 2:
            outcomes.positive = self._require_positive(int(np.bincount(self.label.codes).argmin()))
            outcomes.score = scores[:, outcomes.positive]
            if outcomes.prediction is None:
                outcomes.prediction = self._apply_threshold(columns[outcomes.positive], outcomes)
            return
        if outcomes.prediction is None:
            outcomes.prediction = scores.argmax(axis=1)
        is_known = outcomes.prediction < len(names)
        rows = np.arange(len(scores))
        outcomes.confidence = is_known * scores[rows, is_known * outcomes.prediction]

    def _find_positive(self, default: int | None = None) -> int | None:
        if self.positive_name is not None:
            code = self.codes_by_key.get(self.positive_name.strip().casefold(), 2)
            if code > 1:
                raise AuditError(f"--positive must be one of {format_list(self.label.names)}.")
            return code
        if self.label.keys == ["0", "1"] and self.codes_by_key.get("yes") == 1:
            return 1
        return default

    def _require_positive(self, default: int | None) -> int:
        if (positive := self._find_positive(default)) is None:
            raise AuditError(
                f"Which of {format_list(self.label.names)} do high scores point to? "
                "Say with --positive."
            )
        return positive

    def _add_score(self, outcomes: Outcomes, column: Column) -> None:
        outcomes.score = score = parsing.parse_numbers(column)
        prediction = outcomes.prediction
        implied = find_score_columns([column.name], self.label.names).get(column.name)
        if implied is not None and self.positive_name is None:
            self.positive_name = self.label.keys[implied]
        if prediction is not None and (prediction == 0).any() and (prediction == 1).any():
            means = [score[prediction == code].mean() for code in (0, 1)]
            outcomes.positive = positive = self._require_positive(int(np.argmax(means)))
            high, low = score[prediction == positive], score[prediction == 1 - positive]
            if high.min() < low.max() and (score.min() >= 0.5 or high.mean() < low.mean()):
                column.reject_rows(
                    (prediction == 1 - positive) & (score > high.min()),
                    f"is a high score for '{shorten_text(self.classes[positive])}', which was not "
                    "predicted. If scores are for the predicted class, name the column with "
                    "--confidence. If they are for the other class, name that with --positive.",
                )
        else:
            outcomes.positive = self._require_positive(None)
        if prediction is None or self.threshold is not None:
            outcomes.prediction = self._apply_threshold(column, outcomes)

    def _apply_threshold(self, column: Column, outcomes: Outcomes) -> np.ndarray:
        score, positive = parsing.parse_numbers(column), self._require_positive(outcomes.positive)
        if self.threshold is None and (is_outside := (score < 0) | (score > 1)).any():
            problem = "is not a probability. For other scores, give --threshold."
            column.reject_rows(is_outside, problem)
        threshold = 0.5 if self.threshold is None else self.threshold
        return np.where(score > threshold, positive, 1 - positive)

    def _parse_second(self, column: Column, outcomes: Outcomes) -> np.ndarray:
        if len(self.label.keys) == 2 and self._contains_scores(column):
            return self._apply_threshold(column, outcomes)
        codes = self._parse_predictions(column)
        parsing.reject_missing(column, codes == MISSING)
        return codes
