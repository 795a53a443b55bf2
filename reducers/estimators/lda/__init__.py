"""Linear discriminants, and their cross-validation."""
