"""The callbacks of the Compare view."""
