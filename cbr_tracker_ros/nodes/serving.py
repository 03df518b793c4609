"""Brings ROS and a process's nodes up, and notes how to take them down."""

import gc
import logging
import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack

import cv2
import rclpy
from rclpy.exceptions import NameValidationException
from rclpy.logging import get_logger
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from cbr_tracker_ros.nodes.base import ManagedNode
from cbr_tracker_ros.nodes.inputs import shared_memory_profile
from cbr_tracker_ros.nodes.lane import Lane

_PACKAGE = "cbr_tracker_ros"


def serve(make_nodes: Callable[[], Sequence[Node]], running: ExitStack) -> None:
    """Start the nodes in order, each on threads of its own. Closing `running` stops them."""
    os.environ.setdefault("FASTRTPS_DEFAULT_PROFILES_FILE", shared_memory_profile())
    logging.getLogger(_PACKAGE).addHandler(_RosLog())
    cv2.setNumThreads(1)  # On images of this size, its thread pool costs more than it saves.
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise ValueError(f"ROS could not start: {error}") from None
    running.callback(rclpy.try_shutdown)
    try:
        nodes = make_nodes()
    except NameValidationException as error:
        raise ValueError(str(error)) from None
    for node in nodes:
        running.callback(node.destroy_node)
    for node in nodes:
        if isinstance(node, ManagedNode):
            running.callback(node.stop)
            node.start()
        lane = Lane(node, node.default_callback_group)
        lane.add_node(node)
        lane.start()
        running.callback(lane.stop)
    gc.freeze()  # A full collection would otherwise walk all of numba, for longer than a frame lasts.


class _RosLog(logging.Handler):
    """Passes the core's warnings on to the ROS log."""

    def emit(self, record: logging.LogRecord) -> None:
        get_logger(_PACKAGE).warning(record.getMessage())
