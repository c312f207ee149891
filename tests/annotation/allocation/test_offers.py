"""A design that cannot exist is refused in plain words, and each design on offer works."""

import re

import pytest
from django.db import transaction
from django.urls import reverse
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotation.allocation.bulk import limits
from annotation.allocation.dealing import deal
from annotation.errors import InputError
from annotation.models import CounterNarrative, Pair, Study
from annotation.studies.changes import add_pairs
from annotation.studies.life_cycle import save_design
from tests.factories import make_study, make_topic

pytestmark = pytest.mark.django_db
with_fixtures = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])

FIELDS = {
    r"(\d+) annotators?(?! a pair)\b": "annotator_count",
    r"(\d+) new annotator": "new_annotators",
    r"(\d+) pairs? per claim": "pairs_per_claim",
    r"(\d+) anchor pair": "anchor_pairs",
}


def offers(error):
    """As a researcher would type each of them in."""
    for offer in str(error).split("would work: ")[1].split("; or "):
        found = {name: re.search(words, offer.replace(",", "")) for words, name in FIELDS.items()}
        changes = {name: int(number[1]) for name, number in found.items() if number}
        yield changes | ({"allocation": "overlap"} if "full overlap" in offer else {})


@pytest.fixture
def uneven(db):
    """Its last claim has the fewest texts."""
    topic = make_topic(claims=2, texts=6)
    CounterNarrative.objects.filter(claim__key="2", key__in="56").delete()
    return topic


def try_out(action, *args, **options):
    with transaction.atomic():
        action(*args, **options)
        transaction.set_rollback(True)


@with_fixtures
@given(
    st.fixed_dictionaries(
        {
            "allocation": st.sampled_from(Study.Allocation.values),
            "annotator_count": st.integers(1, 12),
            "pairs_per_claim": st.integers(1, 20),
            "judges_per_pair": st.integers(2, 7),
            "anchor_pairs": st.integers(1, 8),
        }
    )
)
def test_each_offer_works_for_every_claim(uneven, monkeypatch, design):
    monkeypatch.setattr(limits, "MAX_ASSIGNMENTS", 60)
    try:
        try_out(make_study, uneven, opened=False, **design)
    except InputError as error:
        assert not re.search(r"\d x \d|showings|divide", str(error))  # noqa: PT017
        for changes in offers(error):
            try_out(make_study, uneven, opened=False, **design | changes)


@pytest.mark.parametrize("allocation", ["disjoint", "shared", "overlap"])
def test_each_offer_of_further_pairs_works(uneven, allocation):
    study = make_study(uneven, allocation=allocation, pairs_per_claim=2)
    for asked in ({"new_annotators": 0}, {"new_annotators": 1}, {"new_annotators": 9}):
        asked["pairs_per_claim"] = 7
        with pytest.raises(InputError) as refusal:
            add_pairs(study, **asked)
        for changes in offers(refusal.value):
            try_out(add_pairs, study, **asked | changes)


def ready_made(topic, **design):
    claim = topic.claims.first()
    first, *others = claim.texts.all()[:4]
    study = Study(topic=topic, name="Ready", slug="ready", kind="pairs", **design)
    save_design(study, [claim], list(topic.kpis.all()))
    Pair.objects.bulk_create(Pair(study=study, claim=claim, first=first, second=t) for t in others)
    return study


@pytest.mark.parametrize("allocation", ["disjoint", "shared"])
def test_each_offer_for_ready_made_pairs_works(topic, allocation):
    study = ready_made(topic)
    design = {"allocation": allocation, "annotator_count": 7}
    vars(study).update(design)
    with pytest.raises(InputError) as refusal:
        save_design(study, list(study.claims.all()), list(topic.kpis.all()))
    found = list(offers(refusal.value))
    assert len(found) == 2
    for changes in found:
        vars(study).update(design | changes)
        assert all(deal(study))


def test_a_design_over_the_limit_is_told_the_limit():
    with pytest.raises(InputError, match=r"up to 500,000 pairs .* work: 50 pairs per claim"):
        make_study(
            make_topic("sun", texts=12),
            allocation="overlap",
            annotator_count=10_000,
            pairs_per_claim=51,
        )


def test_a_claim_with_one_text_is_to_be_left_out_or_given_more(uneven):
    CounterNarrative.objects.filter(claim__key="2").exclude(key="1").delete()
    with pytest.raises(InputError, match=r"claim 2 has 1 text\. Add texts to it, or leave it out"):
        make_study(uneven)


def test_the_planner_refuses_as_saving_would(admin_client, topic):
    design = {"annotator_count": 5, "pairs_per_claim": 1, "allocation": "shared"}
    with pytest.raises(InputError) as refusal:
        make_study(topic, **design)
    design |= {"claims": [claim.pk for claim in topic.claims.all()], "judges_per_pair": 2}
    page = admin_client.post(reverse("admin:study_plan"), design | {"seconds_per_pair": 30})
    assert str(refusal.value) in page.text
