"""The columns that are no features, and how they go with the axes."""
