"""The REST API and the pages. Routes only translate; the subjects own the rules."""
