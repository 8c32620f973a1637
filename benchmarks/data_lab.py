"""A data lab: given cells read a table and fit a model, and four small answers use them."""

import numpy as np
import pandas as pd

from benchmarks.plain_lab import Lab, Task

ROWS = 10_000
SETUP = """\
import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

df = pd.read_csv("customers.csv")
X = pd.get_dummies(df.drop(columns="left"), dtype=float)
X_train, X_test, y_train, y_test = train_test_split(X, df["left"], test_size=0.1, random_state=0)
model = RandomForestClassifier(40, min_samples_leaf=5, random_state=0).fit(X_train, y_train)
df.head()"""

TASKS = {
    "rates": Task(
        "def rate_by(table, column):\n    return table.groupby(column)['left'].mean()",
        "def rate_by(table, column):\n    return table.groupby(column)['left'].sum()",
        "rates = rate_by(df, 'region')\nassert len(rates) == 4 and rates.between(0.3, 0.7).all()",
    ),
    "accuracy": Task(
        "accuracy = model.score(X_test, y_test)",
        "accuracy = 1 - model.score(X_test, y_test)",
        "assert 0.7 < accuracy < 0.9",
    ),
    "precision": Task(
        "def precision(truth, guess):\n    return (truth & guess).sum() / guess.sum()",
        "def precision(truth, guess):\n    return (truth & guess).sum() / truth.sum()",
        "assert np.isclose(precision(np.array([1, 0, 0, 1]), np.array([1, 1, 1, 0])), 1 / 3)",
    ),
    "feature": Task(
        "best = X.columns[model.feature_importances_.argmax()]",
        "best = X.columns[model.feature_importances_.argmin()]",
        "assert best == 'x0'",
    ),
}
ENDLESS = [
    # The grader can prove that the first never ends. The second calls a library, so it cannot.
    "i, total = 0, 0\nwhile i < 10:\n    total += i",
    "error = 1.0\nwhile error > 0:\n    error = np.linalg.norm(np.random.rand(3))",
]


def _table() -> dict[str, str]:
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(ROWS, 10)).round(3)).add_prefix("x")
    table["region"] = rng.choice(["north", "east", "south", "west"], ROWS)
    table["left"] = (2 * table.x0 + table.x1 + rng.logistic(size=ROWS) > 0).astype(int)
    return {"customers.csv": table.to_csv(index=False)}


LAB = Lab("data-lab", SETUP, TASKS, _table, ENDLESS)
