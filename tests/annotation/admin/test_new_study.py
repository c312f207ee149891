import re

import pytest
from django.urls import reverse

from agents.pipeline.stages import stages_of
from annotation.models import CounterNarrative, Study
from annotation.studies.life_cycle import save_design
from tests.annotation.allocation.test_systems import add_claim, compare, meetings, systems_topic
from tests.factories import make_study, make_topic
from tests.forms import fields_of, submit

pytestmark = pytest.mark.django_db
NEW, PLAN = reverse("admin:study_new"), reverse("admin:study_plan")


def url(name, study):
    return reverse(f"admin:study_{name}", args=[study.pk])


def labelled(topic):
    other = topic.techniques.create(key="other", name="Irony")
    texts = CounterNarrative.objects.filter(claim__topic=topic)
    texts.update(technique=topic.techniques.create(key="one", name="Facts"))
    texts.filter(key="1").update(technique=other)
    return topic


def go_on(client, address, page, **changes):
    return client.post(address, fields_of(page) | changes, follow=True).text


@pytest.mark.parametrize(
    ("material", "expected", "stage"),
    [
        (lambda: make_topic(texts=2), ("Replies 1", "replies", "pilot"), "Study of replies"),
        (lambda: make_topic(texts=30), ("Replies 1", "replies", "pilot"), "Study of replies"),
        (lambda: labelled(make_topic()), ("Pilot 1", "techniques", "pilot"), "Pilot study"),
        (lambda: systems_topic(1, "ab"), ("Systems 1", "systems", "systems"), "Study of systems"),
        (
            lambda: labelled(systems_topic(23)),
            ("Systems 1", "systems", "systems"),
            "Study of systems",
        ),
    ],
)
def test_the_question_that_suits_the_texts_saves_as_it_stands(
    admin_client, material, expected, stage
):
    topic = material()
    page = submit(admin_client, NEW).text
    study = Study.objects.get()
    assert (study.name, study.compares, study.kind, study.ties) == (*expected, False)
    assert study.get_compares_display() in page
    assert "separate groups" not in page
    assert stage in [one.title for one in stages_of(topic)]


def test_a_question_that_cannot_work_says_why_and_links_to_the_way_out(admin_client, topic):
    page = admin_client.get(NEW).text
    assert re.findall(r'name="compares" value="(\w+)"[^>]* disabled', page) == [
        "techniques",
        "systems",
    ]
    assert "from two systems" in page
    assert f"{reverse('admin:import_texts')}?topic=moon" in page
    forced = go_on(admin_client, NEW, page, compares="systems")
    assert "Nothing was saved" in go_on(admin_client, NEW, forced)
    assert not Study.objects.exists()


def test_a_change_of_question_keeps_typing_and_names_what_it_drops(admin_client):
    systems_topic()
    typed = {"instructions": "Be fair.", "ties": "on", "annotator_count": "2", "judges": "1"}
    page = submit(admin_client, NEW, compares="replies", **typed).text
    assert not Study.objects.exists()
    assert "“Annotators a pair” does not apply" in page
    assert {"conditions", "judges"}.isdisjoint(fields_of(page))
    assert fields_of(page)["name"] == ["Replies 1"]

    page = go_on(admin_client, NEW, page, compares="systems", name="Mine")
    assert "pairs_per_claim" not in fields_of(page)
    go_on(admin_client, NEW, page)
    study = Study.objects.get()
    assert (study.name, study.kind, study.instructions) == ("Mine", "systems", "Be fair.")
    assert (study.ties, study.annotator_count, study.judges_per_pair) == (True, 2, 2)


def test_a_limit_on_claims_takes_its_crowd_to_another_question(admin_client):
    systems_topic(20)
    page = submit(admin_client, NEW, compares="replies", claims_per_annotator="5").text
    go_on(admin_client, NEW, page)
    assert Study.objects.values_list("annotator_count", "claims_per_annotator").get() == (12, 5)


def test_a_saved_draft_changes_its_question_and_keeps_its_links(admin_client):
    systems_topic()
    submit(admin_client, NEW)
    study = Study.objects.get()
    tokens, address = set(study.participants.values_list("token")), url("design", study)
    for compares, name, changes in (
        ("replies", "Replies 1", {"pairs_per_claim": 2}),
        ("systems", "Systems 1", {"judges": 2}),
    ):
        page = submit(admin_client, address, compares=compares).text
        assert Study.objects.get().compares != compares
        assert "Someone saved" not in go_on(admin_client, address, page, **changes)
        study.refresh_from_db()
        assert (study.compares, study.name) == (compares, name)
    assert set(meetings(study).values()) == {2}
    assert set(study.participants.values_list("token")) == tokens


def test_an_older_tab_does_not_undo_a_change_of_question(admin_client):
    systems_topic()
    address = url("design", compare(3))
    older = admin_client.get(address).text
    go_on(admin_client, address, submit(admin_client, address, compares="replies").text)
    page = go_on(admin_client, address, older, debrief="Thanks.")
    assert Study.objects.get().kind == "pilot"
    go_on(admin_client, address, page)
    assert Study.objects.values_list("kind", "debrief").get() == ("pilot", "Thanks.")


def test_a_post_that_names_no_question_drafts_a_pilot_as_released(admin_client):
    topic = systems_topic()
    design = {"name": "Old", "annotator_count": 2, "pairs_per_claim": 2}
    for name in ("claims", "kpis"):
        design[name] = list(getattr(topic, name).values_list("pk", flat=True))
    admin_client.post(NEW, design)
    admin_client.post(url("design", Study.objects.get()), design | {"pairs_per_claim": 3})
    stored = Study.objects.values_list("kind", "compares", "ties", "pairs_per_claim")
    assert stored.get() == ("pilot", "", False, 3)


def test_unticking_a_system_leaves_out_the_claims_that_needed_it(admin_client):
    add_claim(systems_topic(1, "abc"), 2, "ac")
    page = submit(admin_client, NEW, conditions=["a", "b"]).text
    assert meetings(Study.objects.get()) == {("1", "a", "b"): 3}
    assert "(claim 2)" in page
    assert "take no part: “c”" in admin_client.get(url("open", Study.objects.get())).text
    assert "at least 2 systems" in submit(admin_client, NEW, conditions=["a"]).text


def test_the_planner_follows_a_comparison_of_systems(admin_client):
    systems_topic(100)
    page = admin_client.get(NEW).text
    plan = go_on(admin_client, PLAN, page, hourly_pay=12)
    assert "4 systems make 600 pairs. Each annotator judges 30 pairs, on 5 claims." in plan
    assert "within 7 points" in plan
    assert "for 3.00 each and 180.00 in all" in plan
    assert "or 75 annotators" in go_on(admin_client, PLAN, page, claims_per_annotator=4)
    assert "Systems: This field is required" in go_on(admin_client, PLAN, page, conditions=[])


def test_the_planner_follows_a_pilot_with_few_claims_each(admin_client):
    make_topic(claims=10)
    sizes = {"annotator_count": 15, "claims_per_annotator": 2, "pairs_per_claim": 4}
    plan = go_on(admin_client, PLAN, admin_client.get(NEW).text, **sizes)
    for words in ("seen by about 3 annotators", "compared about 4 times", "about 4 minutes"):
        assert words in plan


def test_ready_made_pairs_get_a_plan_ties_and_a_limit_on_claims(admin_client):
    topic = systems_topic(20, "ab")
    study = Study.objects.create(topic=topic, slug="ready", name="Ready", kind="pairs")
    for claim in topic.claims.all():
        first, second = claim.texts.all()
        study.pairs.create(claim=claim, first=first, second=second, gold=first)
    save_design(study, list(topic.claims.all()), list(topic.kpis.all()))
    page = admin_client.get(url("design", study)).text
    sizes = {"annotator_count": 8, "allocation": "shared", "claims_per_annotator": 5}
    plan = go_on(admin_client, PLAN, page, **sizes)
    for words in ("5 pairs, on 5 claims", "the expected text wins", "one system beats another"):
        assert words in plan
    for address in (PLAN, url("design", study)):
        refused = go_on(admin_client, address, page, **sizes | {"allocation": "overlap"})
        assert "gives everyone pairs of every claim" in refused
    go_on(admin_client, url("design", study), page, ties="on", **sizes)
    assert "<dt>Ties</dt><dd>Allowed" in admin_client.get(url("open", study)).text


def test_opening_freezes_ties(admin_client, topic):
    study = make_study(topic, ties=True)
    for page in ("settings", "design"):
        admin_client.post(url(page, study), {"name": "Renamed", "ties": ""})
    assert Study.objects.values_list("name", "ties").get() == ("Renamed", True)


def test_the_allocation_page_counts_meetings_and_sides(admin_client):
    systems_topic(5, "ab")
    page = admin_client.get(url("allocation", compare(5, "--judges-per-pair", 2))).text
    table = re.search(r'id="meetings".*?</table>', page, re.DOTALL)[0]
    assert re.findall(r"<td[^>]*>(.*?)</td>", table) == ["a", "b", "5", "10", "5", "5"]
    assert "<dt>Claims for each annotator</dt><dd>2</dd>" in page


def test_the_admin_adds_systems_and_annotators_to_an_open_study(admin_client):
    systems_topic(1, "abc")
    study = compare(1, "--condition", "a", "--condition", "b", "--open")
    assert "Nothing was saved" in submit(admin_client, url("add_pairs", study)).text
    submit(admin_client, url("add_pairs", study), conditions=["c"])
    submit(admin_client, url("add_annotators", study))
    assert list(meetings(study).values()) == [2, 2, 2]

    second_tab = submit(admin_client, url("add_annotators", study), seen=1).text
    assert "each pair now has 2" in second_tab
    assert 'name="seen" value="2"' in second_tab
    assert list(meetings(study).values()) == [2, 2, 2]
