"""Follow faces in several cameras, each in its own namespace, with one case-base manager for all."""

import posixpath

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument
from launch_ros.actions import Node

from cbr_tracker_ros.nodes.launching import Arguments, bridge, camera_nodes, description, node


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument("cameras", default_value="left,right", description="Namespaces, with commas."),
        DeclareLaunchArgument("sources", default_value="", description="A file or device for each, with commas."),
    ]
    return description(arguments, nodes)


def nodes(given: Arguments) -> list[Node]:
    cameras = [name.strip() for name in given["cameras"].split(",")]
    sources = [name.strip() for name in given["sources"].split(",")] if given["sources"] else [""] * len(cameras)
    if not all(cameras) or len(set(cameras)) < len(cameras):
        raise ValueError(f"cameras:={given['cameras']} must give each camera a namespace of its own")
    if len(sources) != len(cameras):
        raise ValueError(f"there are {len(cameras)} cameras and {len(sources)} sources")

    root = posixpath.join("/", given.get("ros_namespace", ""), given["namespace"])
    started = [node("casebase", given, root, {})]
    for camera, source in zip(cameras, sources, strict=True):
        values = {"target": "face", "source": source, "manager": posixpath.join(root, "casebase")}
        if source:
            values["frame_id"] = f"{camera.strip('/')}_optical_frame"
        started += camera_nodes(given, posixpath.join(root, camera), values, with_manager=False)
    return started + bridge(given, root, "face", cameras)
