import pytest
from robot_side import Driver, Robot


@pytest.fixture
def robot(tmp_path):
    with Robot(tmp_path) as robot:
        yield robot


@pytest.fixture(scope="session")
def system(tmp_path_factory):
    """A robot with the four nodes running, shared by the tests that leave their settings and store as they are."""
    with Robot(tmp_path_factory.mktemp("system")) as robot:
        robot.nodes = robot.start()
        yield robot
        assert robot.nodes.stop() == 0
        assert "Traceback" not in robot.nodes.output


@pytest.fixture
def shared(system):
    """The shared system, with no targets, and with nothing left of an earlier test's topics."""
    assert system.call("tracker/reset").success
    yield system
    system.drop_topics()


@pytest.fixture
def driver(shared):
    return Driver(shared)
