"""Frames from files, folders, bags and cameras, and frames to a file."""
