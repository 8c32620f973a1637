"""An ordinary nbgrader lab with one plot and about 0.3 s of its own work.

The course's labs would flatter us: they have show-only cells, which stock runs and we skip.
"""

from benchmarks.plain_lab import Lab, Task

SETUP = """\
import matplotlib.pyplot as plt
import numpy as np

rng = np.random.default_rng(0)
x = rng.normal(size=(4000, 60))
y = (x @ rng.normal(size=60) + rng.normal(size=4000) > 0).astype(float)"""
TRAINING = """\
w, costs = np.zeros(60), []
for step in range(2600):
    p = sigmoid(x @ w)
    costs.append(cost(p, y))
    w -= rate * gradient(p, x, y)
plt.plot(costs)
plt.xlabel("step")
plt.ylabel("cost")
plt.show()"""

TASKS = {
    "sigmoid": Task(
        "def sigmoid(z):\n    return 1 / (1 + np.exp(-z))",
        "def sigmoid(z):\n    return 0.99 / (1 + np.exp(-z))",
        "assert np.allclose(sigmoid(np.array([0, np.log(3)])), [0.5, 0.75])",
    ),
    "cost": Task(
        "def cost(p, y):\n    return -np.mean(y * np.log(p) + (1 - y) * np.log(1 - p))",
        "def cost(p, y):\n    return -np.sum(y * np.log(p) + (1 - y) * np.log(1 - p))",
        "assert np.isclose(cost(np.full(4, 0.5), np.ones(4)), np.log(2))",
    ),
    "gradient": Task(
        "def gradient(p, x, y):\n    return x.T @ (p - y) / len(y)",
        "def gradient(p, x, y):\n    return x.T @ (p - y) / (2 * len(y))",
        "assert np.allclose(gradient(np.zeros(2), np.eye(2), np.ones(2)), -0.5)",
    ),
    "accuracy": Task(
        "def accuracy(p, y):\n    return np.mean((p > 0.5) == y)",
        "def accuracy(p, y):\n    return np.mean((p > 0.5) != y)",
        "assert accuracy(np.array([0.9, 0.1, 0.2, 0.3]), np.array([1, 0, 0, 1])) == 0.75",
    ),
    "training": Task(
        "rate = 0.1",
        "rate = 0.0001",
        "assert np.mean((x @ w > 0) == y) > 0.9 and costs[-1] < costs[0] / 2",
        given=TRAINING,
    ),
}

LAB = Lab("numpy-lab", SETUP, TASKS)
