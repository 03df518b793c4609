"""Scenes with exact truth, built at run time."""
