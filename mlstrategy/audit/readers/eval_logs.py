"""Reads the per-sample logs of Inspect and lm-evaluation-harness."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mlstrategy.audit.errors import AuditError, format_list, shorten_text
from mlstrategy.audit.readers import archives
from mlstrategy.audit.table import Dataset, check_column_count, create_table

_INSPECT_START = re.compile(r'\s*\{\s*"version":\s*\d+,\s*"status":\s*"\w+",\s*"eval":')
_LM_EVAL_RESULTS_START = re.compile(r'\s*\{\s*"results":\s*\{')
_NON_METRICS = {"doc_id", "target"}  # numeric fields, in logs that predate the `metrics` list
_INSPECT_GRADES = {"C": 1, "P": 0.5, "I": 0, "N": 0}
_INSPECT_WORDS = {"yes": 1, "true": 1, "no": 0, "false": 0}


@dataclass
class _Sample:
    fields: dict[str, Any]  # the ID, the epoch and the metadata
    fingerprint: str  # equal in two runs if they evaluate the same sample
    scores: dict[str, Any] = field(default_factory=dict)


def read_inspect_archive(path: Path, metric: str | None) -> Dataset:
    with _translate_errors("Inspect"), archives.open_zip(path) as archive:
        names = dict.fromkeys(archive.namelist())  # a retried sample is stored again
        header = json.loads(archive.read("header.json")) if "header.json" in names else {}
        members = [name for name in names if re.fullmatch(r"samples/.*\.json", name)]
        samples = (json.loads(archive.read(name)) for name in members)
        return _convert_inspect_samples(samples, header.get("status", "started"), metric)


def read_json_log(path: Path, metric: str | None) -> Dataset | None:
    """Return None if the file is some other JSON."""
    with path.open(encoding="utf-8-sig") as file:
        prefix = file.read(1024)
        file.seek(0)
        if _INSPECT_START.match(prefix):
            with _translate_errors("Inspect"):
                log = json.load(file)
                return _convert_inspect_samples(log.get("samples") or [], log["status"], metric)
        if _LM_EVAL_RESULTS_START.match(prefix):
            raise AuditError(
                "This file has aggregate results only. Run lm_eval with --log_samples, and audit "
                "its samples_*.jsonl file."
            )
        if '"doc_id"' not in prefix or '"filtered_resps"' not in file.readline():
            return None
        file.seek(0)
        with _translate_errors("lm-evaluation-harness"):
            return _create_dataset(_parse_lm_eval_lines(file), metric)


def _convert_inspect_samples(records: Iterable[Any], status: str, metric: str | None) -> Dataset:
    samples = []
    for record in records:
        fields = {"id": record["id"], "epoch": record["epoch"]}
        fields |= _flatten_scalars("metadata", record.get("metadata") or {})
        sample = _Sample(fields, str(record["target"]))
        for scorer, score in (record.get("scores") or {}).items():
            for name, value in _flatten_scalars(scorer, score["value"]).items():
                sample.scores[name] = _convert_inspect_value(value)
        samples.append(sample)
    if all(sample.fields["epoch"] == 1 for sample in samples):
        for sample in samples:
            del sample.fields["epoch"]
    dataset = _create_dataset(samples, metric)
    if status != "success":
        dataset.notes.append(f"The log's status is '{shorten_text(status)}': it may be incomplete.")
    return dataset


def _convert_inspect_value(value: Any) -> Any:
    """Apply Inspect's default conversion. Other text is kept, and later rejected by name."""
    if isinstance(value, str):
        return _INSPECT_GRADES.get(value, _INSPECT_WORDS.get(value.lower(), value))
    return None if value is None or math.isnan(value) else float(value)


def _parse_lm_eval_lines(lines: Iterable[str]) -> list[_Sample]:
    """Merge the lines of one document: the log has a line for each filter."""
    samples: dict[object, _Sample] = {}
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except json.JSONDecodeError as error:
            raise AuditError(f"Line {number} is not valid JSON: {error.msg}.") from None
        doc_id, filter_name = record["doc_id"], record.get("filter", "none")
        fields = {"id": doc_id} | _flatten_scalars("doc", record["doc"])
        sample = samples.setdefault(doc_id, _Sample(fields, record.get("doc_hash", "")))
        for metric in record.get("metrics") or [
            name for name in record if name not in _NON_METRICS
        ]:
            name = metric if filter_name == "none" else f"{metric},{filter_name}"
            if name in sample.scores:
                raise AuditError(
                    f"Line {number} repeats doc_id {shorten_text(doc_id)}. "
                    "Audit the log of one task at a time."
                )
            value = record[metric]  # corpus-level metrics store lists
            sample.scores[name] = float(value) if isinstance(value, int | float) else None
    return list(samples.values())


def _flatten_scalars(prefix: str, value: Any) -> dict[str, Any]:
    if isinstance(value, dict):
        children = (_flatten_scalars(f"{prefix}.{name}", child) for name, child in value.items())
        return {name: scalar for child in children for name, scalar in child.items()}
    return {} if isinstance(value, list) else {prefix: value}


def _create_dataset(samples: list[_Sample], metric: str | None) -> Dataset:
    metrics = [
        name
        for name in dict.fromkeys(name for sample in samples for name in sample.scores)
        if any(sample.scores.get(name) is not None for sample in samples)
    ]
    if not metrics:
        raise AuditError("The log has no per-sample scores.")
    notes = []
    if metric is None:
        metric, *others = metrics
        if others:
            notes.append(
                f"The metric is '{shorten_text(metric)}'. For {format_list(others)}, give --metric."
            )
    elif metric not in metrics:
        raise AuditError(
            f"No metric is called '{shorten_text(metric)}'. There are {format_list(metrics)}."
        )
    scored = [sample for sample in samples if sample.scores.get(metric) is not None]
    if len(scored) < len(samples):
        notes.append(
            f"Excluded {len(samples) - len(scored):,} of {len(samples):,} samples that have no "
            "score. If those failed to run, the result is optimistic."
        )
    names = dict.fromkeys(name for sample in scored for name in sample.fields)
    check_column_count(len(names))
    columns = {name: [_format_value(s.fields.get(name)) for s in scored] for name in names}
    columns[metric] = scores = [sample.scores[metric] for sample in scored]
    role = "passed" if set(scores) <= {0, 1} else "rating"
    fingerprints = [sample.fingerprint for sample in scored]
    return Dataset(create_table(columns, first_row=1), {role: metric}, notes, fingerprints)


def _format_value(value: Any) -> Any:
    return "" if value is None else str(value)


@contextmanager
def _translate_errors(tool: str) -> Iterator[None]:
    try:
        yield
    except AuditError:
        raise
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        reason = shorten_text(f"{type(error).__name__}: {error}", 200)
        raise AuditError(f"This {tool} log cannot be read ({reason}).") from None
