"""Pay and the file of people, for experiments and rating studies, and background answers."""

import csv
import io
from datetime import timedelta
from decimal import Decimal

import pytest
from django.core.management import call_command
from django.test import Client

from annotation.judging.background import finish_briefing
from annotation.judging.enrolment import enrol
from annotation.judging.prolific import policy_warnings
from annotation.judging.scales.leaving import stop
from annotation.pay.sheet import pay_sheet
from annotation.studies.changes import withdraw_text
from annotation.studies.participants import replace
from cnstudy.api.tokens import issue_token
from tests.annotation.running.pages import address
from tests.factories import command, make_study
from tests.scale_answers import record_pages
from tests.scale_studies import bare_experiment, bare_rating_study

AGE = "Age | Under 18 [screen out] | 18 or over"
ADULT, MINOR = {"Age": "18 or over"}, {"Age": "Under 18"}
PAID = {
    "enrolment": "prolific",
    "completion_code": "DONE",
    "screen_out_code": "OUT",
    "reward": Decimal(2),
    "screen_out_reward": Decimal("0.15"),
    "background_questions": AGE,
}


def arrive(study, name):
    return enrol(study, name, study.consent_versions.last())


@pytest.mark.postgresql
@pytest.mark.parametrize(("make", "part"), [(bare_experiment, "0.67"), (bare_rating_study, "0.50")])
def test_each_outcome_is_paid_as_in_a_study_of_pairs(make, part, moon, admin_user):
    study = make(moon, **PAID)
    finisher = record_pages(arrive(study, "done"), background=ADULT)
    stop(record_pages(arrive(study, "left"), 1, background=ADULT))
    replace(record_pages(arrive(study, "replaced"), 1, background=ADULT))
    record_pages(arrive(study, "young"), background=MINOR)
    arrive(study, "reading")
    # A minute for each page but the second, which held an hour's break.
    moment = finisher.consented_at
    for item in finisher.items.order_by("position"):
        moment += timedelta(minutes=60 if item.position == 1 else 1)
        finisher.items.filter(pk=item.pk).update(answered_at=moment)
    minutes = finisher.items.count() - 1 + 5

    client = Client(headers={"Authorization": f"Token {issue_token(admin_user, 'tests')}"})
    pay = client.get(f"/api/v1/studies/{study.slug}/pay/?hourly_rate=30").json()
    assert [(row["outcome"], row["pay"]) for row in pay["annotators"]] == [
        ("finished", "2.00"),
        ("stopped", part),
        ("stopped", part),
        ("screened out", "0.15"),
        ("working", None),
    ]
    assert pay["median_seconds"] == 60 * minutes
    assert pay["lists"] == {
        "approve": ["done"],
        "review": [],
        "part_pay": [f"left,{part}", f"replaced,{part}"],
        "top_up": [f"done,{minutes / 2 - 2:.2f}"],
    }
    command("pay", study.slug, "--list", "part_pay", "--mark-paid")
    assert command("pay", study.slug, "--list", "part_pay") == ""


def test_the_ineligible_of_a_study_of_pairs_get_the_screen_out_reward(moon, admin_client):
    study = make_study(moon, **PAID)
    for name in "ab":
        finish_briefing(arrive(study, name), MINOR)
    rows = [(row.pay, row.notes) for row in pay_sheet(study).rows]
    assert rows == [(Decimal("0.15"), ["Ineligible by a background answer"])] * 2
    assert "Screened out: 2, for 0.30 in all" in admin_client.get(address(study, "pay")).text


def test_losing_ones_only_text_to_a_withdrawal_is_not_skipping(moon):
    study = bare_experiment(moon, **PAID, asks_before=False)
    people = [record_pages(arrive(study, name), 0, background=ADULT) for name in "abc"]
    for item in (person.items.first() for person in people):
        if item.text:
            withdraw_text(item.text, "Unkind")
    for person in people:
        record_pages(person)
    assert pay_sheet(study).lines("approve") == ["a", "b", "c"]


def test_prolifics_rule_on_one_failed_check_goes_by_the_pages(moon):
    checked = PAID | {"check_pairs": 1, "screen_out_after": 1}
    assert policy_warnings(bare_experiment(moon, **checked)) == []
    [warning] = policy_warnings(bare_rating_study(moon, **checked))
    assert "2 failed checks" in warning


def exported(slug, *options):
    """Whether the file has the answers, and what the command said."""
    rows, said = io.StringIO(), io.StringIO()
    call_command("export_annotators", slug, *options, stdout=rows, stderr=said)
    return "18 or over" in rows.getvalue(), "--no-background" in said.getvalue()


@pytest.mark.parametrize(
    ("make", "unasked"), [(make_study, True), (bare_experiment, False), (bare_rating_study, False)]
)
def test_background_answers_leave_only_knowingly(make, unasked, moon, admin_client):
    study = make(moon, background_questions=AGE)
    study.participants.update(background=ADULT)
    assert exported(study.slug) == (unasked, unasked)
    assert exported(study.slug, "--background") == (True, False)
    assert exported(study.slug, "--no-background") == (False, False)

    file, menu = address(study, "annotators"), admin_client.get(address(study, "dashboard")).text
    for query, given in (("", unasked), ("?background=true", True), ("?background=false", False)):
        assert (b"18 or over" in admin_client.get(file + query).getvalue()) == given
        assert (f'href="{file}{query}"' in menu) == bool(query)
    assert "s, with background answers" in menu


def test_the_file_of_people_has_their_pages_and_signs(moon):
    study = bare_rating_study(moon, annotator_count=2)
    record_pages(study.participants.first(), rate=lambda *_: 2, seconds=7)
    first, _ = csv.DictReader(io.StringIO(command("export_annotators", "rated")))
    figures = [first[name] for name in ("pages", "done", "median_seconds", "same_share", "flags")]
    assert figures == ["8", "8", "7.0", "1.0", "straight-lining"]
    assert exported("rated") == (False, False)
