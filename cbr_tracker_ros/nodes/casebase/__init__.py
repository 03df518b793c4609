"""The case-base node and its parts."""
