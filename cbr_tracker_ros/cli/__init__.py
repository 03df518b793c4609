"""The `cbr-track` command."""
