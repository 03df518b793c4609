"""The scenes that the demo shows."""

from cbr_tracker_ros.core.scenes.portraits import eileen_collins, grace_hopper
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


def reception_scene(size: tuple[int, int] = (640, 480)) -> Scene:
    """Ten seconds: person 0 leaves, person 1 takes her place, and she returns from the other side."""
    leaving = [Mark(0.0, 0.26, 0.58, 0.24), Mark(1.5, 0.34, 0.54, 0.28), Mark(3.0, 0.3, 0.56, 0.27)]
    returning = [Mark(6.5, 1.3, 0.58, 0.24), Mark(7.8, 0.76, 0.56, 0.27), Mark(10.0, 0.72, 0.54, 0.3)]
    arriving = [Mark(1.0, 1.2, 0.52, 0.2), Mark(2.3, 0.78, 0.52, 0.22), Mark(4.3, 0.74, 0.54, 0.23)]
    visits = [
        Visit(0, grace_hopper(), [*leaving, Mark(4.3, -0.3, 0.58, 0.26)]),
        Visit(0, grace_hopper(), returning),
        Visit(1, eileen_collins(), [*arriving, Mark(6.0, 0.3, 0.56, 0.26), Mark(10.0, 0.26, 0.55, 0.25)]),
    ]
    return Scene(visits, 10.0, size)
