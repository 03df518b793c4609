"""Network cameras on loopback, which ask for a password: MJPEG over HTTP, and H.264 over RTSP."""

import base64
import contextlib
import itertools
import socketserver
import struct
import threading
import time
from collections.abc import Iterator, Sequence
from fractions import Fraction

import av
import cv2

from cbr_tracker_ros.core.frame import Frame

PASSWORD = "s3cr3t-Word"
_LOGIN = base64.b64encode(f"admin:{PASSWORD}".encode()).decode()
_DESCRIPTION = "v=0\r\ns=camera\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=control:video\r\n"


class Camera(socketserver.ThreadingTCPServer):
    """Shows `frames` again and again. While `state` is "off" it hangs up, and while it is "silent" it only waits."""

    def __init__(self, scheme: str, frames: Sequence[Frame], fps: int = 30) -> None:
        super().__init__(("127.0.0.1", 0), {"http": _Http, "rtsp": _Rtsp}[scheme])
        self.frames, self.fps, self.state, self.sent = frames, fps, "on", 0
        #: When each frame was last taken.
        self.taken: dict[int, float] = {}
        self.name = f"{scheme}://127.0.0.1:{self.server_address[1]}"
        self.address = self.name.replace("//", f"//admin:{PASSWORD}@") + f"/stream?pwd={PASSWORD}"
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_: object) -> None:
        self.state = "off"
        self.shutdown()
        self.server_close()

    def filming(self) -> Iterator[Frame]:
        start = time.monotonic()
        for number in itertools.count(1):
            time.sleep(max(start + number / self.fps - time.monotonic(), 0))
            if self.state == "off":
                return
            if self.state == "on":
                index, self.sent = self.sent % len(self.frames), self.sent + 1
                self.taken[index] = time.monotonic()
                yield self.frames[index]


class _Connection(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):
            while self.server.state != "off" and (request := self.rfile.readline().decode().split()):
                lines = itertools.takewhile(bytes.strip, self.rfile)
                headers = dict(line.decode().strip().split(": ", 1) for line in lines)
                self.start = f"{request[2]} {{}}\r\nCSeq: {headers.get('CSeq', 0)}\r\n"
                if headers.get("Authorization") == f"Basic {_LOGIN}":
                    self.answer(request[0])
                else:
                    self.reply('WWW-Authenticate: Basic realm="camera"', "Content-Length: 0", status="401 Unauthorized")

    def reply(self, *headers: str, status: str = "200 OK", body: str = "") -> None:
        self.wfile.write(
            (self.start.format(status) + "".join(f"{line}\r\n" for line in (*headers, "")) + body).encode()
        )


class _Http(_Connection):
    def answer(self, _: str) -> None:
        self.reply("Content-Type: multipart/x-mixed-replace; boundary=frame")
        for frame in self.server.filming():
            jpeg = cv2.imencode(".jpg", frame)[1].tobytes()
            self.wfile.write(b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg))
            self.wfile.write(jpeg + b"\r\n")


class _Rtsp(_Connection):
    def answer(self, method: str) -> None:
        if method == "DESCRIBE":
            self.reply("Content-Type: application/sdp", f"Content-Length: {len(_DESCRIPTION)}", body=_DESCRIPTION)
        else:
            self.reply("Session: 1", "Transport: RTP/AVP/TCP;unicast;interleaved=0-1")
        if method == "PLAY":
            self.play()

    def play(self) -> None:
        """RFC 6184, with one unit of H.264 in each packet."""
        encoder, sequence = av.CodecContext.create("libx264", "w"), itertools.count()
        encoder.height, encoder.width = self.server.frames[0].shape[:2]
        encoder.pix_fmt, encoder.time_base = "yuv420p", Fraction(1, self.server.fps)
        encoder.options = {"preset": "ultrafast", "tune": "zerolatency", "g": "30", "slice-max-size": "1400"}
        for number, frame in enumerate(self.server.filming()):
            picture = av.VideoFrame.from_ndarray(frame, "bgr24")
            picture.pts = number
            _, *units = b"".join(map(bytes, encoder.encode(picture))).split(b"\0\0\1")
            for unit in units:
                kind, ticks = 96 + 128 * (unit is units[-1]), number * 90_000 // self.server.fps
                packet = struct.pack(">BBHII", 128, kind, next(sequence) % 2**16, ticks, 1) + unit.rstrip(b"\0")
                self.wfile.write(struct.pack(">cBH", b"$", 0, len(packet)) + packet)
