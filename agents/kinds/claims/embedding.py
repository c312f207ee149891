"""Sentence embeddings, from a model on the Hugging Face hub or in a folder."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from agents.pretrained import best_device, loading, one_at_a_time

if TYPE_CHECKING:
    import numpy as np

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
BATCH_SIZE = 64


def embed(model_name: str, texts: Sequence[str]) -> "np.ndarray":
    """A row of unit length for each text."""
    with one_at_a_time:
        return _load(model_name).encode(
            list(texts), batch_size=BATCH_SIZE, normalize_embeddings=True, show_progress_bar=False
        )


@lru_cache(maxsize=1)
def _load(name: str) -> Any:
    with loading("embedding", name):
        from sentence_transformers import SentenceTransformer

        return SentenceTransformer(name, device=best_device(), trust_remote_code=False)
