"""Looking after an installation: backups, health, metrics and pruning."""
