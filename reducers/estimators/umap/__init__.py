"""The stages of UMAP."""
