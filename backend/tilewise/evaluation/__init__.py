"""Choosing the ground and the tiles that models are scored on."""
