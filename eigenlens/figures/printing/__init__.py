"""A figure of the page, made into an image that stands alone."""
