"""Segmenting objects: a U-Net, and the steps from its output to separate objects."""
