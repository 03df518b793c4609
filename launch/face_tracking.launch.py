"""Find and follow the faces in one camera's images. `--show-args` lists the arguments."""

from launch import LaunchDescription

from cbr_tracker_ros.nodes.launching import one_camera


def generate_launch_description() -> LaunchDescription:
    return one_camera("face")
