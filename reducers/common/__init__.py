"""What several methods share. Each module is imported only by the code that runs it.

Declaring a method:  components, nonlinear
Linear methods:      moments, batching → axes → principal; linear
Neighbours:          neighbor_scan → neighbor_cells → neighbors
Neighbour graphs:    graph → joining, pieces; paths
Algebra:             lengths, eigenpairs, sparse_eigenpairs, classical_scaling
The machine:         memory, blas, threads, compiling, lanes
"""
