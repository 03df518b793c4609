"""`cbr-track run`: follow faces, or one box, through a video."""

from __future__ import annotations

import argparse
import gc
import itertools
import os
import re
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from cbr_tracker_ros.cli.options import add_options, add_topic, settings_from
from cbr_tracker_ros.cli.rows import RowWriter
from cbr_tracker_ros.cli.signals import deferred_stop, on_stop
from cbr_tracker_ros.core.box import checked_box, parse_box
from cbr_tracker_ros.core.casebase.settings import ManagerSettings
from cbr_tracker_ros.core.crowd.settings import CrowdSettings, ScanSettings
from cbr_tracker_ros.core.video.paths import check_writable

if TYPE_CHECKING:
    from cbr_tracker_ros.cli.pipeline import Pipeline
    from cbr_tracker_ros.core.video.base import Source, Timed


def add_parser(subparsers: argparse._SubParsersAction[argparse.ArgumentParser]) -> None:
    parser = subparsers.add_parser("run", help="follow faces, or one box, through a video")
    parser._negative_number_matcher = re.compile(r"-\.?\d")  # so that the box -5,10,40,40 is not taken for an option
    parser.add_argument(
        "source", metavar="SOURCE", help="a video, a picture, a folder of frames, a bag, or a camera: 0, rtsp://..."
    )
    add_topic(parser)
    parser.add_argument(
        "--box", metavar="X,Y,W,H", help="follow what this box holds in the first frame, not every face"
    )
    parser.add_argument(
        "--out", type=Path, metavar="FILE.csv|.jsonl", help="the rows (default: CSV on standard output)"
    )
    parser.add_argument("--video", type=Path, metavar="FILE", help="an annotated video: .mp4, .mkv, .mov or .avi")
    parser.add_argument(
        "--casebase",
        type=Path,
        metavar="FILE",
        help="use this case base, and save in it what is learned, with pictures",
    )
    add_options(parser, "tracking", CrowdSettings)
    add_options(parser, "finding faces", ScanSettings)
    add_options(parser, "learning, with --casebase", ManagerSettings)
    parser.set_defaults(handler=_run)


def _run(arguments: argparse.Namespace) -> None:
    _check_outputs(arguments)
    with ExitStack() as stack:
        # Nothing can be lost yet, and the compiler would swallow an exception, so a signal ends the process outright.
        with on_stop(signal.SIG_DFL), _rare_garbage_collection():
            source, frames, pipeline = _prepare(arguments, stack)
        with deferred_stop(source.stop) as stopping:
            try:
                _track(arguments, source, itertools.takewhile(lambda _: not stopping(), frames), pipeline)
            finally:
                if report := pipeline.save():
                    print(f"{arguments.casebase}: {report}", file=sys.stderr)


@contextmanager
def _rare_garbage_collection() -> Iterator[None]:
    """The libraries' objects last to the end, and searching them for garbage would take a third of a short run."""
    usual = gc.get_threshold()
    gc.set_threshold(200_000)
    try:
        yield
    finally:
        gc.freeze()
        gc.set_threshold(*usual)


def _check_outputs(arguments: argparse.Namespace) -> None:
    if arguments.out and arguments.out.suffix.lower() not in (".csv", ".jsonl"):
        raise ValueError(f"--out {arguments.out} needs the ending .csv or .jsonl")
    for path in filter(None, (arguments.out, arguments.video)):
        check_writable(path)
    files = {"the source": Path(os.path.expanduser(arguments.source))}
    files |= {f"--{name}": path for name in ("casebase", "out", "video") if (path := getattr(arguments, name))}
    for (first, one), (second, other) in itertools.combinations(files.items(), 2):
        if one.resolve() == other.resolve() or (one.exists() and other.exists() and one.samefile(other)):
            raise ValueError(f"{second} {other} would overwrite {first}")


def _prepare(arguments: argparse.Namespace, stack: ExitStack) -> tuple[Source, Iterator[Timed], Pipeline]:
    """Check the input, and only then do what is slow. No output is touched yet."""
    import cv2

    from cbr_tracker_ros.core.video.ahead import read_ahead
    from cbr_tracker_ros.core.video.source import open_source

    cv2.setNumThreads(1)  # its workers would only spin, and take a core from the decoder
    settings, learning = settings_from(arguments, CrowdSettings), settings_from(arguments, ManagerSettings)
    scanning = settings_from(arguments, ScanSettings)
    if arguments.box is None and settings.target != "face":
        raise ValueError(f"--target {settings.target} needs --box, since only faces are found by themselves")
    source = stack.enter_context(open_source(arguments.source, arguments.topic))
    frames = source.timed() if source.live else stack.enter_context(closing(read_ahead(source.timed())))
    first = next(frames)
    box = None if arguments.box is None else checked_box(parse_box(arguments.box), first.frame)

    from cbr_tracker_ros.cli.pipeline import Pipeline
    from cbr_tracker_ros.core.casebase.manager import Manager

    manager = Manager(learning, arguments.casebase) if arguments.casebase else None
    return source, itertools.chain([first], frames), Pipeline(settings, box, manager, scanning)


def _track(arguments: argparse.Namespace, source: Source, frames: Iterator[Timed], pipeline: Pipeline) -> None:
    from tqdm import tqdm

    from cbr_tracker_ros.core.drawing import annotated
    from cbr_tracker_ros.core.video.writer import VideoWriter

    with ExitStack() as stack:
        video = arguments.video and stack.enter_context(VideoWriter(arguments.video, source.fps))
        stream = stack.enter_context(arguments.out.open("w", encoding="utf-8")) if arguments.out else sys.stdout
        rows = RowWriter(stream, as_json=bool(arguments.out) and arguments.out.suffix.lower() == ".jsonl")
        hidden = stream.isatty() or not sys.stderr.isatty()
        # The size is given because tqdm draws nothing on a terminal that reports none, such as a serial console.
        progress = tqdm(frames, total=source.count, unit=" frames", ncols=79, nrows=24, disable=hidden)
        start = 0.0
        for number, (frame, seconds) in enumerate(stack.enter_context(progress)):
            targets = pipeline.step(number, frame, seconds)
            rows.write(number, targets.with_main)
            if video:
                start = start if number else seconds
                video.write(annotated(frame, targets), seconds - start)
