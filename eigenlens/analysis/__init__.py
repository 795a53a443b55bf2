"""Scores and explains a result."""
