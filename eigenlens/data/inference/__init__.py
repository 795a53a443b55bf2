"""Guessing what the cells mean: headers, types, totals and roles."""
