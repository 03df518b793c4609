"""Sequences with ground truth, metrics, the papers' experiments, and reports."""
