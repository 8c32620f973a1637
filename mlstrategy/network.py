"""A small fully connected network. Examples are rows, so a layer computes `a @ W + b`."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from itertools import pairwise

import numpy as np
from numpy.typing import DTypeLike

from mlstrategy.optimizers import Adam, Descent, linear_decay

Seed = int | np.random.Generator

# Each activation stands beside its slope, which is written in terms of the activation's output.
ACTIVATIONS: dict[str, tuple[Callable, Callable]] = {
    "relu": (lambda z: np.maximum(z, 0), lambda a: a > 0),
    "tanh": (np.tanh, lambda a: 1 - a * a),
}


def sigmoid(z: np.ndarray) -> np.ndarray:
    return np.exp(-np.logaddexp(0, -z))


def log_softmax(z: np.ndarray) -> np.ndarray:
    z = z - z.max(axis=1, keepdims=True)
    return z - np.log(np.exp(z).sum(axis=1, keepdims=True))


class Network:
    """`Network([256, 32, 1])` has 256 inputs, 32 hidden units and one sigmoid output.

    Several outputs make a softmax, and no hidden layer makes logistic regression. Weights start
    with variance 2/inputs for ReLU (He) or 1/inputs for tanh (Xavier), then times `init_scale`.
    """

    def __init__(
        self,
        sizes: Sequence[int],
        seed: Seed = 0,
        activation: str = "relu",
        init_scale: float = 1.0,
        dtype: DTypeLike = np.float32,
    ) -> None:
        self.rng = np.random.default_rng(seed)
        self.activation, self.dtype = activation, dtype
        gain = {"relu": 2, "tanh": 1}[activation]
        self.weights = [
            self.rng.normal(0, init_scale * np.sqrt(gain / n_in), (n_in, n_out)).astype(dtype)
            for n_in, n_out in pairwise(sizes)
        ]
        self.biases = [np.zeros(n_out, dtype) for n_out in sizes[1:]]
        self.history: dict[str, list[float]] = {}

    @property
    def parameters(self) -> list[np.ndarray]:
        """W1, b1, W2, b2 and so on: the arrays themselves, not copies."""
        return [array for layer in zip(self.weights, self.biases, strict=True) for array in layer]

    @property
    def size(self) -> int:
        return sum(array.size for array in self.parameters)

    def copy(self) -> "Network":
        return deepcopy(self)

    def forward(self, x: np.ndarray, keep_prob: float = 1.0, seed: Seed = 0) -> list[np.ndarray]:
        """The input, the output of each hidden layer, and last the logits."""
        activate, _ = ACTIVATIONS[self.activation]
        rng = np.random.default_rng(seed) if keep_prob < 1 else None
        layers = [np.asarray(x, self.dtype)]
        for W, b in zip(self.weights[:-1], self.biases[:-1], strict=True):
            a = activate(layers[-1] @ W + b)
            if rng:
                a *= rng.random(a.shape, dtype=np.float32) < keep_prob
                a /= keep_prob
            layers.append(a)
        return [*layers, layers[-1] @ self.weights[-1] + self.biases[-1]]

    def probability(self, x: np.ndarray) -> np.ndarray:
        """P(y = 1) for each row or, with several outputs, a row of class probabilities."""
        z = self.forward(x)[-1].astype(float)
        return sigmoid(z[:, 0]) if z.shape[1] == 1 else np.exp(log_softmax(z))

    def predict(self, x: np.ndarray) -> np.ndarray:
        return _classes(self.forward(x)[-1])

    def error(self, x: np.ndarray, y: np.ndarray) -> float:
        _check_labels(x, y)
        return float(np.mean(self.predict(x) != y))

    def cost(self, x: np.ndarray, y: np.ndarray, l2: float = 0.0) -> float:
        """Mean cross-entropy, plus l2/2 times the squared weights. So l2 is the book's lambda/m."""
        losses, _ = _cross_entropy(self.forward(x)[-1], y)
        return float(losses.mean()) + self._penalty(l2)

    def gradients(self, x: np.ndarray, y: np.ndarray, l2: float = 0.0) -> list[np.ndarray]:
        """The gradient of `cost`, in the order of `parameters`."""
        return self.backpropagate(x, y, l2)[1]

    def backpropagate(
        self,
        x: np.ndarray,
        y: np.ndarray,
        l2: float = 0.0,
        keep_prob: float = 1.0,
        example_weights: np.ndarray | None = None,
        seed: Seed = 0,
    ) -> tuple[float, list[np.ndarray]]:
        """The cost and its gradients. The same integer seed drops the same units."""
        _, slope = ACTIVATIONS[self.activation]
        *inputs, logits = self.forward(x, keep_prob, seed)
        losses, dz = _cross_entropy(logits, y)
        share = (np.ones(len(y)) if example_weights is None else example_weights) / len(y)
        dz = (dz * share[:, None]).astype(self.dtype)
        gradients: list[np.ndarray] = []
        for W, a in zip(self.weights[::-1], inputs[::-1], strict=True):
            dW = a.T @ dz
            if l2:
                dW += l2 * W
            gradients = [dW, dz.sum(axis=0), *gradients]
            if a is not inputs[0]:
                da = dz @ W.T
                if keep_prob < 1:  # a dropped unit is exactly 0, and a kept one was scaled up
                    da, a = da * (a != 0) / float(keep_prob), a * float(keep_prob)
                dz = da * slope(a)
        return float(losses @ share) + self._penalty(l2), gradients

    def fit(
        self,
        x: np.ndarray,
        y: np.ndarray,
        steps: int = 1500,
        *,
        optimizer: Descent | None = None,
        batch_size: int = 128,
        l2: float = 0.0,
        keep_prob: float = 1.0,
        example_weights: np.ndarray | None = None,
        frozen: int = 0,
        watch: dict[str, tuple[np.ndarray, np.ndarray]] | None = None,
        every: int = 100,
    ) -> "Network":
        """Train on from the present weights, leaving the first `frozen` layers as they are.

        `history["cost"]` gets each mini-batch's cost, taken before its update. After every
        `every` steps, `history["step"]` gets the step, and `history["dev error"]` and
        `history["dev cost"]` get the scores on `watch["dev"]`, and so on for each watched set.
        """
        _check_labels(x, y)
        if len(y) == 0:
            raise ValueError("There are no examples to train on.")
        optimizer = optimizer or Adam(linear_decay(4e-3, steps))
        weights = np.ones(len(y)) if example_weights is None else example_weights
        weights = weights / np.mean(weights)
        self.history = {}
        batches = self._batches(len(y), batch_size)
        for step in range(1, steps + 1):
            rows = next(batches)
            cost, gradients = self.backpropagate(
                x[rows], y[rows], l2, keep_prob, weights[rows], self.rng
            )
            optimizer.step(self.parameters[2 * frozen :], gradients[2 * frozen :])
            self._record("cost", cost)
            if watch and step % every == 0:
                self._record("step", step)
                for name, (inputs, labels) in watch.items():
                    logits = self.forward(inputs)[-1]
                    losses, _ = _cross_entropy(logits, labels)
                    self._record(f"{name} error", float(np.mean(_classes(logits) != labels)))
                    self._record(f"{name} cost", float(losses.mean()))
        return self

    def _batches(self, m: int, size: int) -> Iterator[np.ndarray]:
        """Shuffled passes over the data. Leftover rows are shared among a pass's batches."""
        while True:
            yield from np.array_split(self.rng.permutation(m), max(1, m // size))

    def _penalty(self, l2: float) -> float:
        return l2 / 2 * sum(float(np.vdot(W, W)) for W in self.weights) if l2 else 0.0

    def _record(self, name: str, value: float) -> None:
        self.history.setdefault(name, []).append(value)


def _classes(logits: np.ndarray) -> np.ndarray:
    return (logits[:, 0] > 0).astype(int) if logits.shape[1] == 1 else logits.argmax(axis=1)


def _check_labels(x: np.ndarray, y: np.ndarray) -> None:
    if np.shape(y) != (len(x),):  # numpy would broadcast a column of labels in silence
        raise ValueError(f"Expected one label a row, shape ({len(x)},), but got {np.shape(y)}.")


def _cross_entropy(logits: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each example's loss, and its derivative by the logits: prediction minus truth."""
    _check_labels(logits, y)
    z = logits.astype(float)
    if z.shape[1] == 1:
        losses = np.logaddexp(0, z[:, 0]) - y * z[:, 0]
        dz = sigmoid(z) - y[:, None]
    else:
        log_p = log_softmax(z)
        losses = -log_p[np.arange(len(y)), y]
        dz = np.exp(log_p) - np.eye(z.shape[1])[y]
    return losses, dz * (np.abs(dz) > 1e-12)  # smaller values would turn subnormal, and slow
