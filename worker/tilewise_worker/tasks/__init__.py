"""What workers do with a job: load it, call learning, and store the outcome."""
