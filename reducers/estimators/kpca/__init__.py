"""Kernels, and their principal axes."""
