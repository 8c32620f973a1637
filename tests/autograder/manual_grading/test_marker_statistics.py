"""The comparison of markers' mean scores."""

from random import Random

import pytest
from scipy.stats import ttest_ind

from autograder.manual_grading.grader_comparison import GraderStatistics, compare_graders


def test_only_a_significant_difference_is_an_outlier():
    rng = Random(0)
    unbiased, biased = ([GraderStatistics(name) for name in "abc"] for _ in range(2))
    for marker in unbiased + biased:
        marker.scores = [rng.gauss(4 if marker is biased[2] else 5, 1.5) for _ in range(100)]
    assert not any(marker.is_outlier for marker in compare_graders(unbiased))
    assert [marker.is_outlier for marker in compare_graders(biased)] == [False, False, True]
    t_test = ttest_ind(biased[2].scores, biased[0].scores + biased[1].scores, equal_var=False)
    assert 3 * biased[2].difference / biased[2].margin == pytest.approx(t_test.statistic)
