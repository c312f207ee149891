import re

import pytest
from django.urls import reverse

from annotation.defaults import belief_scale, claim_scale, default_consent
from annotation.models import Claim, CounterNarrative, EarlierResult, Study
from annotation.studies.life_cycle import open_study
from annotation.studies.life_cycle.scale_rules import arms_of
from annotation.studies.scales.drafting import new_experiment, save_experiment
from annotation.studies.scales.power import power_of
from tests.annotation.admin.test_new_study import NEW, PLAN, go_on, url
from tests.factories import make_study, make_topic
from tests.forms import fields_of, submit
from tests.scale_studies import add_responses, bare_experiment, topic_with_conditions
from tests.tabs import Tab

pytestmark = pytest.mark.django_db
BELIEF, RATINGS = f"{NEW}?compares=belief", f"{NEW}?compares=ratings"


def texts(**filters):
    return CounterNarrative.objects.filter(**filters)


def arms():
    found = arms_of(Study.objects.get())
    return {name: [f"{t.claim.key}/{t.key}" for t in own] for name, own in found.items()}


def scales():
    fields = ("slug", "name", "wording", "lowest", "highest", "labels", "aim")
    return list(Study.objects.get().scales.values_list(*fields))


def test_an_experiment_saves_as_it_stands_with_people_enough(admin_client):
    topic_with_conditions(claims=4, texts=1)
    page = submit(admin_client, NEW, compares="belief").text
    forecast = go_on(admin_client, PLAN, page)
    saved = go_on(admin_client, NEW, page)
    study = Study.objects.get()
    assert (study.name, study.kind, study.enrolment) == ("Experiment 1", "experiment", "open")
    assert (list(arms()), study.claims_per_annotator) == (["facts", "humour"], 3)
    assert study.consent_text == default_consent("belief")
    assert 0.8 <= power_of(study).power < 0.81
    assert power_of(study).sentence in forecast
    assert f"places for {study.annotator_count} participants" in saved


def test_each_question_brings_its_own_consent_whatever_the_line_breaks(admin_client, topic):
    page = admin_client.get(NEW).text
    for compares in ("belief", "ratings", "replies"):
        as_a_browser_sends = fields_of(page)["consent_text"][0].replace("\n", "\r\n")
        page = go_on(admin_client, NEW, page, compares=compares, consent_text=as_a_browser_sends)
        assert fields_of(page)["consent_text"] == [default_consent(compares)]
    page = go_on(admin_client, NEW, page, compares="belief", consent_text="Mine.")
    go_on(admin_client, NEW, page, annotator_count=4)
    assert Study.objects.get().consent_text == "Mine."


def test_low_power_is_said_on_saving_and_before_opening(admin_client):
    topic_with_conditions()
    page = submit(admin_client, f"{BELIEF}&annotator_count=60&planned_effect=4&asks_before=0").text
    study = Study.objects.get()
    assert (study.annotator_count, study.planned_effect, study.asks_before) == (60, 4, False)
    assert "To detect 4 points with 80% power takes" in page
    assert "To detect 4 points" in admin_client.get(url("open", study)).text


def test_one_reply_a_claim_suggests_ratings_and_reaches_an_experiment(admin_client):
    make_topic(claims=3, texts=1)
    submit(admin_client, NEW)
    study = Study.objects.get()
    assert (study.name, study.kind, study.ratings_per_text) == ("Ratings 1", "ratings", 3)
    assert (study.stimuli.count(), len(scales())) == (3, 3)
    address = url("design", study)
    page = submit(admin_client, address, compares="belief", debrief="Thanks.").text
    assert re.findall(r'name="compares" value="(\w+)"', page) == ["belief", "ratings"]
    go_on(admin_client, address, page, annotator_count=4)
    study.refresh_from_db()
    assert (study.name, study.debrief, study.ratings_per_text) == ("Experiment 1", "Thanks.", None)
    assert (arms(), study.consent_text) == (
        {"reply": ["1/1", "2/1", "3/1"]},
        default_consent("belief"),
    )


def test_a_draft_of_pairs_is_not_offered_scales(admin_client, topic):
    address = url("design", make_study(topic, opened=False))
    assert "belief" not in re.findall(
        r'name="compares" value="(\w+)"', admin_client.get(address).text
    )
    assert "cannot become an experiment" in submit(admin_client, address, compares="belief").text
    assert Study.objects.get().kind == "pilot"


def test_claims_that_an_arm_lacks_are_left_out_and_named(admin_client):
    topic_with_conditions(claims=3, texts=1)
    texts(claim__key="3", key="2").update(condition="rare")
    refused = submit(admin_client, BELIEF, conditions=["humour", "rare"]).text
    assert "None of the claims has a text in every arm" in refused
    assert "(claim 3)" in submit(admin_client, BELIEF, annotator_count=6).text
    assert arms() == {"facts": ["1/1", "2/1"], "humour": ["1/2", "2/2"]}


def test_chosen_texts_make_an_arm_that_editing_keeps(admin_client):
    topic_with_conditions()
    best = list(texts(key="1").values_list("pk", flat=True))
    submit(admin_client, BELIEF, chosen_texts=best, chosen_name="best", annotator_count=8)
    made = arms()
    assert (made["facts"], made["best"]) == (["1/3", "2/3"], ["1/1", "2/1"])
    submit(admin_client, url("design", Study.objects.get()), annotator_count=12)
    assert (arms(), Study.objects.get().annotator_count) == (made, 12)


def test_each_chosen_text_can_be_an_arm(admin_client):
    make_topic(texts=3)
    chosen = list(texts(claim__key="2").values_list("pk", flat=True))[:2]
    submit(
        admin_client, BELIEF, chosen_texts=chosen, chosen_name="", conditions=[], annotator_count=6
    )
    assert arms() == {"text 1": ["2/1"], "text 2": ["2/2"]}


def test_a_whole_condition_takes_in_new_texts_and_claims(admin_client):
    topic = topic_with_conditions(texts=1)
    first, second = topic.claims.all()
    submit(admin_client, BELIEF, claims=[first.pk], annotator_count=6)
    late = texts(claim=first, key="1").get()
    late.pk, late.key, late.text = None, "9", "Late."
    late._state.adding = True
    late.note_author(None)
    late.save()
    submit(admin_client, url("design", Study.objects.get()), claims=[first.pk, second.pk])
    assert arms()["facts"] == ["1/1", "2/1", "1/9"]


def test_editing_keeps_the_arms_and_results_of_an_earlier_study(admin_client):
    topic = topic_with_conditions()
    study = new_experiment(topic, annotator_count=6)
    study.save()
    texts(key="2").update(drafted_for=study, status="pending")
    result = EarlierResult(kind="simulated", source="Run 1", kpi="k", kpi_name="K", value=-4)
    given = {"refined": texts(key="2"), "facts": texts(key="1")}
    asked = [claim_scale(topic.kpis.last()), belief_scale()]
    save_experiment(study, topic.claims.all(), given, asked, dict.fromkeys(given, (result,)))
    before, address = (arms(), scales()), url("design", study)
    assert "Review texts" in submit(admin_client, address, annotator_count=9).text
    assert (arms(), scales()) == before
    assert list(EarlierResult.objects.values_list("source", flat=True)) == ["Run 1"] * 2
    extra = [texts(claim__key="1", key="3").get().pk]
    page = submit(admin_client, address, chosen_texts=extra, chosen_name="facts").text
    assert "results of “facts” were of other texts" in page
    assert EarlierResult.objects.get().arm.name == "refined"


@pytest.mark.parametrize(("address", "more"), [(BELIEF, {"points": "five"}), (RATINGS, {})])
def test_own_scales_come_back_as_typed(admin_client, address, more):
    topic_with_conditions()
    typed = "Tone | How polite? | Rude | Fine | Kind | higher is better\nAnger | How angry?"
    page = submit(admin_client, address, own_scales=typed, annotator_count=6, **more).text
    assert "which end of “Anger” is good" in page
    made, address = scales(), url("design", Study.objects.get())
    assert [row[3:5] for row in made[-3:]] == [(1, 5), (1, 3), (1, 5)]
    assert fields_of(admin_client.get(address).text)["own_scales"] == [typed]
    submit(admin_client, address, name="Other")
    assert scales() == made
    page = submit(admin_client, address, own_scales="Just a question?").text
    assert "Cannot read the scale" in page
    assert fields_of(page)["own_scales"] == ["Just a question?"]


def test_two_tabs_merge(admin_client):
    topic_with_conditions()
    submit(admin_client, BELIEF, annotator_count=6)
    one = Tab(admin_client, url("design", Study.objects.get()))
    two, three = one.duplicate(), one.duplicate()
    assert one.save({"conditions": ["facts"]}).saved
    assert two.save({"measures": ["shareability"]}).saved
    assert (list(arms()), [row[0] for row in scales()]) == (["facts"], ["shareability"])
    assert not three.save({"conditions": ["humour"]}).saved
    assert list(arms()) == ["facts"]


def test_missing_corrections_are_linked_and_an_open_one_cannot_be_emptied(admin_client):
    topic_with_conditions()
    Claim.objects.filter(key="2").update(correction="")
    edit = reverse("admin:annotation_claim_change", args=[Claim.objects.get(key="2").pk])
    assert edit in submit(admin_client, BELIEF, annotator_count=6).text
    opening = url("open", Study.objects.get())
    assert edit in admin_client.get(opening).text
    assert "none for claim 2" in admin_client.post(opening, follow=True).text
    submit(admin_client, edit, correction="It is basalt.")
    assert "It is basalt." in admin_client.get(opening).text
    seen = fields_of(admin_client.get(opening).text)["seen"]
    assert "The study is open." in admin_client.post(opening, {"seen": seen}, follow=True).text
    assert "not remove it" in submit(admin_client, edit, correction="").text


def test_a_draft_holds_its_claims_and_texts(admin_client):
    study = bare_experiment(topic_with_conditions(), opened=False)
    for row in (Claim.objects.first(), texts().first()):
        address = reverse(f"admin:annotation_{row._meta.model_name}_delete", args=[row.pk])
        assert "It is a draft: change or delete it" in submit(admin_client, address).text
    open_study(study)
    add_responses(study)
    assert "It has responses, so it is kept" in submit(admin_client, address).text
    assert texts().count() == 8


def test_the_direction_of_an_imported_measure_is_asked_for(admin_client):
    study = add_responses(bare_experiment(topic_with_conditions()))
    Study.objects.update(kind="imported", status="closed", opened_at=None)
    study.scales.update(aim="")
    assert (
        "Say what a good reply does"
        in admin_client.get(reverse("admin:study", args=[study.pk])).text
    )
    one = Tab(admin_client, url("scales", study))
    untouched, clashing = one.duplicate(), one.duplicate()
    assert "Say what a good reply does" not in one.save({"aim-belief": "higher"}).text
    assert untouched.save().saved
    assert not clashing.save({"aim-belief": "lower"}).saved
    assert study.scales.get().aim == "higher"


def test_a_page_for_pairs_leads_back_to_the_experiment(admin_client):
    study = bare_experiment(topic_with_conditions(), opened=False)
    assert "is an experiment" in admin_client.get(url("allocation", study), follow=True).text


def test_opening_in_another_language_is_not_taken_for_an_edit_of_the_measures(admin_client):
    study = bare_experiment(topic_with_conditions(), opened=False, language="es")
    page = admin_client.get(url("design", study)).text
    open_study(study)
    refused = go_on(admin_client, url("design", study), page, annotator_count=12)
    assert "its design is fixed" in refused
    assert "Someone saved other changes" not in refused
