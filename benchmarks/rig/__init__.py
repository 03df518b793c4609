"""A simulated camera and real node processes, for the benchmarks that go through ROS."""
