"""Uploads, scenes and tiles."""
