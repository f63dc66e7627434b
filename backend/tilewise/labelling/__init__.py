"""Labels, and the objects that they add, change and remove."""
