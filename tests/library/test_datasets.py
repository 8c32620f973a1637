import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits

from mlstrategy import datasets


def test_malignant_is_the_positive_class():
    x, y = datasets.breast_cancer()
    assert x.shape == (569, 30)
    assert y.sum() == 212


def test_pictures_run_from_zero_to_one():
    x, y = datasets.digits()
    assert x.shape == (1797, 64)
    assert set(y) == set(range(10))
    for pixels in [x, *datasets.photos()]:
        assert (pixels.min(), pixels.max()) == (0, 1)


def test_the_tables_are_those_that_scikit_learn_loads():
    pixels, digit = load_digits(return_X_y=True)
    measured, benign = load_breast_cancer(return_X_y=True)
    expected = [pixels / 16, digit, measured.astype(np.float32), 1 - benign]
    for ours, theirs in zip([*datasets.digits(), *datasets.breast_cancer()], expected, strict=True):
        assert np.array_equal(ours, theirs)
