"""Films the built-in scene, has the installed `cbr-track` follow its face, and checks the rows against the truth."""

import csv
import subprocess
import sys

import cv2
import numpy as np

from cbr_tracker_ros.core import Box
from cbr_tracker_ros.core.detection.choice import create_detector
from cbr_tracker_ros.core.scenes.demo import demo_scene
from cbr_tracker_ros.core.video.writer import VideoWriter

scene = demo_scene()
with VideoWriter("scene.mp4", scene.fps) as video:
    for frame in scene:
        video.write(frame)


def share_on_target(*options: str) -> float:
    """Of the frames in which the face is in plain view."""
    output = subprocess.check_output(["cbr-track", "run", "scene.mp4", *options], text=True)
    rows = [row for row in csv.DictReader(output.splitlines()) if row["state"] == "tracking"]
    truth = {number: faces[0] for number in range(len(scene)) if (faces := scene.truth(number, visible=0.9))}
    boxes = [(int(row["frame"]), Box(*(float(row[key]) for key in "xywh"))) for row in rows]
    return len({number for number, box in boxes if number in truth and box.overlap(truth[number]) > 0.3}) / len(truth)


detector = create_detector().name
shares = [share_on_target("--video", "annotated.mp4", "--casebase", "cases.db"), share_on_target("--tracker", "dbn")]
print(f"Python {sys.version.split()[0]}, NumPy {np.__version__}, OpenCV {cv2.__version__}, {detector}:", end=" ")
print("on target {:.0%} by default, {:.0%} with dbn".format(*shares))
sys.exit(detector != sys.argv[1] or shares[0] < 0.7 or shares[1] < 0.3)
