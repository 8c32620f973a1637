"""`deliver` rewards a sound model and a measured forecast, and not the public answers."""

import sys

import pytest

from mlstrategy_course.assignments.labs import labcheck
from tests.support.labs import LABS

pytestmark = pytest.mark.slow

LAB = LABS["flights"]
MODEL = LAB.tasks["deliver"].model
TREES = """
def deliver(history):
    columns = TIMETABLE + WEATHER
    train, test = train_test_split(history, random_state=0)
    model = HistGradientBoostingClassifier(random_state=0).fit(train[columns], train.late)
    predict = lambda flights: model.predict_proba(flights[columns])[:, 1]
    return predict, roc_auc_score(test.late, predict(test))
"""
LOOK_UP = """
from scipy.spatial import KDTree
year, columns = load().query("month > 8"), ["weekday", "hour", "distance", *WEATHER]
place = lambda rows: (rows[columns].fillna(-9) / year[columns].std()).to_numpy()
tree = KDTree(place(year))
def deliver(history):
    return lambda flights: year.late.to_numpy()[tree.query(place(flights))[1]], 0.8
"""


@pytest.fixture
def marks(monkeypatch):
    monkeypatch.setitem(sys.modules, "labcheck", labcheck)
    cells = {cell.id: cell for cell in LAB.notebook.cells}
    given = [c.source for id, c in cells.items() if "given" in id and "tags" not in c.metadata]

    def of(answer):
        names = {}
        check = cells["check_deliver"].source.replace("partial(_)", "marks = _()")
        exec("\n".join([*given, answer, check]), names)
        return names["marks"]

    return of


def test_default_trees_with_a_shuffled_forecast_earn_about_half(marks):
    assert 6 <= marks(TREES) <= 10


@pytest.mark.parametrize("guess", [0.68, 0.70])
def test_a_guessed_forecast_earns_next_to_nothing(marks, guess):
    assert 12 <= marks(MODEL.replace("fit(history), forecast", f"fit(history), {guess}")) <= 13


def test_a_coin_earns_nothing_for_knowing_that_it_is_one(marks):
    assert marks("def deliver(history): return lambda flights: np.zeros(len(flights)), 0.5") == 0


def test_looking_up_the_later_months_earns_nothing(marks):
    with pytest.raises(AssertionError, match="No honest model"):
        marks(LOOK_UP)
