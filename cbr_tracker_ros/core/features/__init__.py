"""Image measurements that the trackers share."""
