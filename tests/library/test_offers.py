import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from mlstrategy.offers import ALONE, RIVAL_FADES, RIVAL_GONE, RIVAL_OPENS, WITH_RIVAL, offers


@pytest.mark.parametrize(
    ("rival", "rows", "weights"),
    [
        (True, slice(RIVAL_OPENS), ALONE),
        (True, slice(RIVAL_OPENS, RIVAL_FADES), WITH_RIVAL),
        (True, slice(RIVAL_GONE, None), ALONE),
        (False, slice(RIVAL_OPENS, RIVAL_FADES), ALONE),
    ],
)
def test_each_period_follows_its_own_weights(rival, rows, weights):
    x, y, chance = (column[rows] for column in offers(0, rival))
    fitted = LogisticRegression(alpha=0.01, fit_intercept=False).fit(x, y)
    np.testing.assert_allclose(fitted.coef_[0], weights, atol=0.25)
    assert abs(fitted.predict_proba(x)[:, 1] - chance).mean() < 0.03
