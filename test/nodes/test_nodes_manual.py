"""The manual says what the nodes do."""

import re
import sys
import time

import parameter_pages
from parameter_pages import CONFIG, MANUAL, ROOT
from robot_side import Driver

REGENERATE = "run: ./run exec python test/nodes/parameter_pages.py"


def test_the_parameter_tables_and_the_parameter_file_come_from_the_settings():
    assert MANUAL.read_text() == parameter_pages.manual(), REGENERATE
    assert CONFIG.read_text() == parameter_pages.config(), REGENERATE


def test_the_manual_lists_every_topic_and_service(shared):
    listed = set(re.findall(r"`([\w/]+)`", "".join(re.findall(r"^\|[^|]*", MANUAL.read_text(), re.MULTILINE))))
    names = [name for name, _ in shared.node.get_topic_names_and_types()]
    names += [
        name
        for name, (kind, *_) in shared.node.get_service_names_and_types()
        if kind.startswith(("std_srvs/", "cbr_tracker_ros/"))
    ]
    running = {name.removeprefix(f"{shared.namespace}/") for name in names if name.startswith(f"{shared.namespace}/")}
    running = {name for name in running if not name.endswith("/transition_event")}
    assert "tracker/target" in running
    assert running <= listed


def test_the_manuals_subscriber_prints_the_face(shared):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "robot.md").read_text(), re.DOTALL)
    listener = shared.run(sys.executable, "-u", "-c", example, "--ros-args", "-r", f"__ns:={shared.namespace}")
    driver = Driver(shared)
    target = driver.find_face()
    shared.until(lambda: driver.step() and f"face {target.id} at" in listener.output)
    time.sleep(1.5)  # until the last message is in: rclpy fails if Ctrl-C comes while it takes one
    assert listener.stop() == 0
