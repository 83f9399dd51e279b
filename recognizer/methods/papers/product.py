"""A matrix product for the frame path.

BLAS would wake a pool of threads that spin between frames, and would round a row differently
alone than among others. Here a row gets the same sums whichever rows come with it.
"""

import numpy as np

from recognizer.core.compiled import Floats, kernel


@kernel
def inner_products(rows: Floats, others: Floats) -> Floats:
    """`rows @ others.T`, two rows by four at a time so that each load serves several products."""
    out = np.empty((len(rows), len(others)), np.float32)
    last = len(others) - 1
    for j0 in range(0, len(others), 4):
        j1, j2, j3 = min(j0 + 1, last), min(j0 + 2, last), min(j0 + 3, last)
        for i0 in range(0, len(rows), 2):
            i1 = min(i0 + 1, len(rows) - 1)
            a0 = a1 = a2 = a3 = b0 = b1 = b2 = b3 = np.float32(0)
            for k in range(rows.shape[1]):
                a, b = rows[i0, k], rows[i1, k]
                x0, x1, x2, x3 = others[j0, k], others[j1, k], others[j2, k], others[j3, k]
                a0, a1, a2, a3 = a0 + a * x0, a1 + a * x1, a2 + a * x2, a3 + a * x3
                b0, b1, b2, b3 = b0 + b * x0, b1 + b * x1, b2 + b * x2, b3 + b * x3
            out[i0, j0], out[i0, j1], out[i0, j2], out[i0, j3] = a0, a1, a2, a3
            out[i1, j0], out[i1, j1], out[i1, j2], out[i1, j3] = b0, b1, b2, b3
    return out
