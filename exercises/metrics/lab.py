# %% [markdown]
# # Lab: judging the bids
#
# Peacetopia has put its bird detector out to tender, and four firms have bid. Each brochure quotes
# the one figure on which that firm looks best. The council has made you the referee.
#
# You will write five functions that score a trial, then use them to decide who gets the contract.
# Allow 60 to 90 minutes. The lab follows chapters 2 and 3.

# %%
import numpy as np
from labcheck import call, check, decide, example, expect, number, partial, require
from tenders import cases

# %% [markdown]
# The trial has 1,500 frames from each of three districts: the clear centre, the foggy harbour and
# the unlit park. In `y`, 1 means a bird. A detector gives each frame a *score* from 0 to 1, and
# sounds the *alarm* when the score reaches a threshold. This cell builds the four detectors.

# %% tags=["show-only"]
import matplotlib.pyplot as plt

from mlstrategy.city import CAMERAS, FOG, NIGHT
from mlstrategy.network import Network

trial = CAMERAS.sample(1500, 1) + FOG.sample(1500, 2) + NIGHT.sample(1500, 3)
trial_district = np.repeat(["centre", "harbour", "park"], 1500)
clear = CAMERAS.sample(15_000, 4)
mixed = clear[:5000] + FOG.sample(5000, 5) + NIGHT.sample(5000, 6)
detectors = {
    "Pocket": Network([256, 1]).fit(mixed.x, mixed.y, 500),
    "Skywatch": Network([256, 48, 1]).fit(clear.x, clear.y, 800, l2=1e-3),
    "Kestrel": Network([256, 56, 1]).fit(mixed.x, mixed.y, 400, l2=1e-3),
    "Goliath": Network([256, 128, 32, 1]).fit(mixed.x, mixed.y, 800, l2=3e-3),
}
scores = {name: detector.probability(trial.x) for name, detector in detectors.items()}

fig, axes = plt.subplots(3, 8, figsize=(8, 3.6), layout="constrained")
for ax, row in zip(axes.flat, np.arange(4500).reshape(3, -1)[:, :8].flat, strict=True):
    ax.imshow(trial.x[row].reshape(16, 16), cmap="gray", vmin=-1.2, vmax=0.6)
    ax.set_title(trial.sprite[row], size=9)
    ax.set(xticks=[], yticks=[], ylabel="" if row % 1500 else trial_district[row])
plt.show()

# %% [markdown]
# ## 1. F-beta in every district
#
# Each councillor answers to one district, and a good city-wide figure will not console the harbour.
# They agree that a missed bird is worse than a false alarm, so they ask for $F_\beta$, which counts
# recall $R$ as $\beta$ times as important as precision $P$:
#
# $$F_\beta = \frac{(1 + \beta^2)\,P R}{\beta^2 P + R}.$$
#
# Small districts produce awkward days on which $P$ or $R$ is $0/0$. It helps to rewrite the formula
# on paper in terms of the counts TP, FP and FN.


# %% answer="f_beta"
def f_beta_by_district(
    y: np.ndarray, alarm: np.ndarray, district: np.ndarray, beta: float
) -> dict[str, float]:
    """F-beta for each name that occurs in `district`, from that district's frames alone.

    `y` and `alarm` hold 0 or 1 for each frame. A district with no bird and no alarm was handled
    perfectly, and scores 1. Any other district in which no bird was found scores 0.
    """
    ### BEGIN SOLUTION
    result = {}
    for name in set(district.tolist()):
        bird, said = y[district == name] == 1, alarm[district == name] == 1
        tp, fp, fn = np.sum(bird & said), np.sum(~bird & said), np.sum(bird & ~said)
        found = (1 + beta**2) * tp
        result[name] = found / (found + beta**2 * fn + fp) if tp + fp + fn else 1.0
    return result
    ### END SOLUTION


# %% check="f_beta" points=3 chapter=2 section="The F1 score"
@check
def _():
    y = np.array([1, 1, 1, 1, 0, 0, 1, 0])
    alarm = np.array([1, 1, 0, 0, 1, 0, 1, 0])
    district = np.array(["harbour"] * 6 + ["park"] * 2)
    slips = {
        "Precision and recall have changed places.": 10 / 16,
        "Beta must be squared, above the line and below it.": 6 / 11,
        "This is F1: beta has no effect on your result.": 4 / 7,
        "This is recall alone, not its blend with precision.": 1 / 2,
    }
    example(
        call(f_beta_by_district, y, alarm, district, 2.0),
        {"harbour": 10 / 19, "park": 1.0},
        {hint: {"harbour": value, "park": 1.0} for hint, value in slips.items()},
    )
    ### BEGIN HIDDEN TESTS
    rng = np.random.default_rng(11)
    for beta in (0.5, 1.0, 3.0):
        y, alarm = rng.integers(0, 2, (2, 200))
        district = rng.choice(["docks", "hill", "market", "old town"], 200)
        want = {}
        for name in set(district.tolist()):
            hits = (y * alarm)[district == name].sum()
            p, r = hits / alarm[district == name].sum(), hits / y[district == name].sum()
            want[name] = (1 + beta**2) * p * r / (beta**2 * p + r)
        got = call(f_beta_by_district, y, alarm, district, beta)
        expect(got, want, when="beta is not 2, and districts are interleaved")
    y, alarm = np.array([0, 0, 1, 0, 0, 0, 1, 0]), np.array([0, 0, 0, 0, 1, 0, 0, 1])
    district = np.repeat(["quiet", "missed", "jumpy", "both"], 2)
    expect(
        call(f_beta_by_district, y, alarm, district, 2.0, when="a district has no bird or alarm"),
        {"quiet": 1.0, "missed": 0.0, "jumpy": 0.0, "both": 0.0},
        when="there are districts in which no bird was found",
    )
    ### END HIDDEN TESTS


# %% [markdown]
# ## 2. Precision in the field
#
# Half of the trial's frames hold a bird, because the trial was built that way. On the streets it is
# nearer 1 in 50. A detector's chance of sounding for a bird does not depend on how common birds
# are, and nor does its chance of sounding for anything else. Its precision does.
#
# Picture 10,000 street frames. How many hold a bird, and how many of those set off the alarm? How
# many of the others do?


# %% answer="field_precision"
def field_precision(y: np.ndarray, alarm: np.ndarray, prevalence: float) -> float:
    """The precision to expect where a share `prevalence` of the frames hold a bird.

    `y` and `alarm` come from a trial with any mix of birds and others, and at least one of each.
    Return 0 if the detector never sounded.
    """
    ### BEGIN SOLUTION
    true = prevalence * alarm[y == 1].mean()
    false = (1 - prevalence) * alarm[y == 0].mean()
    return true / (true + false) if alarm.any() else 0.0
    ### END SOLUTION


# %% check="field_precision" points=2 chapter=2 section="Where the rule breaks"
@check
def _():
    y = np.array([1, 1, 1, 1, 1, 0, 0, 0, 0, 0])
    alarm = np.array([1, 1, 1, 1, 0, 1, 1, 0, 0, 0])
    slips = {
        "This is the precision in the trial. It falls when birds are rarer.": 2 / 3,
        "This is recall, not precision.": 4 / 5,
        "False alarms come only from the frames without a bird, a share 1 - prevalence.": 1 / 6,
    }
    example(call(field_precision, y, alarm, 0.1), 2 / 11, slips)
    ### BEGIN HIDDEN TESTS
    for birds, found, others, false, prevalence in [(20, 17, 80, 6, 0.02), (70, 30, 10, 1, 0.6)]:
        y = np.repeat([0, 1], [others, birds])
        alarm = np.repeat([1, 0, 1, 0], [false, others - false, found, birds - found])
        odds = prevalence / (1 - prevalence) * found / false
        expect(
            call(field_precision, y, alarm, prevalence),
            1 / (1 + birds / others / odds),
            when="the trial is not half birds",
            slips={
                "This holds only if half the trial is birds. Use rates, not counts.": odds
                / (1 + odds)
            },
        )
    got = call(field_precision, y, 0 * y, 0.1, when="the detector never sounds")
    expect(got, 0.0, when="the detector never sounds")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 3. Mistakes that matter more
#
# The airport writes in: sounding the bird alarm for a plane closes the runway. The council replies
# with a table that gives some kinds of frame more weight than others. The weighted error is
#
# $$\frac{\sum_i w_i \,[\text{frame } i \text{ is wrong}]}{\sum_i w_i}.$$


# %% answer="weighted_error"
def weighted_error(
    y: np.ndarray, alarm: np.ndarray, kind: np.ndarray, weights: dict[str, float]
) -> float:
    """The weighted error, where frame i weighs `weights[kind[i]]`.

    A kind that the table leaves out weighs 1. The table may list kinds that do not occur, and a
    weight may be 0, though not for every frame.
    """
    ### BEGIN SOLUTION
    w = np.array([weights.get(name, 1.0) for name in kind])
    return w[y != alarm].sum() / w.sum()
    ### END SOLUTION


# %% check="weighted_error" points=2 chapter=3 section="Changing the metric: weighted error"
@check
def _():
    y, alarm = np.array([1, 1, 0, 0, 0]), np.array([1, 0, 1, 0, 0])
    kind = np.array(["gliding", "gliding", "plane", "plane", "sky"])
    slips = {
        "Divide by the sum of the weights, not by the number of frames.": 11 / 5,
        "A kind that the table leaves out weighs 1, not 0.": 1 / 2,
        "This is the weighted accuracy, not the error.": 12 / 23,
        "This is the plain error: the weights have no effect.": 2 / 5,
    }
    example(call(weighted_error, y, alarm, kind, {"plane": 10.0}), 11 / 23, slips)
    ### BEGIN HIDDEN TESTS
    rng = np.random.default_rng(12)
    y, alarm = rng.integers(0, 2, (2, 90))
    which = rng.integers(0, 4, 90)
    kind = np.array(["kite", "heron", "sky", "plane"])[which]
    for table, w, when in [
        ({}, [1, 1, 1, 1], "the table is empty"),
        ({"kite": 0.25, "plane": 7.5, "moth": 3}, [0.25, 1, 1, 7.5], "a weight is a fraction"),
        ({"sky": 0, "heron": 4}, [1, 4, 0, 1], "a weight is 0"),
    ]:
        want = np.average(y != alarm, weights=np.array(w)[which])
        expect(call(weighted_error, y, alarm, kind, table), want, when=when)
    ### END HIDDEN TESTS


# %% [markdown]
# ## 4. The cheapest threshold
#
# The treasurer prices a missed bird and a false alarm. If the scores were true probabilities, a
# formula would give the best threshold, but no bidder promises that. There is also a limit that no
# formula covers: the wardens can answer only so many alarms.
#
# So search. Only thresholds that change some frame's verdict are worth trying. Which are those?


# %% answer="cheapest_threshold"
def cheapest_threshold(
    y: np.ndarray, score: np.ndarray, miss_cost: float, false_alarm_cost: float, max_alarms: int
) -> float:
    """A threshold with the lowest total cost among those that sound at most `max_alarms` times.

    The alarm sounds when `score >= threshold`, so frames with equal scores share a verdict. Scores
    may be any real numbers. Any cheapest threshold will do, and `np.inf` means "never sound".
    """
    ### BEGIN SOLUTION
    best, lowest = np.inf, miss_cost * y.sum()
    for threshold in np.unique(score):
        alarm = score >= threshold
        misses, false_alarms = np.sum(~alarm & (y == 1)), np.sum(alarm & (y == 0))
        cost = miss_cost * misses + false_alarm_cost * false_alarms
        if alarm.sum() <= max_alarms and cost < lowest:
            best, lowest = threshold, cost
    return best
    ### END SOLUTION


# %% check="cheapest_threshold" points=3 chapter=3 section="Cost-sensitive thresholds"
@check
def _():
    y, score = np.array([1, 0, 1, 0, 0, 1, 0]), np.array([0.9, 0.8, 0.7, 0.6, 0.4, 0.3, 0.1])

    def alarms(max_alarms):
        threshold = number(call(cheapest_threshold, y, score, 5.0, 1.0, max_alarms))
        return int(np.sum(score >= threshold))

    example(alarms(7), 6, {"The two costs have changed places, or have no effect.": 1})
    example(alarms(4), 3, {"This threshold sounds more often than max_alarms allows.": 6})
    ### BEGIN HIDDEN TESTS
    rng = np.random.default_rng(13)
    noise = rng.normal(size=60)
    y = (noise + rng.normal(size=60) > 0).astype(int)
    for labels, score, miss, limit, when in [
        (y, 0.5037 + noise / 1e5, 3.0, 60, "the scores lie very close together"),
        (y, 40 * noise, 0.4, 60, "the scores are not between 0 and 1"),
        (y, noise.round(), 2.0, 25, "many frames have equal scores"),
        (y, noise.round(), 9.0, 50, "many frames have equal scores"),
        (y, y + noise / 20, 2.0, 10, "the best threshold sounds exactly max_alarms times"),
        (y, noise / 20 - y, 0.1, 60, "it is cheapest never to sound"),
        (y, noise, 2.0, 0, "max_alarms is 0"),
        (y, noise / 20 - y, 50.0, 60, "it is cheapest to sound for every frame"),
    ]:
        got = number(call(cheapest_threshold, labels, score, 20 * miss, 20.0, limit, when=when))
        said = score >= np.array([got, np.inf, *score])[:, None]
        costs = miss * (~said @ labels) + said @ (1 - labels)
        allowed = said.sum(axis=1) <= limit
        require(allowed[0], "This threshold sounds more often than max_alarms allows.")
        require(costs[0] <= costs[allowed].min() + 1e-9, f"A cheaper threshold exists when {when}.")
    ### END HIDDEN TESTS


# %% [markdown]
# ## 5. The award
#
# At last the council names one metric to optimize, and a range that each of the others must
# satisfy. Some firms have not filled in every box of the form. A limit that was never measured has
# not been met.


# %% answer="award"
def award(
    bids: dict[str, dict[str, float]], minimize: str, limits: dict[str, tuple[float, float]]
) -> str | None:
    """The name of the eligible bid with the lowest value of the metric `minimize`.

    A bid is eligible if it states `minimize` and, for every `metric: (low, high)` in `limits`,
    states a value with low <= value <= high. A tie goes to the name that is first in the alphabet.
    Return None if no bid is eligible.
    """
    ### BEGIN SOLUTION
    eligible = [
        (bid[minimize], name)
        for name, bid in bids.items()
        if minimize in bid
        and all(low <= bid.get(metric, np.nan) <= high for metric, (low, high) in limits.items())
    ]
    return min(eligible)[1] if eligible else None
    ### END SOLUTION


# %% check="award" points=3 chapter=3 section="One objective, several constraints"
@check
def _():
    bids = {
        "A": {"cost": 10, "kB": 900, "recall": 0.95},
        "B": {"cost": 20, "kB": 30, "recall": 0.85},
        "C": {"cost": 30, "kB": 5, "recall": 0.90},
    }
    slips = {
        "This bid breaks a limit. It must satisfy every one.": "A",
        "Among eligible bids, only the lowest value of `minimize` counts.": "C",
    }
    example(call(award, bids, "cost", {"kB": (0, 100), "recall": (0.8, 1)}), "B", slips)
    ### BEGIN HIDDEN TESTS
    bids = {
        "Z": {"error": 3, "ms": 9, "F2": 0.9},
        "W": {"error": 1, "F2": 0.5},
        "Y": {"error": 2, "ms": 10, "F2": 0.6},
        "X": {"error": 3, "ms": 8, "F2": 0.8},
        "V": {"ms": 1, "F2": 1.0},
    }
    for limits, want, when in [
        ({}, "W", "there are no limits"),
        ({"ms": (0, 20)}, "Y", "a bid does not state a limited metric"),
        ({"ms": (0, 10), "F2": (0.6, 1)}, "Y", "a value is exactly on a limit"),
        ({"F2": (0.85, 1)}, "Z", "a value is below the low end of its limit"),
        ({"F2": (0.7, 1)}, "X", "two bids tie"),
        ({"ms": (0, 5)}, None, "no bid is eligible"),
    ]:
        got = call(award, bids, "error", limits, when="a metric is missing or no bid is eligible")
        expect(got, want, when=when)
    ### END HIDDEN TESTS


# %% [markdown]
# ## 6. Decision: who gets the contract?
#
# Other towns have heard of you, and send their tenders to be judged. In each, four firms have run
# their detectors on a trial in which half of the frames hold a bird. Every council says the same:
#
# > It must fit in 60 kB. In the trial it must reach an $F_2$ of 0.75, and that goes for every
# > district. Beyond that, we care only about what its mistakes will cost us on our streets. If no
# > bid will do, tell us.
#
# Which figures are limits, which is the one to optimize, and does the trial measure it?


# %% answer="decision"
def choose_bid(
    y: np.ndarray,
    district: np.ndarray,
    alarms: dict[str, np.ndarray],
    kilobytes: dict[str, float],
    prevalence: float,
    miss_cost: float,
) -> str | None:
    """The firm that should get the contract, or None.

    `alarms[firm]` holds its 0 or 1 for each frame of the trial. On the town's streets a share
    `prevalence` of frames hold a bird. A false alarm costs 1 there, and a miss costs `miss_cost`.
    """
    ### BEGIN SOLUTION
    bids = {}
    for firm, alarm in alarms.items():
        missed, false = 1 - alarm[y == 1].mean(), alarm[y == 0].mean()
        bids[firm] = {
            "cost": prevalence * missed * miss_cost + (1 - prevalence) * false,
            "kB": kilobytes[firm],
            "F2": min(f_beta_by_district(y, alarm, district, 2).values()),
        }
    return award(bids, "cost", {"kB": (0, 60), "F2": (0.75, 1)})
    ### END SOLUTION


# %% check="decision" points=5 chapter=3 section="One objective, several constraints"
def _():
    seed = 0
    ### BEGIN HIDDEN TESTS
    seed = 706_306_483_396_347
    ### END HIDDEN TESTS
    return decide(choose_bid, cases(seed), points=5, enough=0.95)


partial(_)

# %% [markdown]
# ## The verdict
#
# Back to the four detectors from the top of the page. A miss costs 3 crowns and a false alarm 1,
# and in the trial the wardens will answer 2,600 alarms. Your functions now do all the judging.

# %% tags=["show-only"]
results, by_district, verdicts = {}, {}, {}
for firm, firm_score in scores.items():
    sounded = (firm_score >= cheapest_threshold(trial.y, firm_score, 3, 1, 2600)).astype(int)
    verdicts[firm] = sounded
    by_district[firm] = f_beta_by_district(trial.y, sounded, trial_district, 2)
    results[firm] = {
        "crowns": 3 * np.sum(trial.y > sounded) + np.sum(trial.y < sounded),
        "kB": 4 * detectors[firm].size / 1000,
        "worst F2": min(by_district[firm].values()),
        "airport error": weighted_error(trial.y, sounded, trial.sprite, {"plane": 10}),
        "field precision": field_precision(trial.y, sounded, 0.02),
    }
    print(f"{firm:12}", ", ".join(f"{key} {value:.4g}" for key, value in results[firm].items()))
sizes = {firm: result["kB"] for firm, result in results.items()}
for birds in (0.5, 0.02):
    winner = choose_bid(trial.y, trial_district, verdicts, sizes, birds, 3)
    print(f"Where {birds:.0%} of frames hold a bird, you give the contract to {winner}.")

plt.style.use("seaborn-v0_8-colorblind")
fig, ax = plt.subplots(layout="constrained")
for firm, f2 in by_district.items():
    ax.plot(sorted(f2), [f2[name] for name in sorted(f2)], "o-", label=firm)
ax.axhline(0.75, color="grey", linestyle="--", label="the limit")
ax.set(xlabel="District", ylabel="$F_2$ at the cheapest threshold")
ax.legend()
plt.show()

# %% [markdown]
# Before you sign, three questions, which are not marked.
#
# - Look at the winner's field precision. What will the wardens say after a week, and which term of
#   the tender would you change?
# - The thresholds were chosen on the same frames that priced them. Which way does that bias the
#   costs, and what would you ask the council for?
# - Raise the limit on $F_2$ until nobody wins. What should the council do then?
