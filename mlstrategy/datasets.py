"""Real data that ships with scikit-learn, so nothing is downloaded."""

from importlib.metadata import distribution

import numpy as np


def _bundled(name: str, header_rows: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """A table's inputs and labels. Importing scikit-learn to load it would take over a second."""
    path = distribution("scikit-learn").locate_file(f"sklearn/datasets/data/{name}")
    rows = np.loadtxt(str(path), delimiter=",", skiprows=header_rows)
    return rows[:, :-1], rows[:, -1].astype(int)


def digits() -> tuple[np.ndarray, np.ndarray]:
    """1,797 handwritten digits as rows of 8 by 8 pixels from 0 to 1, and their labels.

    E. Alpaydin and C. Kaynak, Optical Recognition of Handwritten Digits, UCI repository.
    """
    x, y = _bundled("digits.csv.gz")
    return (x / 16).astype(np.float32), y


def breast_cancer() -> tuple[np.ndarray, np.ndarray]:
    """569 biopsies as rows of 30 unscaled measurements, and labels in which 1 is malignant.

    W. Wolberg, W. N. Street and O. Mangasarian, Breast Cancer Wisconsin (Diagnostic), UCI.
    """
    x, benign = _bundled("breast_cancer.csv", header_rows=1)
    return x.astype(np.float32), 1 - benign


def photos() -> list[np.ndarray]:
    """A temple and a flower, each 427 by 640 by 3, from 0 to 1.

    By the Flickr users danielbuechele and vultilion, under CC BY 2.0.
    """
    from sklearn.datasets import load_sample_images

    return [(image / 255).astype(np.float32) for image in load_sample_images().images]
