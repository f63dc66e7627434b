"""Looking over a project: maps of scenes, the gallery of labels, and what a model makes of them."""
