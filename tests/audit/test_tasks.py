"""Regression, graded scores, trials, pairs and group gaps, against reference implementations."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from fairlearn import metrics as fairlearn
from sklearn import metrics
from statsmodels.stats.inter_rater import cohens_kappa
from statsmodels.stats.proportion import confint_proportions_2indep

from mlstrategy.audit import AuditError, audit


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def get_first_headline(result):
    return " ".join(str(result).split("Main findings\n  - ")[1].split("\n  - ")[0].split())


def test_regression_matches_scikit_learn_and_statsmodels(rng):
    y = rng.lognormal(12, 0.5, 2000)
    prediction, other = y * rng.lognormal(0.05, 0.2, (2, 2000))
    groups = np.arange(2000) // 10
    result = audit({"y_true": y, "y_pred": prediction}, second=other, group=groups)
    regression = result.regression
    assert (regression.mae, regression.rmse.value, regression.median_error, regression.r2) == (
        pytest.approx(metrics.mean_absolute_error(y, prediction)),
        pytest.approx(metrics.root_mean_squared_error(y, prediction)),
        pytest.approx(metrics.median_absolute_error(y, prediction)),
        pytest.approx(metrics.r2_score(y, prediction)),
    )
    assert result.estimates["dev"].value == pytest.approx(regression.mae)
    for estimate, values in [
        (regression.bias, prediction - y),
        (result.comparison.difference, abs(other - y) - abs(prediction - y)),
    ]:
        fit = sm.OLS(values, np.ones(2000)).fit("pinv", "cluster", {"groups": groups}, use_t=True)
        assert estimate[1:] == pytest.approx(fit.conf_int()[0], abs=0.2 * fit.bse[0])
    assert "The predictions are biased" in str(result) and result.html()


def test_formatted_prices_are_regression():
    result = audit({"y_true": ["$1,200.50", "$90", "$15"], "y_pred": [1200, 91, 13.5]})
    assert result.regression.mae == 1
    result = audit({"y_true": ["1.200,50 €", "2.500", "15"], "y_pred": [1200, 2501, 13.5]})
    assert result.regression.mae == 1


def test_equivalent_unicode_spellings_are_one_class():
    result = audit(label=["São Paulo", "Lima"], prediction=["Sa\u0303o\xa0Paulo", "Lima"])
    assert result.estimates["dev"].value == 0


def test_integer_labels_are_quantities_only_if_errors_are_close(rng):
    counts, ratings = rng.poisson(4, 1000), rng.integers(1, 6, 1000)
    noise = np.round(rng.normal(0, 1, 1000))
    digits = rng.integers(0, 10, 1000)
    for label, prediction, task in [
        (counts, np.maximum(0, counts + noise), "regression"),
        (ratings, np.clip(ratings + noise, 1, 5), "regression"),
        (digits, np.where(noise == 0, digits, rng.permutation(digits)), "classification"),
    ]:
        result = audit(label=label, prediction=prediction)
        assert result.metric.task == task and "--task" in result.notes[0]
        for requested in ("classification", "regression"):
            assert (
                audit(label=label, prediction=prediction, task=requested).metric.task == requested
            )
    assert audit(label=ratings, prediction=ratings + rng.normal(size=1000)).regression


@pytest.mark.parametrize("name", ["rating", "score", "grade"])
def test_graded_scores(name, rng):
    topic = rng.choice(["law", "maths", "art"], 900)
    rating = 1 + rng.binomial(4, np.where(topic == "maths", 0.5, 0.8))
    table = {name: rating, "topic": topic, f"{name}_b": np.minimum(5, rating + 1)}
    result = audit(table)
    assert result.estimates["dev"] == pytest.approx(
        (rating.mean(), *sm.stats.DescrStatsW(rating).tconfint_mean()), abs=0.01
    )
    assert [each.value for each in result.worst_slices] == ["maths"]
    assert f"maths ({rating[topic == 'maths'].mean():.2f})" in str(result) and result.html()
    assert result.comparison.better == "second"
    assert audit(table, lower_is_better=True).comparison.better == "first"


def test_pass_rates_match_enumeration(rng):
    passed = rng.random((30, 5)) < rng.random((30, 1))
    result = audit({"task_id": np.arange(150) // 5, "passed": passed.ravel()})
    assert [each.k for each in result.trials.pass_rates] == [1, 2, 3, 5]
    for each in result.trials.pass_rates:
        subsets = passed[:, list(combinations(range(5), each.k))]
        assert each.any_passed.value == pytest.approx(subsets.any(axis=2).mean())
        assert each.all_passed.value == pytest.approx(subsets.all(axis=2).mean())
    assert result.trials.inconsistent_count == np.sum(passed.any(axis=1) & ~passed.all(axis=1))
    assert audit({"user": np.arange(150) // 5, "passed": passed.ravel()}).trials is None


def test_group_gaps_match_fairlearn_and_statsmodels(rng):
    language = rng.choice(["en", "fr", "sw"], 3000)
    y = rng.random(3000) < 0.4
    prediction = y ^ (rng.random(3000) < np.where(language == "sw", 0.25, 0.1))
    result = audit(label=y, prediction=prediction, sensitive={"language": language})
    disparities = result.fairness["language"].disparities
    functions = {
        "loss": metrics.zero_one_loss,
        "selection rate": fairlearn.selection_rate,
        "true positive rate": fairlearn.true_positive_rate,
        "false positive rate": fairlearn.false_positive_rate,
        "precision": metrics.precision_score,
    }
    data = {"y_true": y, "y_pred": prediction, "sensitive_features": language}
    expected = fairlearn.MetricFrame(metrics=functions, **data)
    for name, disparity in disparities.items():
        values = {value: estimate.value for value, estimate in disparity.by_value.items()}
        assert values == pytest.approx(expected.by_group[name].to_dict())
        assert disparity.gap.value == pytest.approx(expected.difference()[name])
    assert disparities.keys() == functions.keys()
    assert "differs by language" in get_first_headline(result)

    is_sw, wrong = language == "sw", y != prediction
    gap = audit(passed=~wrong, sensitive={"sw": is_sw}).fairness["sw"].disparities["loss"].gap
    counts = wrong[is_sw].sum(), is_sw.sum(), wrong[~is_sw].sum(), (~is_sw).sum()
    assert gap[1:] == pytest.approx(confint_proportions_2indep(*counts, method="newcomb"))
    with pytest.raises(AuditError, match="--sensitive needs 2 to 50 values"):
        audit(passed=[1, 0], sensitive={"sex": ["f", "f"]})


def test_kappa_matches_statsmodels(rng):
    y = rng.choice(["a", "b", "c"], 2000, p=[0.6, 0.3, 0.1])
    prediction = np.where(rng.random(2000) < 0.5, y, rng.permutation(y))
    expected = cohens_kappa(metrics.confusion_matrix(y, prediction))
    assert audit(label=y, prediction=prediction).kappa == pytest.approx(
        (expected.kappa, expected.kappa_low, expected.kappa_upp), abs=2e-4
    )


def create_platform_table(rng):
    countries = ["Brazil", "Japan", "India", "France", "Kenya"]
    columns = {"platform": ["iOS", "web", "Android"], "country": countries, "plan": ["a", "b"]}
    return pd.DataFrame({name: rng.choice(values, 6000) for name, values in columns.items()})


def test_two_bad_pairs_are_reported_instead_of_their_parents(rng):
    table = create_platform_table(rng)
    is_bad = (table.platform + table.country).isin(["iOSBrazil", "webJapan"])
    result = audit(table, passed=rng.random(6000) > np.where(is_bad, 0.22, 0.08))
    assert {each.value for each in result.worst_slices} == {"iOS and Brazil", "web and Japan"}
    assert any(each.explained_by_pairs for each in result.slices)
    assert "platform = iOS and country = Brazil" in get_first_headline(result)


def test_a_bad_column_value_is_not_reported_as_pairs(rng):
    table = create_platform_table(rng)
    result = audit(table, passed=rng.random(6000) > np.where(table.country == "Japan", 0.3, 0.08))
    assert [each.value for each in result.worst_slices] == ["Japan"]


def test_chance_performance_is_the_first_finding(rng):
    y = rng.random(6000) < 0.01
    for columns, expected in [
        ({"label": y, "score": rng.beta(1, 30, 6000)}, "not clearly better than chance: the AUC"),
        ({"label": y, "prediction": np.zeros(6000)}, "not clearly better than chance: Cohen's"),
        ({"label": y, "score": rng.random(6000) * (1 - y / 2)}, "worse than chance"),
        ({"label": rng.random(6000), "prediction": rng.random(6000)}, "better than a constant"),
    ]:
        result = audit(columns)
        assert expected in get_first_headline(result)
        assert "Check the pipeline first" in str(result) and "Read the mistakes" not in str(result)
