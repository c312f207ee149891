import io
import zipfile
from decimal import Decimal

import pytest
from django.core.management import CommandError
from django.urls import reverse

from annotation.models import CounterNarrative, OpeningPlan, Study
from annotation.plan_document import page, plan_page
from annotation.reports.archive import write_archive
from annotation.reports.building import current_report
from annotation.reports.study_report import report_builder
from annotation.studies.life_cycle import open_study, save_settings
from annotation.studies.participants import replace
from annotation.studies.plan import changes_since_opening
from tests.factories import command, make_study, make_topic, record_answers
from tests.scale_studies import bare_experiment, bare_rating_study, topic_with_conditions

pytestmark = pytest.mark.django_db


@pytest.fixture
def opening(django_capture_on_commit_callbacks):
    def opened(study):
        with django_capture_on_commit_callbacks(execute=True):
            open_study(study)
        return study

    return opened


def test_an_experiments_plan_has_its_power_rules_screens_and_texts():
    topic = topic_with_conditions()
    study = bare_experiment(
        topic,
        opened=False,
        annotator_count=300,
        planned_effect=7,
        check_pairs=2,
        screen_out_after=2,
        completion_code="SECRET1",
        background_questions="Age | Under 18 [screen out] | Adult",
    )
    plan = command("study_plan", study.slug)
    assert "a control and 2 conditions: facts and humour" in plan
    assert "With 300 participants, the chance of detecting an effect of 7 points" in plan
    assert "is screened out, before any claim is shown: “Under 18”" in plan
    assert "Failing 2 ends their part" in plan
    assert "robust (HC2)" in plan
    assert "Under 18 | Adult" in plan
    screens = plan[plan.index("5. What participants see") : plan.index("6. Claims and texts")]
    for seen in ("What you are shown is chosen at random", "How much do you agree", "It is rock."):
        assert seen in screens
    listed = plan[plan.index("6. Claims and texts") :]
    assert all(text.text in listed for text in CounterNarrative.objects.all())
    assert "SECRET1" not in plan
    assert study.join_token not in plan
    assert "<script" not in plan


@pytest.mark.parametrize(
    ("make", "analysis"),
    [
        (make_study, "Bradley-Terry"),
        (bare_rating_study, "Krippendorff"),
        (bare_experiment, "least squares"),
    ],
)
def test_opening_stores_the_plan_of_any_study(make, analysis, opening):
    topic = topic_with_conditions()
    study = opening(make(topic, opened=False, instructions="Read <b>slowly</b>."))
    assert changes_since_opening(study) == []
    study.instructions = "Hurry."
    save_settings(study)
    topic.claims.filter(key="2").update(correction="It is basalt.")
    plan = plan_page(study)
    assert "As stored when the study opened" in plan
    assert analysis in plan
    assert "Read &lt;b&gt;slowly&lt;/b&gt;." in plan
    assert "Hurry." not in plan
    assert "basalt" not in plan
    assert "The instructions changed." in plan
    assert "Corrections changed: claim 2." in plan


def test_the_archive_has_the_stored_plan_and_makes_up_none(opening):
    def archived(study):
        write_archive(study, file := io.BytesIO())
        archive = zipfile.ZipFile(file)
        return {name: archive.read(name).decode() for name in archive.namelist()}

    study = opening(bare_experiment(topic_with_conditions(), opened=False, debrief="First words."))
    study.debrief = "Later words."
    save_settings(study)
    files = archived(study)
    assert "plan.html" in files["README.txt"]
    assert files["plan.html"] == plan_page(study)
    assert "First words." in files["plan.html"]
    assert "The debrief changed." in files["plan.html"]
    OpeningPlan.objects.all().delete()
    files = archived(study)
    assert "plan.html" not in [*files, *files["README.txt"].split()]


@pytest.mark.parametrize("enrolment", ["invited", "open", "prolific"])
def test_the_power_says_where_drop_outs_are_replaced_after_all(enrolment):
    study = bare_experiment(topic_with_conditions(), opened=False, enrolment=enrolment)
    assert ("do replace drop-outs" in plan_page(study)) == (enrolment != "invited")
    assert "do replace drop-outs" in command("plan_experiment")


def test_a_draft_with_unreviewed_texts_has_its_true_size_and_shows_none_on_a_screen():
    study = bare_experiment(topic_with_conditions(), opened=False)
    CounterNarrative.objects.update(status="pending")
    plan = plan_page(study)
    assert "Each gets about 3 pages, or 2 minutes" in plan
    screens = plan[plan.index("5. What participants see") : plan.index("6. Claims and texts")]
    assert "Rating after" in screens
    assert "screens with a reply may be missing" in screens
    assert 'class="reply"' not in screens
    assert "“facts”" not in screens


@pytest.mark.parametrize(("labels", "conditions"), [(True, False), (False, True)])
def test_a_plan_promises_the_analyses_that_the_report_then_has(labels, conditions):
    topic = topic_with_conditions(texts=3, conditions=("a", "b") if conditions else ("", ""))
    if labels:
        CounterNarrative.objects.update(technique=topic.techniques.get())
        other = topic.techniques.create(key="2", name="Data")
        CounterNarrative.objects.filter(key__in="123").update(technique=other)
    study = make_study(topic)
    for person in study.participants.all():
        record_answers(person)
    plan, sections = plan_page(study), report_builder(study).settings.sections
    assert ("effects of technique" in plan) == ("effects" in sections) == labels
    assert ("Systems are ranked" in plan) == ("leaderboard" in sections) == conditions
    assert "LASSO" not in plan
    assert "lasso" not in sections


def test_the_report_lists_what_has_changed(opening):
    study = opening(make_study(make_topic(), opened=False, reward=Decimal("2.5")))
    assert not any("plan" in line for line in current_report(study).report.warnings)
    command("add_pairs", study.slug, "--pairs-per-claim", 1)
    first, second = CounterNarrative.objects.paired_in(study)[:2]
    where = "--topic", "moon", "--claim", first.claim.key
    command("withdraw_text", first.key, *where, "--reason", "Unkind")
    CounterNarrative.objects.filter(pk=second.pk).update(condition="late")
    Study.objects.filter(pk=study.pk).update(reward=3)
    stored = current_report(study, drawn=True)
    [section] = [one for one in stored.document.sections if one.key == "plan"]
    assert section.paragraphs == (
        "The reward for finishing went from 2.50 to 3.",
        "The number of pairs went from 12 to 16.",
        "Withdrawn: 1 text.",
        "Given another condition, technique or style: 1 text.",
    )
    assert any(" ".join(section.paragraphs) in line for line in stored.report.warnings)


def test_further_annotators_of_a_rating_study_are_a_change_and_a_replacement_is_none(opening):
    study = opening(bare_rating_study(topic_with_conditions(), opened=False))
    replace(study.participants.first())
    assert changes_since_opening(study) == []
    command("add_participants", study.slug, "--more", 2)
    assert changes_since_opening(study) == ["The number of places went from 4 to 6."]


def test_a_document_that_was_never_written_is_not_made_up_later():
    study = make_study(make_topic())
    assert OpeningPlan.objects.get().html == ""
    Study.objects.filter(pk=study.pk).update(debrief="Later words.")
    study.refresh_from_db()
    assert "no record of what was planned" in plan_page(study)
    Study.objects.filter(pk=study.pk).update(debrief="")
    study.refresh_from_db()
    assert "As stored when the study opened" in plan_page(study)


def test_a_study_that_opened_before_plans_were_stored_claims_none():
    study = make_study(make_topic())
    OpeningPlan.objects.all().delete()
    assert "no record of what was planned" in plan_page(study)
    assert all(one.key != "plan" for one in current_report(study, drawn=True).document.sections)


def test_a_long_list_of_texts_says_where_it_stops(monkeypatch):
    monkeypatch.setattr(page, "MAX_TEXTS", 3)
    study = bare_rating_study(topic_with_conditions(), opened=False)
    assert "5 more texts are not listed here" in plan_page(study)


def test_the_page_leads_back_downloads_and_runs_no_script(admin_client):
    study = make_study(make_topic(), opened=False)
    address, back = (reverse(f"admin:study{to}", args=[study.pk]) for to in ("_plan_document", ""))
    assert address in admin_client.get(back).text
    shown = admin_client.get(address)
    assert f'href="{back}"' in shown.text
    assert shown["Content-Security-Policy"].startswith("default-src 'none'")
    file = admin_client.get(f"{address}?download")
    assert "trial-plan.html" in file["Content-Disposition"]
    assert "/admin/" not in file.text


def test_an_imported_study_has_no_plan():
    study = bare_experiment(topic_with_conditions(), opened=False)
    Study.objects.filter(pk=study.pk).update(kind="imported", status="closed")
    with pytest.raises(CommandError, match="has no study plan"):
        command("study_plan", study.slug)
