"""Evaluation logs, and two runs paired by sample ID."""

import gzip
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from mlstrategy.audit import AuditError, audit
from mlstrategy.cli import main

LOGS = Path(__file__).parent / "logs"


@pytest.fixture
def inspect_log():
    return json.loads(gzip.decompress((LOGS / "inspect_second.json.gz").read_bytes()))


@pytest.mark.parametrize(
    ("name", "metric", "reported_accuracy"),
    [
        ("inspect_first.eval", None, 5 / 12),
        ("inspect_second.json.gz", "includes", 11 / 12),
        ("lm_eval_first.jsonl", None, 0.25),
        ("lm_eval_first.jsonl", "acc_norm", 0.125),
        ("lm_eval_second.jsonl", None, 0.5),
        ("lm_eval_filters.jsonl", "exact_match,strict", 0),
        ("lm_eval_filters.jsonl", "exact_match,fallback", 0.125),
    ],
)
def test_accuracy_matches_the_tool(name, metric, reported_accuracy):
    result = audit(LOGS / name, metric=metric)
    assert 1 - result.estimates["dev"].value == pytest.approx(reported_accuracy)
    assert result.rows == {"dev": 12 if name.startswith("inspect") else 8}


def test_inspect_epochs_are_trials_of_one_task():
    result = audit(LOGS / "inspect_first.eval")
    assert result.groups == {"dev": 4}
    assert [each.k for each in result.trials.pass_rates] == [1, 2, 3]
    assert "For 'includes', give --metric" in result.notes[0]
    assert audit(LOGS / "inspect_first.eval", group="metadata.carry").trials == result.trials


def test_inspect_partial_credit_and_unscored_samples(inspect_log, tmp_path):
    for sample in inspect_log["samples"]:
        sample["scores"]["match"]["value"] = "C"
    inspect_log["samples"][0]["scores"]["match"]["value"] = "P"
    inspect_log["samples"][1]["scores"] = None
    (tmp_path / "log.json").write_text(json.dumps(inspect_log))
    result = audit(tmp_path / "log.json")
    assert result.estimates["dev"].value == pytest.approx(10.5 / 11)
    assert "Excluded 1 of 12 samples" in str(result)
    assert audit(LOGS / "inspect_first.eval", tmp_path / "log.json").metric.task == "graded"


def test_a_missing_score_does_not_change_the_default_metric(tmp_path):
    text = (LOGS / "lm_eval_first.jsonl").read_text().replace('"acc": 0.0', '"acc": null', 1)
    (tmp_path / "log.jsonl").write_text(text)
    assert audit(tmp_path / "log.jsonl").estimates["dev"].value == pytest.approx(5 / 7)


def test_command_pairs_two_logs(tmp_path):
    logs = [str(LOGS / name) for name in ("inspect_first.eval", "inspect_second.json.gz")]
    run = CliRunner().invoke(main, ["audit", *logs, "-o", str(tmp_path / "page.html")])
    assert run.exit_code == 0, run.output
    assert "changes by -50.0 points" in " ".join(run.output.split())


def test_bad_logs_are_rejected(tmp_path):
    first, text = LOGS / "lm_eval_first.jsonl", (LOGS / "lm_eval_second.jsonl").read_text()
    assert audit(first, LOGS / "lm_eval_second.jsonl").comparison.difference.value == -0.25
    for content, message in [
        (text[:-30], "In log: Line 8 is not valid JSON"),
        (text + text, "Line 9 repeats doc_id 0"),
        (text.replace('"doc_hash": "', '"doc_hash": "0'), "different label or document"),
        (text.replace('"acc"', '"f1"'), "different metrics"),
        ('{"results": {"sums": {}}}', "--log_samples"),
    ]:
        (tmp_path / "log").write_text(content)
        with pytest.raises(AuditError, match=message):
            audit(first, tmp_path / "log")
    with pytest.raises(AuditError, match="There are 'acc', 'acc_norm'"):
        audit(first, metric="bleu")


@pytest.mark.parametrize("task", ["classification", "regression", "graded", "pass/fail"])
def test_shuffled_second_run_equals_a_second_column(task):
    rng = np.random.default_rng(0)
    y, (a, b) = rng.random(200), rng.random((2, 200))
    shared, name, first, second = {
        "classification": ({"label": y > 0.5}, "score", a, b),
        "regression": ({"label": y}, "prediction", a, b),
        "graded": ({}, "rating", np.ceil(5 * a), np.ceil(5 * b)),
        "pass/fail": ({}, "passed", a > 0.3, b > 0.3),
    }[task]
    table = pd.DataFrame({"id": np.arange(200), "site": np.arange(200) % 3, **shared, name: first})
    other = table.assign(**{name: second}).drop(columns="site")[10:].sample(frac=1, random_state=0)
    result = audit(table, other.astype({"id": str}), slices="site")
    assert result.metric.task == task
    assert result.comparison == audit(table[10:], second=second[10:]).comparison
    assert "Excluded 10 rows that only the first run has, and 0" in result.notes[0]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"id": [1, 1]}, "'1' is repeated in second_run"),
        ({"id": [3, 4]}, "share no value of 'id'"),
        ({"id": [2, 1]}, "different label"),
        ({"uid": [1, 2]}, "--id"),
    ],
)
def test_unpairable_runs_are_rejected(change, message):
    table = {"id": [1, 2], "label": ["a", "b"], "prediction": ["a", "a"]}
    with pytest.raises(AuditError, match=message):
        audit(table, table | change)
