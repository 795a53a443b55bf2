"""The callbacks of the Learn view."""
