"""Thin ROS 2 wrappers around the core, and message conversion."""
