# %% [markdown]
# # Lab: the cameras never stop
#
# Peacetopia's detector is live. Frames arrive all day, in packets of whatever size the network
# feels like, and the wardens' labels come some time later. There is too much to store. And in the
# autumn, without telling anyone, the herons will arrive.
#
# You will cut data into mini-batches, watch a noisy cost, learn as the frames go by, raise the
# alarm when the world changes, and decide what should run tomorrow. Allow 60 to 90 minutes. The lab
# follows chapters 16 and 17.

# %%
import numpy as np
from labcheck import array, call, check, decide, example, expect, partial, require
from logs import cases

# %% [markdown]
# ## 1. Mini-batches with no stragglers
#
# First the detector is trained on a stored summer. An epoch seldom divides evenly into batches, and
# a last batch of three frames gives a very noisy step. Dropping those frames wastes them. Instead,
# let a batch run on into the next epoch.


# %% answer="batch_rows"
def batch_rows(m: int, size: int, steps: int, rng: np.random.Generator) -> np.ndarray:
    """An integer array of shape (steps, size): the row numbers for each step.

    Read from left to right and top to bottom, it is one shuffle of 0 to m - 1 after another, each
    drawn afresh with `rng`, and cut off when the array is full. `size` may be larger than m.
    """
    ### BEGIN SOLUTION
    epochs = [rng.permutation(m) for _ in range(steps * size // m + 1)]
    return np.concatenate(epochs)[: steps * size].reshape(steps, size)
    ### END SOLUTION


# %% check="batch_rows" points=2 chapter=16 section="Choosing the batch size"
@check
def _():
    def epochs(m, size, steps, seed=0):
        got = array(call(batch_rows, m, size, steps, np.random.default_rng(seed)), steps, size)
        require(got.dtype.kind in "iu", "Row numbers must be integers.")
        found = [tuple(got.flat[start : start + m]) for start in range(0, got.size, m)]
        once = all(len(set(epoch) & set(range(m))) == len(epoch) for epoch in found)
        require(once, "Each epoch must visit every row once before any row is repeated.")
        return found

    first, second, _ = epochs(20, 6, 8)
    require(first != tuple(range(20)), "The rows must be shuffled.")
    require(first != second, "Shuffle again for each epoch.")
    ### BEGIN HIDDEN TESTS
    require(len(set(epochs(13, 30, 3))) == 7, "Shuffle again for each epoch.")
    epochs(12, 4, 6)
    epochs(3, 2, 20)
    epochs(50, 3, 2)
    same = epochs(30, 7, 9, seed=1) == epochs(30, 7, 9, seed=1) != epochs(30, 7, 9, seed=2)
    require(same, "Shuffle with `rng`, so that a run can be repeated.")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 2. A cost that you can read
#
# One batch's cost jumps about too much to show a trend, so average the latest few. A live monitor
# cannot look into the future, and a batch of 3 frames should not count as much as one of 64.


# %% answer="windowed"
def windowed(costs: np.ndarray, sizes: np.ndarray, window: int) -> np.ndarray:
    """For each batch t, the mean cost per frame over the last `window` batches, up to and with t.

    `costs[t]` is the mean cost of batch t, which has `sizes[t]` >= 1 frames. Near the start, use
    the batches that there are.
    """

    ### BEGIN SOLUTION
    def recent(values):
        return np.convolve(values, np.ones(window))[: len(values)]

    return recent(costs * sizes) / recent(sizes)
    ### END SOLUTION


# %% check="windowed" points=2 chapter=16 section="Monitoring convergence"
@check
def _():
    got = array(call(windowed, np.array([8.0, 4.0, 2.0, 6.0]), np.array([1, 3, 1, 1]), 2), 4)
    slips = {
        "A larger batch must count for more.": [6, 3, 4],
        "The window is one batch too long.": [5, 4.4, 4],
    }
    example(got[1:], [5, 3.5, 4], slips)
    example(got[0], 8, {"Near the start, average over the batches that there are.": 4})
    ### BEGIN HIDDEN TESTS
    rng = np.random.default_rng(93)
    costs, sizes = rng.random(15), rng.integers(1, 40, 15)
    for window in (1, 5, 40):
        spans = [slice(max(0, t - window), t) for t in range(1, 16)]
        want = np.array([np.average(costs[span], weights=sizes[span]) for span in spans])
        when = "the window is 1, or 5, or longer than the run"
        expect(call(windowed, costs, sizes, window, when="the window is long"), want, when=when)
    ### END HIDDEN TESTS


# %% [markdown]
# ## 3. Score first, learn later
#
# An online learner needs no dev set, because every frame is unseen at the moment when it is scored.
# That holds only if the prediction is made before the label is used. Here the wardens run `delay`
# frames behind.
#
# The model is logistic regression, $p = \sigma(x \cdot w)$, and one example's gradient is
# $(p - y)\,x$. There is no separate bias: a column of ones does that job.


# %% answer="learn_online"
def learn_online(
    x: np.ndarray, y: np.ndarray, w: np.ndarray, rate: float, delay: int
) -> tuple[np.ndarray, np.ndarray]:
    """(the probability given to each frame as it arrived, the final weights).

    At each time t, first predict frame t. Then the label of frame t - delay arrives, if there is
    such a frame: take one gradient step on that frame, with the gradient at the *present* weights.
    Labels that are still on their way at the end are never used.
    """

    ### BEGIN SOLUTION
    def predict(frame):
        return (1 + np.tanh(frame @ w / 2)) / 2

    given = np.zeros(len(y))
    for t in range(len(y)):
        given[t] = predict(x[t])
        if t >= delay:
            late = t - delay
            w = w - rate * (predict(x[late]) - y[late]) * x[late]
    return given, w
    ### END SOLUTION


# %% check="learn_online" points=4 chapter=17 section="Prequential evaluation"
@check
def _():
    x, y = np.ones((3, 1)), np.array([1, 1, 0])
    slips = {
        "A frame was scored after its label was learned.": ([0.7311, 0.8232, 0.4729], [-0.1085]),
        "The step goes uphill: subtract the gradient.": ([0.5, 0.2689, 0.0786], [-2.3050]),
    }
    got = call(learn_online, x, y, np.zeros(1), 2.0, 0)
    example(got, ([0.5, 0.7311, 0.8232], [-0.1085]), slips, tolerance=0.003)
    slips = {
        "A label was used before it had arrived.": ([0.5, 0.7311, 0.8232], [-0.1085]),
        "Work out the gradient at the present weights, not from the old prediction.": (
            [0.5, 0.5, 0.7311],
            [2.0],
        ),
    }
    got = call(learn_online, x, y, np.zeros(1), 2.0, 1)
    example(got, ([0.5, 0.5, 0.7311], [1.5379]), slips, tolerance=0.003)
    ### BEGIN HIDDEN TESTS
    rng = np.random.default_rng(94)
    x, y, start = rng.normal(size=(30, 3)), rng.integers(0, 2, 30), rng.normal(size=3)
    for delay in (0, 4, 50):
        path = [start] * (delay + 1)
        for frame, label in zip(x, y, strict=True):
            path.append(path[-1] + 0.3 * frame * (label - 1 / (1 + np.exp(-frame @ path[-1]))))
        want = 1 / (1 + np.exp(-np.sum(x * path[:30], axis=1))), path[30]
        got = call(learn_online, x, y, start, 0.3, delay, when="the delay is long")
        expect(got, want, when="frames differ from each other, and labels may be late")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 4. The rival that never looks
#
# Birds perch. A camera that saw one a moment ago probably sees one now, so "same as last time" can
# score well without looking at a single pixel. Any learner has to beat it. To be fair, the rival
# must wait for its labels just as the learner does.


# %% answer="same_as_last"
def same_as_last(y: np.ndarray, camera: np.ndarray, delay: int) -> np.ndarray:
    """For each frame, the latest label from the same camera that has arrived, or else 0.

    The cameras' frames are interleaved in one stream. The label of frame t arrives just after
    frame t + delay of that stream has been predicted.
    """
    ### BEGIN SOLUTION
    latest, guesses = {}, []
    for t in range(len(y)):
        guesses.append(latest.get(camera[t], 0))
        if t >= delay:
            latest[camera[t - delay]] = y[t - delay]
    return np.array(guesses)
    ### END SOLUTION


# %% check="same_as_last" points=2 chapter=17 section="Where the rule breaks"
@check
def _():
    y, camera = np.array([1, 0, 0, 1, 1]), np.array(["pier", "park", "pier", "park", "park"])
    slips = {
        "Each camera has its own last label.": [0, 1, 0, 0, 1],
        "A frame's own label has not arrived when it is predicted.": y,
    }
    example(call(same_as_last, y, camera, 0), [0, 0, 1, 0, 1], slips)
    slips = {"A label was used before it had arrived.": [0, 0, 1, 0, 1]}
    example(call(same_as_last, y, camera, 1), [0, 0, 1, 0, 0], slips)
    ### BEGIN HIDDEN TESTS
    rng = np.random.default_rng(95)
    y, camera = rng.integers(0, 2, 50), rng.choice(["a", "b", "c"], 50)
    for delay in (0, 5, 80):
        known = [np.flatnonzero(camera[: max(0, t - delay)] == camera[t]) for t in range(50)]
        want = np.array([y[rows[-1]] if len(rows) else 0 for rows in known])
        got = call(same_as_last, y, camera, delay, when="the delay is long")
        expect(got, want, when="several cameras take turns, and labels are late")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 5. Has something changed?
#
# Nobody will watch the plot for ever. A *cumulative sum* monitor adds up how far the losses run
# above an allowance. The total never drops below zero, so a good summer earns no credit against a
# bad autumn:
#
# $$S \leftarrow \max(0,\; S + \text{loss} - \text{allowance}).$$


# %% answer="drift_alarms"
def drift_alarms(losses: np.ndarray, allowance: float, limit: float) -> list[int]:
    """The times at which S, which starts at 0, rises above `limit`. An alarm resets S to 0."""
    ### BEGIN SOLUTION
    total, alarms = 0.0, []
    for t, loss in enumerate(losses):
        total = max(0.0, total + loss - allowance)
        if total > limit:
            alarms.append(t)
            total = 0.0
    return alarms
    ### END SOLUTION


# %% check="drift_alarms" points=3 chapter=17 section="Monitoring and drift detection"
@check
def _():
    slips = {
        "The total must not drop below zero.": [7],
        "Reset the total after an alarm.": [5, 6, 7, 8],
        "Carry on watching after the first alarm.": [5],
    }
    example(call(drift_alarms, np.repeat([0.0, 1.0], [4, 5]), 0.25, 1.25), [5, 7], slips)
    slips = {"A loss below the allowance must lower the total.": [4, 12]}
    example(call(drift_alarms, np.array([1.0, 0, 0, 0] * 5), 0.25, 1.0), [], slips)
    ### BEGIN HIDDEN TESTS
    for losses, want, when in [
        ([3, 3, 1, 1.5], [3], "the total lands exactly on the limit"),
        ([4, 0, 4, 0, 0, 9, 2], [2, 5], "good frames come between bad ones"),
        ([20, 2, 2, 2], [0], "one loss takes the total far past the limit"),
        ([1, 0, 1], [], "the stream is quiet"),
    ]:
        expect(call(drift_alarms, np.array(losses, float), 1.0, 4.0), want, when=when)
    ### END HIDDEN TESTS


# %% [markdown]
# ## 6. Decision: what runs tomorrow?
#
# Each district sends you a log of its last 600 frames, with all their labels, and asks which of
# three systems to run tomorrow.
#
# | Choice | System |
# |---|---|
# | `"frozen"` | logistic regression with the weights `w`, unchanged |
# | `"online"` | the learner of task 3, starting from `w`, at the office's rate of 1 |
# | `"same as last"` | the rival of task 4 |
#
# Choose the one that will make the fewest mistakes. The world may have changed during the log, but
# not in its second half, and tomorrow will be like today. A rehearsal is worth something only if
# each system knows no more in it than it will know tomorrow.


# %% answer="decision"
def choose_system(
    x: np.ndarray, y: np.ndarray, camera: np.ndarray, w: np.ndarray, delay: int
) -> str:
    """One of the three choices in the table. Tomorrow's labels will be `delay` frames late."""
    ### BEGIN SOLUTION
    guesses = {
        "frozen": x @ w > 0,
        "online": np.array(learn_online(x, y, w, 1.0, delay)[0]) > 0.5,
        "same as last": same_as_last(y, camera, delay),
    }
    return min(guesses, key=lambda name: np.mean((guesses[name] != y)[len(y) // 2 :]))
    ### END SOLUTION


# %% check="decision" points=5 chapter=17 section="Where the rule breaks"
def _():
    seed = 0
    ### BEGIN HIDDEN TESTS
    seed = 956_893_096_481_132
    ### END HIDDEN TESTS
    return decide(choose_system, cases(seed), points=5, enough=0.95)


partial(_)

# %% [markdown]
# ## The year in one plot
#
# A network is trained on the summer, and its hidden layer then serves as fixed features. Halfway
# through the stream, the summer's birds leave and the herons arrive. One copy of the output layer
# is frozen, and another keeps learning, from labels that are 20 frames late.

# %% tags=["show-only"]
import matplotlib.pyplot as plt

from mlstrategy.city import CAMERAS, NEW_SPECIES
from mlstrategy.network import Network
from mlstrategy.optimizers import Adam

dice = np.random.default_rng(0)
summer, net, adam = CAMERAS.sample(12_000, dice), Network([256, 96, 1]), Adam(3e-3)
for rows in batch_rows(len(summer), 128, 1000, dice):
    adam.step(net.parameters, net.gradients(summer.x[rows], summer.y[rows], l2=3e-4))

# Twenty cameras take turns, and each keeps its subject in view for five frames.
year = CAMERAS.sample(6000, dice, burst=5) + NEW_SPECIES.sample(6000, dice, burst=5)
year = year[np.arange(12_000).reshape(-1, 20, 5).transpose(0, 2, 1).ravel()]
features = np.c_[net.forward(year.x)[-2], np.ones(len(year))]
summer_w = np.append(net.weights[-1], net.biases[-1]).astype(float)
mistakes = {
    "frozen": (features @ summer_w > 0) != year.y,
    "online": (np.array(learn_online(features, year.y, summer_w, 0.03, 20)[0]) > 0.5) != year.y,
    "same as last time": same_as_last(year.y, np.arange(12_000) % 20, 20) != year.y,
}

packet_ends = np.sort(dice.integers(1, 12_000, size=300))
plt.style.use("seaborn-v0_8-colorblind")
fig, ax = plt.subplots(layout="constrained")
for name, wrong in mistakes.items():
    pieces = np.split(wrong, np.unique(packet_ends))
    lengths = np.array([len(piece) for piece in pieces])
    errors = windowed(np.array([np.mean(piece) for piece in pieces]), lengths, 25)
    ax.plot(np.cumsum(lengths), 100 * np.array(errors), label=name)
    print(f"{name:18} summer {wrong[:6000].mean():.1%}, autumn {wrong[6000:].mean():.1%}")
warnings = drift_alarms(mistakes["frozen"].astype(float), allowance=0.13, limit=25)
print("The herons arrive at frame 6000. The frozen model's monitor sounds at", warnings[:4])
ax.axvline(6000, color="grey", linestyle="--", label="the herons arrive")
ax.set(xlabel="Frame", ylabel="Error over the last 25 packets (%)", ylim=0)
ax.legend()
plt.show()

# %% [markdown]
# Three things to try, which are not marked.
#
# - Set the delay to 0. How good does "same as last time" look now? Why does the online learner gain
#   too, and would you promise the council that figure?
# - Make the online rate ten times smaller, then ten times larger. What does each cost in the
#   summer, and in the autumn?
# - Lower the monitor's limit until it sounds in the summer. How much sooner does it then catch the
#   herons?
