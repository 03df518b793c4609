"""The tracker node and its parts."""
