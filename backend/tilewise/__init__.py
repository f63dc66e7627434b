"""The service: API, database and the loop. Never imports torch."""
