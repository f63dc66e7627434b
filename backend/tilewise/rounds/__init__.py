"""Rounds, the ranked queue that feeds them, and leases on its tiles."""
