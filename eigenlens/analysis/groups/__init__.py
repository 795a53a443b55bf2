"""What marks each group of rows, and whether given groups differ."""
