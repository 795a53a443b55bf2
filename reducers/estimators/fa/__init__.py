"""Extracting and rotating factors."""
