"""Opening a study asks first, and shows what it will freeze."""

import io
import re

import pytest
from django.core.management import call_command
from django.db.models import F
from django.urls import reverse
from django.utils import timezone

from annotation.marks import FAIL, Mark, Marks
from annotation.models import CounterNarrative, Study
from annotation.signals import marks_wanted
from annotation.studies.invites import preview_path
from annotation.studies.life_cycle import close_study, open_study, paired_texts, pause_study
from tests.cnstudy.lab import member
from tests.factories import Annotator, make_study, record_answers
from tests.forms import submit
from tests.tabs import Tab


def url(name, study):
    return reverse(f"admin:{name}", args=[study.pk])


def status(study):
    return Study.objects.get(pk=study.pk).status


def add_text(claim, key="late"):
    return claim.texts.create(
        key=key, text="A late answer.", status="approved", reviewed_at=timezone.now()
    )


@pytest.fixture
def draft(topic):
    return make_study(topic, opened=False)


@pytest.fixture
def contradicted(draft):
    text = paired_texts(draft).first()

    def marks(texts, **_):
        found = Marks(facts=Mark("Facts", FAIL, "1 contradicted"))
        return {text.pk: found} if text in texts else {}

    marks_wanted.connect(marks)
    yield text
    marks_wanted.disconnect(marks)


def test_every_page_of_a_draft_shows_the_question_that_opening_freezes(admin_client, draft):
    old = draft.questions.first().wording
    draft.topic.kpis.filter(question=old).update(question="Which is kinder?")
    for address in (f"{preview_path(draft)}?step=1", url("study", draft), url("study_open", draft)):
        page = admin_client.get(address).text
        assert "Which is kinder?" in page
        assert old not in page
    assert status(draft) == "draft"
    submit(admin_client, url("study_open", draft))
    assert (status(draft), draft.questions.first().wording) == ("open", "Which is kinder?")


@pytest.mark.parametrize("rejected", ["", "1"])
def test_the_texts_shown_are_those_that_opening_freezes(admin_client, topic, rejected):
    study = make_study(topic, opened=False, pairs_per_claim=1)
    CounterNarrative.objects.filter(key=rejected).update(status="rejected")
    frozen = admin_client.get(url("study_open", study)).text.split('id="frozen"')[1]
    submit(admin_client, url("study_open", study))
    assert status(study) == "open"
    assert set(re.findall(r"Answer \d-\d\.", frozen)) == {t.text for t in paired_texts(study)}


def test_texts_added_after_the_draft_are_announced_and_can_be_drawn_in(admin_client, draft):
    late = add_text(draft.claims.first())
    page = admin_client.get(url("study_open", draft)).text
    assert "1 approved text is in no pair" in page
    assert "A late answer." in page
    page = submit(admin_client, url("study_open", draft), redraw="").text
    assert "in no pair" not in page
    assert (status(draft), late in paired_texts(draft)) == ("draft", True)


def test_a_claim_that_got_texts_after_the_draft_is_announced(admin_client, draft):
    add_text(draft.topic.claims.create(key="3", text="The Moon is hollow."))
    assert "The Moon is hollow." in admin_client.get(url("study_open", draft)).text


def test_a_text_that_failed_a_check_is_named_before_it_enters(admin_client, draft, contradicted):
    page = admin_client.get(url("study_open", draft)).text
    assert "1 text failed a check" in page
    assert "Facts: 1 contradicted" in page
    assert reverse("admin:annotation_counternarrative_change", args=[contradicted.pk]) in page
    admin_client.post(url("study_open", draft))
    admin_client.get(url("study", draft))
    assert "failed a check" in admin_client.get(url("study_add_pairs", draft)).text


def test_a_text_that_failed_a_check_is_rejected_on_the_page(admin_client, draft, contradicted):
    address = url("study_open", draft)
    assert f'name="reject" value="{contradicted.pk}"' in admin_client.get(address).text
    assert "failed a check" not in submit(admin_client, address, reject=contradicted.pk).text
    assert status(draft) == "draft"
    submit(admin_client, address)
    assert (status(draft), contradicted in paired_texts(draft)) == ("open", False)


def test_a_failed_text_of_an_earlier_wave_leads_to_withdrawal(admin_client, draft, contradicted):
    first = make_study(draft.topic, "first")
    page = submit(admin_client, url("study_open", draft), reject=contradicted.pk).text
    assert url("study_withdraw_text", first) in page
    assert status(draft) == "draft"


def test_a_text_known_only_by_id_is_not_said_to_lack_review(admin_client, draft):
    draft.claims.first().texts.create(key="unworded")
    assert "lack of review" not in admin_client.get(url("study_open", draft)).text


@pytest.mark.parametrize("stop", [pause_study, close_study])
def test_an_older_opening_page_does_not_open_what_was_since_stopped(admin_client, draft, stop):
    tab = Tab(admin_client, url("study_open", draft))
    open_study(draft)
    stop(draft)
    assert "has changed since" in tab.save().text
    assert status(draft) == draft.status
    admin_client.post(url("study_open", draft), {"seen": ""})
    assert status(draft) == "open"


@pytest.mark.parametrize(
    "change",
    [
        lambda study: study.topic.kpis.update(question="Which is kinder?"),
        lambda study: study.topic.kpis.update(name="Kindness"),
        lambda study: study.claims.update(text="The Moon is brie."),
        lambda study: CounterNarrative.objects.filter(key="1").update(text="Reworded."),
        lambda study: CounterNarrative.objects.filter(key="1").update(status="rejected"),
        lambda study: add_text(study.claims.first()),
        lambda study: Study.objects.update(check_pairs=1),
        lambda study: Study.objects.update(consent_text="Other terms."),
    ],
)
def test_a_change_between_the_page_and_the_click_asks_again(admin_client, draft, change):
    seen = re.search(r'name="seen" value="(\w+)"', admin_client.get(url("study_open", draft)).text)
    change(draft)
    page = admin_client.post(url("study_open", draft), {"seen": seen[1]}, follow=True).text
    assert "has changed since" in page
    assert status(draft) == "draft"
    submit(admin_client, url("study_open", draft))
    assert status(draft) == "open"


def test_a_draft_that_cannot_open_says_why_and_leads_to_its_design(admin_client, draft):
    CounterNarrative.objects.filter(key__in="123").update(status="rejected")
    page = admin_client.get(url("study_open", draft)).text
    assert "would work: 1 pair per claim" in page
    assert url("study_design", draft) in page
    assert 'name="seen"' not in page


def test_every_way_out_on_the_page_leads_somewhere(admin_client, draft, contradicted, monkeypatch):
    monkeypatch.setattr("annotation.admin.studies.life_cycle.TEXTS_SHOWN", 2)
    draft.claims.update(correction="")
    draft.claims.first().texts.create(key="new", text="Unread.")
    pages = admin_client.get(url("study_open", draft)).text.split('id="work"')[1]
    assert "Left out for lack of review: 1 text" in pages
    paired_texts(draft).update(status="pending")
    pages += admin_client.get(url("study_open", draft)).text.split('id="work"')[1]
    links = set(re.findall(r'href="(/admin/annotation/[^"]*\?[^"]*)"', pages))
    assert len(links) == 3
    assert {admin_client.get(link).status_code for link in links} == {200}


def test_a_text_whose_wording_was_emptied_does_not_enter(admin_client, draft):
    CounterNarrative.objects.filter(key="1").update(text="")
    admin_client.post(url("study_open", draft))
    assert not paired_texts(draft).filter(text="").exists()


@pytest.mark.parametrize("route", ["post", "command", "api"])
def test_scripts_open_at_once_and_get_the_same_warnings(admin_client, draft, contradicted, route):
    add_text(draft.claims.first())
    if route == "post":
        said = admin_client.post(url("study_open", draft), follow=True).text
    elif route == "command":
        call_command("open_study", "trial", stdout=io.StringIO(), stderr=(notes := io.StringIO()))
        said = notes.getvalue()
    else:
        api = member("rae", (draft.topic, "researcher"))
        said = " ".join(api.post("/api/v1/studies/trial/open/").json()["warnings"])
    assert status(draft) == "open"
    assert "1 approved text is in no pair" in said
    assert "1 text failed a check" in said


def test_closing_asks_only_while_someone_is_part_of_the_way(admin_client, client, topic):
    study = make_study(topic)
    person = study.participants.first()
    Annotator(client, person).consent()
    page = admin_client.post(url("study_close", study), {"ask": ""}, follow=True).text
    assert "1 annotator who has not finished" in page
    assert status(study) == "open"
    record_answers(person)
    admin_client.post(url("study_close", study), {"ask": ""})
    assert status(study) == "closed"


def test_opening_warns_of_too_few_pairs_for_a_verdict(admin_client, draft):
    Study.objects.update(kind=Study.Kind.VALIDATION)
    pairs = draft.pairs.filter(pk__in=list(draft.pairs.values_list("pk", flat=True)[:6]))
    assert "A verdict takes" not in admin_client.get(url("study_open", draft)).text
    assert pairs.update(pair_type="high", gold=F("first")) == 6
    assert "A verdict takes" not in admin_client.get(url("study_open", draft)).text
    pairs.filter(pk=pairs.first().pk).update(note="unchanged prompt")
    page = admin_client.get(url("study_open", draft)).text
    assert "A verdict takes at least 6 pairs" in page
    assert f"{draft.questions.first().kpi.name} has 5" in page


@pytest.mark.parametrize(("types", "most"), [("ooooo", 5), ("oooooo", 0), ("oooohhl", 4)])
def test_ordinary_pairs_with_gold_need_as_many_for_a_verdict(admin_client, draft, types, most):
    Study.objects.update(kind=Study.Kind.PAIRS)
    names = {"o": "ordinary", "h": "high", "l": "low"}
    for pair, letter in zip(draft.pairs.all(), types, strict=False):
        draft.pairs.filter(pk=pair.pk).update(pair_type=names[letter], gold=F("first"))
    page = admin_client.get(url("study_open", draft)).text
    assert ("A verdict takes" in page) == (f"Persuasiveness has {most}" in page) == bool(most)
