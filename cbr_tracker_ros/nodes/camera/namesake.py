"""Some drivers' nodes are called `camera` too, and a request for their parameters could be answered by ours."""

from rclpy.node import Node

from cbr_tracker_ros.nodes.base import ManagedNode

_OTHER_NAME = "cbr_camera"
_SIGHTINGS = 2  # DDS may tell of one of our nodes a moment before it tells of its topics.


class Namesake:
    """Once a foreign node has our node's name, leaves that name's parameter services to it."""

    def __init__(self, node: ManagedNode, own_topic: str) -> None:
        """Each of our camera nodes, also one that was just killed, is known by publishing `own_topic`."""
        self._node = node
        self._own_topic = own_topic
        self._sightings = 0

    def check(self) -> None:
        """Call this once a second."""
        node = self._node
        if self._sightings < _SIGHTINGS and node.executor:
            named = node.get_node_names_and_namespaces().count((node.get_name(), node.get_namespace()))
            self._sightings = self._sightings + 1 if named > max(node.count_publishers(self._own_topic), 1) else 0
            if self._sightings == _SIGHTINGS:
                node.executor.create_task(self._step_aside)

    def _step_aside(self) -> None:
        node = self._node
        other = Node(
            _OTHER_NAME,
            namespace=node.get_namespace(),
            use_global_arguments=False,
            start_parameter_services=False,
            enable_rosout=False,
        )
        node.running.callback(other.destroy_node)
        for service in list(node.services):
            if service.srv_type.__module__.startswith("rcl_interfaces."):
                name = f"{_OTHER_NAME}/{service.srv_name.rpartition('/')[2]}"
                node.create_service(service.srv_type, name, service.callback, qos_profile=service.qos_profile)
                node.destroy_service(service)
        node.get_logger().warning(
            f"Another node is called {node.get_fully_qualified_name()}, "
            f"so `ros2 param` now finds this one as {other.get_fully_qualified_name()}."
        )
