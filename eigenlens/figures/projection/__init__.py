"""The scatter plot of a result: its points, and what is drawn over them."""
