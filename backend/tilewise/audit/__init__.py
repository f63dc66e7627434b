"""Who changed what, and who took what away."""
