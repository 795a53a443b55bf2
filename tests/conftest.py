import os

# The tests run side by side, and BLAS threads that wait on each other would slow them tenfold.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
