"""Learning the tables and cases that ship with the package."""
