"""What a study's report is told of its people."""

import pytest
from django.utils import timezone

from annotation.judging.background import finish_briefing
from annotation.judging.flow import give_consent, withdraw
from annotation.models import Study
from annotation.reports.background import background_frame, background_warnings
from annotation.reports.building import current_report
from annotation.reports.downloads import download
from tests.factories import command, make_study, make_topic, record_answers
from tests.scale_studies import add_responses, bare_experiment, topic_with_conditions

ASKED = "Job\nAge | Young [screen out] | Old | Middling\nParty | Right | Left | Pirate"


def answer(study, *backgrounds):
    people = list(study.participants.all())
    for person, background in zip(people, backgrounds, strict=False):
        give_consent(person)
        finish_briefing(person, background)
    return people


def cells(study):
    frame = background_frame(study).astype(object)
    return frame.where(frame.notna(), None).to_dict("index")


def test_it_has_the_chosen_answers_of_those_who_took_part(db):
    study = make_study(
        make_topic(), annotator_count=5, pairs_per_claim=1, background_questions=ASKED
    )
    assert background_frame(study).empty
    full = {"Party": "Left", "Job": "Baker", "Age": "Old"}
    people = answer(study, full, {"Age": "Middling"}, {"Age": "Young"}, full)
    withdraw(people[3])
    assert cells(study) == {
        "1": {"Age": "Old", "Party": "Left"},
        "2": {"Age": "Middling", "Party": None},
    }
    frame = background_frame(study)
    assert list(frame) == ["Age", "Party"]
    assert list(frame["Party"].cat.categories) == ["Right", "Left", "Pirate"]
    assert not background_warnings(study)


def test_an_edit_lets_no_written_answer_in_and_a_marker_loses_none(topic):
    study = make_study(topic, background_questions="Job\nAge | Old | Young\nPet")
    answer(study, {"Job": "Mayor of Ulm", "Age": "Old", "Pet": "Cat"}, {"Age": "Young"})
    study.background_questions = "Job | Baker | Teacher\nAge [required] | Old | Young [screen out]"
    assert cells(study) == {"1": {"Age": "Old"}, "2": {"Age": "Young"}}
    [warning] = background_warnings(study)
    assert warning.startswith("1 person answered")
    assert "Mayor" not in warning


def test_an_imported_experiment_gives_its_few_valued_columns_that_describe_a_person(db, tmp_path):
    lines = ["participant,claim,condition,after,party,age,mood,gender,job"]
    for n in range(30):
        arm, gender = ["control", "facts"][n % 2], "fm"[n % 3 > 0]
        lines += [
            f"p{n},c{claim},{arm},{(7 * n + claim) % 50},{9 + n % 3},{20 + n},{claim},{gender},j{n}"
            for claim in (1, 2)
        ]
    (file := tmp_path / "responses.csv").write_text("\n".join(lines))
    flags = [f"--covariate={name}" for name in ("party", "age", "mood")]
    command(
        "import_responses",
        file,
        "--study",
        "old",
        *flags,
        "--background=gender",
        "--background=job",
    )
    frame = background_frame(Study.objects.get())
    categories = {name: list(column.cat.categories) for name, column in frame.items()}
    assert categories == {"gender": ["f", "m"], "party": ["9", "10", "11"]}
    assert frame.loc["p1"].tolist() == ["m", "10"]


def test_an_experiment_s_report_describes_and_splits_its_people(db):
    study = bare_experiment(topic_with_conditions(), annotator_count=62, background_questions=ASKED)
    add_responses(study, {"facts": -10})
    for number, person in enumerate(study.participants.all()):
        party = "Pirate" if number >= 60 else ["Left", "Right"][number % 2]
        person.background = {"Job": "Baker", "Party": party}
        person.save()
    now = timezone.now()
    study.participants.create(
        pseudonym="out",
        consented_at=now,
        screened_out_at=now,
        ineligible=True,
        background={"Age": "Young"},
    )
    stored = current_report(study, drawn=True)
    assert stored.report.participants[["answer", "n_people"]].values.tolist() == [
        ["Right (and a few others)", 32],
        ["Left", 30],
    ]
    facts = stored.report.audiences.query("condition == 'facts'")
    assert facts["effect"].tolist() == pytest.approx([-10, -10], abs=4)
    methods = stored.document.methods
    assert "The 62 participants in the analysis" in methods
    assert "permuting whole participants" in methods
    assert "Screened out by a background question: 1 participant." in stored.report.warnings
    for name in ("report.html", "report.json", "methods.txt"):
        text = download(study, stored, name).decode()
        assert "Left" in text
        assert not any(hidden in text for hidden in ("Pirate", "Baker", "Young"))


def test_someone_screened_out_of_a_study_of_pairs_changes_no_figure_and_is_no_drop_out(topic):
    study = make_study(topic, background_questions=ASKED)
    first, _ = answer(study, {"Age": "Old"}, {"Age": "Young"})
    record_answers(first)
    newcomer = study.participants.last()
    give_consent(newcomer)
    finish_briefing(newcomer, {"Age": "Old"})
    record_answers(newcomer)
    report = current_report(study, ["participants"]).report
    assert report.n_annotators == 2
    said = [line for line in report.warnings if "annotator" in line]
    assert said == ["Screened out by a background question: 1 annotator."]
