"""Installs the core and `cbr-track`, as pyproject.toml describes. The ROS nodes are built by colcon."""

from setuptools import setup

setup()
