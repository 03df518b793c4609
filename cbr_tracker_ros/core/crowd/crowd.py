"""Follows every face in one camera's frames, each under a lasting id."""

import os
import weakref
from collections import deque
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor

from cbr_tracker_ros.core.box import Box, checked_box
from cbr_tracker_ros.core.casebase.link import CaseLink, DoubtfulView
from cbr_tracker_ros.core.crowd.followers import Followers
from cbr_tracker_ros.core.crowd.main_target import MainTarget
from cbr_tracker_ros.core.crowd.pace import Clock, Pace
from cbr_tracker_ros.core.crowd.scan import Scanner
from cbr_tracker_ros.core.crowd.scans import Moment, Scan, Scans
from cbr_tracker_ros.core.crowd.settings import CrowdSettings, ScanSettings
from cbr_tracker_ros.core.crowd.startup import link_to, rehearse
from cbr_tracker_ros.core.crowd.targets import Targets
from cbr_tracker_ros.core.crowd.track import Track
from cbr_tracker_ros.core.crowd.tracks import Tracks
from cbr_tracker_ros.core.detection.base import Detection
from cbr_tracker_ros.core.frame import Frame, checked_frame
from cbr_tracker_ros.core.fusion.anchor import ON_THE_FACE
from cbr_tracker_ros.core.result import TargetKind

_SCANS_AWAITED = 16
_LONGEST_PATIENCE = 0.8  # seconds between scans for a lone target that has long been missing


class Crowd:
    """Call `track` on each frame. To scan on another thread, call `update`, and `offer` a scan when `wants_detection`.

    The first argument is settings, or the path of a case base whose people are to be recognised; it is only read.
    With an `executor`, the identity network runs there and no frame waits for it. One thread at a time may use a crowd.
    """

    def __init__(
        self,
        settings: CrowdSettings | str | os.PathLike[str] | None = None,
        link: CaseLink | None = None,
        *,
        scanning: ScanSettings | None = None,
        executor: Executor | None = None,
    ) -> None:
        settings, path = (settings, None) if isinstance(settings, CrowdSettings) else (CrowdSettings(), settings)
        kind = TargetKind(settings.target)
        self._followers = followers = Followers(settings.tracker, kind, link or link_to(path, kind))
        self._tracks, self._scans = Tracks(followers, settings), Scans(followers.embedder, executor)
        self._scanner = followers.detector and Scanner(followers.detector, scanning or ScanSettings())
        self._clock = Clock()
        self._shape: tuple[int, ...] = (0, 0)
        self.reset()

    @property
    def settings(self) -> CrowdSettings:
        """Assign it to change the live ones."""
        return self._tracks.settings

    @settings.setter
    def settings(self, settings: CrowdSettings) -> None:
        self._tracks.settings = settings

    @property
    def main(self) -> Track | None:
        return self._main.track

    def track(self, frame: Frame, seconds: float) -> Targets:
        """Follow everybody into the next frame, and scan it if need be. `seconds` is its time on any clock."""
        self._advance(frame := checked_frame(frame), seconds)
        if self._scanner and self._pace.due:
            self.offer(frame, self._scanner(frame))
        return self._targets()

    def update(self, frame: Frame, seconds: float) -> Targets:
        """As `track`, but it leaves scanning to the caller."""
        self._advance(checked_frame(frame), seconds)
        return self._targets()

    def _advance(self, frame: Frame, seconds: float) -> None:
        self._clock.advance(seconds)
        now, tracks = self._clock.now, self._tracks
        self._fit(frame)
        sudden = bool(self._scanner) and self._pace.watch(frame)
        for track in tracks.all:
            track.update(frame, now, sudden=sudden)
        self._check(frame)
        self._associate()
        tracks.resolve_overlaps()
        tracks.review(self._main.track, now)
        self._plan_scan(frame)

    def wants_detection(self) -> bool:
        """Whether the frame last given to `update` should be scanned for faces."""
        return self._pace.due

    def offer(self, frame: Frame, detections: Sequence[Detection]) -> None:
        """Take the faces found in `frame`, which may be some frames old. They count from the next `update`."""
        frame = checked_frame(frame)
        self._pace.note_answer()
        self._shape = self._shape if self._tracks.all else frame.shape[:2]
        if self._scanner and frame.shape[:2] == self._shape:
            image, now = Box.of_frame(frame), self._tracks.moment(self._clock.now)
            faces = [face for face in detections if min(face.box[2:]) >= 1 and face.box.share_inside(image) > 0.1]
            faces = [self._followers.with_landmarks(frame, face) for face in faces]
            moment = next((moment for asked, moment in self._awaited if asked() is frame), now)
            self._submit(frame, moment, faces, self._tracks.questioned(faces, moment))
            self._associate()

    def follow(self, frame: Frame, box: Iterable[float], *, alone: bool = False) -> int:
        """Make what `box` holds the main target, even while it is lost, and return its id.

        A face that is already followed keeps its id. An earlier box ends here, unless it has proved to be a face.
        With `alone`, nobody else is followed or learned.
        """
        frame, tracks, main = checked_frame(frame), self._tracks, self._main.track
        box = checked_box(box, frame)
        self._fit(frame)
        if main is not None and not main.sightings:
            tracks.all.remove(main)
        there = [track for track in tracks.holders(box, tracks.moment(self._clock.now)) if track.tracking]
        track = there[0] if there else tracks.add(self._clock.now)
        tracks.all, tracks.closed = [track] if alone else tracks.all, alone
        track.start(frame, box)
        tracks.confirm(track)
        self._main.choose(track)
        if self._scanner:
            track.look(frame)
            self._check(frame)
            self._associate()
        return track.id

    def select(self, target_id: int) -> None:
        """Make that target the main one, even while it is lost. For faces, 0 returns to the automatic choice."""
        if target_id or self._scanner:
            self._main.choose(self._tracks.by_id(target_id) if target_id else None)

    def view_of(self, target_id: int) -> DoubtfulView:
        """The best recent look at that target's face, for enrolment."""
        track = self._tracks.by_id(target_id)
        if not track.tracking or track.person.portrait is None:
            raise ValueError(f"the identity network has no look at the face of target {target_id} at present")
        return track.person.report(track.person.portrait)

    def forget(self, person: str) -> None:
        """Drop the id and the gallery of everybody who may be the case base's `person`, or cannot be told from them."""
        self._tracks.all = [track for track in self._tracks.all if not track.person.may_be(person)]
        self._tracks.closed &= bool(self._tracks.all)
        self._scans.clear()

    def reset(self) -> None:
        """Forget everybody. Ids are not used again."""
        self._tracks.all, self._tracks.closed = [], False
        self._main, self._pace = MainTarget(), Pace()
        self._awaited: deque[tuple[weakref.ref[Frame], Moment]] = deque(maxlen=_SCANS_AWAITED)
        self._scans.clear()

    def warm_up(self) -> None:
        """Compile and load what tracking, a loss and a return need, so that no frame waits for it."""
        rehearse(Crowd(self.settings, CaseLink(self._followers.link.cases)))

    def _fit(self, frame: Frame) -> None:
        """Carry the tracks over a change of resolution."""
        (height, width), self._shape = self._shape, frame.shape[:2]
        if (height, width) != self._shape:
            self._scans.clear()
            for track in self._tracks.all:
                track.rescale(frame.shape[1] / width, frame.shape[0] / height)

    def _scan_interval(self) -> float | None:
        """A target that is followed alone needs scans only while it is missing, and if it could be recognised."""
        if not self._tracks.closed:
            return self.settings.scan_interval if self._scanner else None
        (alone,) = self._tracks.all
        if alone.tracking or not self._followers.embedder:
            return None
        return max(self.settings.scan_interval, min(alone.absence / 3, _LONGEST_PATIENCE))

    def _plan_scan(self, frame: Frame) -> None:
        now, tracks, interval, self._pace.due = self._clock.now, self._tracks, self._scan_interval(), False
        if interval is not None and len(self._scans) < _SCANS_AWAITED:
            awaited = any(track.following and not (track.id and track.tracking) for track in tracks.all)
            self._pace.consider(now, interval, awaited=awaited)
        if self._pace.due:
            self._awaited.appendleft((weakref.ref(frame), tracks.moment(now)))

    def _check(self, frame: Frame) -> None:
        """A track that wants its identity checked sends its own face to association, like a scan's."""
        faces: list[Detection] = []
        for track in self._tracks.all:
            if (
                track.face
                and track.wants_check
                and not any(track.face.box.overlap(face.box) > ON_THE_FACE for face in faces)
            ):
                faces.append(track.face)
        if faces and len(self._scans) < _SCANS_AWAITED:
            self._submit(frame, self._tracks.moment(self._clock.now), faces, faces)

    def _submit(self, frame: Frame, moment: Moment, faces: list[Detection], questioned: list[Detection]) -> None:
        for face in questioned:
            for track in self._tracks.holders(face.box, moment):
                track.continuity.note_check(moment.seconds)
        self._scans.put(Scan(frame, moment, dict.fromkeys(faces)), questioned)

    def _associate(self) -> None:
        for scan in self._scans.take():
            self._tracks.assign(scan, self._clock.now)

    def _targets(self) -> Targets:
        self._main.review(self._tracks.all, self._clock.now)
        main, shown = self._main.track, {track: track.target() for track in self._tracks.in_view() if track.id}
        in_view = sorted(shown.values(), key=lambda target: target.id)
        return Targets(in_view, None if main is None else shown.get(main) or main.target())
