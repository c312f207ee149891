from collections import Counter

import pytest
from django.core.exceptions import ValidationError
from django.core.management import CommandError

from annotation.errors import InputError
from annotation.exports.rows import assignment_rows
from annotation.models import CounterNarrative, Study
from annotation.studies.life_cycle import (
    close_study,
    delete_study,
    open_study,
    save_design,
    unused_slug,
)
from annotation.studies.review import review_texts
from tests.factories import command, make_study, make_topic, record_answers

pytestmark = pytest.mark.django_db


def create(*options, topic="moon"):
    return command("create_study", "trial", "--topic", topic, *options)


def test_the_papers_design_is_disjoint_and_balanced():
    make_topic(claims=3, texts=130)
    links = create("--annotators", 5, "--pairs-per-claim", 170, "--open").split()
    rows = list(assignment_rows(Study.objects.get()))

    assert len(set(links)) == 5
    assert set(Counter((row["annotator"], row["claim"]) for row in rows).values()) == {170}
    assert len({(row["claim"], frozenset((row["left"], row["right"]))) for row in rows}) == 2550
    lefts, rights = (Counter((row["claim"], row[s]) for row in rows) for s in ("left", "right"))
    assert set((lefts + rights).values()) == {13, 14}
    assert max(abs(lefts[text] - rights[text]) for text in lefts + rights) <= 2


def test_the_seed_decides_the_allocation(topic):
    first, same, other = (
        list(assignment_rows(make_study(topic, slug, seed=seed)))
        for slug, seed in (("a", 1), ("b", 1), ("c", 2))
    )
    assert first == same
    assert first != other


@pytest.mark.parametrize(
    ("annotators", "pairs", "cause"),
    [
        (5, 170, "850 pairs; claim 1 has 15"),
        (0, 1, "--annotators: .* from 1 to"),
        (2, -1, "--pairs-per-claim: .* from 1 to"),
        (200_000, 1, "from 1 to 10,000"),
    ],
)
def test_an_impossible_design_names_its_cause_and_writes_nothing(topic, annotators, pairs, cause):
    with pytest.raises(CommandError, match=cause):
        create("--annotators", annotators, "--pairs-per-claim", pairs)
    assert not Study.objects.exists()


def test_an_unknown_topic_lists_the_known_ones(topic):
    with pytest.raises(CommandError, match=r"no topic 'sun'\. Choose from: moon"):
        create("--annotators", 1, "--pairs-per-claim", 1, topic="sun")


def test_only_approved_texts_are_paired(topic):
    CounterNarrative.objects.filter(key="1").update(status="pending")
    study = make_study(topic, pairs_per_claim=5)
    assert "1" not in {row[side] for row in assignment_rows(study) for side in ("left", "right")}


def test_a_text_rejected_after_the_draft_is_not_shown(topic):
    study = make_study(topic, opened=False, pairs_per_claim=5)
    review_texts(CounterNarrative.objects.filter(key="1"), "rejected", None)
    open_study(study)
    rows = list(assignment_rows(study))
    assert len(rows) == 20
    assert "1" not in {row[side] for row in rows for side in ("left", "right")}


def test_editing_a_draft_keeps_its_links(topic):
    study = make_study(topic, opened=False)
    tokens = list(study.participants.values_list("token", flat=True))
    study.annotator_count = 3
    save_design(study, list(topic.claims.all()), list(topic.kpis.all()))
    assert list(study.participants.values_list("token", flat=True))[:2] == tokens
    assert study.pairs.count() == 18


def test_opening_freezes_wording_status_and_design(topic):
    study = make_study(topic)
    pair = study.pairs.first()
    for row in (pair.first, pair.claim):
        row.text = "Something else."
        with pytest.raises(ValidationError, match="frozen"):
            row.save()
    with pytest.raises(InputError, match="status is fixed"):
        review_texts(CounterNarrative.objects.all(), "rejected", None)
    with pytest.raises(InputError, match="design is fixed"):
        save_design(study, [pair.claim], list(topic.kpis.all()))
    record_answers(study.participants.first(), 1)
    with pytest.raises(InputError, match="is kept"):
        delete_study(study)
    topic.kpis.update(question="Reworded?")
    assert not study.questions.filter(wording="Reworded?").exists()


def test_reopening_keeps_the_allocation(topic):
    study = make_study(topic)
    pairs = list(study.pairs.order_by("pk"))
    close_study(study)
    assert len(command("open_study", "trial").split()) == 2
    assert list(study.pairs.order_by("pk")) == pairs


def test_slugs_do_not_collide(topic):
    make_study(topic, "my-trial")
    assert [unused_slug(name) for name in ("My trial", "研究")] == ["my-trial-2", "study"]


def test_a_draft_whose_claim_was_emptied_does_not_open(topic):
    study = make_study(topic, opened=False)
    topic.claims.filter(key="2").update(text="")
    with pytest.raises(InputError, match="Claim 2 has no wording"):
        open_study(study)
