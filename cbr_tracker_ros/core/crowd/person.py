"""Whom a track shows: their gallery, and their key and name in the case base."""

from dataclasses import replace

from cbr_tracker_ros.core.casebase.cases import CaseBase
from cbr_tracker_ros.core.casebase.link import CaseLink, DoubtfulView
from cbr_tracker_ros.core.casebase.names import new_key
from cbr_tracker_ros.core.features.view import View
from cbr_tracker_ros.core.identity.faces import Face, pooled
from cbr_tracker_ros.core.identity.gallery import KEY_QUALITY, Recognition, retained
from cbr_tracker_ros.core.identity.verifier import CERTAIN, log_prior, log_ratio
from cbr_tracker_ros.core.result import TargetKind

# Seconds for which a look waits before it becomes a case. A fade to somebody else shows itself within that time.
_PROBATION = 1.0
_FIT_RATE, _CLOSEST_FIT = 0.3, 1.05  # see `expected_quality`
_UNSENT = 6  # looks that wait for a key
_EVEN = 0.5  # a likelier stranger gets a key; should it prove a second one, the manager merges it


class Person:
    """The gallery holds the cases of this run, and the case base's once the person has been recognised.

    gallery:   the cases, pooled; None before the first look.
    estimate:  the same with the looks that are on probation.
    certainty: the chance that `key` is right.
    own_link:  has the cases to follow them by: the shipped ones, and their own.
    """

    def __init__(self, link: CaseLink, track: str) -> None:
        self.key = self.name = ""
        self.certainty = 0.0
        self.gallery: Face | None = None
        self.estimate: Face | None = None
        #: The best look of the last few seconds, with its picture.
        self.portrait: View | None = None
        self._link, self._track = link, track
        self.own_link = CaseLink(link.cases.shipped)
        self._cases: list[Face] = []
        self._stored: list[Face] = []
        self._waiting: list[tuple[float, View]] = []
        self._unsent: list[View] = []
        self._searched: CaseBase | None = None
        self._fit = 0.0

    @property
    def expected_quality(self) -> float:
        """The gallery's, or more if the latest looks have fitted it better. That keeps out lookalikes in one room."""
        return max(self.gallery.quality, min(self._fit, _CLOSEST_FIT)) if self.gallery else 0.0

    def see(self, look: View, now: float) -> None:
        """Take a look with its `face`. One that fits the gallery vouches for the earlier ones."""
        assert look.face is not None
        if self.gallery is None:
            self._retain([look])
            self._fit = look.face.quality
        elif self._fits(look.face, self.gallery):
            ripe = [view for seen, view in self._waiting if now - seen >= _PROBATION]
            self._waiting = [*self._waiting[len(ripe) :], (now, look)]
            self._retain(ripe)
        else:
            self.doubt()
            return
        self.portrait = max([view for _, view in self._waiting] or [look], key=lambda view: _face(view).quality)

    def doubt(self) -> None:
        """The looks on probation may show the start of somebody else."""
        self._waiting = []
        self._retain([])

    def leave(self) -> None:
        """The face has gone without turning into another, so its looks stand. No picture is kept."""
        waiting, self._waiting = self._waiting, []
        self._retain([view for _, view in waiting])
        self._unsent, self.portrait = [], None
        self._searched, self.own_link.cases = None, self._link.cases.shipped

    def absorb(self, other: "Person") -> None:
        """Take over what a second track of this person has learned."""
        if not self.key:
            self.key, self.name, self.certainty = other.key, other.name, other.certainty
        self._cases += other._cases
        self._waiting = sorted(self._waiting + other._waiting, key=lambda waiting: waiting[0])
        self._retain([])

    def recognise(self) -> None:
        """Search the case base, if it or the gallery has changed. A stranger who was seen well gets a new key."""
        cases = self._link.cases
        if self.estimate is None or cases is self._searched:
            return
        self._searched = cases
        looks = self._cases + self._looks()
        face = pooled(looks)
        found = cases.galleries.retrieve(face)
        if self._stored and log_ratio(face, self._stored[0]) + log_prior(len(cases.galleries.persons)) < 0:
            self._withdraw_key()
        if found and (found.person == self.key or _suffices(found, face, len(looks))):
            self.key, self.name, self.certainty, self._stored = found.person, found.name, found.chance, [found.face]
            self._pool()
        elif not self.key and cases.learns_strangers and (not found or found.chance < _EVEN):
            self._make_key(cases)
        elif self.key and self.key not in cases.galleries.persons:  # not learned yet, or no longer to be known
            self.name = ""
            if not cases.learns_strangers:
                self.key, self.certainty = "", 0.0
        self.own_link.cases = cases.for_person(self.key) if self.key else cases.shipped
        while self.key and self._unsent:
            self._link.note_doubt(self.report(self._unsent.pop(0)))

    def may_be(self, key: str) -> bool:
        """Where either has no embedding, they cannot be told apart."""
        galleries = self._link.cases.galleries
        if self.key == key or self.estimate is None:
            return True
        if key not in galleries.persons:
            return not self.key
        row = galleries.persons.index(key)
        return log_ratio(self.estimate, Face(galleries.embeddings[row], galleries.qualities.item(row))) > 0

    def report(self, look: View) -> DoubtfulView:
        return DoubtfulView(look, TargetKind.FACE, self._track, verified=True, person=self.key)

    def _withdraw_key(self) -> None:
        """Later looks have made a stranger likelier than the person who was recognised."""
        self.key, self.name, self.certainty, self._stored = "", "", 0.0, []
        self._pool()

    def _make_key(self, cases: CaseBase) -> None:
        """From two clear looks that agree and are nobody's. They become its first cases, so they are known again."""
        looks = self._unsent + [view for _, view in self._waiting]
        if len(clear := [view for view in looks if _face(view).quality >= KEY_QUALITY]) > 1:
            found = cases.galleries.retrieve(pooled(list(map(_face, clear))))
            if (stranger := 1 - found.chance if found else 1.0) > _EVEN:
                self.key, self.certainty, self._unsent = new_key(), stranger, clear

    def _fits(self, face: Face, gallery: Face) -> bool:
        self._fit += _FIT_RATE * (float(face.embedding @ gallery.embedding) / face.quality - self._fit)
        return log_ratio(face, gallery) > 0

    def _retain(self, looks: list[View]) -> None:
        cases = self._cases + [replace(_face(look), picture=None) for look in looks]
        self._cases = [cases[index] for index in retained(cases)]
        self._unsent = (self._unsent + looks)[-_UNSENT:]
        self._pool()
        self._searched = None
        self.recognise()

    def _pool(self) -> None:
        if known := self._cases + self._stored:
            self.gallery, self.estimate = pooled(known), pooled(known + self._looks())

    def _looks(self) -> list[Face]:
        return [_face(view) for _, view in self._waiting]


def _suffices(found: Recognition, face: Face, looks: int) -> bool:
    """Blurred faces resemble each other. So a stranger is known again only from a face clear enough for a new key.

    A name is wanted from afar too, and takes a second look there.
    """
    return found.chance >= CERTAIN and (face.quality >= KEY_QUALITY or (bool(found.name) and looks > 1))


def _face(look: View) -> Face:
    assert look.face is not None
    return look.face
