"""From a table to the matrix that a method sees."""
