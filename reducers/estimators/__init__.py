"""Fitting and transforming on arrays."""
