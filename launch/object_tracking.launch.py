"""Follow an object, given by `box:=X,Y,W,H` or by the service `tracker/init`. `--show-args` lists the arguments."""

from launch import LaunchDescription

from cbr_tracker_ros.nodes.launching import one_camera


def generate_launch_description() -> LaunchDescription:
    return one_camera("object")
