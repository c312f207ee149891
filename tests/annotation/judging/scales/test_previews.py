"""The preview and the study plan's screens, and the phrases of a study on scales."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotation.judging.language_checks import left_in_english
from annotation.judging.phrases import shown_keys
from annotation.languages.shipped import english
from annotation.studies.invites import preview_path
from annotation.views.previewing import screens
from tests.factories import make_study
from tests.scale_bots import Bot
from tests.scale_studies import bare_experiment, bare_rating_study

EVERYTHING = {
    "check_pairs": 1,
    "screen_out_after": 1,
    "instructions": "Take your time.",
    "background_questions": "Age | Under 18 [screen out] | Adult",
    "enrolment": "prolific",
    "completion_code": "SECRET1",
    "screen_out_code": "SECRET2",
}
BEGINNING = ["Consent", "Instructions and background questions"]
ENDINGS = [
    "The last page, with the debrief",
    "Screened out by a background answer",
    "Screened out for failed attention checks",
    "Asking to leave",
]
READINGS = [f"Reading, in the condition “{arm}”" for arm in ("control", "facts", "humour")]


@pytest.mark.parametrize("opened", [False, True])
@pytest.mark.parametrize(
    ("make", "own"),
    [
        (bare_experiment, ["Rating before", "Attention check", *READINGS, "Rating after"]),
        (bare_rating_study, [*(f"Rating a reply, example {n}" for n in "123"), "Attention check"]),
        (make_study, [*(f"Pair, example {n}" for n in "123"), "Attention check"]),
    ],
)
def test_screens_cover_a_study_and_store_and_give_away_nothing(topic, make, own, opened):
    study = make(topic, opened=opened, **EVERYTHING)
    with CaptureQueriesContext(connection) as queries:
        shown = screens(study)
    assert {query["sql"].split()[0] for query in queries} == {"SELECT"}
    last = ["After stopping"] * study.uses_scales + ["After withdrawing"]
    last.append("After someone else has got their place")
    assert [title for title, _ in shown] == [*BEGINNING, *own, *ENDINGS, *last]
    assert shown == screens(study)
    everything = "".join(page for _, page in shown)
    assert not any(part in everything for part in ("SECRET", "/judge/", "/join/", "http", "<html"))


def test_a_preview_shows_each_arm_and_checks_answers(client, topic):
    study = bare_experiment(topic, opened=False)
    address = f"{preview_path(study)}?step="
    pages = [Bot(client, f"{address}{step}").page for step in range(7)]
    assert [page.reply for page in pages[2:5]] == [None, "Answer 1-1.", "Answer 1-2."]
    assert all(title in page.html for title, page in zip(READINGS, pages[2:5], strict=True))
    assert client.post(f"{address}2", pages[1].form("")).status_code == 422
    assert READINGS[0] in client.post(f"{address}2", pages[1].form(5)).text
    assert "Rock 1." in pages[6].html
    assert not study.allotments.exists()


def test_a_drafts_scales_are_shown_and_checked_in_its_language(topic):
    study = bare_experiment(topic, opened=False, language="de")
    assert "Voll und ganz" in dict(screens(study))["Rating after"]
    assert left_in_english(study, [], []) == []
    study.scales.update(wording="How sure are you that this is true?")
    assert [left.name for left in left_in_english(study, [], [])] == [
        "the scale “Belief in the claim”"
    ]
    study.language = "cs"
    assert "the default consent" in [left.name for left in left_in_english(study, [], [])]


def test_each_kind_of_study_is_asked_for_its_own_phrases_alone(admin_client, topic):
    experiment, pairs = bare_experiment(topic), make_study(topic, "other")
    keys = shown_keys(experiment)
    assert {"default.belief", "default.completely", "stop.text", "pages.count"} <= set(keys)
    assert not {"default.very", "default.consent", "pages.screening"} & set(keys)
    assert not [key for key in keys if "pair" in str(english(key)).lower()]
    for study, has in ((experiment, True), (pairs, False)):
        page = admin_client.get(reverse("admin:study_phrases", args=[study.pk])).text
        assert ("Page {number} of" in page, "Pair {number} of" in page) == (has, not has)
        assert ("participants read" in page) == has
