"""The tracker's targets in the interfaces of TF, vision_msgs and ROS4HRI."""
