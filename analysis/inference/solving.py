"""Linear systems that are too large to factorise."""

from collections.abc import Callable

import numpy as np

Operator = Callable[[np.ndarray], np.ndarray]


class ConvergenceError(RuntimeError):
    """The fit did not reach the optimum, so its strengths must not be reported."""


def conjugate_gradients(
    matrix: Operator, columns: np.ndarray, near_inverse: Operator, tolerance: float
) -> np.ndarray:
    """Solves for many right-hand sides at once, which scipy's `cg` cannot do.

    It works in single precision if `columns` are.
    """
    residual = columns.astype(np.result_type(columns, np.float32))
    solution, direction = np.zeros_like(residual), near_inverse(residual)
    size = np.einsum("ij,ij->j", residual, direction)
    enough, tiny = size * tolerance**2, np.finfo(residual.dtype).tiny
    for _ in range(10 * len(columns) + 10):
        if (size <= enough).all():
            return solution
        image = matrix(direction)
        length = size / (np.einsum("ij,ij->j", direction, image) + tiny)
        solution += length * direction
        residual -= length * image
        scaled = near_inverse(residual)
        size, previous = np.einsum("ij,ij->j", residual, scaled), size
        direction = scaled + size / (previous + tiny) * direction
    raise ConvergenceError(f"A linear system of {len(columns)} unknowns could not be solved.")
