"""Apart from the interface, so that a command can catch it without loading NumPy."""


class LearningError(Exception):
    """A failure that trying again will not mend. Its message is meant for a user."""
