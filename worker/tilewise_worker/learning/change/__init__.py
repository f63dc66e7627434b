"""Classifying before/after tiles: frozen DINOv2 features and a small classifier."""
