"""The camera node and its parts."""
