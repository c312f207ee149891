"""Required background questions, and those that screen people out."""

import re

import pytest
from django.core.exceptions import ValidationError
from django.test import Client
from django.urls import reverse

from annotation.background import BackgroundQuestion, parse_questions, read_questions
from annotation.background import validate_questions as validate
from annotation.judging.background import finish_briefing
from annotation.judging.flow import give_consent
from annotation.judging.scales.allotting import allot
from annotation.models import Allotment, Judgment, Participant, Study
from annotation.studies.life_cycle import save_settings
from annotation.studies.opening import opening_of
from annotation.studies.redrafting import settings_warnings
from tests.factories import Annotator, filled_in, make_study, make_topic
from tests.scale_studies import bare_experiment, bare_rating_study, topic_with_conditions

AGE = "Age [required] | Under 18 [screen out] | 18-39 | 40 or over"
CODES = {"completion_code": "DONE", "screen_out_code": "SORRY"}
CLAIM = "The Moon is cheese"
KINDS = {"pairs": make_study, "experiment": bare_experiment, "ratings": bare_rating_study}


@pytest.fixture(params=KINDS)
def new_study(request, db):
    topic = topic_with_conditions()
    return lambda **fields: KINDS[request.param](topic, **{"background_questions": AGE} | fields)


def answered(page, *answers):
    names = re.findall(r'name="(about_\w+)"', page)
    return filled_in(page) | dict(zip(names, answers, strict=True))


def join(study, visitor):
    """Their link, once they have agreed."""
    client, url = Client(), f"{reverse('join', args=[study.join_token])}?PROLIFIC_PID={visitor}"
    client.post(url, filled_in(client.get(url).text))
    return Annotator(client, study.participants.exclude(consented_at=None).latest("consented_at"))


def edit(study, questions):
    study.background_questions = questions
    save_settings(study)


def test_markers_are_read_and_are_no_part_of_the_wording():
    text = f"{AGE}\n\nJob [ Required ]\nVoter | Yes | No [Screen-Out]\nPet | Cat | Dog"
    validate(text)
    assert read_questions(text) == [
        BackgroundQuestion("Age", ("Under 18", "18-39", "40 or over"), True, ("Under 18",)),
        BackgroundQuestion("Job", required=True),
        BackgroundQuestion("Voter", ("Yes", "No"), True, ("No",)),
        BackgroundQuestion("Pet", ("Cat", "Dog")),
    ]
    assert parse_questions(AGE) == {"Age": ["Under 18", "18-39", "40 or over"]}


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("Age | Young [screen out | Old", "“[screen out”"),
        ("Age | Young (screen out) | Old", "“(screen out)”"),
        ("Age | Young | Old [required]", "at the end of a question"),
        ("Age [screen out] | Young | Old", "at the end of a choice"),
        ("Age | Young | [screen out] | Old", "“[screen out]”"),
        ("[required] Age", "“[required]”"),
        ("Age | Young [screen out]", "nobody could take part"),
        ("Job [required]", "asks 'Job' again"),
        ("Age | | Old", "nothing on one side"),
        ("Age | " + " | ".join(map(str, range(501))), "the most is 500"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_refused_with_its_line(line, error):
    with pytest.raises(ValidationError) as refusal:
        validate(f"Job\n{line}")
    assert refusal.value.message.startswith("Line 2 ")
    assert error in refusal.value.message


@pytest.mark.parametrize("typed", ["[years]", "[requierd]", "[exclude]", "(required)"])
def test_other_brackets_are_taken_as_a_release_took_them_but_with_a_warning(topic, typed):
    study = make_study(topic, opened=False, background_questions=f"Age {typed} | Young | Old")
    assert not read_questions(study.background_questions)[0].required
    for warning in (*settings_warnings(study), opening_of(study).warnings["markers"]):
        assert f"have “{typed}”, which is shown as it is" in warning
    study.background_questions = AGE
    assert settings_warnings(study) == []


def test_brackets_that_were_stored_before_there_were_markers_still_show_and_save(client, topic):
    study = make_study(topic)
    Study.objects.update(background_questions="Age [years] | 18-39 [young] | 40 or over")
    study.refresh_from_db()
    study.full_clean()
    annotator = Annotator(client, study.participants.first()).consent()
    assert "Age [years]" in annotator.page()
    annotator.post(answered(annotator.page(), "18-39 [young]"))
    assert study.participants.first().background == {"Age [years]": "18-39 [young]"}


def test_a_required_question_has_no_preset_answer_and_must_be_answered(client, db):
    topic = make_topic()
    study = make_study(topic, background_questions=f"{AGE}\nJob [required]\nPet", language="de")
    annotator = Annotator(client, study.participants.first()).consent()
    page = annotator.page()
    assert re.findall(r'<option value="([^"]*)" selected', page) == [""]
    assert "[" not in page.partition("<form")[2].partition("</form>")[0]
    refused = annotator.post(answered(page, "", " ", "Cat"))
    assert refused.status_code == 422
    assert refused.text.count("Beantworten Sie diese Frage") == 2
    assert 'value="Cat"' in refused.text
    assert CLAIM not in annotator.page()
    assert CLAIM in annotator.post(answered(page, "18-39", "Baker", "")).text
    assert study.participants.first().background == {"Age": "18-39", "Job": "Baker"}


def test_whoever_is_screened_out_sees_no_claim_and_cannot_answer_again(client, new_study):
    study = new_study(background_questions=f"{AGE}\nJob", debrief="What we test.", **CODES)
    person = study.participants.first()
    annotator = Annotator(client, person)
    assert "your part may end there" in annotator.page()
    form = annotator.consent().page()
    for age in ("Under 18", "18-39"):
        page = annotator.post(answered(form, age, "Pupil")).text
        assert "do not match the group" in page
        assert "SORRY" in page
        assert not any(hidden in page for hidden in (CLAIM, "DONE", "What we test."))
    person.refresh_from_db()
    assert person.ineligible
    assert person.screened_out_at
    assert not person.has_finished
    assert person.background == {"Age": "Under 18"}
    assert not Allotment.objects.exists()

    page = client.post(f"{annotator.url}withdraw/", follow=True).text
    assert "SORRY" in page
    assert CLAIM not in page
    assert study.participants.first().background == {}


def test_a_second_tab_cannot_screen_out_someone_who_has_passed(new_study):
    person = new_study().participants.first()
    give_consent(person)
    other_tab = Participant.objects.get(pk=person.pk)
    finish_briefing(person, {"Age": "18-39"})
    finish_briefing(other_tab, {"Age": "Under 18"})
    assert not other_tab.screened_out_at
    person.refresh_from_db()
    assert (person.background, person.ended) == ({"Age": "18-39"}, False)


def test_an_invitation_that_is_screened_out_leaves_a_new_link(client, new_study):
    study = new_study(annotator_count=2)
    first = Annotator(client, study.participants.first()).consent()
    pairs = set(study.participants.first().assignments.values_list("pair"))
    young = answered(first.page(), "Under 18")
    first.post(young)
    first.post(young)
    assert study.participants.count() == 3
    place = study.participants.last()
    assert set(place.assignments.values_list("pair")) == pairs
    newcomer = Annotator(client, place).consent()
    assert CLAIM in newcomer.post(answered(newcomer.page(), "18-39")).text


@pytest.mark.parametrize("enrolment", ["open", "prolific"])
def test_in_a_crowd_the_place_goes_to_the_next_newcomer(new_study, enrolment):
    study = new_study(annotator_count=2, enrolment=enrolment, **CODES)
    shares = [set(place.assignments.values_list("pair")) for place in study.participants.all()]
    for visitor, age in enumerate(["18-39", "Under 18", "Under 18", "40 or over"]):
        newcomer = join(study, visitor)
        page = newcomer.post(answered(newcomer.page(), age)).text
        assert (CLAIM in page, "SORRY" in page) == (age != "Under 18", age == "Under 18")
    taking_part = study.participants.filter(ineligible=False)
    assert [set(one.assignments.values_list("pair")) for one in taking_part] == shares
    assert not any(person.ended for person in taking_part)
    assert study.allotments.count() == 2 * study.uses_scales


def test_a_prolific_study_that_screens_needs_a_code_for_it(topic):
    study = make_study(topic, enrolment="prolific", completion_code="DONE")
    study.background_questions = AGE
    with pytest.raises(ValidationError, match="screen_out_code"):
        study.full_clean()


def test_screening_that_is_added_later_ends_no_part_that_has_begun(client, topic):
    study = make_study(topic)
    annotator = Annotator(client, study.participants.first()).consent().judge(1)
    edit(study, AGE)
    assert study.consent_versions.count() == 2
    assert CLAIM in annotator.post(answered(annotator.page(), "Under 18")).text
    assert not study.participants.first().ended
    assert Judgment.objects.counted().exists()


def test_nor_one_that_has_an_arm(db):
    study = bare_experiment(topic_with_conditions())
    person = study.participants.first()
    give_consent(person)
    allot(person)
    Participant.objects.update(briefed=False)
    person.study.background_questions = AGE
    finish_briefing(person, {"Age": "Under 18"})
    assert not person.screened_out_at


def test_a_page_from_before_an_edit_is_held_to_the_new_questions(client, topic):
    study = make_study(topic, background_questions="Age | Under 18 | 18-39")
    first, second = (Annotator(client, person).consent() for person in study.participants.all())
    old_page = first.page()
    edit(study, f"{AGE}\nVoter [required] | Yes | No")
    asked_again = first.post(answered(old_page, "Under 18"))
    assert asked_again.status_code == 422
    assert "Your answers decide whether you can take part." in asked_again.text
    first.post(answered(asked_again.text, "Under 18", "No"))

    edit(study, "Age | Under 18 | 18-39")
    assert "do not match the group" in first.page()
    assert CLAIM in second.post(answered(old_page, "Under 18")).text
