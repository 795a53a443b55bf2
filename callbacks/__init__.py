"""Turns browser events into recipes, and results into updates."""
