"""What the `collins`, `likelihood` and `dbn` trackers are made of."""
