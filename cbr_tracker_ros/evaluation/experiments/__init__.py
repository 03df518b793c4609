"""The papers' experiments. Each module has `run(data: Path) -> list[Section]`."""
