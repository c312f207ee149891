"""Small invented files in the forms that users' tools save. Their judgments are simulated."""

import io
from datetime import UTC, datetime
from pathlib import Path

import pytest
from django.core.management import call_command

from agents.models import Post
from annotation.models import CounterNarrative, Judgment

pytestmark = pytest.mark.django_db

CASES = Path(__file__).parent / "cases"


def warnings_of(command, name, *flags):
    where = () if "--study" in flags else ("--topic", "owls")
    errors = io.StringIO()
    call_command(command, str(CASES / name), *where, *flags, stdout=io.StringIO(), stderr=errors)
    return errors.getvalue()


def texts():
    return list(CounterNarrative.objects.values_list("text", flat=True))


def judgments(field):
    return list(Judgment.objects.order_by("pk").values_list(field, flat=True))


def test_two_stray_quotes_in_a_tsv_merge_no_rows():
    assert "row 2" in warnings_of("import_texts", "tsv_quotes_merge_rows.tsv")
    assert texts() == [
        '"Owls see all, my uncle says. He is wrong.',
        "They need some light.",
        'A barn owl stands about 14"',
        "They hunt by ear.",
    ]


def test_a_text_in_a_tsv_may_start_with_a_quote():
    warnings_of("import_texts", "tsv_text_starts_with_quote.tsv")
    assert texts() == ['"Total darkness" is the wrong phrase.', "They need some light."]


@pytest.mark.parametrize(
    ("command", "model"), [("import_texts", CounterNarrative), ("import_posts", Post)]
)
def test_a_survey_tools_extra_headers_are_no_data(command, model):
    assert "row 2 and 3" in warnings_of(command, "survey_three_headers.csv")
    assert list(model.objects.values_list("text", flat=True)) == [
        "They need a little light.",
        "In full dark they hunt by ear.",
    ]


def test_a_row_that_a_filter_hides_is_named():
    warnings = warnings_of("import_texts", "filtered_rows.xlsx")
    assert "hides or filters out are imported too: row 3." in warnings
    assert len(texts()) == 3


def test_milliseconds_are_noticed_and_can_be_read_as_such():
    name = "response_time_in_ms.csv"
    assert "look like milliseconds" in warnings_of("import_judgments", name, "--study", "a")
    mapped = "--column", "milliseconds=response_time"
    assert warnings_of("import_judgments", name, "--study", "b", *mapped) == ""
    assert judgments("seconds")[3:] == [8.421, 12.95, 0.912]


def test_rows_may_stop_before_columns_that_are_not_used():
    warnings_of("import_judgments", "crowd_batch_short_rows.csv", "--study", "a")
    assert judgments("chosen__key") == ["t1", "t2"]


def test_platforms_dates_keep_their_zones():
    warnings_of("import_judgments", "platform_dates.csv", "--study", "a")
    assert judgments("submitted_at") == [
        datetime(2025, 3, 4, 17, 16, 38, tzinfo=UTC),
        datetime(2025, 3, 4, 17, 15, 2, tzinfo=UTC),
    ]


def test_judgments_that_return_under_other_names_are_noticed():
    warnings_of("import_judgments", "library_a.csv", "--study", "first")
    again = "--study", "second", "--topic", "first"
    warnings = warnings_of("import_judgments", "library_b_renamed.csv", *again)
    assert "'P1', 'P2', 'P3' repeat those in the study 'First', under other names" in warnings


@pytest.mark.parametrize("change", ["no times", "fewer rows", "other people"])
def test_a_copy_is_known_by_its_choices_or_its_times(tmp_path, change):
    warnings_of("import_judgments", "library_a.csv", "--study", "first")
    header, *lines = (CASES / "library_b_renamed.csv").read_text().splitlines()
    rows = [line.split(",") for line in lines]
    if change != "fewer rows":
        rows = [[*row[:-1], ""] for row in reversed(rows)]
    if change != "no times":
        del rows[::15]
    (tmp_path / "copy.csv").write_text("\n".join([header, *map(",".join, rows)]))
    again = "--study", "second", "--topic", "first"
    warnings = warnings_of("import_judgments", tmp_path / "copy.csv", *again)
    assert ("under other names" in warnings) == (change != "other people")
