"""Durable background work. The database holds the jobs; Celery only wakes a worker."""
