"""Trained models and how they scored."""
