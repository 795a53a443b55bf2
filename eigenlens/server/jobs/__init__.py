"""Computes, caches and cancels recipes."""
