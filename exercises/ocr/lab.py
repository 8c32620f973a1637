# %% [markdown]
# # Lab: the numbers on the boats
#
# The harbour master has one more job for the cameras. Every boat has a number painted on its bow,
# and she is tired of copying them into a ledger. There is not one labelled picture, and next month
# she can spare you for only one improvement.
#
# You will build parts of a pipeline that finds digits, groups them into numbers and reads them,
# train it on pictures that you make yourself, and decide which stage deserves that month. Allow
# 60 to 90 minutes. The lab follows chapters 19 and 20.
#
# A *box* is `(top, left, bottom, right)`, and covers `image[top:bottom, left:right]`.

# %%
from collections.abc import Callable
from typing import Any

import numpy as np
from labcheck import (
    array,
    call,
    check,
    decide,
    example,
    expect,
    matches,
    members,
    partial,
    parts,
    require,
)
from pipelines import cases

Box = tuple[int, int, int, int]

# %% [markdown]
# ## 1. Windows that reach the edge
#
# A classifier looks at one patch, so slide a window over the picture and ask about each position.
# If the stride does not divide the room that there is, a plain loop never looks at the last few
# columns, and that is just where a boat comes into view.


# %% answer="windows"
def windows(height: int, width: int, shapes: list[tuple[int, int]], stride: int) -> list[Box]:
    """Every position of every window shape (rows, columns) in the picture, once, in any order.

    Along each axis a window starts at 0, stride, 2 * stride and so on while it fits, and also flush
    with the far edge. A shape that is too large for the picture has no positions.
    """

    ### BEGIN SOLUTION
    def starts(room):
        return [*range(0, room, stride), room] if room >= 0 else []

    return [
        (top, left, top + rows, left + columns)
        for rows, columns in set(shapes)
        for top in starts(height - rows)
        for left in starts(width - columns)
    ]
    ### END SOLUTION


# %% check="windows" points=2 chapter=19 section="Stage 1: text detection with sliding windows"
@check
def _():
    def found(*arguments):
        return sorted(array(box, 4).tolist() for box in members(call(windows, *arguments)))

    regular = [[0, 0, 2, 3], [0, 4, 2, 7]]
    slips = {
        "The last columns are never seen. Add a window flush with the edge.": regular,
        "A window sticks out of the picture.": [*regular, [0, 8, 2, 11]],
        "A box ends with its bottom and right, not its size.": [[0, c, 2, 3] for c in (0, 4, 6)],
    }
    example(found(2, 9, [(2, 3)], 4), [*regular, [0, 6, 2, 9]], slips)
    ### BEGIN HIDDEN TESTS
    for shapes, stride, when in [
        ([(4, 5)], 3, "the stride lands exactly on the edge"),
        ([(3, 4), (6, 2)], 4, "there are several shapes and rows"),
        ([(9, 9), (9, 9)], 9, "a shape is listed twice"),
        ([(11, 2), (2, 15), (10, 14)], 1, "a shape is too large for the picture"),
    ]:
        want = [
            [r, c, r + h, c + w]
            for h, w in set(shapes)
            for r, c in np.ndindex(max(0, 11 - h), max(0, 15 - w))
            if (r % stride == 0 or r + h == 10) and (c % stride == 0 or c + w == 14)
        ]
        expect(found(10, 14, shapes, stride), sorted(want), when=when)
    ### END HIDDEN TESTS


# %% [markdown]
# ## 2. One box for each digit
#
# Several neighbouring windows fire on every digit. *Non-maximum suppression* keeps the most
# confident, and drops those that overlap it. With windows of several sizes, a small box can lie
# wholly inside a large one and still be a small share of their union. So here, overlap is the area
# that two boxes share divided by the area of the *smaller*.


# %% answer="suppress"
def suppress(boxes: list[Box], scores: np.ndarray, limit: float) -> list[int]:
    """The positions in `boxes` of those that are kept, from the highest score down.

    Go through the boxes by falling score. Keep one unless its overlap with a box that was already
    *kept* is above `limit`. No two scores are equal, and there may be no boxes.
    """

    ### BEGIN SOLUTION
    def area(top, left, bottom, right):
        return max(0, bottom - top) * max(0, right - left)

    def overlap(a, b):
        shared = area(max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3]))
        return shared / min(area(*a), area(*b))

    kept = []
    for i in np.argsort(-scores):
        if all(overlap(boxes[i], boxes[j]) <= limit for j in kept):
            kept.append(int(i))
    return kept
    ### END SOLUTION


# %% check="suppress" points=3 chapter=19 section="Stage 1: text detection with sliding windows"
@check
def _():
    boxes = [(1, 1, 3, 3), (0, 0, 6, 6), (0, 20, 6, 26)]
    slips = {
        "A box wholly inside a better one was kept. Its overlap is 1.": [2, 1, 0],
        "The box with the lowest score was kept in place of a better one.": [0, 2],
        "List the kept boxes from the highest score down.": [1, 2],
    }
    example(call(suppress, boxes, np.array([0.6, 0.8, 0.9]), 0.3), [2, 1], slips)
    ### BEGIN HIDDEN TESTS
    chain = [(0, 0, 4, 4), (0, 2, 4, 6), (0, 4, 4, 8)]
    for boxes, limit, want, when in [
        (chain, 0.4, [0, 2], "a box overlaps only one that was dropped"),
        (chain, 0.5, [0, 1, 2], "an overlap is exactly at the limit"),
        (chain[::2], 0.0, [0, 1], "two boxes only touch"),
        ([(0, 0, 2, 2), (5, 5, 7, 7)], 0.3, [0, 1], "two boxes lie apart on a diagonal"),
        (
            [(0, 0, 4, 4), (9, 0, 13, 4), (1, 0, 5, 4)],
            0.6,
            [0, 1],
            "a box overlaps the first of those kept",
        ),
        ([], 0.3, [], "there are no boxes"),
    ]:
        got = call(
            suppress,
            boxes,
            -np.arange(len(boxes), dtype=float),
            limit,
            when="there may be no boxes",
        )
        expect(got, want, when=when)
    rng = np.random.default_rng(112)
    corners = rng.integers(0, 14, (60, 2))
    boxes = list(map(tuple, np.c_[corners, corners + rng.integers(1, 9, (60, 2))].tolist()))
    pixels = [{(r, c) for r in range(t, b) for c in range(le, ri)} for t, le, b, ri in boxes]
    for limit in (0.01, 0.27, 0.61):
        want = []
        for i, own in enumerate(pixels):
            if all(len(own & pixels[j]) <= limit * min(len(own), len(pixels[j])) for j in want):
                want.append(i)
        got = call(suppress, boxes, -np.arange(60.0), limit)
        expect(got, want, when="many boxes of different shapes overlap")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 3. Pictures for nothing
#
# You have the stencils that the boatyard paints with, and a picture of a bare hull. That is enough
# for any number of labelled patches. The variety must be the kind that the camera will meet: a
# different piece of hull every time, and paint that has faded by different amounts.


# %% answer="synthesize"
def synthesize(
    stencils: np.ndarray,
    hull: np.ndarray,
    count: int,
    opacity: tuple[float, float],
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """(patches of shape (count, rows, columns), the number of the stencil in each).

    `stencils` has shape (kinds, rows, columns), with values from 0 (bare) to 1 (painted). For each
    patch, draw uniformly and independently: a stencil, a crop from all those that fit in `hull`,
    and one opacity from the range given. Paint is white, which is 1, and covers a share
    opacity * stencil of each pixel. The crop shows through the rest.
    """
    ### BEGIN SOLUTION
    kinds, rows, columns = stencils.shape
    labels = rng.integers(kinds, size=count)
    tops = rng.integers(hull.shape[0] - rows + 1, size=count)
    lefts = rng.integers(hull.shape[1] - columns + 1, size=count)
    crops = np.lib.stride_tricks.sliding_window_view(hull, (rows, columns))[tops, lefts]
    cover = rng.uniform(*opacity, size=(count, 1, 1)) * stencils[labels]
    return cover + (1 - cover) * crops, labels
    ### END SOLUTION


# %% check="synthesize" points=4 chapter=19 section="Synthetic data"
@check
def _():
    def made(stencils, hull, count, opacity, seed=0):
        got = call(synthesize, stencils, hull, count, opacity, np.random.default_rng(seed))
        patches, labels = parts(got, 2)
        return array(patches, count, *stencils.shape[1:]), array(labels, count).astype(int)

    patches, _ = made(np.array([[[0, 0.5, 1]]]), np.full((4, 6), 0.2), 1, (0.5, 0.5))
    slips = {
        "Paint covers the hull: it is not added to it.": [[0.2, 0.45, 0.7]],
        "Faded paint lets the hull show through.": [[0.2, 0.35, 0.5]],
        "The paint is white, not black.": [[0.2, 0.15, 0.1]],
    }
    example(patches[0], [[0.2, 0.4, 0.6]], slips)
    ### BEGIN HIDDEN TESTS
    # The corner of every stencil is bare, and every pixel of the hull differs: it names the crop.
    stencils = np.array([[[0, 1, 0], [1, 0, 0.5]], [[0, 1, 1], [0, 0, 1]], [[0, 1, 0], [0, 1, 0]]])
    hull = np.arange(20).reshape(5, 4) / 50
    patches, labels = made(stencils, hull, 600, (0.3, 0.9), seed=1)
    corners = np.round(patches[:, 0, 0] * 50).astype(int)
    every = {4 * top + left for top in range(4) for left in range(2)}
    require(set(corners) == every, "Every crop that fits must have its chance, the last ones too.")
    require(set(labels) == {0, 1, 2}, "Every stencil must have its chance.")
    crops = corners[:, None, None] / 50 + hull[:2, :3]
    cover = (patches - crops) / (1 - crops)
    drawn = cover[:, 0, 1]
    hint = "Each patch is its own label's stencil, at one opacity throughout."
    require(np.allclose(cover, drawn[:, None, None] * stencils[labels], atol=1e-5), hint)
    even = abs(np.sort(drawn) - np.linspace(0.3, 0.9, 600)).max() < 0.07
    require(even, "Each patch needs its own opacity, drawn from the whole range.")
    require(len(set(zip(corners, labels, strict=True))) == 24, "Draw crop and stencil separately.")
    again, other = (made(stencils, hull, 600, (0.3, 0.9), seed)[0] for seed in (1, 2))
    require(matches(again, patches) and not matches(other, patches), "Draw with `rng`.")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 4. Ceilings
#
# A *ceiling analysis* replaces the first stage's output with the truth, runs the rest, and scores
# the final answers. Then it does the same for the second stage, and so on. What each replacement
# adds to the one before is the most that work on that stage could gain, once the earlier stages are
# perfect.


# %% answer="ceiling_gains"
def ceiling_gains(
    stages: dict[str, Callable[[Any], Any]], inputs: list[Any], truth: dict[str, list[Any]]
) -> tuple[float, dict[str, float]]:
    """(the pipeline's accuracy as it is, {stage: the accuracy gained by making it perfect too}).

    The stages run in the order of `stages`, each on the output of the one before. `truth[name][i]`
    is the right output of that stage for `inputs[i]`. Accuracy is the share of inputs whose final
    output `==` the last stage's truth. A gain can be negative.
    """
    ### BEGIN SOLUTION
    names = list(stages)

    def accuracy(values, remaining):
        for name in remaining:
            values = [stages[name](value) for value in values]
        return np.mean([a == b for a, b in zip(values, truth[names[-1]], strict=True)])

    levels = [accuracy(inputs, names)]
    levels += [accuracy(truth[name], names[k + 1 :]) for k, name in enumerate(names)]
    return levels[0], dict(zip(names, np.diff(levels), strict=True))
    ### END SOLUTION


# %% check="ceiling_gains" points=4 chapter=20 section="Replacing each stage with ground truth"
@check
def _():
    # "double" fails from 4 upwards, and "add one" fails on 2.
    stages = {"double": lambda n: 2 * n if n < 4 else 0, "add one": lambda n: n + (n != 2)}
    truth = {"double": [2, 4, 6, 8, 10], "add one": [3, 5, 7, 9, 11]}
    slips = {
        "These are accuracies. A gain is the rise from the one before.": (0.8, 1.0),
        "Measure each gain from the step before, not from the pipeline as it is.": (0.4, 0.6),
    }
    example(
        call(ceiling_gains, stages, [1, 2, 3, 4, 5], truth),
        (0.4, {"double": 0.4, "add one": 0.2}),
        {hint: (0.4, {"double": a, "add one": b}) for hint, (a, b) in slips.items()},
    )
    ### BEGIN HIDDEN TESTS
    tables = {"z": "bbcaeffh", "m": "abddefhg", "a": "abcdeggh"}
    stages = {name: lambda c, table=table: table[ord(c) - 97] for name, table in tables.items()}
    truth = {name: list("abcdefgh") for name in ("a", "m", "z")}
    got = call(ceiling_gains, stages, list("abcdefgh"), truth)
    want = 0.375, {"z": 0.125, "m": 0.375, "a": 0.125}
    expect(got, want, when="there are three stages, and `truth` lists them in another order")
    stages = {"first": lambda n: n + 1, "second": lambda n: n - 1}
    got = call(ceiling_gains, stages, [1, 2], {"first": [1, 2], "second": [1, 2]})
    when = "two stages' mistakes cancel"
    expect(got, (1, {"first": -1, "second": 1}), when=when)
    stages = {"double": lambda n: 2 * n, "add one": lambda n: n + 1, "negate": lambda n: -abs(n)}
    truth = {"double": [2, -4], "add one": [3, -3], "negate": [-3, 3]}
    want = 0.5, {"double": 0, "add one": 0, "negate": 0.5}
    expect(
        call(ceiling_gains, stages, [1, -2], truth), want, when="only the last of three stages errs"
    )
    ### END HIDDEN TESTS


# %% [markdown]
# ## 5. Decision: which stage gets the month?
#
# Other harbours have pipelines too, each with the stages `"find"`, `"group"` and `"read"`. Each can
# spare one month, for one stage. Its engineers have estimated what share of each stage's own
# mistakes a month would cure. The other two stages will stay as they are.
#
# Name the stage whose month would most raise the share of pictures that are read correctly, or say
# `"none"` if no month would gain 3 points. Read again what the gains of task 4 take for granted.
#
# Here a stage is a table: `tables["find"]["picture 7"]` is what it makes of that picture, and
# `tables["find"].get` is a function that does its job. No stage can make sense of nonsense, however
# good it becomes.


# %% answer="decision"
def choose_stage(
    tables: dict[str, dict[str, str]],
    inputs: list[str],
    truth: dict[str, list[str]],
    curable: dict[str, float],
) -> str:
    """One of "find", "group", "read" and "none". `inputs` and `truth` are as in task 4.

    A month on a stage would cure a share `curable[stage]` of its mistakes, taken at random.
    """
    ### BEGIN SOLUTION
    stages = {name: table.get for name, table in tables.items()}
    as_is, _ = ceiling_gains(stages, inputs, truth)
    gains, given = {"none": 0.03}, inputs
    for name in tables:
        perfect = tables[name] | dict(zip(given, truth[name], strict=True))
        alone, _ = ceiling_gains(stages | {name: perfect.get}, inputs, truth)
        gains[name] = curable[name] * (alone - as_is)
        given = truth[name]
    return max(gains, key=gains.get)
    ### END SOLUTION


# %% check="decision" points=5 chapter=20 section="Where the rule breaks"
def _():
    seed = 0
    ### BEGIN HIDDEN TESTS
    seed = 842_601_084_019_319
    ### END HIDDEN TESTS
    return decide(choose_stage, cases(seed), points=5, enough=0.95)


partial(_)

# %% [markdown]
# ## The ledger
#
# Two small networks learn from your synthetic patches alone. One says whether a window is centred
# on a digit, and the other says which digit. The boats are simulated too, on hulls that neither
# network has seen. A picture counts as right only if both of its numbers are read exactly. The
# figure shows two successes, then four failures.

# %% tags=["show-only"]
import matplotlib.pyplot as plt

from mlstrategy.city import CAMERAS
from mlstrategy.network import Network

dice = np.random.default_rng(0)
# Each octal digit is one row of a stencil, three pixels wide.
font = ["75557", "26227", "71747", "71717", "55711", "74717", "74757", "71122", "75757", "75717"]
digits = np.array([[[int(row) >> bit & 1 for bit in (2, 1, 0)] for row in code] for code in font])
digits = np.pad(digits, [(0, 0), (1, 1), (1, 1)]).astype(float)
weathering = CAMERAS.but(prevalence=0, clutter=0, cloud=0.1, noise=0.2)


def bare_hull(tiles):
    return 0.3 + 0.4 * np.hstack(weathering.sample(tiles, dice).x.reshape(-1, 16, 16))


def boat():
    """A picture with two numbers, and what each stage should make of it."""
    picture, found, text = bare_hull(3), [], []
    for left in (dice.integers(0, 5), dice.integers(27, 33)):
        top, painted = dice.integers(0, 10), dice.integers(10, size=3)
        bow = picture[top : top + 7, left : left + 15]
        bow += dice.uniform(0.25, 0.8) * np.hstack(digits[painted]) * (1 - bow)
        found.append([(top, left + 5 * k, top + 7, left + 5 * k + 5) for k in range(3)])
        text.append("".join(map(str, painted)))
    numbers = [(*three[0][:2], *three[2][2:]) for three in found]
    return picture, (picture, found[0] + found[1]), (picture, numbers), text


def flat(patches):
    rows = np.reshape(patches, (-1, 35))
    return 5 * (rows - rows.mean(axis=1, keepdims=True))


strip = np.pad(np.hstack(digits[dice.integers(10, size=40)]), 5)
off_centre = [b for b in windows(*strip.shape, [(7, 5)], 1) if b[0] != 5 or b[1] % 5]
misses = np.array([strip[t:b, le:r] for t, le, b, r in off_centre])
good, which = synthesize(digits, bare_hull(200), 6000, (0.25, 0.8), dice)
bad, _ = synthesize(misses, bare_hull(200), 24_000, (0.25, 0.8), dice)
finder = Network([35, 64, 1]).fit(flat(np.r_[good, bad]), np.repeat([1, 0], [6000, 24_000]), 2000)
reader = Network([35, 32, 10]).fit(flat(good), np.array(which), 600)


def find(picture):
    boxes = list(map(tuple, windows(*picture.shape, [(7, 5)], 1)))
    scores = finder.probability(flat([picture[t:b, le:r] for t, le, b, r in boxes]))
    likely = [box for box, score in zip(boxes, scores, strict=True) if score > 0.7]
    return picture, [likely[i] for i in suppress(likely, scores[scores > 0.7], 0.25)]


def group(found):
    numbers = []
    for t, le, b, r in sorted(found[1], key=lambda box: box[1]):
        if numbers and le - numbers[-1][3] <= 2 and t < numbers[-1][2] and numbers[-1][0] < b:
            top, left, bottom, _ = numbers.pop()
            t, le, b = min(t, top), left, max(b, bottom)
        numbers.append((t, le, b, r))
    return found[0], [box for box in numbers if box[3] - box[1] >= 10]


def read(grouped):
    picture, numbers = grouped[0], sorted(grouped[1], key=lambda box: box[1])
    cuts = [[picture[t : t + 7, c : c + 5] for c in range(le, r - 4, 5)] for t, le, _, r in numbers]
    return ["".join(map(str, reader.predict(flat(patches)))) for patches in cuts]


pictures, *answers = map(list, zip(*[boat() for _ in range(150)], strict=True))
pipeline = {"find": find, "group": group, "read": read}
as_is, gains = ceiling_gains(pipeline, pictures, dict(zip(pipeline, answers, strict=True)))
print(f"As it is, the pipeline reads {as_is:.0%} of the pictures.")
for stage, gain in gains.items():
    print(f"A perfect '{stage}' stage adds {100 * gain:.0f} points.")

fig, axes = plt.subplots(3, 2, figsize=(8, 5), layout="constrained")
right = np.array([read(group(find(p))) == t for p, t in zip(pictures, answers[-1], strict=True)])
shown = [*np.flatnonzero(right)[:2], *np.flatnonzero(~right)[:4]]
for ax, row in zip(axes.flat, shown, strict=False):
    picture, text = pictures[row], answers[-1][row]
    grouped = group(find(picture))
    ax.imshow(picture, cmap="gray", vmin=0, vmax=1, extent=(0, 48, 16, 0))
    for t, le, b, r in grouped[1]:
        ax.add_patch(plt.Rectangle((le, t), r - le, b - t, fill=False, color="orange"))
    ax.set(title=f"read {' '.join(read(grouped))}; truly {' '.join(text)}", xticks=[], yticks=[])
plt.show()

# %% [markdown]
# Three questions for the harbour master, which are not marked.
#
# - Which of these gains is what you would get by making that stage alone perfect?
# - Grouping gains nothing once finding is perfect. Could a cleverer grouping stage still help the
#   pipeline as it is today? Think of a number whose middle digit was missed.
# - These boats were painted with the very stencils that you trained on. What would you want to see
#   before you trusted this accuracy at the real harbour?
