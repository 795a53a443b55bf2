"""Guided lessons, as data."""
