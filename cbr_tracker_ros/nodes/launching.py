"""What the launch files share."""

import atexit
import inspect
import json
import posixpath
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from ament_index_python import get_package_share_path
from launch.action import Action
from launch.actions import (
    DeclareLaunchArgument,
    EmitEvent,
    GroupAction,
    IncludeLaunchDescription,
    OpaqueFunction,
    RegisterEventHandler,
)
from launch.event_handlers import OnProcessExit
from launch.events import matches_action
from launch.events.process import ShutdownProcess
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch.logging import get_logger
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions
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
    "depth_topic": "A depth image, aligned with the colour image or with a calibration beside it.",
    "params_file": "A file of parameters, such as a copy of config/parameters.yaml.",
    "tracker": "The tracker's name.",
    "store": "The case base's file.",
}
# Tracking goes on without these, so they come back. The end of any other process ends the rest.
_RETURNING = ("detector", "casebase", "bridge")
_SECONDS_UNTIL_RESPAWN = 2.0


def description(
    arguments: Sequence[DeclareLaunchArgument], nodes: Callable[[Arguments], list[Node]]
) -> LaunchDescription:
    """A launch file that can be included: it hands no defaults on, and ends no processes but its own."""

    def start(context: LaunchContext) -> list[Action]:
        given = dict(context.launch_configurations)
        if given["params_file"] and not _was_passed("params_file", context):
            get_logger(PACKAGE).info("params_file is the including file's, and is not read; pass it on to share it")
            given["params_file"] = ""
        started = nodes(given)
        end_all = [EmitEvent(event=ShutdownProcess(process_matcher=matches_action(each))) for each in started]
        needed = [each for each in started if each.node_package == PACKAGE and each.node_executable not in _RETURNING]
        return [
            *(RegisterEventHandler(OnProcessExit(target_action=each, on_exit=end_all)) for each in needed),
            *started,
        ]

    texts = [DeclareLaunchArgument(name, default_value="", description=text) for name, text in _TEXTS.items()]
    flags = [_flag(name, *about) for name, about in _FLAGS.items()]
    return LaunchDescription([GroupAction([*arguments, *texts, *flags, OpaqueFunction(function=start)])])


def one_camera(target: str) -> LaunchDescription:
    """The four nodes, following a `"face"` or an `"object"`."""

    def nodes(given: Arguments) -> list[Node]:
        values = {"target": target, "source": given["source"], "first_box": given["box"]}
        started = camera_nodes(given, given["namespace"], values, with_manager=True)
        started += bridge(given, given["namespace"], target)
        if is_on(given, "rviz"):
            view = str(get_package_share_path(PACKAGE) / "config" / "tracking.rviz")
            started.append(
                Node(package="rviz2", executable="rviz2", namespace=given["namespace"], arguments=["-d", view])
            )
        return started

    arguments = [
        DeclareLaunchArgument("source", default_value="", description="A video file or a device, not a topic."),
        DeclareLaunchArgument("box", default_value="", description="X,Y,W,H of the target in the first image."),
        _flag("rviz", "false", "Also start RViz."),
    ]
    return description(arguments, nodes)


def camera_nodes(given: Arguments, namespace: str, values: Arguments, *, with_manager: bool) -> list[Node]:
    """One camera's processes. `values` are parameters for them."""
    if is_on(given, "composed"):
        executables = ["nodes" if with_manager else "pipeline"]
    else:
        executables = ["camera", "tracker"]
        executables += ["detector"] if values["target"] == "face" else []
        executables += ["casebase"] if with_manager else []
    return [node(executable, given, namespace, values) for executable in executables]


def node(executable: str, given: Arguments, namespace: str, values: Arguments) -> Node:
    texts = {"tracker": given["tracker"], "store": given["store"], **values}
    remappings = [(topic, given[argument]) for argument, topic in _TOPICS.items() if given[argument]]
    return _process(executable, given, namespace, texts, remappings)


def bridge(given: Arguments, namespace: str, target: str, cameras: Sequence[str] = ("",)) -> list[Node]:
    """If it is asked for: one for all `cameras`, since ROS4HRI has one list of faces."""
    if not is_on(given, "bridge"):
        return []
    topic = given["image_topic"]
    remappings = [(posixpath.join(name, "image_raw"), posixpath.join(name, topic)) for name in cameras if topic]
    return [_process("bridge", given, namespace, {"target": target, "cameras": ",".join(cameras)}, remappings)]


def _process(
    executable: str, given: Arguments, namespace: str, texts: Arguments, remappings: list[tuple[str, str]]
) -> Node:
    overrides: dict[str, object] = {name: text for name, text in texts.items() if text}
    if is_on(given, "use_sim_time"):
        overrides["use_sim_time"] = True
    files = [_existing(given["params_file"])] if given["params_file"] else []
    return Node(
        package=PACKAGE,
        executable=executable,
        namespace=namespace or None,
        parameters=[*files, _winning_file(overrides)] if overrides else files,
        remappings=remappings,
        output="screen",
        respawn=executable in _RETURNING,
        respawn_delay=_SECONDS_UNTIL_RESPAWN,
    )


def _was_passed(argument: str, context: LaunchContext) -> bool:
    """Whether the action that includes this file names the argument; `ros2 launch` makes such an action too.

    Launch keeps all files' arguments in one dictionary, so only the call stack tells whose a value is.
    """
    for caller in inspect.stack(context=0):
        for value in caller.frame.f_locals.values():
            if isinstance(value, IncludeLaunchDescription):
                names = (normalize_to_list_of_substitutions(name) for name, _ in value.launch_arguments)
                return argument in [perform_substitutions(context, name) for name in names]
    return True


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
