"""Built-in data, and reading and preparing tables."""
