import re
from html import unescape

from django.db.models import Model

from agents.models import ModelProfile, Run
from annotation.admin.deleting import consequences
from annotation.models import Claim, CounterNarrative, Judgment, Study, Topic
from tests.annotation.admin.addresses import confirmation, link_to, url
from tests.factories import make_study, make_topic, record_answers
from tests.forms import submit


def judged(topic, slug="trial"):
    study = make_study(topic, slug)
    record_answers(study.participants.first())
    return study


def make_run(topic, **fields):
    return Run.objects.create(topic=topic, inputs={}, **{"kind": "refinement"} | fields)


def bulk(client, rows, **fields):
    chosen = {"action": "delete_selected", "_selected_action": [row.pk for row in rows]}
    return client.post(url(rows[0], "changelist"), chosen | fields).text


def test_a_refusal_names_the_study_and_links_to_it(admin_client, topic):
    study = judged(topic)
    text = study.pairs.first().first
    for row in (text, text.claim, topic):
        page = admin_client.post(url(row, "delete"), {"post": "yes"}).text
        assert link_to(study) in page
        assert "has judgments" in page
        assert type(row).objects.filter(pk=row.pk).exists()


def test_a_draft_is_the_way_out_of_its_own_hold(admin_client, topic):
    draft = make_study(topic, opened=False)
    page = admin_client.get(url(topic.claims.first(), "delete")).text
    assert link_to(draft) in page
    assert "is a draft" in page


def test_a_bulk_refusal_says_which_rows_are_held(admin_client, topic):
    study = make_study(topic)
    free = topic.claims.create(key="9", text="Nobody asks this.")
    page = bulk(admin_client, [topic.claims.first(), free], post="yes")
    holding = re.search(rf"{link_to(study)}.*", page).group()
    assert ("claim 1" in holding, "claim 9" in holding) == (True, False)
    assert Claim.objects.count() == 3


def test_a_model_names_only_the_runs_in_the_users_topics(staff_with, topic):
    client = staff_with("delete_modelprofile", "view_modelprofile")
    profile = ModelProfile.objects.create(
        name="dry", provider="rehearsal", model_id="rehearsal", concurrency=1
    )
    ours, theirs = (make_run(each, profile=profile) for each in (topic, make_topic("secret")))
    page = client.get(url(profile, "delete")).text
    assert link_to(ours) in page
    assert "1 run in topics that you are not a member of" in page
    assert str(theirs) not in page
    assert "Secret" not in page


def test_an_allowed_deletion_counts_all_that_goes(admin_client, topic):
    page = admin_client.get(url(topic, "delete")).text
    assert re.findall(r"<li>(\d+ [\w ]+)</li>", page) == [
        "1 technique",
        "1 style",
        "3 KPIs",
        "2 claims",
        "12 texts",
    ]
    submit(admin_client, url(topic, "delete"))
    assert not Topic.objects.exists()


def test_a_deletion_asks_again_if_more_would_go_than_was_shown(admin_client, topic):
    claim = topic.claims.first()
    page = admin_client.get(url(claim, "delete")).text
    shown = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page))
    claim.texts.create(key="7", text="Written in another tab.")
    assert "7 texts" in admin_client.post(url(claim, "delete"), shown).text
    assert claim.texts.count() == 7


def test_all_rows_of_a_list_are_deleted_at_once(admin_client, topic):
    first = [CounterNarrative.objects.first()]
    page = bulk(admin_client, first, select_across="1", index="0")
    assert "12 texts" in page
    shown = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page)
    admin_client.post(url(first[0], "changelist"), dict(shown))
    assert not CounterNarrative.objects.exists()


def test_deleting_a_claim_needs_the_right_to_delete_its_texts(staff_with, topic):
    client = staff_with("delete_claim", "view_claim")
    address = url(topic.claims.first(), "delete")
    assert "right to delete texts in Moon" in client.get(address).text
    assert client.post(address, {"post": "yes"}).status_code == 403


def test_a_studys_deletion_says_that_it_empties_its_calibrations(admin_user, topic, monkeypatch):
    study = judged(topic)
    run = make_run(topic, kind="calibration", study=study)
    loaded = []
    from_db = Model.from_db.__func__
    spy = classmethod(lambda model, *args: loaded.append(model) or from_db(model, *args))
    monkeypatch.setattr(Model, "from_db", spy)
    found = consequences(Study.objects.filter(pk=study.pk), admin_user)
    assert not found.holders
    assert f"{Judgment.objects.count()} judgments" in found.deleted
    assert [link_to(run) in line and "paid" in line for line in found.emptied] == [True]
    assert set(loaded) <= {Run, Study, Topic}


def test_an_accounts_deletion_says_whose_approvals_are_erased(admin_user, topic):
    topic.claims.first().texts.update(reviewed_by=admin_user)
    found = consequences(type(admin_user).objects.all(), admin_user)
    assert found.emptied == ["The record of who approved or rejected 6 texts is erased."]


def test_a_kpi_in_use_names_its_study_when_it_is_ticked_for_deletion(admin_client, topic):
    study = judged(topic)
    page = submit(admin_client, url(topic, "change"), **{"kpis-0-DELETE": "on"}).text
    assert link_to(study) in page
    assert "Judgment " not in page
    assert topic.kpis.count() == 3


def test_a_technique_in_use_leads_to_its_texts_and_their_study(admin_client, topic):
    topic.claims.first().texts.update(technique=topic.techniques.get())
    study = make_study(topic)
    page = submit(admin_client, url(topic, "change"), **{"techniques-0-DELETE": "on"}).text
    assert link_to(study) in page
    texts = re.search(r'<a href="([^"]+)">6 texts</a>', page)[1]
    assert admin_client.get(texts).context["cl"].result_count == 6


def test_deleting_a_theme_first_says_which_claims_lose_it(admin_client, topic):
    topic.claims.update(theme=topic.themes.create(key="food", name="Food"))
    ticked = {"themes-0-DELETE": "on"}
    page = submit(admin_client, url(topic, "change"), **ticked).text
    assert ("2 claims will have no theme" in page, topic.themes.count()) == (True, 1)
    submit(admin_client, url(topic, "change"), **ticked, **confirmation(page))
    assert not topic.themes.exists()


def test_a_text_that_was_shown_leads_to_its_withdrawal(admin_client, topic):
    study = judged(topic)
    text = study.pairs.first().first
    reject = {"action": "reject", "_selected_action": [text.pk]}
    for refusal in (
        admin_client.get(url(text, "delete")),
        admin_client.post(url(text, "changelist"), reject, follow=True),
    ):
        assert link_to(study) in refusal.text
        withdrawal = unescape(re.search(r'href="([^"]+)">Withdraw', refusal.text)[1])
        assert admin_client.get(withdrawal).context["form"]["text"].value() == text.key


def test_a_selection_of_claims_names_their_topics(admin_client, topic):
    page = bulk(admin_client, [*topic.claims.all(), make_topic("sun").claims.first()])
    assert "claim 1 and claim 2 in Moon; claim 1 in Sun" in page
