"""Keeps the tests away from the user's files and robots, and finds the optional shared data."""

import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    ros_home = tempfile.TemporaryDirectory(prefix="cbr_tracker_test_")
    config.add_cleanup(ros_home.cleanup)
    os.environ["ROS_HOME"] = ros_home.name
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    os.environ.pop("ROS_STATIC_PEERS", None)
    # Domain ids from 215 to 232 are valid on Linux and rarely used by robots.
    os.environ["ROS_DOMAIN_ID"] = os.environ.get("CBR_TRACKER_DOMAIN_ID") or str(215 + os.getpid() % 18)


def _shared_folder(variable):
    folder = os.environ.get(variable)
    if not folder or not Path(folder).is_dir():
        pytest.skip(f"{variable} does not name a folder")
    return Path(folder)


@pytest.fixture(scope="session")
def shared_data():
    return _shared_folder("CBR_TRACKER_DATA")


@pytest.fixture(scope="session")
def shared_models():
    return _shared_folder("CBR_TRACKER_MODELS")


@pytest.fixture
def no_models(monkeypatch, tmp_path):
    monkeypatch.setenv("CBR_TRACKER_MODELS", str(tmp_path))


@pytest.fixture(params=["shared_models", "no_models"])
def with_and_without_models(request):
    request.getfixturevalue(request.param)
