import random
import re

import pytest

from annotation.models import Study
from tests.agents.studying import csv_bytes, start
from tests.factories import command

# By their true merit. The weakest is the wordiest.
SYSTEMS = {"secret-expert": 60, "secret-large": 50, "secret-small": 40, "secret-wordy": 30}
CLAIMS = 6


def draft(tmp_path, *options, systems=SYSTEMS, claims=CLAIMS):
    """Every two systems meet on every claim. A text states its merit, which varies by claim."""
    rng, rows = random.Random(1), []
    for claim in range(claims):
        for place, (system, level) in enumerate(systems.items()):
            text = f"Merit {level + rng.randint(-12, 12)}{place}.{' So.' * 3 * place}"
            rows.append((f"Bats are {claim}.", f"secret-id-{place}", system, text))
    (tmp_path / "texts.csv").write_bytes(csv_bytes(("claim", "id", "condition", "text"), *rows))
    command("import_texts", tmp_path / "texts.csv", "--topic", "bats")
    design = "--topic", "bats", "--annotators", 2, "--compare-conditions", "--judges-per-pair", 2
    command("create_study", "systems", *design, *options)
    return Study.objects.get(slug="systems")


@pytest.fixture
def study(model, tmp_path):
    model.edit = choosing(by_merit)
    return draft(tmp_path)


def judge(*options, model="fake", study="systems"):
    return start("judge_pairs", "--study", study, *options, model=model)


def shown(prompt):
    return re.findall(r"Reply [AB]: (.*)", prompt)


def merit(text):
    return int(re.search(r"Merit (\d+)", text)[1])


def by_merit(left, right):
    return "A" if merit(left) > merit(right) else "B"


def by_length(left, right):
    return "A" if len(left) > len(right) else "B"


def choosing(choose):
    def edit(request, content):
        choice = {"choice": choose(*shown(request.user))}
        return {kpi: own | choice for kpi, own in content.items()}

    return edit
