"""The callbacks of the Grid view."""
