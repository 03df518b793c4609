"""The case-based tracker of Liao, Tong, Zhu and Ji, section 2."""

import numpy as np

from cbr_tracker_ros.core.casebase.link import DoubtfulView
from cbr_tracker_ros.core.features.descriptor import COVERED, case_confidence, describe
from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.result import Result, State
from cbr_tracker_ros.core.trackers.base import Tracker
from cbr_tracker_ros.core.trackers.search import CLOSE, Appearance


class CbrTracker(Tracker):
    def _start(self, frame: Frame) -> None:
        self._previous = Appearance.at(frame, self._box)
        self._templates = [self._previous.close]
        self._descriptors = describe(frame, self._box, self._parts.kind).descriptor[None]
        self._misses = 0

    def update(self, frame: Frame) -> Result:
        frame, kind, link = self._admit(frame), self._parts.kind, self._parts.link
        located = self._previous.search(frame, self._box)
        case = self._templates[int((self._descriptors @ describe(frame, located.box, kind).descriptor).argmax())]
        adapted = CLOSE.scan(frame, case, located.box)
        first, second = max(located.similarity, 1e-3), max(adapted.similarity, 1e-3)
        box = located.box.towards(CLOSE.align(frame, case, adapted.box), second / (first + second))
        view = describe(frame, box, kind)
        match, own = link.cases.retrieve(view), float((self._descriptors @ view.descriptor).max())
        covered = match is not None and match.similarity >= COVERED
        confidence = case_confidence(max(own, match.similarity if match else 0.0) + 0.1)
        link.note_frame(self.track, match, covered)
        self._misses = 0 if confidence > 0.5 else self._misses + 1
        if confidence > 0.1:
            self._box, self._previous = box, Appearance.at(frame, box)
        if not self._misses and not covered:
            link.note_doubt(DoubtfulView(view, kind, self.track, own >= COVERED))
        if not self._misses and own < 0.6 and len(self._templates) < 100:
            self._templates.append(self._previous.close)
            self._descriptors = np.vstack([self._descriptors, view.descriptor])
        state = State.TRACKING if not self._misses else State.OCCLUDED if self._misses < 15 else State.LOST
        return Result(self._box, confidence, state, match.case_id if match else None)
