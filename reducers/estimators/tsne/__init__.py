"""The stages of t-SNE."""
