"""The files that users sent."""
