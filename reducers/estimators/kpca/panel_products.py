"""Multiplies a few vectors by a panel of the kernel matrix and by its mirror image, reading the panel once.

BLAS spends most of so thin a product on rearranging the panel.
"""

import numpy as np

from eigenlens.core.table import Floats
from eigenlens.reducers.numerics.compiling import kernel

STRIP = 1024
"""Columns. Four rows of so many stay in the fastest cache."""


@kernel
def add_products(panel: Floats, width: int, vectors: Floats, product: Floats) -> None:
    """For the panel's first `width` columns, which lie left of the diagonal. Its rows come in fours."""
    mirrored = np.empty((len(vectors), STRIP), panel.dtype)
    for start in range(0, width, STRIP):
        count = min(STRIP, width - start)
        mirrored[:] = 0
        for row in range(0, len(panel), 4):
            a, b = panel[row, start:], panel[row + 1, start:]
            c, d = panel[row + 2, start:], panel[row + 3, start:]
            for index in range(len(vectors)):
                vector, sums, at = vectors[index, start:], mirrored[index], width + row
                of_a, of_b = vectors[index, at], vectors[index, at + 1]
                of_c, of_d = vectors[index, at + 2], vectors[index, at + 3]
                by_a = by_b = by_c = by_d = np.float32(0)
                for column in range(count):
                    by_a += a[column] * vector[column]
                    by_b += b[column] * vector[column]
                    by_c += c[column] * vector[column]
                    by_d += d[column] * vector[column]
                    sums[column] += a[column] * of_a + b[column] * of_b + c[column] * of_c + d[column] * of_d
                product[index, at] += by_a
                product[index, at + 1] += by_b
                product[index, at + 2] += by_c
                product[index, at + 3] += by_d
        for index in range(len(vectors)):
            for column in range(count):
                product[index, start + column] += mirrored[index, column]
