"""What the launch files share."""

import atexit
import json
import tempfile
from collections.abc import Mapping
from pathlib import Path

from ament_index_python import get_package_share_path
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node

PACKAGE = "cbr_tracker_ros"

Arguments = Mapping[str, str]

_TOPICS = {"image_topic": "image_raw", "info_topic": "camera_info", "depth_topic": "depth_image"}
_FLAGS = {
    "composed": ("true", "Run a camera's nodes in one process, where frames pass in memory."),
    "use_sim_time": ("false", "Read the time from /clock."),
    "bridge": ("false", "Also publish TF, vision_msgs and ROS4HRI."),
}
_TEXTS = {
    "namespace": "The namespace of all nodes.",
    "image_topic": "The driver's raw image topic, in place of image_raw.",
    "info_topic": "The CameraInfo topic, in place of camera_info beside the image.",
    "depth_topic": "A depth image aligned with the colour image.",
    "params_file": "A file of parameters, such as a copy of config/parameters.yaml.",
    "tracker": "The tracker's name.",
    "store": "The case base's file.",
}
_SECONDS_UNTIL_RESPAWN = 2.0


def shared_arguments() -> list[DeclareLaunchArgument]:
    return [
        *(DeclareLaunchArgument(name, default_value="", description=text) for name, text in _TEXTS.items()),
        *(_flag(name, *about) for name, about in _FLAGS.items()),
    ]


def one_camera(target: str) -> LaunchDescription:
    """The four nodes, following a `"face"` or an `"object"`."""

    def actions(context: LaunchContext) -> list[Node]:
        given = context.launch_configurations
        values = {"target": target, "source": given["source"], "first_box": given["box"]}
        nodes = camera_nodes(given, given["namespace"], values, with_manager=True)
        if is_on(given, "rviz"):
            view = str(get_package_share_path(PACKAGE) / "config" / "tracking.rviz")
            nodes.append(
                Node(package="rviz2", executable="rviz2", namespace=given["namespace"], arguments=["-d", view])
            )
        return nodes

    return LaunchDescription(
        [
            DeclareLaunchArgument("source", default_value="", description="A video file or a device, not a topic."),
            DeclareLaunchArgument("box", default_value="", description="X,Y,W,H of the target in the first image."),
            *shared_arguments(),
            _flag("rviz", "false", "Also start RViz."),
            OpaqueFunction(function=actions),
        ]
    )


def camera_nodes(given: Arguments, namespace: str, values: Arguments, *, with_manager: bool) -> list[Node]:
    """One camera's processes. `values` are parameters for them."""
    if is_on(given, "composed"):
        executables = ["nodes" if with_manager else "pipeline"]
    else:
        executables = ["camera", "tracker"]
        executables += ["detector"] if values["target"] == "face" else []
        executables += ["casebase"] if with_manager else []
    nodes = [node(executable, given, namespace, values) for executable in executables]
    if is_on(given, "bridge"):
        parameters = {"target": values["target"], "use_sim_time": is_on(given, "use_sim_time")}
        if not with_manager:
            parameters["humans"] = "humans"  # Two cameras must not share ROS4HRI's list of faces.
        nodes.append(Node(package=PACKAGE, executable="bridge", namespace=namespace, parameters=[parameters]))
    return nodes


def node(executable: str, given: Arguments, namespace: str, values: Arguments) -> Node:
    """Tracking goes on without a detector or a manager, so those come back; the end of any other ends the launch."""
    texts = {"tracker": given["tracker"], "store": given["store"], **values}
    overrides: dict[str, object] = {name: text for name, text in texts.items() if text}
    if is_on(given, "use_sim_time"):
        overrides["use_sim_time"] = True
    files = [_existing(given["params_file"])] if given["params_file"] else []
    returns = executable in ("detector", "casebase")
    return Node(
        package=PACKAGE,
        executable=executable,
        namespace=namespace or None,
        parameters=[*files, _winning_file(overrides)] if overrides else files,
        remappings=[(topic, given[argument]) for argument, topic in _TOPICS.items() if given[argument]],
        output="screen",
        respawn=returns,
        respawn_delay=_SECONDS_UNTIL_RESPAWN,
        on_exit=None if returns else Shutdown(),
    )


def is_on(given: Arguments, flag: str) -> bool:
    return given[flag].lower() == "true"


def _flag(name: str, default: str, text: str) -> DeclareLaunchArgument:
    choices = ["true", "false", "True", "False"]
    return DeclareLaunchArgument(name, default_value=default, description=text, choices=choices)


def _winning_file(overrides: Mapping[str, object]) -> str:
    """Launch would put them under `/**`. Sections apply in the order in which their names first appear, so
    a user's file that begins with `/**` would win. This section's name means the same, and is new.
    """
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".yaml", delete=False) as file:
        atexit.register(Path(file.name).unlink, missing_ok=True)  # A source may hold a password.
        json.dump({"/**/*": {"ros__parameters": overrides}}, file, ensure_ascii=False)
    return file.name


def _existing(name: str) -> Path:
    """Launch would only warn of a missing file, and start with the defaults."""
    path = Path(name).expanduser()
    if not path.is_file():
        raise FileNotFoundError(f"params_file {name} does not exist")
    return path
