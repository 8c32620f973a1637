"""Train the networks behind the game. This writes the table that it plays from:

python -m mlstrategy.game.training mlstrategy/game/outcomes.csv
"""

import argparse
import csv
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mlstrategy.city import SIDE, City, Frames
from mlstrategy.game.cities import BURST, PHOTOS_ON_OFFER, Setting, setting
from mlstrategy.game.outcomes import CURVE, RETRAINING, Outcome, plans, state
from mlstrategy.network import Network
from mlstrategy.optimizers import Adam, linear_decay

HEIGHT, WIDTH = 11, 13
STEPS = 350
BIGGER = 64
PICTURES = 3


class Examples(NamedTuple):
    x: np.ndarray
    truth: np.ndarray
    given: np.ndarray  # the labellers' answers

    def first(self, count: int) -> "Examples":
        return Examples(*(column[:count] for column in self))

    def labels(self, remedies: Collection[str]) -> np.ndarray:
        return self.truth if "relabel" in remedies else self.given


class Supply(NamedTuple):
    """Training examples from one source, and more from that source which no network learns from."""

    train: Examples
    held_out: Examples


class Workshop:
    """One city's data, and the networks that have been trained on it so far."""

    def __init__(self, city: Setting) -> None:
        self.city, self.rng = city, city.stream("training")
        self.networks: dict[tuple[frozenset[str], bool, int], Network] = {}
        self.inherited = self._supply(city.source, city.scenes)
        if city.leak:
            scenes = self.inherited.train
            self.twins = self._next_frames(scenes, 1)
            self.inherited = self.inherited._replace(train=self._next_frames(scenes, BURST))
        self.extras = {
            "frames": self._supply(city.cameras, city.frames_on_offer),
            "photos": self._supply(city.citizens, PHOTOS_ON_OFFER),
            "synthesize": Supply(*map(self._camera_like, self.inherited)),
        }
        balanced = city.cameras.but(prevalence=0.5)
        self.album = self._examples(city.album())
        frames = balanced.sample(7_000, self.rng)
        self.unseen = self._examples(frames)
        # The simulated expert, before and after learning what the council cares about.
        self.experts = [eyes.label(frames.x[:4_000], 0.14, 0) for eyes in (city.cameras, balanced)]

    def outcome(self, remedies: Collection[str], one_part_in: int = 1) -> Outcome:
        """The team keeps a regularized network only if it does better on their dev set.

        Where the split leaks, the last engineer had tried one already, and thrown it out.
        """
        tried = [False, True] if "regularize" in remedies or self.city.leak else [False]
        scored = [self._score(remedies, strong, one_part_in) for strong in tried]
        return min(scored, key=lambda outcome: outcome.dev)

    def _score(self, remedies: Collection[str], strong: bool, one_part_in: int) -> Outcome:
        city, prevalence = self.city, self.city.cameras.prevalence
        first = self.inherited.train.first(city.examples // one_part_in)
        supplies = [self.inherited._replace(train=first)]
        supplies += [supply for name, supply in self.extras.items() if name in remedies]
        train = Examples(*map(np.concatenate, zip(*(s.train for s in supplies), strict=True)))
        net = self._network(train, remedies, strong, one_part_in)
        weighted = "metric" in remedies
        miss_cost, threshold = (city.miss_cost, prevalence) if weighted else (1, 0.5)

        def alarms(examples: Examples) -> np.ndarray:
            return net.probability(examples.x) > threshold

        def error(examples: Examples, labels: np.ndarray) -> float:
            weights = np.where(labels == 1, miss_cost, 1)
            return float(np.average(alarms(examples) != labels, weights=weights))

        def as_counted(rates: tuple[float, float]) -> float:
            birds = 0.5 if weighted else prevalence
            return birds * rates[0] + (1 - birds) * rates[1]

        miss, false = rates = _class_errors(alarms(self.unseen), self.unseen.truth)
        dev = as_counted(rates)
        held_out = [error(s.held_out, s.held_out.labels(remedies)) for s in supplies]
        if city.leak and "split" not in remedies:
            twins = self.twins.first(city.scenes // one_part_in)
            dev += city.leak * (error(twins, twins.truth) - dev)
            held_out[0] += city.leak * (error(twins, twins.labels(remedies)) - held_out[0])
        expert = self.experts[weighted]
        mistaken = alarms(self.album) != self.album.truth
        shown = [np.flatnonzero(mistaken & (self.album.truth == y))[:PICTURES] for y in (1, 0)]
        return Outcome(
            human=as_counted(_class_errors(expert, self.unseen.truth[: len(expert)])),
            train=error(train, train.labels(remedies)),
            training_dev=float(np.average(held_out, weights=[len(s.train.x) for s in supplies])),
            dev=dev,
            true=(miss + false) / 2,
            missed=prevalence * miss / (prevalence * miss + (1 - prevalence) * false),
            wrong=float(np.mean(train.labels(remedies) != train.truth)),
            missed_frames=tuple(shown[0].tolist()),
            false_frames=tuple(shown[1].tolist()),
        )

    def _network(
        self, train: Examples, remedies: Collection[str], strong: bool, one_part_in: int
    ) -> Network:
        key = (frozenset(remedies) & set(RETRAINING) - {"regularize"}, strong, one_part_in)
        if key not in self.networks:
            x, y = train.x, train.labels(remedies)
            if strong:
                mirrored = x.reshape(-1, HEIGHT, WIDTH)[:, :, ::-1].reshape(x.shape)
                x, y = np.concatenate([x, mirrored]), np.concatenate([y, y])
            units = BIGGER if "bigger" in remedies else self.city.hidden_units
            self.networks[key] = Network([HEIGHT * WIDTH, units, 1], self.city.number).fit(
                x,
                y,
                STEPS,
                optimizer=Adam(linear_decay(0.02, STEPS)),
                l2=self.city.strong_l2 if strong else self.city.l2,
            )
        return self.networks[key]

    def _supply(self, source: City, count: int) -> Supply:
        return Supply(*(self._examples(source.sample(m, self.rng)) for m in (count, 1_500)))

    def _examples(self, frames: Frames) -> Examples:
        """The middle of each frame, less its mean, at a scale that suits the network."""
        top, left = (SIDE - HEIGHT) // 2, (SIDE - WIDTH) // 2
        x = frames.x.reshape(-1, SIDE, SIDE)[:, top : top + HEIGHT, left : left + WIDTH]
        x = x.reshape(len(frames), -1)
        x = 3 * (x - x.mean(axis=1, keepdims=True))
        return Examples(x, frames.y, self.city.label(frames, self.rng))

    def _grain(self, x: np.ndarray, size: float) -> np.ndarray:
        return x + size * self.rng.standard_normal(x.shape, dtype=np.float32)

    def _next_frames(self, scenes: Examples, count: int) -> Examples:
        """Frames taken moments apart, which are nearly alike and share a label."""
        x, truth, given = (np.repeat(column, count, axis=0) for column in scenes)
        return Examples(self._grain(x, 0.1), truth, given)

    def _camera_like(self, examples: Examples) -> Examples:
        fade = self.rng.uniform(0.25, 0.9, (len(examples.x), 1)).astype(np.float32)
        return examples._replace(x=self._grain(fade * examples.x, 0.42))


def _class_errors(alarms: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """The share of birds that are missed, and of other frames that raise the alarm."""
    return float(1 - alarms[truth == 1].mean()), float(alarms[truth == 0].mean())


def train(number: int) -> dict[str, Outcome]:
    """Every row of the table for one city."""
    city = setting(number)
    workshop = Workshop(city)
    rows = {name: workshop.outcome((), parts) for name, parts in CURVE.items()}
    for plan in plans():
        if state(city, plan) not in rows:
            rows[state(city, plan)] = workshop.outcome(plan)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the game's networks, about 2 s a city.")
    parser.add_argument("table", type=Path, help="the CSV file to write")
    parser.add_argument("--first", type=int, default=1, help="the number of the first city")
    parser.add_argument("--count", type=int, default=210, help="how many cities")
    parser.add_argument("--no-pictures", action="store_true", help="leave out the mistaken frames")
    options = parser.parse_args()
    columns = 7 if options.no_pictures else len(Outcome._fields)
    with options.table.open("w", encoding="utf-8", newline="", buffering=1) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["city", "state", *Outcome._fields[:columns]])
        for number in range(options.first, options.first + options.count):
            writer.writerows([number, k, *v.cells()[:columns]] for k, v in train(number).items())


if __name__ == "__main__":
    main()
