"""Seeded scenes with several people. Each person is a few portraits; a return shows the next of them."""

import math
from collections.abc import Sequence

import numpy as np

from cbr_tracker_ros.core.scenes.portraits import Portrait
from cbr_tracker_ros.core.scenes.scene import Mark, Scene, Visit

Person = Sequence[Portrait]
_OFFSTAGE = 0.15


def crossing(people: Sequence[Person], seed: int = 0) -> Scene:
    """Everybody walks to the other side of the room and back, so that each passes each of the others twice."""
    random, visits = np.random.default_rng(seed), []
    for number, x in enumerate(random.permutation(np.linspace(0.12, 0.88, len(people)))):
        height, y = random.uniform(0.13, 0.19), random.uniform(0.44, 0.54)
        there, back = random.uniform(3.2, 4.2), random.uniform(7.5, 8.5)
        stops = [(0, x), (1, x), (there, 1 - x), (there + 1, 1 - x), (back, x), (9.5, x)]
        visits.append(Visit(number, people[number][0], [Mark(t, at, y, height) for t, at in stops]))
    return Scene(visits, 9.5, seed=seed)


def comings_and_goings(people: Sequence[Person], seed: int = 0, size: tuple[int, int] = (640, 480)) -> Scene:
    """People walk in, stay a little and walk out, about two at a time. Later all return, in another order."""
    random, visits = np.random.default_rng(seed), []
    order = [*range(len(people)), *random.permutation(len(people))]
    for turn, number in enumerate(order):
        returning = turn >= len(people)
        start = 2.0 * turn + 4.0 * returning
        way_in, way_out = random.choice([-_OFFSTAGE, 1 + _OFFSTAGE], 2)
        x, y, height = 0.3 + 0.4 * (turn % 2), random.uniform(0.35, 0.6), random.uniform(0.12, 0.24)
        stops = [(0, way_in), (1.5, x), (2.5, x), (4, way_out)]
        portrait = people[number][returning % len(people[number])]
        visits.append(Visit(int(number), portrait, [Mark(start + t, at, y, height) for t, at in stops]))
    return Scene(visits, visits[-1].marks[-1].seconds, size, seed=seed)


def taking_turns(
    people: Sequence[Person], order: Sequence[int], seed: int = 0, stay: float = 2.0, size: tuple[int, int] = (640, 480)
) -> Scene:
    """One seat, taken by each of `order` for `stay` seconds, and empty for a third of a second in between."""
    random, visits = np.random.default_rng(seed), []
    for turn, number in enumerate(order):
        start, portrait = turn * (stay + 1 / 3), people[number][order[:turn].count(number) % len(people[number])]
        marks = [Mark(start + t, *random.normal((0.5, 0.5, 0.25), 0.01)) for t in np.linspace(0, stay, 4)]
        visits.append(Visit(number, portrait, marks))
    return Scene(visits, visits[-1].marks[-1].seconds, size, seed=seed)


def audience(people: Sequence[Person], seconds: float, size: tuple[int, int] = (1280, 720), seed: int = 0) -> Scene:
    """Everybody is in view all the time, in rows, and sways."""
    random, visits = np.random.default_rng(seed), []
    rows = max(1, math.ceil(math.sqrt(len(people) / 2)))
    columns = math.ceil(len(people) / rows)
    for number, person in enumerate(people):
        place = np.array([(number % columns + 0.5) / columns, (number // columns + 0.45) / rows, min(0.2, 0.45 / rows)])
        sway = (0.06 / columns, 0.04 / rows, 0.01 / rows)
        marks = [Mark(t, *random.normal(place, sway)) for t in np.arange(0, seconds + 0.7, 0.7)]
        visits.append(Visit(number, person[0], marks))
    return Scene(visits, seconds, size, seed=seed)
