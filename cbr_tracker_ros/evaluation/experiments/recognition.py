"""Who is it? From one photograph, and after visits from which the case base has learned."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from tqdm import tqdm

from cbr_tracker_ros.core import TargetKind
from cbr_tracker_ros.core.casebase.manager import Manager
from cbr_tracker_ros.core.casebase.photographs import faces_in, identify, only_face_in
from cbr_tracker_ros.core.casebase.report import entries
from cbr_tracker_ros.core.identity.faces import Face
from cbr_tracker_ros.core.identity.gallery import MOST_CASES
from cbr_tracker_ros.core.video.pictures import read_picture
from cbr_tracker_ros.evaluation.experiments.learning import watch, without_networks
from cbr_tracker_ros.evaluation.report import Claim, Plot, Section, Text, not_measured

_RIGHT, _WRONG, _RIGHT_WHEN_TURNED = 0.85, 0.005, 0.95
_TURNED, _PROFILE = 45, 75  # degrees
_RATE, _FRAMES_OF_EACH_PICTURE = 10, 12
_LEVEL = [(0, pan) for pan in range(0, 91, 15)]
_SWEEP = (0, 30, 60, 90, 60, 30, 0, -30, -60, -90)
# Each visit is a turn of the head, as (tilt, pan).
_VISITS = [
    _LEVEL,
    [(0, -pan) for _, pan in _LEVEL],
    *([(0, 0), *((tilt, pan) for pan in _SWEEP)] for tilt in (30, -30)),
]


class _Probe(NamedTuple):
    owner: str
    faces: list[Face]


def run(data: Path) -> list[Section]:
    return without_networks("Recognition") or [_photographs(data / "photos"), _visits(data / "pointing")]


def _photographs(folder: Path) -> Section:
    title = "Names from one photograph"
    if not folder.is_dir():
        return not_measured(title, folder)
    photos = {person.name: sorted(person.glob("frontal*")) for person in sorted(folder.iterdir()) if person.is_dir()}
    enrolled = {name: photos[name].pop(0) for name in list(photos)[len(photos) // 2 :]}
    probes = _probes(photo for own in photos.values() for photo in own)
    names = _names(_knowing(enrolled), probes)
    right = fmean(probe.owner in found for probe, found in zip(probes, names, strict=True) if probe.owner in enrolled)
    wrong = sum(bool(found - {probe.owner}) for probe, found in zip(probes, names, strict=True))
    method = Text(
        f"{len(enrolled)} of {len(photos)} people are enrolled from one frontal photograph each, and all other frontal"
        " photographs are identified. The enrolled people were left out when the verifier was fitted to photographs."
    )
    claims = [
        Claim(
            f"At least {_RIGHT:.0%} of enrolled people's photographs are named.", f"{right:.1%} are.", right >= _RIGHT
        ),
        Claim(
            f"At most {_WRONG:.1%} of all photographs get a wrong name.",
            f"{wrong} of {len(probes)} do.",
            wrong <= _WRONG * len(probes),
        ),
    ]
    return Section(title, [method, *claims])


def _visits(folder: Path) -> Section:
    title = "Recognition over successive visits"
    if not folder.is_dir():
        return not_measured(title, folder)
    people = sorted(path for path in folder.iterdir() if path.is_dir())
    manager = _knowing({person.name: person / "1_0_0.jpg" for person in people})
    pans = {path: abs(int(path.stem.split("_")[2])) for path in sorted(folder.glob("*/2_*.jpg"))}
    turned = _probes(path for path, pan in pans.items() if pan <= _TURNED)
    profiles = _probes(path for path, pan in pans.items() if pan >= _PROFILE)
    near, side, sizes = [_named(manager, turned)], [_named(manager, profiles)], [1.0]
    for poses in tqdm(_VISITS * 2, "visits", leave=False, disable=None):
        for person in people:
            pictures = (read_picture(person / f"1_{tilt}_{pan}.jpg") for tilt, pan in poses)
            list(watch(manager, (each for each in pictures for _ in range(_FRAMES_OF_EACH_PICTURE)), _RATE))
        near.append(_named(manager, turned))
        side.append(_named(manager, profiles))
        sizes.append(sum(entry.cases for entry in entries(manager.contents)) / len(people))
    most, keys, visits = (
        max(each.cases for each in entries(manager.contents)),
        manager.status().people,
        range(len(near)),
    )
    method = Text(
        f"{len(people)} people are enrolled from one frontal picture of the first series. In each visit the trackers"
        f" watch them turn their head in that series, and the case base is updated; the last {len(_VISITS)} visits"
        " repeat the first. After each, the pictures of the second series are identified."
    )
    claims = [
        Claim(
            f"From one picture, {_RIGHT_WHEN_TURNED:.0%} of faces within {_TURNED}° are named.",
            f"{near[0]:.1%} of {len(turned)} are.",
            near[0] >= _RIGHT_WHEN_TURNED,
        ),
        Claim(
            f"After the visits, profiles (from {_PROFILE}°) are named more often.",
            f"{side[-1]:.1%} of {len(profiles)} are, against {side[0]:.1%} from one picture.",
            side[-1] > side[0],
        ),
        Claim(
            f"Each person has one key and at most {MOST_CASES} cases.",
            f"There are {keys} keys, and the largest has {most} cases.",
            keys == len(people) and most <= MOST_CASES,
        ),
    ]
    named = {f"within {_TURNED}°": (visits, near), "profiles": (visits, side)}
    plots = [
        Plot("Recognition", "visits", "share named rightly", named, (0, 1.05), markers=True),
        Plot("Size", "visits", "cases for each person", {"mean": (visits, sizes)}, (0, MOST_CASES + 1), markers=True),
    ]
    return Section(title, [method, *claims, *plots])


def _knowing(photos: Mapping[str, Path]) -> Manager:
    """Somebody whose photograph is refused stays unknown, and counts as missed."""
    manager = Manager()
    with manager.naming() as register:
        for name, photo in photos.items():
            with suppress(ValueError):
                register.enrol(name, only_face_in(read_picture(photo)))
    return manager


def _probes(photos: Iterable[Path]) -> list[_Probe]:
    return [_Probe(photo.parent.name, [each.face for each in faces_in(read_picture(photo))]) for photo in photos]


def _names(manager: Manager, probes: list[_Probe]) -> list[set[str]]:
    galleries = manager.snapshot(TargetKind.FACE).galleries
    return [{found.name for face in probe.faces if (found := identify(galleries, face))} - {""} for probe in probes]


def _named(manager: Manager, probes: list[_Probe]) -> float:
    return fmean(found == {probe.owner} for probe, found in zip(probes, _names(manager, probes), strict=True))
