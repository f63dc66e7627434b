"""Each module is a group of rows: `measure` takes an empty folder, and yields figures."""
