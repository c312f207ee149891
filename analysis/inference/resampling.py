"""What shuffles, bootstraps and cross-validation share: seeded streams, batches and p-values."""

import hashlib
import json
from collections.abc import Iterator

import numpy as np

FOLDS = 10
_CELLS_PER_BATCH = 2_000_000


def random_stream(seed: int, *labels: str) -> np.random.Generator:
    """A stream of its own for each group, so that other groups never change its p."""
    digest = hashlib.sha256(json.dumps([int(seed), *labels]).encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))


def batch_sizes(permutations: int, cells_each: int) -> Iterator[int]:
    """Split the permutations into batches that fit in little memory."""
    size = max(1, _CELLS_PER_BATCH // cells_each)
    return (min(size, permutations - done) for done in range(0, permutations, size))


def permutation_p(observed: float, shuffled: np.ndarray) -> float:
    return (1 + int((shuffled >= observed).sum())) / (1 + len(shuffled))
