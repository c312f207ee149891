"""Many small linear systems at once: one for each annotator, or for each claim."""

import numpy as np
from scipy import sparse


def in_blocks(rows: sparse.csr_array, block: np.ndarray, n_blocks: int) -> sparse.csr_array:
    """The rows, each moved to its own block's columns."""
    width = rows.shape[1]
    columns = rows.indices + width * np.repeat(block, np.diff(rows.indptr))
    return sparse.csr_array((rows.data, columns, rows.indptr), (len(block), n_blocks * width))


def scaled(rows: sparse.csr_array, weights: np.ndarray) -> sparse.csr_array:
    data = rows.data * np.repeat(weights, np.diff(rows.indptr))
    return sparse.csr_array((data, rows.indices, rows.indptr), rows.shape)


def times(matrices: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """The block-diagonal matrix of a stack of `matrices`, times `columns`."""
    return (matrices @ columns.reshape(*matrices.shape[:2], columns.shape[1])).reshape(
        columns.shape
    )


def stacked_rows(matrices: np.ndarray) -> np.ndarray:
    n_blocks, height, width = matrices.shape
    return matrices.reshape(n_blocks * height, width)


def squares(rows: np.ndarray) -> np.ndarray:
    """Each row's sum of squares."""
    return np.einsum("ij,ij->i", rows, rows)
