"""Case updating for faces: each person keeps a few cases that cover their poses and light, under one key."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from cbr_tracker_ros.core.casebase import names
from cbr_tracker_ros.core.casebase.contents import Cluster, Contents, Person, face_of, is_sound, picture
from cbr_tracker_ros.core.casebase.link import DoubtfulView
from cbr_tracker_ros.core.casebase.photographs import CERTAIN_ODDS, SOUND_QUALITY, are_two_people, photograph_odds
from cbr_tracker_ros.core.features.view import View
from cbr_tracker_ros.core.frame import Floats
from cbr_tracker_ros.core.identity.embedder import EMBEDDING_SIZE, EMBEDDING_VERSION
from cbr_tracker_ros.core.identity.faces import Face, pooled
from cbr_tracker_ros.core.identity.gallery import MOST_CASES, Galleries, retained
from cbr_tracker_ros.core.identity.verifier import log_prior, log_ratio, log_ratios
from cbr_tracker_ros.core.result import TargetKind

#: A look that is this like one of the person's cases is covered by it, and adds nothing.
SAME_LOOK = 0.9


def learn(contents: Contents, pending: Sequence[DoubtfulView], now: float, *, strangers: bool) -> Contents:
    """Update the case base from screened looks that have a person key."""
    if not pending:
        return contents
    looks: dict[str, list[View]] = defaultdict(list)
    for doubtful in pending:
        looks[doubtful.person].append(doubtful.view)
    register = Register(contents, now)
    for key, views in looks.items():
        key = register.present_key(key)
        if strangers or register.name_of(key):
            register.learn(key, views)
    return register.contents()


class Register:
    """A draft of changes to people. `changed` gathers the keys that they touch; a `ValueError` changes nothing."""

    def __init__(self, contents: Contents, now: float) -> None:
        self.changed: set[str] = set()
        self._before, self._now, self._next_id = contents, now, contents.next_id
        self._people, self._clusters = dict(contents.people), contents.by_person()
        known = Galleries.of(contents.faces(), {})
        self._rows = {key: row for row, key in enumerate(known.persons)}
        self._keys, self._embeddings, self._qualities = list(known.persons), known.embeddings, known.qualities

    def contents(self) -> Contents:
        before = self._before
        clusters = [cluster for cluster in before.clusters.values() if cluster.shipped]
        clusters += [cluster for own in self._clusters.values() for cluster in own]
        utility = {**dict.fromkeys(range(before.next_id, self._next_id), before.lowest_utility), **before.utility}
        return Contents.of(clusters, utility, self._next_id, self._people)

    def present_key(self, key: str) -> str:
        """That of the person into whom `key` was merged, if it was."""
        return key if key in self._people else next((k for k, each in self._people.items() if key in each.aliases), key)

    def name_of(self, key: str) -> str:
        return self._people[key].name if key in self._people else ""

    def learn(self, key: str, views: Sequence[View]) -> None:
        """Retain what a tracker saw of one person, and merge the keys that then prove to be theirs."""
        faces = {view: view.face for view in views if view.face and view.face.quality >= SOUND_QUALITY}
        if not faces:
            return
        person = face_of(self._clusters.get(key, [])) or pooled(list(faces.values()))
        own = [view for view, face in faces.items() if log_ratio(face, person) > 0]
        if not own:
            return
        self._retain(key, sorted(own, key=lambda view: -faces[view].quality))
        self._people[key] = self._people[key]._replace(seen=self._now)
        for other in self._same_as(face_of(self._clusters[key]) or person):
            if other != key and other in self._people and not (self.name_of(key) and self.name_of(other)):
                key, gone = sorted((key, other), key=self._precedence)
                self._absorb(key, gone)

    def enrol(self, name: str, view: View, key: str = "") -> str:
        """Give the name to the face in `view`, and return that person's key. `key` is a tracker's key for the face."""
        name, view, key = names.checked_name(name), view.packed(), self.present_key(key)
        if view.face is None or not is_sound(view) or view.face.quality < SOUND_QUALITY:
            raise ValueError("the face is too small, blurred or hidden to be recognised by")
        holder = self._holder_of(name)
        alike = [key] * (key in self._people) + self._same_as(view.face)
        identified = [] if key else self._certain(photograph_odds(view.face, self._embeddings))
        if (owner := next(filter(self.name_of, alike + identified), holder)) != holder:
            raise ValueError(f"the face belongs to another name, {self.name_of(owner)!r}")
        if holder and are_two_people(view.face, face_of(self._clusters[holder])):
            raise ValueError(f"the face is unlike that of {name!r}; enrol it under another name, and merge if need be")
        kept = holder or next(iter(alike), key or names.new_key())
        self._retain(kept, [view], enrolled=True)
        self._people[kept] = self._people[kept]._replace(name=name, seen=self._now)
        for other in dict.fromkeys(alike):
            if other != kept and not self.name_of(other):
                self._absorb(kept, other)
        return kept

    def rename(self, who: str, name: str) -> str:
        """`who` is a key or a name. An empty `name` takes the name away."""
        key, name = names.key_of(self._people, who), name and names.checked_name(name)
        if name and self._holder_of(name) not in ("", key):
            raise ValueError(f"somebody else has the name {name!r}; if they are one person, merge them")
        self._people[key] = self._people[key]._replace(name=name)
        self.changed.add(key)
        return key

    def merge(self, who: str, into: str) -> str:
        """`into` keeps its key, and its name if it has one."""
        gone, kept = names.key_of(self._people, who), names.key_of(self._people, into)
        if gone == kept:
            raise ValueError(f"{who!r} and {into!r} are one person already")
        if self._clusters[gone][0].kind != self._clusters[kept][0].kind:
            raise ValueError("a face and an object cannot be merged")
        self._absorb(kept, gone)
        return kept

    def _holder_of(self, name: str) -> str:
        holder = names.find(self._people, name) or ""
        if holder and self.name_of(holder) != name:
            raise ValueError(f"{name!r} is a person's key, and so cannot be a name")
        return holder

    def _same_as(self, face: Face) -> list[str]:
        return self._certain(log_ratios(face, self._embeddings, self._qualities) + log_prior(len(self._rows)))

    def _certain(self, odds: Floats) -> list[str]:
        """Best first. Each is weighed against a stranger alone: two keys of one person must not share the chance."""
        rows = sorted(np.flatnonzero(odds >= CERTAIN_ODDS), key=lambda row: -odds[row])
        return [self._keys[row] for row in rows if self._keys[row] in self._rows]

    def _precedence(self, key: str) -> tuple[bool, int]:
        """The key that lasts has a name, or else is the older."""
        return not self.name_of(key), min(cluster.id for cluster in self._clusters[key])

    def _absorb(self, kept: str, gone: str) -> None:
        other = self._people.pop(gone)
        self._people[kept] = self._people[kept].absorbing(other, gone)._replace(name=self.name_of(kept) or other.name)
        self._clusters[kept] += [replace(cluster, person=kept) for cluster in self._clusters.pop(gone)]
        self._rows.pop(gone, None)
        self.changed.add(gone)
        self._retain(kept, [])

    def _retain(self, key: str, views: Iterable[View], *, enrolled: bool = False) -> None:
        """Keep the best `MOST_CASES` of the old and the new. The first case stays, so that a key cannot drift away."""
        own = self._clusters.setdefault(key, [])
        self._people.setdefault(key, Person())
        current = [cluster for cluster in own if cluster.embedding_version == EMBEDDING_VERSION]
        faces = {view: view.face for cluster in current for view in cluster.cases.values() if view.face}
        old = set(faces)
        for view in views:
            if view.face and not _adds_nothing(view, view.face, faces, enrolled):
                faces[view] = view.face
        fixed = [view for index, view in enumerate(faces) if not index or (enrolled and view not in old)]
        free = [view for view in faces if view not in fixed]
        kept = fixed + [free[index] for index in retained([faces[view] for view in free], MOST_CASES - len(fixed))]

        new = dict(enumerate((view for view in kept if view not in old), self._next_id))
        if new and not current:
            own.append(Cluster(self._next_id, TargetKind.FACE, key, new))
        elif new:
            own[own.index(current[0])] = replace(current[0], cases={**current[0].cases, **new})
        self._next_id += len(new)
        dropped = set(map(picture, old.difference(kept)))
        own[:] = [rest for cluster in own if (rest := cluster.without(dropped)).cases]
        self.changed.add(key)
        if face := face_of(own):
            self._index(key, face)

    def _index(self, key: str, face: Face) -> None:
        if key not in self._rows:
            self._rows[key] = len(self._keys)
            self._keys.append(key)
            self._embeddings = np.concatenate([self._embeddings, np.zeros((1, EMBEDDING_SIZE), np.float32)])
            self._qualities = np.append(self._qualities, np.float32(0))
        self._embeddings[self._rows[key]], self._qualities[self._rows[key]] = face.embedding, face.quality


def _adds_nothing(view: View, face: Face, cases: dict[View, Face], enrolled: bool) -> bool:
    """A picture that the user gave is kept unless it is there already."""
    return any(
        picture(view) == picture(case) or (not enrolled and face.embedding @ known.embedding >= SAME_LOOK)
        for case, known in cases.items()
    )
