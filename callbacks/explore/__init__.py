"""The callbacks of the Explore view."""
