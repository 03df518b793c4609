"""A network camera, over RTSP or HTTP."""

from collections.abc import Generator

import av

from cbr_tracker_ros.core.frame import Frame
from cbr_tracker_ros.core.video.addresses import without_password
from cbr_tracker_ros.core.video.decoding import Decoder, open_container
from cbr_tracker_ros.core.video.live import Live

_SCHEMES = ("rtsp", "rtsps", "http", "https")
_SECONDS_TO_CONNECT, _SECONDS_OF_SILENCE = 10.0, 5.0
# By default FFmpeg first studies a stream for five seconds. This is in microseconds.
_QUICK_START = {"analyzeduration": "100000", "fpsprobesize": "0"}
# A packet that UDP loses smears the picture until the next key frame.
_RTSP = {"rtsp_flags": "prefer_tcp", "allowed_media_types": "video"}


class Stream(Live):
    def __init__(self, address: str) -> None:
        super().__init__(without_password(address))
        scheme, _, rest = address.strip().partition("://")
        if scheme.lower() not in _SCHEMES:
            raise ValueError(f"the address {self.name} must begin with one of {', '.join(_SCHEMES)}")
        self._address = f"{scheme.lower()}://{rest}"
        self._options = _QUICK_START | (_RTSP if self._address.startswith("rtsp") else {})

    def _connected(self) -> Generator[Frame, None, None]:
        timeout = (_SECONDS_TO_CONNECT, _SECONDS_OF_SILENCE)
        try:
            with open_container(self._address, self._options, timeout) as container:
                decoder = Decoder(container, self.name)
                if (container.size or 0) > 0 and (container.duration or 0) > av.time_base:
                    raise ValueError(f"{self.name} gives a recording, not a camera's stream; download it first")
                for packet in container.demux(decoder.stream):
                    yield from map(decoder.frame_of, decoder.decode(packet))
        except av.FFmpegError as error:  # Its own text holds the whole address.
            cause = "it does not answer" if isinstance(error, av.ExitError) else error.strerror
            raise OSError(f"cannot read the camera {self.name}: {cause}") from None
