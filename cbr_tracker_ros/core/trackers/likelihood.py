"""Chen and Ji's likelihood data selection without their network, section 4.1."""

from cbr_tracker_ros.core.trackers.colour.base import ColourTracker


class LikelihoodTracker(ColourTracker):
    """Features are ranked on every pixel in the box, but templates take only the pixels that look like target."""

    selective = True
