import json

import pytest
from django.core.management import CommandError

from annotation.models import Claim, CounterNarrative, Study
from tests.factories import command, make_study, make_topic
from tests.scale_studies import topic_with_conditions

pytestmark = pytest.mark.django_db
EXPERIMENT = ("create_experiment", "trial", "--topic", "moon", "--participants", 6)
RATINGS = ("create_rating_study", "trial", "--topic", "moon", "--annotators", 4)


def shown():
    return json.loads(command("show_study", "trial"))


def relabel(condition, **filters):
    CounterNarrative.objects.filter(**filters).update(condition=condition)


def test_an_experiment_opens_with_every_condition_and_prints_its_links():
    topic_with_conditions()
    links = command(*EXPERIMENT, "--open").split()
    study = Study.objects.get()
    assert [link.split("/")[-2] for link in links] == [
        one.token for one in study.participants.all()
    ]
    assert (study.status, len(links)) == ("open", 6)
    assert list(shown()["arms"]) == ["control", "facts", "humour"]
    assert "pairs_per_claim" not in shown()


def test_texts_with_no_condition_make_one_arm():
    make_topic(texts=1)
    command(*EXPERIMENT)
    assert list(shown()["arms"]) == ["control", "reply"]


def test_defaults_leave_out_what_cannot_be_compared_and_named_ones_are_refused():
    topic_with_conditions(claims=3, texts=3)
    relabel("Control", key="5")
    relabel("", claim__key="1", key="6")
    relabel("facts", claim__key="3")
    for flags, said in [
        (("--condition", "Control"), "the control is the arm that reads no reply"),
        (("--claim", "3"), "“humour” has no text for claim 3"),
    ]:
        with pytest.raises(CommandError, match=said):
            command(*EXPERIMENT, *flags)
    command(*EXPERIMENT)
    assert list(shown()["arms"]) == ["control", "facts", "humour"]
    assert [claim.key for claim in Study.objects.get().claims.all()] == ["1", "2"]


def test_an_experiment_with_no_correction_stays_a_draft():
    topic_with_conditions()
    Claim.objects.update(correction="")
    with pytest.raises(CommandError, match=r"(?s)none for claim 1; claim 2.*saved as a draft"):
        command(*EXPERIMENT, "--open")
    assert Study.objects.get().status == "draft"


def test_a_draft_is_edited_and_copied():
    topic_with_conditions()
    command(*EXPERIMENT, "--measure", "shareability", "--claims-per-participant", 0, "--seed", 0)
    before = shown()
    assert (before["claims_per_annotator"], before["seed"]) == (None, 0)
    flags = ("--participants", 9, "--no-asks-before", "--planned-effect", 7)
    assert len(command("edit_study", "trial", *flags).split()) == 9
    assert shown() == before | {"annotator_count": 9, "asks_before": False, "planned_effect": 7}
    with pytest.raises(CommandError, match="ties does not apply to an experiment"):
        command("edit_study", "trial", "--ties")
    assert len(command("copy_study", "trial", "again").split()) == 9
    assert json.loads(command("show_study", "again", "scales")) == before["scales"]


def test_a_rating_study_asks_the_kpis_unless_it_has_scales_of_its_own():
    topic = topic_with_conditions()
    assert len(command(*RATINGS, "--ratings-per-text", 2, "--open").split()) == 4
    assert [one["slug"] for one in shown()["scales"]] == [kpi.slug for kpi in topic.kpis.all()]
    Study.objects.update(slug="first")
    own = ("--scale", "True | Is it true? | No | Yes", "--condition", "facts")
    command(*RATINGS, "--ratings-per-text", 2, *own)
    assert ([one["slug"] for one in shown()["scales"]], len(shown()["texts"])) == (["true"], 4)


def test_a_study_of_pairs_shows_no_setting_of_scales():
    make_study(make_topic(), opened=False)
    assert {"asks_before", "scales"}.isdisjoint(shown())
    with pytest.raises(CommandError, match="does not apply to a study of pairs"):
        command("edit_study", "trial", "--ratings-per-text", 2)
