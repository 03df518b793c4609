"""The baseline whose only model is the view in the previous frame."""

from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.result import Result, State
from cbr_tracker_ros.core.trackers.base import Tracker
from cbr_tracker_ros.core.trackers.lookout import Lookout, match_confidence
from cbr_tracker_ros.core.trackers.search import Appearance


class TwoFrameTracker(Tracker):
    """Notices a sudden change and waits it out. It cannot notice drift, as each frame looks like the one before."""

    #: The similarity at which a match is as likely right as wrong.
    _matched = 0.45

    def _start(self, frame: Frame) -> None:
        self._model = Appearance.at(frame, self._box)
        self._lookout = Lookout()

    def update(self, frame: Frame) -> Result:
        frame = self._admit(frame)
        found = self._model.search(frame, self._box)
        confidence = match_confidence(found.similarity, self._matched)
        state = self._lookout.note(confidence)
        if state is State.TRACKING:
            self._box = found.box
            self._learn(Appearance.at(frame, found.box))
        return Result(self._box, confidence, state)

    def _learn(self, view: Appearance) -> None:
        self._model = view
