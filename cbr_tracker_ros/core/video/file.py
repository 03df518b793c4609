"""A video file, whose frames keep their numbers and times through damage."""

import heapq
import itertools
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av

from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.video.base import Source, Timed, plausible_fps
from cbr_tracker_ros.core.video.decoding import Decoder, Packet, open_container

_HEADER_BYTES = 100  # the most that Matroska puts between two packets
_REORDERED = 16  # the most frames that H.264 shows out of their stored order
_LENGTH_ERROR = 3  # frames by which an announced length can be too high
_AUDIO_PADDING = 0.3  # seconds by which it can, where it counts the audio
_UNINDEXED = ("mpeg", "mpegts")  # formats in which nothing tells a lost frame from a pause
_LONGEST_HOLE = 3600.0  # seconds; past that, it is the time that is damaged


class Video(Source):
    def __init__(self, path: Path) -> None:
        super().__init__(str(path))
        try:
            # FFmpeg takes "12:30.mp4" for a protocol. With sortdts it reads an AVI by its index, not by counting.
            self._container = open_container(str(path.absolute()), {"fflags": "+sortdts"})
        except av.FFmpegError:
            raise ValueError(f"cannot read {path}: it is no video, not readable, or cut off before its index") from None
        self._format = self._container.format.name
        self._decoder = Decoder(self._container, self.name)
        self._stream = self._decoder.stream
        self._stream.codec_context.thread_type = "AUTO"
        self._tick = float(self._stream.time_base or 0)
        self.fps = plausible_fps(self._stream.average_rate or self._stream.guessed_rate)
        self._length, self._length_is_own = self._announced_length()
        self.count = round(self._length * self.fps) or None
        self._stored: list[float] = []  # a heap: the times of the packets that have given no frame yet
        self._given_up: set[float] = set()  # those of them that got a stand-in
        self._hole_until = -float("inf")  # up to this time, the file may lack packets
        self._reached = 0.0

    def timed(self) -> Iterator[Timed]:
        given = 0
        for timed in self._with_stand_ins(self._frames()):
            given += 1
            yield timed
        if self._reached < self._length - (_LENGTH_ERROR / self.fps if self._length_is_own else _AUDIO_PADDING):
            self.warn(f"{self.name} is cut off: it ends after {given} of the {self.count} frames it announces")
        elif self._format in _UNINDEXED and given < (self.count or 0) - _LENGTH_ERROR:
            cause = "is damaged or has a varying frame rate"
            self.warn(f"{self.name} {cause}: {given} of {self.count} frames came, numbered as they came")

    def close(self) -> None:
        self._container.close()

    def _announced_length(self) -> tuple[float, bool]:
        """Seconds, and whether they are the video's own, not those of the longest stream."""
        ticks = self._stream.frames if self._format == "avi" else self._stream.duration
        if ticks:
            return ticks * self._tick, True
        return (self._container.duration or 0) / av.time_base, False

    def _frames(self) -> Iterator[tuple[Frame | Exception, float]]:
        period = 1 / self.fps
        last = (self._stream.start_time or 0) * self._tick - period
        for packet in itertools.chain(self._packets(), [None]):
            for picture in self._decoder.decode(packet):
                own = self._time_of(picture)
                if own in self._given_up:  # After damage, a decoder may show pictures out of order.
                    continue
                now = own if own is not None and own > last else last + period
                for seconds in self._lost_between(last, now):
                    yield ValueError("it cannot be decoded"), seconds
                yield self._decoder.frame_of(picture), now
                last = now

    def _lost_between(self, last: float, now: float) -> list[float]:
        """A gap in time alone is no loss: the frame rate may vary."""
        passed = []
        while self._stored and self._stored[0] < now:
            passed.append(heapq.heappop(self._stored))
        in_hole = last < self._hole_until and now - last < _LONGEST_HOLE
        if not (in_hole or self._decoder.damaged):
            return []
        passed = [seconds for seconds in passed if seconds > last]
        self._given_up.update(passed)
        steps = round((now - last) * self.fps)
        return [last + (now - last) * step / steps for step in range(1, steps)] if in_hole else passed

    def _time_of(self, item: "Packet | av.VideoFrame") -> float | None:
        """An AVI does not store when a frame is shown, only its place in the order of decoding."""
        ticks = item.dts if self._format == "avi" else item.pts
        return None if ticks is None else ticks * self._tick

    def _packets(self) -> Iterator[Packet]:
        """The video's packets. Those of the other streams show which bytes were passed over."""
        in_order, start, end, skipped = "matroska" in self._format, 0, 0, False
        with suppress(av.FFmpegError):  # It is reported as a cut.
            for packet in filter(lambda packet: packet.size, self._container.demux()):
                if in_order and packet.pos and packet.pos != start:  # The packets of one block share a position.
                    skipped |= start > 0 and packet.pos > end + _HEADER_BYTES
                    start = end = packet.pos
                end += packet.size
                if packet.stream_index == self._stream.index:
                    self._note(packet, skipped)
                    skipped = False
                    yield packet
                elif not self._length_is_own:
                    self._reached = max(self._reached, _end_of(packet))

    def _note(self, packet: Packet, after_hole: bool) -> None:
        self._reached = max(self._reached, _end_of(packet))
        if (seconds := self._time_of(packet)) is not None and not packet.is_discard:
            heapq.heappush(self._stored, seconds)
            if after_hole:
                self._hole_until = seconds + _REORDERED / self.fps


def _end_of(packet: Packet) -> float:
    return ((packet.pts or packet.dts or 0) + (packet.duration or 0)) * float(packet.time_base or 0)
