import re

import pytest
from django.core.management import CommandError
from django.urls import reverse

from agents.material.posts.importing import import_posts
from agents.material.topic_loading import load_topic, merge_topic_file
from agents.models import Call, Panel, Run
from annotation.errors import InputError
from tests.agents.runs.driving import SMALL, refine, report
from tests.agents.studying import csv_bytes, start, table, with_faults
from tests.forms import submit

AUTHORS = ("ash", "birch", "cedar")
BUILD = ("build_personas", "Real", "--topic", "moon")
TEST = ("check_fidelity", "--topic", "moon")


@pytest.fixture
def posts(moon):
    rows = [
        (f"@{name}_77", f"<{name}{n}a {name}{n}b {name}{n}c>")
        for name in AUTHORS
        for n in range(18)
    ]
    return import_posts(csv_bytes(("author", "text"), *rows), "posts.csv", moon).post_set


def knowing(request, content):
    """An attributor that knows its author by the first of its own posts."""
    if request.role != "attributor":
        return content
    own, shown = (re.search(r"<([a-z]+)", prompt)[1] for prompt in (request.system, request.user))
    return {"same_author": own == shown}


def test_no_held_out_post_reaches_a_personas_prompt(posts, model):
    panel = start(*BUILD).built_panel
    refinement = refine(*SMALL, "--panel", "Real", "--iterations", 1, "--no-confirm")
    start("simulate", "--from-run", refinement.pk, "--texts-each", 1, "--panel", "Real")
    start(*TEST)

    held_out = {post for persona in panel.personas.all() for post in persona.held_out_posts}
    assert len(held_out) == 15
    seen = {}
    for request in model.requests:
        # The one place for a held-out post is as the question of the test.
        prompt = request.system + ("" if request.role == "attributor" else request.user)
        seen.setdefault(request.role, set()).update(re.findall(r"<\w+ \w+ \w+>", prompt))
    for role in ("profiler", "evaluator", "claim_rater", "attributor"):
        assert len(seen[role]) >= 30
    assert held_out.isdisjoint(set.union(*seen.values()))
    asked = {
        each.user.removeprefix("Post: ") for each in model.requests if each.role == "attributor"
    }
    assert asked == held_out
    assert not Call.objects.filter(user__contains="_77").exists()


def test_a_built_panel_is_not_invented_and_its_report_holds_no_material(posts, model):
    model.edit = lambda request, content: {"summary": "Secretive. Follows @ash_77."}
    run = start(*BUILD, "--audience", "bystander")
    panel = run.built_panel
    assert (str(panel), panel.audience) == ("Real", "bystander")
    assert set(panel.personas.values_list("summary", "invented")) == {
        ("Secretive. Follows @someone.", False)
    }
    assert table(run, "personas")[0] == {
        "persona": "Author 1",
        "held_out_posts": 5,
        "summarised_posts": 13,
        "own_posts": 10,
        "contrasting_posts": 10,
        "rehearsal": 0,
    }
    assert not re.search(r"Secretive|ash\d", str(report(run)))


def test_a_panel_needs_two_authors(posts, model):
    model.edit = lambda request, content: "No." if "<cedar" not in request.user else content
    with pytest.raises(CommandError, match="would have no result"):
        start(*BUILD)
    model.edit = lambda request, content: "No." if "<ash" in request.user else content
    assert not Panel.objects.filter(name="Real").exists()
    run = start("resume", Run.objects.get().pk, model=None)
    assert [str(each) for each in run.built_panel.personas.all()] == ["Author 2", "Author 3"]
    assert "Author 1" in " ".join(report(run)["warnings"])


@pytest.mark.parametrize(
    ("edit", "accuracy", "f1"),
    [(knowing, 1, 1), (lambda request, content: {"same_author": True}, 0.5, 2 / 3)],
    ids=["knows its author", "always says yes"],
)
def test_fidelity_gives_the_planted_figures_through_faults(posts, model, edit, accuracy, f1):
    start(*BUILD)
    model.requests.clear()
    model.edit = edit
    found = report(with_faults(model, 12, *TEST))
    assert len(model.requests) == 30
    rows = found["fidelity"] + found["fidelity_by_persona"]
    assert [(r["n"], r["accuracy"], r["f1"]) for r in rows] == [
        (n, accuracy, pytest.approx(f1)) for n in (30, 10, 10, 10)
    ]


def test_a_held_out_post_that_a_persona_shows_is_refused(posts, model):
    first, second, _ = start(*BUILD).built_panel.personas.all()
    second.contrasting_posts.append(f"Seen: {first.held_out_posts[0].upper()}")
    second.save()
    with pytest.raises(CommandError, match="shown posts of: Author 2"):
        start(*TEST)
    file = b"""{slug: x, name: X, panels: [{name: P, personas: [{pseudonym: A, invented: true,
        summary: B, own_posts: [One two three], held_out_posts: [one two three!]}]}]}"""
    with pytest.raises(InputError, match="near copy"):
        merge_topic_file(file, "x.yaml")


def test_a_rehearsal_panel_says_so_and_no_real_model_is_tested_on_it(posts, model):
    assert str(start(*BUILD, model="dry").built_panel) == "Real (rehearsal)"
    with pytest.raises(CommandError, match="placeholders from a rehearsal"):
        start(*TEST)
    assert report(start(*TEST, model="dry"))["rehearsal"] is True


def test_what_is_missing_is_named(moon, model):
    with pytest.raises(CommandError, match="has no posts"):
        start(*BUILD)
    import_posts(b"text\nOne two three", "posts.csv", moon)
    with pytest.raises(CommandError, match="names no authors"):
        start(*BUILD)
    with pytest.raises(CommandError, match=r"has held-out posts to test on.*build_personas"):
        start(*TEST)
    moon.panels.create(name="Tested").personas.create(
        pseudonym="Passer", summary="Undecided.", invented=True, held_out_posts=["Four five six"]
    )
    with pytest.raises(CommandError, match="two or more personas with held-out posts"):
        start(*TEST, "--panel", "Doubters")
    assert not Run.objects.exists()


def test_a_panel_is_written_by_hand_unless_it_shows_a_held_out_post(topic, admin_client):
    url = f"{reverse('admin:agents_panel_add')}?topic={topic.pk}"
    persona = {"pseudonym": "Passer", "summary": "Undecided.", "own_posts": "One two three @sky_99"}
    fields = {f"personas-0-{name}": value for name, value in persona.items()}
    fields |= {"name": "Mine", "audience": "bystander", "personas-TOTAL_FORMS": 1}
    leaking = submit(admin_client, url, **fields, **{"personas-0-held_out_posts": "one two three"})
    assert ("near copy" in leaking.text, Panel.objects.count()) == (True, 0)
    submit(admin_client, url, **fields, **{"personas-0-held_out_posts": "Four five six"})
    assert list(Panel.objects.get().personas.values_list("own_posts", "held_out_posts")) == [
        (["One two three @someone"], ["Four five six"])
    ]


def test_the_shipped_bystanders_can_be_tested_and_are_called_invented(moon):
    load_topic("everyday-myths")
    found = report(start("check_fidelity", "--topic", "everyday-myths", model="dry"))
    assert (found["panel"], found["fidelity"][0]["n"]) == ("Undecided bystanders (invented)", 36)
    assert "These personas are invented" in " ".join(found["warnings"])
