"""The scene that the demo shows."""

from cbr_tracker_ros.core.scenes.portraits import grace_hopper
from cbr_tracker_ros.core.scenes.scene import Mark, Scene, Visit


def demo_scene(size: tuple[int, int] = (640, 480)) -> Scene:
    """Ten seconds: person 0 moves and comes closer, hides behind a pillar, leaves the picture, and returns."""
    marks = [
        Mark(0.0, 0.22, 0.60, 0.24),
        Mark(1.5, 0.36, 0.52, 0.30),
        Mark(2.5, 0.28, 0.56, 0.27),
        Mark(4.0, 0.59, 0.60, 0.24),
        Mark(4.6, 0.59, 0.60, 0.24),
        Mark(5.6, 0.83, 0.57, 0.26),
        Mark(6.2, 0.85, 0.57, 0.26),
        Mark(7.1, 1.30, 0.57, 0.26),
        Mark(7.5, 1.30, 0.54, 0.28),
        Mark(8.5, 0.85, 0.54, 0.28),
        Mark(10.0, 0.82, 0.58, 0.25),
    ]
    return Scene([Visit(0, grace_hopper(), marks)], 10.0, size, pillars=[(0.5, 0.68)])
