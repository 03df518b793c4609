"""The trackers beside their peers on real videos; then their time and memory on the built-in scene."""

import argparse
import os
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from benchmarks import yardstick
from benchmarks.common import print_table
from benchmarks.copies import COPIES
from cbr_tracker_ros.core import TRACKER_NAMES, create_tracker
from cbr_tracker_ros.core.scenes.demo import demo_scene
from cbr_tracker_ros.core.scenes.portraits import grace_hopper
from cbr_tracker_ros.core.scenes.scene import Mark, Scene, Visit
from cbr_tracker_ros.evaluation.metrics import Run, follow

VGA, UHD = (640, 480), (3840, 2160)
IMAGE_SIZES = ((160, 120), VGA, (1920, 1080), UHD)
TARGET_HEIGHTS = (12, 50, 250, 1000)


def swaying(size: tuple[int, int], height: float, seconds: float, empty_seconds: float = 0.0) -> Scene:
    """A face `height` pixels high that sways by half its size each second, and then is gone."""
    share = height / size[1]
    marks = [Mark(t, 0.4 + 0.2 * share * (-1) ** t, 0.5, share) for t in range(int(seconds) + 1)]
    return Scene([Visit(0, grace_hopper(), marks)], seconds + empty_seconds, size)


def runs_on(scene: Scene, names: list[str]) -> dict[str, Run]:
    """One tracker at a time, so that none finds the frame in the processor's cache thanks to another."""
    truth = np.array([scene.truth(index, visible=0.01).get(0, [np.nan] * 4) for index in range(len(scene))])
    frames = list(scene)
    return {name: follow({name: create_tracker(name)}, frames, truth)[name] for name in names}


def print_demo_scores(names: list[str]) -> None:
    rows = [[name, *run.scores()] for name, run in runs_on(demo_scene(), names).items()]
    print_table("The built-in scene", ["tracker", "AUC", "precision", "F", "silent", "ms"], rows)


def print_sizes(title: str, scenes: dict[str, Scene], names: list[str]) -> None:
    columns = [runs_on(scene, names) for scene in scenes.values()]
    rows = [
        [name, *(f"{1e3 * np.mean(runs[name].seconds):.2f} ({runs[name].overlaps.mean():.2f})" for runs in columns)]
        for name in names
    ]
    print_table(f"{title}: mean ms a frame (and mean overlap)", ["tracker", *scenes], rows)


def print_tails(names: list[str], seconds: int) -> None:
    rows = []
    for name, run in runs_on(swaying(VGA, 100, seconds, seconds), names).items():
        ms, present = 1e3 * np.array(run.seconds), run.present[1:]
        tails = [float(value) for part in (ms[present], ms[~present]) for value in np.percentile(part, (50, 99))]
        rows.append([name, *tails, f"{1 - run.claims[~run.present].mean():.0%}"])
    header = ["tracker", "in view: median", "99th percentile", "gone: median", "99th percentile", "gone and says so"]
    print_table("Processor ms a frame at 640x480", header, rows)


def megabytes(name: str, scene: Scene) -> Iterator[float]:
    """What one more tracker holds after the scene, and its peak. Kernels and model files are loaded before."""
    frames = list(scene)
    tracemalloc.start()
    tracker = create_tracker(name)
    tracker.init(frames[0], scene.truth(0)[0])
    for frame in frames[1:]:
        tracker.update(frame)
    sizes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return (size / 1e6 for size in sizes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tracker", action="append", choices=TRACKER_NAMES, help="only these trackers")
    parser.add_argument("--group", action="append", choices=list(yardstick.RIVALS), help="only these groups of videos")
    parser.add_argument("--copy", action="append", choices=COPIES, help="only these copies of each video")
    parser.add_argument("--everyone", action="store_true", help="all trackers and peers in all groups")
    parser.add_argument("--peers-python", type=Path, help="an interpreter that already has the peers' requirements")
    parser.add_argument("--only", choices=["peers", "scene"], help="one half of the benchmark")
    arguments = parser.parse_args()
    names = arguments.tracker or list(TRACKER_NAMES)
    cv2.setNumThreads(1)

    folder = Path(os.environ.get("CBR_TRACKER_YARDSTICK", ""))
    if not (folder / "measure.py").is_file():
        print("No yardstick (set CBR_TRACKER_YARDSTICK), so no peers: timing the product alone on the built-in scene.")
    elif arguments.only != "scene":
        python = arguments.peers_python or yardstick.peers_python(folder)
        copies, passes = arguments.copy or list(COPIES), {}
        scorer = yardstick.Yardstick(folder, python, arguments.tracker, copies, arguments.everyone)
        for group in arguments.group or yardstick.RIVALS:
            passes[group] = scorer.passes(group)
            yardstick.print_passes(f"Group {group}", passes[group])
        if {"object", "extra"} <= passes.keys():
            yardstick.print_passes("Groups object and extra", passes["object"] + passes["extra"])
    if arguments.only == "peers":
        return

    runs_on(swaying((160, 120), 40, 1, 1), names)  # compiles the kernels
    print_demo_scores(names)
    print_sizes("Image size", {f"{w}x{h}": swaying((w, h), h / 4, 2) for w, h in IMAGE_SIZES}, names)
    print_sizes("Target height at 4K", {f"{height} px": swaying(UHD, height, 2) for height in TARGET_HEIGHTS}, names)
    print_tails(names, seconds=10)
    rows = [[name, *megabytes(name, demo_scene())] for name in names]
    print_table("Python and NumPy memory of one tracker, MB", ["tracker", "held", "peak"], rows)


if __name__ == "__main__":
    main()
