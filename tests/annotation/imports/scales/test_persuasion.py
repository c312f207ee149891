"""The experiment of Hackenburg et al. (arXiv 2406.14508), from its file to its report."""

import json

import pytest

from tests.factories import command

# Effects and standard errors. Those of the texts are the authors' own.
TEXTS = {"16": (3.5157, 7.5386), "18": (17.3129, 8.4908), "354": (10.1215, 3.9841)}
CONDITIONS = {
    "Claude-3-Opus": (9.8865, 0.6242),
    "human": (8.3835, 0.8026),
    "Pythia-70M": (0.8376, 1.3735),
}


@pytest.mark.slow
def test_the_file_gives_the_published_effects(db, persuasion_file):
    covariates = [f"--covariate={name}" for name in ("party", "ideology", "knowledge")]
    command("import_responses", persuasion_file, "--study", "persuasion", *covariates)
    report = json.loads(command("report", "persuasion", "--format", "json"))
    for name, expected, count in (("condition", CONDITIONS, 25), ("text", TEXTS, 730)):
        found = {row[name]: (row["effect"], row["se"]) for row in report[f"{name}_effects"]}
        assert len(found) == count
        for key, figures in expected.items():
            assert found[key] == pytest.approx(figures, abs=0.001)
