"""The audit's figures agree with scikit-learn, SciPy and statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from mlstrategy.audit import audit, intervals
from mlstrategy.diagnosis import diagnose


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    score = rng.beta(1, 2, 6000)
    return pd.DataFrame(
        {
            "label": (rng.random(6000) < score**1.5).astype(int),
            "score": score,
            "score_b": np.clip(score + rng.normal(0, 0.2, 6000), 0, 1),
            "split": np.repeat(["train", "dev", "test"], 2000),
        }
    )


def test_the_ladder_is_that_of_diagnose_and_statsmodels(table):
    wrong = ((table.score > 0.5) != table.label).groupby(table.split).sum()
    found = audit(table).diagnosis
    assert found == diagnose(**{name: (count / 2000, 2000) for name, count in wrong.items()})
    dev, gap = found.rungs[1], found.gap("variance")
    wilson = proportion_confint(wrong.dev, 2000, method="wilson")
    newcombe = confint_proportions_2indep(wrong.dev, 2000, wrong.train, 2000, method="newcomb")
    assert (dev.low, dev.high, gap.low, gap.high) == pytest.approx(wilson + newcombe, abs=1e-5)


def test_scores_agree_with_scikit_learn(table):
    found, dev = audit(table), table[table.split == "dev"]
    rates, means = calibration_curve(dev.label, dev.score, n_bins=10, strategy="quantile")
    assert [each.rate.value for each in found.calibration.bins] == pytest.approx(rates)
    assert [each.score for each in found.calibration.bins] == pytest.approx(means)
    assert found.calibration.brier == pytest.approx(metrics.brier_score_loss(dev.label, dev.score))
    assert found.calibration.off
    tied = dev.score.round(1)
    assert audit(label=dev.label, score=tied).auc == pytest.approx(
        metrics.roc_auc_score(dev.label, tied)
    )


def test_the_threshold_is_the_cheapest_on_dev_and_is_priced_on_test(table):
    table = table.round(2)
    found = audit(table, miss_cost=5, false_alarm_cost=2).threshold

    def cost(name, cut):
        rows = table[table.split == name]
        _, fp, fn, _ = metrics.confusion_matrix(rows.label, rows.score > cut).ravel()
        return (5 * fn + 2 * fp) / len(rows)

    assert cost("dev", found.best) == min(cost("dev", cut) for cut in np.arange(-0.005, 1, 0.01))
    assert (found.cost, found.cost_now) == pytest.approx(
        (cost("test", found.best), cost("test", 0.5))
    )


def test_a_threshold_fitted_to_noise_claims_no_saving():
    rng = np.random.default_rng(1)
    runs = [audit(label=rng.random(60) < 0.5, score=rng.random(60)) for _ in range(60)]
    assert np.mean([run.threshold.curve[1].min() for run in runs]) < 0.44
    assert np.mean([run.threshold.cost for run in runs]) > 0.47


def test_many_classes_agree_with_scikit_learn():
    rng = np.random.default_rng(2)
    chances = rng.dirichlet(np.ones(4), 900)
    names = np.array(["ant", "bee", "cat", "dog"])
    label = names[(rng.random((900, 1)) > chances.cumsum(axis=1)).sum(axis=1)]
    found = audit(label=label, score=chances)
    precision, recall, _, rows = metrics.precision_recall_fscore_support(
        label, names[chances.argmax(axis=1)], average=None
    )
    classes = sorted(found.classes, key=lambda each: each.name)
    got = [(each.precision, each.recall.value, each.rows) for each in classes]
    assert np.allclose(got, np.c_[precision, recall, rows])
    right = label == names[chances.argmax(axis=1)]
    rates, _ = calibration_curve(right, chances.max(axis=1), n_bins=10, strategy="quantile")
    assert [each.rate.value for each in found.calibration.bins] == pytest.approx(rates)


@pytest.mark.parametrize(("first", "second"), [(0, 5), (0, 6), (3, 9), (3, 13), (56, 40), (66, 40)])
def test_two_models_get_the_verdict_of_mcnemars_exact_test(first, second):
    counts = [first, second, 50, 400]
    found = audit(passed=np.repeat([0, 1, 0, 1], counts), second=np.repeat([1, 0, 0, 1], counts))
    exact = mcnemar([[400, first], [second, 50]]).pvalue
    winner = "first" if first < second else "second"
    assert found.comparison.better == (winner if exact < 0.05 else None)


def test_costs_decide_between_two_models():
    counts = [40, 80, 400]  # birds that the first misses, and the second's false alarms
    columns = {"label": [1, 0, 0], "score": [0.1, 0.1, 0.1], "second": [0.9, 0.9, 0.1]}
    table = {name: np.repeat(values, counts) for name, values in columns.items()}
    assert audit(table).comparison.better == "first"
    found = audit(table, miss_cost=10).comparison
    assert (found.better, found.cost_difference.value) == ("second", pytest.approx(-320 / 520))


def test_the_variance_by_groups_is_that_of_statsmodels():
    rng = np.random.default_rng(3)
    groups = np.arange(600) // 15
    values = rng.normal(size=40)[groups] + rng.normal(size=600)
    fitted = sm.OLS(values, np.ones(600)).fit(cov_type="cluster", cov_kwds={"groups": groups})
    assert intervals.compute_mean_variance(values, groups) == pytest.approx(fitted.bse[0] ** 2)


@pytest.mark.parametrize("freedom", [4, 9, 30, 1000])
@pytest.mark.parametrize("tests", [1, 100])
def test_critical_values_are_those_of_scipy(freedom, tests):
    exact = stats.t.isf(0.025 / tests, freedom)
    assert intervals.compute_critical_value(tests, freedom) == pytest.approx(exact, rel=0.05)


def test_a_slice_has_its_ceiling_and_excess():
    wrong = np.repeat([1, 0, 1, 0], [40, 60, 45, 855])
    [worst, _] = audit(
        passed=1 - wrong, slices={"sky": np.repeat(["fog", "sun"], [100, 900])}
    ).slices
    assert (worst.column, worst.value, worst.clear) == ("sky", "fog", True)
    assert (worst.error.value, worst.rest) == pytest.approx((0.4, 0.05))
    assert (worst.ceiling, worst.excess) == pytest.approx((0.04, 0.035))


def test_a_leak_is_counted_and_comes_before_any_remedy():
    found = audit(
        passed=[1, 1, 1, 1, 1, 0, 0, 1],
        split=["train"] * 3 + ["dev"] * 4 + ["live"],
        group=["Ann", "Bo", "Cy", " ann", "ANN", "Di", "Ed", "Bo"],
    )
    [leak] = found.leaks
    assert (leak.earlier, leak.later, leak.groups) == ("train", "dev", ("Ann",))
    assert (leak.share, leak.error_if_shared, leak.error_if_new) == (0.5, 0, 1)
    assert "Leak: 1 group is in both train and dev" in str(found)
    assert "Repair the split first" in str(found)


@pytest.mark.parametrize(
    ("errors", "gaps", "problem"),
    [
        ({"test": 0.2}, [], "no ladder"),
        ({"human": 0.05, "test": 0.2}, ["bias or variance"], "bias or variance"),
        ({"train": 0.01, "test": 0.2}, ["variance"], "variance"),
        ({"train_dev": 0.01, "test": 0.2}, ["data mismatch"], "data mismatch"),
        ({"train": 0.01, "live": 0.2}, ["wrong target"], "wrong target"),
    ],
)
def test_a_ladder_may_lack_rungs(errors, gaps, problem):
    found = diagnose(**errors)
    assert ([gap.name for gap in found.gaps], found.problem) == (gaps, problem)
    assert found.remedies
