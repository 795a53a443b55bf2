"""Linear algebra, neighbours and compiled kernels. Each module is imported only by the code that runs it."""
