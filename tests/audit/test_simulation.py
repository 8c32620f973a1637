"""Intervals cover, clean data seldom raises an alarm, and planted faults are found."""

import numpy as np
import pytest
from scipy.special import expit, logit, ndtr

from mlstrategy.audit import audit, intervals, scores

pytestmark = pytest.mark.slow


def simulate_clusters(rng, count, error, correlation, uneven):
    """Simulate groups whose error rates vary around `error`, with intraclass `correlation`."""
    sizes = rng.geometric(1 / 12, count) if uneven else np.full(count, 12)
    groups = np.repeat(np.arange(count), sizes)
    weight = 1 / correlation - 1
    rates = rng.beta(error * weight, (1 - error) * weight, count)
    return rng.random(len(groups)) < rates[groups], groups


@pytest.mark.parametrize("uneven", [False, True])
@pytest.mark.parametrize(
    ("count", "error", "correlation"),
    [(10, 0.3, 0.3), (40, 0.03, 0.5), (40, 0.2, 0.01), (200, 0.1, 0.9), (200, 0.02, 0.2)],
)
def test_an_error_s_interval_covers(count, error, correlation, uneven):
    rng = np.random.default_rng(count)
    found = [
        intervals.estimate_mean(*simulate_clusters(rng, count, error, correlation, uneven))
        for _ in range(1000)
    ]
    covered = np.mean([each.low <= error <= each.high for each in found])
    print(f"covered {covered:.3f}")
    assert 0.93 <= covered <= 0.995


def test_groups_that_mean_nothing_cost_little():
    rng, groups = np.random.default_rng(0), np.arange(20_000) // 500
    sizes = [intervals.compute_effective_size(rng.random(20_000) < 0.1, groups) for _ in range(50)]
    assert np.median(sizes) > 16_000


def test_gaps_and_differences_cover_only_if_the_groups_are_named():
    rng = np.random.default_rng(0)
    covered = []
    for _ in range(400):
        (train, a), (dev, b), (other, _) = (
            simulate_clusters(rng, 60, p, 0.4, False) for p in (0.1, 0.2, 0.25)
        )
        columns = {
            "passed": ~np.r_[train, dev],
            "second": ~np.r_[train, other],
            "split": np.repeat(["train", "dev"], 720),
        }
        for found in (audit(columns, group=np.r_[a, b + 60]), audit(columns)):
            gap, change = found.diagnosis.gap("variance"), found.comparison.difference
            covered.append([gap.low <= 0.1 <= gap.high, change.low <= 0.05 <= change.high])
    print(f"covered {np.mean(covered[::2], axis=0)}, naively {np.mean(covered[1::2], axis=0)}")
    assert (np.mean(covered[::2], axis=0) >= 0.93).all()
    assert (np.mean(covered[1::2], axis=0) < 0.7).all()


def simulate_null_table(rng, rows, per_group, rarity):
    """Calibrated scores and 60 slices that mean nothing, half of them made of whole groups."""
    groups = np.arange(rows) // per_group
    score = expit(rng.normal(-rarity, 2, rows))[groups]
    luck = np.where(rng.random(rows) < 0.7, rng.random(rows)[groups], rng.random(rows))
    columns = {f"by row {k}": rng.integers(0, 10, rows) for k in range(3)}
    columns |= {f"by group {k}": rng.integers(0, 10, rows)[groups] for k in range(3)}
    return columns | {"label": luck < score, "score": score, "group": groups}


@pytest.mark.parametrize(
    ("rows", "per_group", "rarity"), [(300, 1, 0), (2000, 1, 6), (2000, 10, 1), (1500, 50, 3)]
)
def test_clean_data_seldom_raises_an_alarm(rows, per_group, rarity):
    rng = np.random.default_rng(rows + per_group)
    runs = [audit(simulate_null_table(rng, rows, per_group, rarity)) for _ in range(200)]
    slices = np.mean([run.slices[0].clear for run in runs])
    calibration = np.mean([run.calibration.off for run in runs])
    pairs = np.mean([bool(run.slice_pairs) for run in runs])
    print(f"alarms: slices {slices:.3f}, pairs {pairs:.3f}, calibration {calibration:.3f}")
    assert max(slices, pairs, calibration) <= 0.05


def test_planted_faults_are_found():
    rng = np.random.default_rng(1)
    found = []
    for _ in range(40):
        table = simulate_null_table(rng, 4000, 4, 1)
        overconfident = audit(table | {"score": expit(2 * logit(table["score"]))})
        flipped = (table["by group 0"] == 3) & (rng.random(4000) < 0.35)
        worst = audit(table | {"label": table["label"] ^ flipped}).slices[0]
        named = (worst.column, worst.value, worst.clear) == ("by group 0", "3", True)
        found.append([overconfident.calibration.off, named])
    print(f"found {np.mean(found, axis=0)}")
    assert (np.mean(found, axis=0) >= 0.9).all()


@pytest.mark.parametrize(("group_count", "group_size"), [(30, 1), (300, 1), (15, 10), (60, 10)])
@pytest.mark.parametrize("distribution", ["half-normal", "lognormal", "rating"])
def test_mean_interval_covers(distribution, group_count, group_size):
    rng, groups = np.random.default_rng(0), np.arange(group_count).repeat(group_size)
    covered = []
    for _ in range(500):
        z = (rng.normal(size=group_count)[groups] + rng.normal(size=len(groups))) / np.sqrt(2)
        values, mean, upper_bound = {
            "half-normal": (abs(z), np.sqrt(2 / np.pi), 100 * abs(z).max()),
            "lognormal": (np.exp(z), np.exp(0.5), 100 * np.exp(z).max()),
            "rating": (np.digitize(ndtr(z), [0.7, 0.9, 0.95, 0.97]), 0.48, 4),
        }[distribution]
        estimate = intervals.estimate_mean(values, groups if group_size > 1 else None, upper_bound)
        covered.append(estimate.low <= mean <= estimate.high)
    print(f"covered {np.mean(covered):.3f}")
    assert 0.93 <= np.mean(covered) <= 0.995


@pytest.mark.parametrize(("positive_rate", "group_size"), [(0.02, 1), (0.3, 1), (0.3, 20)])
def test_auc_interval_covers(positive_rate, group_size):
    rng, groups = np.random.default_rng(0), np.arange(1000) // group_size
    covered = []
    for _ in range(500):
        y = (rng.random(1000) < positive_rate)[groups]
        score = y + (rng.normal(size=1000)[groups] + rng.normal(size=1000)) / np.sqrt(2)
        auc = scores.estimate_auc(y, scores.rank_scores(score), groups)
        covered.append(auc.low <= ndtr(1 / np.sqrt(2)) <= auc.high)
    print(f"covered {np.mean(covered):.3f}")
    assert 0.93 <= np.mean(covered) <= 0.995


@pytest.mark.parametrize("true_gap", [0, 0.1])
def test_group_gap_and_pass_rate_intervals_cover(true_gap):
    rng, tasks = np.random.default_rng(0), np.arange(600) // 4
    covered = []
    for _ in range(300):
        rates = rng.beta(3, 1, 150)[tasks] * np.where(tasks % 3, 1, 1 - true_gap / 0.75)
        table = {"passed": rng.random(600) < rates, "task_id": tasks, "language": tasks % 3}
        result = audit(table, sensitive="language", slices=[])
        gap = result.fairness["language"].disparities["loss"].gap
        both = result.trials.pass_rates[1].all_passed
        expected = 0.6 * (2 + (1 - true_gap / 0.75) ** 2) / 3
        covered.append([gap.low <= true_gap <= gap.high, both.low <= expected <= both.high])
    print(f"covered {np.mean(covered, axis=0)}")
    assert (np.mean(covered, axis=0) >= 0.93).all()


@pytest.mark.parametrize("group_size", [1, 10])
def test_heavy_tailed_losses_seldom_give_a_clear_slice(group_size):
    rng, groups = np.random.default_rng(0), np.arange(1000) // group_size
    alarms = []
    for _ in range(150):
        table = {f"by row {k}": rng.integers(0, 10, 1000) for k in range(2)}
        table |= {f"by group {k}": rng.integers(0, 10, 1000)[groups] for k in range(2)}
        rating = -np.exp(rng.normal(size=1000)[groups] + rng.normal(size=1000))
        alarms.append(bool(audit(table, rating=rating, group=groups).worst_slices))
    print(f"alarms {np.mean(alarms):.3f}")
    assert np.mean(alarms) <= 0.05


def test_planted_pairs_are_found():
    rng, found = np.random.default_rng(0), []
    for _ in range(100):
        platform, country = rng.integers(0, 3, 6000), rng.integers(0, 5, 6000)
        passed = rng.random(6000) > np.where((platform == country) & (country < 2), 0.22, 0.08)
        result = audit({"platform": platform, "country": country, "passed": passed})
        found.append({each.value for each in result.worst_slices} == {"0 and 0", "1 and 1"})
    print(f"found {np.mean(found):.2f}")
    assert np.mean(found) >= 0.8
