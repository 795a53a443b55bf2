"""The callbacks of the Data view."""
