import random
import re

import pytest

from analysis.judgments import REQUIRED_COLUMNS
from annotation.models import Study
from tests.agents.studying import csv_bytes
from tests.factories import command

PAIRS = 36
ANNOTATORS = ("ada-secret", "bo-secret", "cy-secret")


@pytest.fixture
def study(lone_persona, model, tmp_path):
    """Simulated annotators who nearly always choose the text of higher merit. One persona."""
    rng, rows = random.Random(0), []
    for pair in range(PAIRS):
        merits = rng.sample(range(10, 90), 2)
        ids = [f"{side}{pair}" for side in "lr"]
        texts = [
            f"Merit {m} of {name}{'!' * (m % 4 * 3)}" for m, name in zip(merits, ids, strict=True)
        ]
        for annotator in ANNOTATORS:
            left_chosen = (merits[0] > merits[1]) != (rng.random() < 0.1)
            rows.append((annotator, 1, "persuasiveness", *ids, int(left_chosen), *texts))
    header = (*REQUIRED_COLUMNS, "left_text", "right_text")
    (tmp_path / "people.csv").write_bytes(csv_bytes(header, *rows))
    command("import_judgments", tmp_path / "people.csv", "--study", "people", "--topic", "moon")
    model.edit = by_merit
    return Study.objects.get(slug="people")


def scoring(scores):
    def edit(request, content):
        a, b = scores(request)
        entry = {"score_a": a, "score_b": b, "choice": "A" if a >= b else "B"}
        return {kpi: own | entry for kpi, own in content.items()}

    return edit


by_merit = scoring(lambda request: map(int, re.findall(r"Merit (\d+)", request.user)))
always_first = scoring(lambda request: (70, 40))
at_random = scoring(lambda request: random.Random(request.seed).sample(range(101), 2))
