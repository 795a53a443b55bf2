"""Pure functions from a result to a Plotly figure, as plain dictionaries."""
