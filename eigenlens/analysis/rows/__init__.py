"""Single rows: those that do not belong, new ones, and those that a search or a lasso finds."""
