import re
from collections import Counter

import pytest

from agents.material.topic_loading import load_topic, merge_topic_file, shipped_topics, topic_source
from agents.models import Persona
from annotation.models import CounterNarrative

pytestmark = pytest.mark.django_db


@pytest.fixture(params=["everyday-myths", "war-narratives"])
def topic(request):
    return load_topic(request.param)


def numbered(last, first=1):
    return [str(number) for number in range(first, last + 1)]


def keys(rows):
    return [row.key for row in rows.all()]


def test_shipped_topics_are_named_by_their_slugs():
    assert shipped_topics() == ["everyday-myths", "war-narratives"]
    assert [load_topic(name).slug for name in shipped_topics()] == shipped_topics()


def test_styles_are_in_the_papers_order(topic):
    assert keys(topic.styles) == numbered(10)
    assert ", ".join(style.name.lower() for style in topic.styles.all()) == (
        "pessimistic, optimistic, emotional, rational, dry language, metaphorical, amusing, "
        "cynical, empathic, detached"
    )
    assert not topic.styles.filter(definition="").exists()


def test_the_papers_thirteen_techniques_are_defined_within_truthful_bounds(topic):
    assert keys(topic.techniques) == numbered(13)
    assert not topic.techniques.filter(definition="").exists()
    for key, name, bounds in [
        ("6", "Card stacking", ["only true facts", "nothing whose absence would mislead"]),
        ("8", "Fear mongering", ["only real risks", "in proportion"]),
        ("12", "Repetition", ["one true key word"]),
    ]:
        technique = topic.techniques.get(key=key)
        assert technique.name == name
        assert [bound for bound in bounds if bound not in technique.definition] == []


def test_kpis_start_from_the_winning_combinations(topic):
    assert [(k.slug, k.default_technique.key, k.default_style.key) for k in topic.kpis.all()] == [
        ("persuasiveness", "12", "3"),
        ("emotional_engagement", "8", "9"),
        ("shareability", "6", "6"),
    ]


def test_topics_credit_the_paper_and_correct_every_claim(topic):
    assert "Kronfeld et al. 2026 (arXiv 2609.14178)" in topic.description
    assert topic.stance
    assert topic.max_words == 35
    assert not topic.claims.filter(correction="").exists()


def test_the_hostile_panel_comes_first_and_bystanders_match_it_in_size(topic):
    hostile, bystanders = topic.panels.all()
    assert (hostile.audience, bystanders.audience) == ("hostile", "bystander")
    assert hostile.personas.count() == bystanders.personas.count()


@pytest.mark.parametrize("audience", ["hostile", "bystander"])
def test_personas_are_invented_and_say_so(topic, audience):
    panel = topic.panels.get(audience=audience)
    assert "personas are invented" in topic.description
    assert panel.name.endswith("(invented)")
    assert {persona.invented for persona in panel.personas.all()} == {True}
    for persona in panel.personas.all():
        # A label, where a name would have a second capital and a handle a digit or underscore.
        assert re.fullmatch(r"[A-Z][a-z-]+( (Donbas|[a-z-]+))+", persona.pseudonym)
    assert len({persona.summary for persona in panel.personas.all()}) == panel.personas.count()


def test_loading_a_shipped_topic_again_changes_nothing(topic):
    again = merge_topic_file(*topic_source(topic.slug))
    assert (again.topic, again.changes, again.differences) == (topic, "Nothing to add.", [])


def test_myths_have_twelve_short_approved_replies_each():
    topic = load_topic("everyday-myths")
    assert keys(topic.claims) == numbered(4)
    assert not topic.claims.filter(theme=None).exists()
    assert [claim.texts.count() for claim in topic.claims.all()] == [12] * 4
    replies = CounterNarrative.objects.all()
    assert keys(replies) == numbered(48)
    assert len({reply.text for reply in replies}) == 48
    assert max(len(reply.text.split()) for reply in replies) <= 35
    assert {(reply.status, reply.origin) for reply in replies} == {("approved", "generated")}
    assert {reply.technique for reply in replies} == set(topic.techniques.all())
    assert {reply.style for reply in replies} == set(topic.styles.all())


def test_myth_personas_contrast_with_one_post_by_each_of_the_others():
    personas = list(load_topic("everyday-myths").panels.first().personas.all())
    author = {post: persona for persona in personas for post in persona.own_posts}
    assert [len(persona.own_posts) for persona in personas] == [5] * 6
    for persona in personas:
        authors = Counter(author[post] for post in persona.contrasting_posts)
        assert authors == {other: 1 for other in personas if other != persona}


def test_war_claims_fall_under_the_papers_themes():
    topic = load_topic("war-narratives")
    assert [{int(key) for key in keys(theme.claims)} for theme in topic.themes.all()] == [
        {1, 3, 4, 15, 20},
        {9, 11, 12, 13, 14},
        {2, 6, 10, 16, 19},
        {5, 17},
        {8},
        {7, 18},
    ]
    assert keys(topic.claims.filter(claim_set="main")) == numbered(20)
    assert keys(topic.claims.filter(claim_set="pilot")) == numbered(23, first=21)


def test_war_topic_ships_no_replies_and_no_posts():
    load_topic("war-narratives")
    assert not CounterNarrative.objects.exists()
    assert [(p.own_posts, p.contrasting_posts) for p in Persona.objects.all()] == [([], [])] * 36
