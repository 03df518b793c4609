"""Learn the network that labels pixels."""
