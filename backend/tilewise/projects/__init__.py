"""Projects, their members, budgets and schedules."""
