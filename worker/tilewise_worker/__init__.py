"""Background work: Celery tasks, and the learning code that they call."""
