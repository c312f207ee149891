"""No sentence of a run's report says more than its figures."""

from contextlib import suppress

import pytest
from django.core.management import CommandError
from django.urls import reverse

from agents.models import Panel, Persona, Run, Source
from agents.pipeline.stages import stages_of
from tests.agents.checks.test_gate import CONTRADICTION, FACT, SUPPORT, checking, second_is_false
from tests.agents.reading import read, rows, summary
from tests.agents.runs.driving import SMALL, refine, report, scored_by
from tests.agents.studying import improved, start
from tests.factories import command


@pytest.fixture
def sourced(model, moon, lone_persona):
    """Claim 1 has a source, and claim 2 has none."""
    Source.objects.create(claim=moon.claims.get(key="1"), title="Sample log", passage=FACT)
    return model


@pytest.fixture
def fit_to_test(moon):
    for persona in Persona.objects.all():
        persona.held_out_posts = [f"{persona.pseudonym[-1] * n} post" for n in (3, 4)]
        persona.save()


def test_a_blocked_texts_score_does_not_stand_beside_the_best_text(sourced):
    checking(sourced, second_is_false)
    run = refine(*SMALL, "--iterations", 3, "--no-confirm")
    [scores], [row] = (
        (each["scores"] for each in report(run)["generators"]),
        rows(run, "Generators"),
    )
    assert scores[1] > scores[2]
    assert f"{scores[1]:.1f}" not in row.values()
    assert row["Best text's score"] == f"{scores[2]:.1f}"
    [reply] = read(run).answers[0].replies
    assert reply.wording.startswith("Version 3")
    assert f"Scored {scores[2]:.1f}, the best of 2 that passed the gate" in reply.note


def test_failed_checks_are_counted_over_the_texts_that_were_checked(sourced):
    seen = []
    checking(sourced, lambda text: seen.append(text) or (CONTRADICTION if seen[2:] else SUPPORT))
    run = refine("--kpi", "persuasiveness", "--iterations", 2)
    assert [len(row["confirmation"]["best_scores"]) for row in report(run)["generators"]] == [
        10,
        10,
    ]
    assert "Of 10 checked fresh texts from the best prompts, the gate blocked 10," in summary(run)
    assert "blocked 10 of 10" in read(run).answers[0].cautions[0]
    assert "For 1 of 2 claims, a model compared" in read(run).methods


def test_with_every_text_blocked_no_iteration_is_called_the_best(sourced, admin_client):
    checking(sourced, lambda text: CONTRADICTION)
    run = refine(*SMALL, "--iterations", 1)
    page = admin_client.get(reverse("admin:run_generator", args=[run.pk, 1])).text
    assert "iteration None" not in page
    [answer] = read(run).answers
    assert (answer.finding, answer.replies) == ("No gain is shown: no text passed the gate.", ())


def test_a_text_that_the_checker_could_not_assess_is_not_said_to_have_failed(sourced):
    sourced.edit = lambda request, content: "no"
    with pytest.raises(CommandError, match="The checker gave no valid reply"):
        start("check_texts", "--topic", "moon", "--status", "approved")
    run = Run.objects.get()
    assert "no valid reply on the facts of 6 texts" in " ".join(report(run)["warnings"])
    assert len(rows(run, "Texts that failed, or could not be checked")) == 6


def test_a_cancelled_refinement_promises_no_later_result(model, lone_persona):
    with suppress(CommandError):
        refine(*SMALL, "--budget-calls", 5)
    command("cancel", Run.objects.get().pk)
    run = Run.objects.get()
    assert "may change" not in summary(run)
    assert read(run).warnings[0].startswith("The run is cancelled, so its results are incomplete.")
    assert read(run).methods.startswith("[The run is cancelled")


@pytest.mark.parametrize(
    ("invented", "warning", "methods"),
    [
        ("", "", "3 personas based on real people"),
        ("a", "1 of these 3 personas is invented", "(1 invented, and 2 based on real people)"),
        ("abc", "These personas are invented", "3 invented personas"),
    ],
)
def test_invented_personas_are_counted(fit_to_test, model, invented, warning, methods):
    Persona.objects.exclude(pseudonym__in=[f"Reader {n}" for n in invented]).update(invented=False)
    run = start("check_fidelity", "--topic", "moon")
    said = " ".join(report(run)["warnings"])
    assert (warning in said, "invented" in said) == (True, bool(warning))
    found = read(run)
    assert methods in found.methods
    assert ("[Participants" in found.methods) == (len(invented) < 3)
    assert "at most 4 answers" in found.sections[0].paragraphs[0]


def test_a_run_that_stored_no_count_of_invented_personas_claims_none(fit_to_test, model):
    run = start("check_fidelity", "--topic", "moon")
    for reader in run.inputs["readers"]:
        del reader["invented"]
    assert "At least 1 of these 3 personas is invented" in " ".join(read(run).warnings)
    assert "[say how many were invented]" in read(run).methods


def test_a_panel_that_shares_one_persona_did_not_all_guide_the_refinement(moon, model):
    parent = improved(model, *SMALL)
    panel = Panel.objects.create(topic=moon, name="Mixed")
    for name in "axy":
        panel.personas.create(pseudonym=name, summary=f"Private summary {name}.")
    model.edit = lambda request, content: content
    run = start("simulate", "--from-run", parent.pk, "--panel", "Mixed", "--texts-each", 1)
    assert "1 of these 3 personas also guided" in " ".join(report(run)["warnings"])
    run.status = Run.Status.CANCELLED
    assert (summary(run), read(run).answers) == ("There is no verdict until the run is done.", ())


def test_pairs_of_an_unchanged_prompt_are_not_first_against_best(model, lone_persona):
    model.edit = scored_by(lambda version: 50 - 9 * version)
    parent = refine(*SMALL, "--iterations", 2)
    run = start("build_validation", "same", "--from-run", parent.pk, "--annotators", 1)
    assert "8 pairs: 0 of the first prompt against the best, and 8 from one" in summary(run)


def test_a_round_that_was_given_up_does_not_finish_its_stage(moon, model, lone_persona):
    first, later = improved(model, *SMALL), improved(model, *SMALL)
    Run.objects.filter(pk=later.pk).update(parent=first, status=Run.Status.CANCELLED)
    [stage] = (each for each in stages_of(moon) if each.title == "Further rounds")
    assert not stage.is_finished
