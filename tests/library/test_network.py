from itertools import product

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from mlstrategy.city import CAMERAS
from mlstrategy.network import Network
from mlstrategy.optimizers import Descent, Momentum


def problem(classes=2, m=40):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(m, 4))
    return x, (x[:, :classes] + rng.normal(size=(m, classes))).argmax(axis=1)


@pytest.mark.parametrize(
    "activation, outputs, keep_prob", list(product(["relu", "tanh"], [1, 3], [1, 0.7]))
)
def test_gradients_match_finite_differences(activation, outputs, keep_prob):
    x, y = problem(max(outputs, 2))
    net = Network([4, 6, 5, outputs], activation=activation, dtype=np.float64)
    for b in net.biases:
        b += 0.1  # off the kink of ReLU, where an example with every input dropped would sit
    settings = {"l2": 0.1, "keep_prob": keep_prob, "example_weights": np.linspace(0, 2, len(y))}
    _, gradients = net.backpropagate(x, y, **settings)
    for parameter, gradient in zip(net.parameters, gradients, strict=True):

        def cost(values, parameter=parameter):
            parameter.flat = values
            return net.backpropagate(x, y, **settings)[0]

        start = parameter.flatten()
        assert gradient.ravel() == pytest.approx(approx_fprime(start, cost), abs=1e-6)
        parameter.flat = start


@pytest.mark.parametrize("classes, outputs", [(2, 1), (3, 3)])
def test_without_hidden_layers_it_is_scikit_learns_logistic_regression(classes, outputs):
    x, y = problem(classes)
    weights = np.linspace(1, 5, len(y))
    net = Network([4, outputs], dtype=np.float64)
    net.fit(x, y, 600, optimizer=Momentum(0.5), l2=0.05, example_weights=weights)
    peer = LogisticRegression(alpha=0.05 * weights.sum(), tol=1e-10).fit(x, y, weights)
    expected = peer.predict_proba(x)
    assert net.probability(x) == pytest.approx(
        expected[:, 1] if outputs == 1 else expected, abs=1e-5
    )
    assert net.cost(x, y) == pytest.approx(log_loss(y, expected), abs=1e-5)
    assert net.error(x, y) == pytest.approx(1 - peer.score(x, y))


def test_dropout_keeps_the_mean_activation():
    net, x = Network([4, 50, 1]), np.ones((4000, 4))
    plain, dropped = net.forward(x)[1], net.forward(x, keep_prob=0.6)[1]
    assert (dropped[plain > 0] > 0).mean() == pytest.approx(0.6, abs=0.01)
    assert dropped.mean(axis=0) == pytest.approx(plain[0], rel=0.06)


@pytest.mark.parametrize("activation, gain", [("relu", 2), ("tanh", 1)])
def test_initial_weights_have_the_stated_variance(activation, gain):
    net = Network([200, 300, 1], activation=activation, init_scale=3)
    assert net.weights[0].var() == pytest.approx(9 * gain / 200, rel=0.03)


def test_a_copy_trains_on_with_its_first_layer_frozen():
    x, y = problem()
    net = Network([4, 8, 1]).fit(x, y, 20)
    tuned = net.copy().fit(x, y, 50, frozen=1)
    unchanged = [np.array_equal(*p) for p in zip(net.parameters, tuned.parameters, strict=True)]
    assert unchanged == [True, True, False, False]
    assert tuned.cost(x, y) < net.cost(x, y)


def test_history_has_the_cost_before_each_step_and_watched_scores_after():
    x, y = problem()
    net = Network([4, 8, 1])
    before = net.cost(x, y)
    history = net.fit(x, y, 20, optimizer=Descent(0.1), watch={"dev": (x, y)}, every=10).history
    assert len(history["cost"]) == 20
    assert history["cost"][0] == pytest.approx(before)
    assert history["step"] == [10, 20]
    assert history["dev error"][-1] == net.error(x, y)
    assert history["dev cost"][-1] == net.cost(x, y)


def test_it_learns_to_see_birds_in_float32():
    train, dev = CAMERAS.sample(10_000, seed=0), CAMERAS.sample(2000, seed=1)
    net = Network([256, 32, 1]).fit(train.x, train.y, 1000, l2=0.001, keep_prob=0.9)
    assert net.error(dev.x, dev.y) < 0.12
    assert {g.dtype.name for g in net.gradients(dev.x, dev.y, l2=0.1)} == {"float32"}


def test_huge_logits_give_a_finite_cost():
    x, y = problem()
    with np.errstate(over="raise", invalid="raise", divide="raise"):
        assert np.isfinite(Network([4, 1], init_scale=1e6).cost(x, y))
        assert np.isfinite(Network([4, 3], init_scale=1e6).cost(x, y))


@pytest.mark.parametrize("method", ["fit", "error", "cost", "gradients"])
def test_labels_of_the_wrong_shape_are_refused(method):
    x, y = problem()
    for labels in (y[:, None], y[:-1]):
        with pytest.raises(ValueError, match="one label a row"):
            getattr(Network([4, 1]), method)(x, labels)
