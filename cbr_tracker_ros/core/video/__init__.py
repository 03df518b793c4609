"""Frames from files, folders and cameras, and frames to a file."""

import os

# Faults are reported here in one line; FFmpeg would add one for each block that it cannot decode.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
