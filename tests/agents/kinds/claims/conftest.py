import zlib

import numpy as np
import pytest

from agents.material.posts.importing import import_posts
from tests.agents.studying import csv_bytes

SIZES = {"goldfish": 16, "lightning": 12, "sugar": 8}


@pytest.fixture
def embedded(moon, monkeypatch):
    """Posts on three subjects, and an embedding that knows them. It lists what it has embedded."""
    seen = []

    def embed(model_name, texts):
        seen.extend(texts)
        noise = [np.random.default_rng(zlib.crc32(t.encode())).normal(0, 0.02, 3) for t in texts]
        return np.array([[subject in text for subject in SIZES] for text in texts]) + noise

    monkeypatch.setattr("agents.kinds.claims.steps.embed", embed)
    monkeypatch.setattr("agents.kinds.claims.steps.EMBEDDED_A_STEP", 10)
    monkeypatch.setattr("analysis.posts.clustering.MOST_MAPPED", 12)
    posts = [f"Secret {name} post {n}" for n in range(16) for name in SIZES if n < SIZES[name]]
    rows = [[post] for post in [*posts, f"RT @a: {posts[0]}", "Too short"]]
    import_posts(csv_bytes(["text"], *rows), "posts.csv", moon)
    return seen


@pytest.fixture
def drafter(model):
    def draft(request, content):
        if request.role != "claim_drafter":
            return content
        [subject] = {name for name in SIZES if name in request.user}
        return {"claim": f"A myth about {subject}.", "support": 8}

    model.edit = draft
    return model
