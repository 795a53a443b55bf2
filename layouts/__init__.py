"""Builds the views and their controls; computes nothing."""
