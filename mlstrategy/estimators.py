"""scikit-learn estimators whose parameters differ between supported scikit-learn versions."""

from typing import Any

from sklearn.linear_model import LogisticRegression


def make_logistic_regression(alpha: float, **parameters: Any) -> LogisticRegression:
    """Return a `LogisticRegression` that minimizes total log loss + alpha / 2 * sum(w ** 2).

    scikit-learn 1.10 names the regularization strength `alpha`. Earlier versions, including
    Colab's, take its inverse, `C`.
    """
    model = LogisticRegression(**parameters)
    strength = {"alpha": alpha} if "alpha" in model.get_params() else {"C": 1 / alpha}
    return model.set_params(**strength)
