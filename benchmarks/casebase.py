"""Time and memory of maintenance, the store, enrolment and identification; with --kills, the store under SIGKILL."""

import argparse
import multiprocessing
import random
import resource
import tempfile
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.common import print_table
from cbr_tracker_ros.cli.viewer import write_page
from cbr_tracker_ros.core.casebase.contents import FIRST_LEARNED_ID, MAX_POOL, Cluster, Contents, Person
from cbr_tracker_ros.core.casebase.link import DoubtfulView, Experience
from cbr_tracker_ros.core.casebase.manager import Manager, ManagerSettings
from cbr_tracker_ros.core.casebase.photographs import faces_in, identify, only_face_in
from cbr_tracker_ros.core.casebase.store import Store, write_export
from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.core.features.descriptor import cut_patch
from cbr_tracker_ros.core.features.matching import unit
from cbr_tracker_ros.core.features.view import DESCRIPTOR_SIZE, View
from cbr_tracker_ros.core.frame import Floats, Frame
from cbr_tracker_ros.core.identity.embedder import EMBEDDING_SIZE, create_embedder
from cbr_tracker_ros.core.identity.faces import Face
from cbr_tracker_ros.core.result import TargetKind
from cbr_tracker_ros.core.scenes.portraits import grace_hopper

#: Cases and pending views. The usual size is 750 and 2,000.
SIZES = ((164, 2000), (750, 2000), (10_000, 2000), (7500, 20_000))
#: Named people, and the cases of each.
PEOPLE = ((10, 12), (500, 12), (5000, 1), (5000, 3))
_CASES_PER_PERSON = 20
_VIEWS_PER_PERSON = 200


class People:
    """Made-up views. Every patch shows a face, and no view is so like the last as to skip the detector."""

    def __init__(self, seed: int) -> None:
        portrait = grace_hopper()
        self._patch = cut_patch(portrait.picture[..., :3].copy(), portrait.face)
        self._random = np.random.default_rng(seed)

    def views(self, count: int, poses: int) -> list[View]:
        """Of one new person."""
        looks = self._near(np.zeros((poses, DESCRIPTOR_SIZE), np.float32))
        descriptors = self._near(looks[np.arange(count) % poses])
        patches = self._patch ^ self._random.integers(0, 4, (count, *self._patch.shape), np.uint8)
        return list(map(View, descriptors, patches))

    def case_base(self, size: int) -> Contents:
        """The shipped cases, and clusters with full pools up to `size` cases."""
        clusters = list(Contents.initial().clusters.values())
        ids = range(FIRST_LEARNED_ID, FIRST_LEARNED_ID + size - len(clusters))
        for start in range(0, len(ids), _CASES_PER_PERSON):
            own = ids[start : start + _CASES_PER_PERSON]
            views = self.views(len(own) + MAX_POOL, len(own))
            cases = dict(zip(own, views, strict=False))
            clusters.append(Cluster(own[0], TargetKind.FACE, f"p{start}", cases, tuple(views[len(own) :])))
        return Contents.of(clusters, {}, max(ids.stop, FIRST_LEARNED_ID))

    def visit(self, manager: Manager, count: int, kind: TargetKind) -> None:
        """Hand the manager one track of a new person in four poses."""
        track, experience = str(self._random.random()), Experience()
        experience.views.extend(DoubtfulView(view, kind, track, True) for view in self.views(count, 4))
        manager.absorb(experience)

    def _near(self, centres: Floats) -> Floats:
        moved = centres + self._random.normal(0, 0.5 / DESCRIPTOR_SIZE**0.5, centres.shape)
        return np.asarray(moved / np.linalg.norm(moved, axis=1, keepdims=True), np.float32)


def milliseconds(job: Callable[[], object], repeats: int = 1) -> float:
    start = time.perf_counter()
    for _ in range(repeats):
        job()
    return (time.perf_counter() - start) * 1000 / repeats


def measure(cases: int, views: int) -> dict[str, str]:
    """One column of the table. It needs a process of its own, for the sake of the memory figure."""
    people, detector = People(0), create_detector()
    query = people.views(1, 1)[0]
    detector.detect(np.zeros((64, 64), np.uint8))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        store = folder / "cases.db"
        write_export(store, people.case_base(cases))
        times = {"open": milliseconds(lambda: Manager(path=store))}
        manager = Manager(ManagerSettings(max_cases=0, max_pending=views), store, detector)
        snapshot = manager.snapshot(TargetKind.FACE)
        times["retrieve"] = milliseconds(lambda: snapshot.retrieve(query), 500)
        times["snapshot"] = milliseconds(lambda: manager.snapshot(TargetKind.FACE))
        times["check for work"] = milliseconds(manager.maintain_if_due, 20)
        for _ in range(views // _VIEWS_PER_PERSON):
            people.visit(manager, _VIEWS_PER_PERSON, TargetKind.FACE)
        times[f"update, with {detector.name}"] = milliseconds(manager.update)
        added = manager.status().cases - cases
        sizes = {"peak memory (MB)": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000}
        sizes["file (MB)"] = store.stat().st_size / 1e6
        times["show"] = milliseconds(lambda: write_page(folder / "page.html", manager.contents, store))
        times["export"] = milliseconds(lambda: manager.export_to(folder / "export.db"))
        times["import"] = milliseconds(lambda: Manager(path=folder / "other.db").import_from(folder / "export.db"))
        times["forget"] = milliseconds(lambda: manager.forget(person=manager.contents.learned[0].person))
        manager.settings = ManagerSettings(max_cases=cases * 3 // 4)
        times["prune"] = milliseconds(manager.prune)
    column = {f"{job} (ms)": f"{value:,.{3 if value < 1 else 0}f}" for job, value in times.items()}
    return column | {name: f"{value:.0f}" for name, value in sizes.items()} | {"cases added": str(added)}


def crowded_store(path: Path, people: int, cases: int) -> None:
    """Named people with made-up embeddings, and with pictures of the real size."""
    model, made_up = only_face_in(_photograph(512)).packed(), People(0)
    chance, clusters = np.random.default_rng(0), list(Contents.initial().clusters.values())
    ids = range(FIRST_LEARNED_ID, FIRST_LEARNED_ID + people * cases)
    for first in ids[::cases]:
        embeddings = (chance.normal(size=EMBEDDING_SIZE) + chance.normal(0, 0.6, (cases, EMBEDDING_SIZE))).astype("f")
        views = (
            replace(view, face=Face(unit(embedding), 0.85), jpeg=model.jpeg)
            for view, embedding in zip(made_up.views(cases, cases), embeddings, strict=True)
        )
        clusters.append(Cluster(first, TargetKind.FACE, f"p{first}", dict(enumerate(views, first))))
    names = {f"p{first}": Person(f"name {first}", time.time()) for first in ids[::cases]}
    write_export(path, Contents.of(clusters, {}, ids.stop, names))


def measure_people(people: int, cases: int) -> list[object]:
    """One row of the table. The manager's start runs from opening the file to having the first snapshot."""
    view = only_face_in(_photograph(512))
    with tempfile.TemporaryDirectory() as folder:
        crowded_store(store := Path(folder, "cases.db"), people, cases)
        start = milliseconds(lambda: Manager(path=store).snapshot(TargetKind.FACE))
        manager = Manager(path=store)
        galleries = manager.snapshot(TargetKind.FACE).galleries

        def enrol() -> None:
            with manager.naming() as register:
                register.enrol("Grace", view)

        def learn() -> None:
            manager.absorb(Experience(deque([DoubtfulView(view, TargetKind.FACE, "track", True, "key")])))
            manager.maintain_if_due()

        search = milliseconds(lambda: galleries.retrieve(view.face), 500)
        identification = milliseconds(lambda: identify(galleries, view.face), 500)
        row = [f"{people:,}", cases, start, search, identification, milliseconds(learn), milliseconds(enrol)]
        return [*row, milliseconds(lambda: manager.forget(person="Grace")), store.stat().st_size / 1e6]


def print_people(sizes: Sequence[tuple[int, int]]) -> None:
    header = ["people", "cases each", "start", "search", "identify", "learn", "enrol", "forget", "file (MB)"]
    print_table("People in the store (ms)", header, [measure_people(*size) for size in sizes])
    photographs = [_photograph(side) for side in (128, 640, 2000, 6000)]
    rows = [["{1}x{0}".format(*each.shape), milliseconds(partial(faces_in, each), 3)] for each in photographs]
    print_table("Finding and embedding a photograph's face, to enrol or identify it", ["size", "ms"], rows)


def _photograph(width: int) -> Frame:
    picture = grace_hopper().picture[..., :3]
    return cv2.resize(picture, (width, width * picture.shape[0] // picture.shape[1]))


class Kills(NamedTuple):
    """Kills after which the store opened as before or as after the update, and kills that left a journal."""

    intact: int
    mid_write: int


def survives_kills(path: Path, rounds: int) -> Kills:
    """Kill a process that updates the store without pause, at a random moment of each round."""
    context, chance = multiprocessing.get_context("forkserver"), random.Random(0)
    context.set_forkserver_preload([Manager.__module__])
    intact = mid_write = 0
    for seed in range(rounds):
        receiver, sender = context.Pipe(duplex=False)
        writer = context.Process(target=_update_forever, args=(path, seed, sender))
        writer.start()
        sender.close()
        allowed = receiver.recv()
        time.sleep(chance.uniform(0, 0.04))
        writer.kill()
        writer.join()
        try:
            while True:
                allowed = receiver.recv()
        except EOFError:
            receiver.close()
        mid_write += Path(f"{path}-journal").exists()
        intact += _size(Store(path).read()) in allowed
    return Kills(intact, mid_write)


def _update_forever(path: Path, seed: int, sender: Connection) -> None:
    """Before each update, send the size that was last acknowledged and the size that the update will give."""
    people, manager = People(seed), Manager(path=path)
    while True:
        saved = _size(manager.contents)
        people.visit(manager, 40, TargetKind.OBJECT)
        failing = Experience()
        failing.frames["track"] = 1000
        manager.absorb(failing)
        manager.maintain_if_due()
        sender.send((saved, _size(manager.contents)))
        manager.update()


def _size(contents: Contents) -> tuple[int, int, int]:
    return len(contents), sum(len(cluster.pool) for cluster in contents.learned), contents.next_id


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, metavar="N", help="kill an updating process N times instead")
    parser.add_argument("--quick", action="store_true", help="stop at the usual size")
    arguments = parser.parse_args()
    if arguments.kills:
        with tempfile.TemporaryDirectory() as folder:
            kills = survives_kills(Path(folder, "cases.db"), arguments.kills)
        print(f"{kills.intact} of {arguments.kills} kills left the store intact; {kills.mid_write} hit a write")
        raise SystemExit(kills.intact != arguments.kills)
    sizes, columns = SIZES[:2] if arguments.quick else SIZES, []
    for size in sizes:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            columns.append(process.submit(measure, *size).result())
    header = ["", *(f"{cases:,} cases, {views:,} views" for cases, views in sizes)]
    print_table("The case base", header, [[name, *(column[name] for column in columns)] for name in columns[0]])
    if create_embedder():
        print_people(PEOPLE[:2] if arguments.quick else PEOPLE)


if __name__ == "__main__":
    main()
