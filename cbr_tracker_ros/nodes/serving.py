"""Brings ROS and a process's nodes up, and notes how to take them down."""

import gc
import logging
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack

import cv2
import rclpy
from rclpy.exceptions import NameValidationException
from rclpy.logging import get_logger
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.utilities import try_shutdown

from cbr_tracker_ros.nodes.base import ManagedNode
from cbr_tracker_ros.nodes.lane import Lane
from cbr_tracker_ros.nodes.transports import choose_profile

_PACKAGE = "cbr_tracker_ros"


def serve(make_nodes: Callable[[], Sequence[Node]], running: ExitStack) -> None:
    """Start the nodes in order, each on threads of its own. Closing `running` stops them."""
    choose_profile()
    logging.getLogger(_PACKAGE).addHandler(_RosLog())
    cv2.setNumThreads(1)  # On images of this size, its thread pool costs more than it saves.
    try:
        rclpy.init(args=[*sys.argv, *_log_options()], signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        raise ValueError(f"ROS could not start: {error}") from None
    running.callback(try_shutdown)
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


def _log_options() -> list[str]:
    """ROS refuses to start when it has nowhere to put its log file."""
    has_place = os.environ.get("ROS_LOG_DIR") or os.environ.get("ROS_HOME") or os.access(os.getenv("HOME", ""), os.W_OK)
    return [] if has_place else ["--ros-args", "--disable-external-lib-logs"]


class _RosLog(logging.Handler):
    """Passes the core's warnings on to the ROS log."""

    def emit(self, record: logging.LogRecord) -> None:
        get_logger(_PACKAGE).warning(record.getMessage())
