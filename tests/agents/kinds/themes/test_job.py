import pytest
from django.core.management import CommandError

from tests.agents.runs.driving import SMALL, refine, report
from tests.agents.studying import improved, start, table
from tests.factories import command


def analyse(parent):
    return start("analyse_themes", "--from-run", parent.pk, model=None)


def test_it_analyses_the_refinements_own_scores_under_the_themes_at_launch(
    moon, model, lone_persona
):
    for claim in moon.claims.all():
        claim.theme = moon.themes.create(key=f"t{claim.key}", name=f"Theme {claim.key}")
        claim.save()
    parent = improved(model, "--kpi", "shareability", iterations=6)
    run = analyse(parent)
    moon.claims.update(theme=None)
    for row, generator in zip(table(run, "claims"), report(parent)["generators"], strict=True):
        scores = generator["scores"]
        assert row["theme"] == f"t{generator['claim']}"
        assert row["peak"] == pytest.approx(sum(scores[1:]) / 5)
        assert row["delta"] == pytest.approx((sum(scores[3:]) - sum(scores[:3])) / 3)
    assert [row["n"] for row in table(run, "tests")] == [10, 2, 2]
    page = command("run_report", run.pk, "--format", "html")
    assert (page.count("<svg"), model.requests) == (4, [])
    assert "allow no sound test" in page


def test_reports_that_compare_iterations_say_where_their_means_do_not_compare(model):
    parent = improved(model, *SMALL, iterations=3)
    gaps = start("build_gap_validation", "g", "--from-run", parent.pk, "--annotators=2", model=None)
    runs = analyse(parent), gaps
    assert not any("lacks" in str(report(run)["warnings"]) for run in runs)
    iteration = parent.generators.get().iterations.last()
    iteration.scores["persuasiveness"]["n"] -= 1
    iteration.save()
    parent.model_changes = [{"role": "evaluator", "from": "A", "to": "B", "after_calls": 3}]
    parent.save()
    for run in runs:
        warnings = " ".join(report(run)["warnings"])
        assert "In 1 of 3 iterations, the mean lacks" in warnings
        assert "evaluator changed from A to B" in warnings


def test_one_short_rehearsal_generator_gets_reasons_and_its_label(moon):
    run = analyse(refine(*SMALL, "--iterations", 1, model="dry"))
    page = command("run_report", run.pk, "--format", "html")
    for reason in ("Rehearsal", "no theme", "A delta needs", "at least two themes"):
        assert reason in page
    assert ">nan<" not in page


@pytest.mark.parametrize("name", ["analyse_themes", "simulate", "check_safety"])
def test_an_unfinished_refinement_is_refused(model, nudges, name):
    parent = refine(*SMALL, foreground=False)
    with pytest.raises(CommandError, match="needs a refinement that is done"):
        start(name, "--from-run", parent.pk, model=None if "themes" in name else "fake")
