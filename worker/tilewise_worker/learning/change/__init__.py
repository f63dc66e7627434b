"""Classifying before/after tiles as changed or unchanged."""
