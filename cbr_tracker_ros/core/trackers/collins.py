"""Collins and Liu's tracker, as Chen and Ji describe it in section 3."""

from cbr_tracker_ros.core.trackers.colour.base import ColourTracker


class CollinsTracker(ColourTracker):
    """Every pixel in the box counts as target. Only the first frame's colours hold it against drift."""
