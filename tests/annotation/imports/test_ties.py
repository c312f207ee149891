"""Ties as files give them, and votes between systems. The judgments are simulated, but LLMFAO's."""

import json
import shlex

import pytest
from django.core.management import CommandError

from annotation.errors import InputError
from annotation.exports.rows import judgment_rows
from annotation.imports.judgments import import_judgments
from annotation.models import Assignment, Study
from tests.annotation.imports.test_cases import CASES, warnings_of
from tests.annotation.tables.files import xlsx_file
from tests.factories import command

pytestmark = pytest.mark.django_db

# From Evalica's published scores.
STRENGTHS = {
    "GPT 4": 0.991,
    "Platypus-2 Instruct (70B)": 0.647,
    "command": 0.634,
    "Dolly v2 (3B)": -0.889,
}


def load(columns, *answers, sides="left;right", texts="x;y", slug="old", topic=None):
    """One annotator for each answer."""
    rows = [f"p{number};1;1;{texts};{answer}" for number, answer in enumerate(answers)]
    content = "\n".join([f"annotator;claim;kpi;{sides};{columns}", *rows])
    return import_judgments(content.encode(), "votes.csv", slug, topic)


def shares(result):
    return [row["left_chosen"] for row in judgment_rows(result.study)]


def test_a_tie_is_kept_and_makes_a_study_with_ties():
    file = (CASES / "ties.csv").read_bytes(), "ties.csv", "old"
    result = import_judgments(*file)
    assert (shares(result), result.warnings) == ([1, 0.5, 0], [])
    assert "Ties among them: 1." in result.summary()
    assert Study.objects.get().ties
    assert list(Assignment.objects.order_by("pk").values_list("lean", flat=True)) == [1, 0, -1]
    assert import_judgments(*file).unchanged == 3
    with pytest.raises(InputError, match="lacks the judgment in row 3"):
        import_judgments(file[0].replace(b"tie", b"left"), *file[1:])


def test_a_file_without_ties_makes_a_forced_choice_study():
    result = load("choice", "A", "B")
    assert (result.study.ties, "Ties" in result.summary()) == (False, False)


@pytest.mark.parametrize(
    ("column", "ties"),
    [
        ("choice", ["tie", "TIE", "T", "Draw", "equal", "No preference", "no_preference", "="]),
        ("left_chosen", ["0.5", "0,5", ".5", "0.500", "tie"]),
        ("chosen", ["tie", "draw", "No preference"]),
    ],
)
def test_the_spellings_of_a_tie(column, ties):
    result = load(column, *ties)
    assert (shares(result), result.warnings) == ([0.5] * len(ties), [])


def test_a_workbooks_half_is_a_tie():
    rows = [["annotator", "claim", "kpi", "left", "right", "left_chosen"]]
    rows += [[number, 1, 1, "x", "y", share] for number, share in enumerate([True, 0.5, 0])]
    assert shares(import_judgments(xlsx_file(rows), "votes.xlsx", "old")) == [1, 0.5, 0]


def test_answers_that_say_more_than_a_tie_are_named():
    result = load("choice", "tie (bothbad)", "both", "Neither", "tie")
    assert shares(result) == [0.5] * 4
    assert result.warnings == [
        "These answers were read as ties: 'Neither', 'both', 'tie (bothbad)'."
    ]


def test_t_is_still_true_in_a_flag():
    assert shares(load("left_chosen", "T", "F", "0.5")) == [1, 0, 0.5]


@pytest.mark.parametrize("sides", ["left;right", "left_condition;right_condition"])
def test_a_text_that_is_called_like_a_tie_is_no_tie(sides):
    assert shares(load("chosen", "Draw", "T", "tie", sides=sides, texts="Draw;T")) == [1, 0, 0.5]
    with pytest.raises(InputError, match="also names one of the texts"):
        load("choice", "T", sides=sides, texts="Draw;T", slug="other")


@pytest.mark.parametrize("sides", ["left;right", "left_text;right_text"])
def test_an_empty_chosen_alone_is_a_tie_with_a_warning(sides):
    result = load("chosen", "x", "", "y", "", sides=sides)
    assert shares(result) == [1, 0.5, 0, 0.5]
    [warning] = result.warnings
    assert "read as ties: 2, the first in row 3. Annotator 'p1' has the most, 1 of 1." in warning


def test_an_empty_chosen_with_a_time_is_a_tie():
    assert shares(load("chosen;seconds", "x;4", ";7")) == [1, 0.5]


@pytest.mark.parametrize(
    ("columns", "answers"),
    [
        ("choice", ["tie", ""]),
        ("choice", ["tie", "none"]),
        ("left_chosen", ["0.5", "NA"]),
        ("left_chosen;chosen", ["0.5;", ";"]),
        ("chosen", ["tie", ""]),
        ("chosen", ["x", "NA"]),
        ("chosen", ["", ""]),
        ("chosen;seconds", ["x;4", ";"]),
        ("chosen;submitted_at", ["x;2026-03-01 10:00", ";"]),
    ],
)
def test_an_unanswered_row_is_no_tie(columns, answers):
    with pytest.raises(InputError, match="no choice is given"):
        load(columns, *answers)
    assert not Study.objects.exists()


@pytest.mark.parametrize(
    ("columns", "answer", "message"),
    [
        ("left_chosen;chosen", "0.5;x", "left_chosen says that it is a tie"),
        ("left_chosen;choice", "0.5;B", "left_chosen says that it is a tie"),
        ("left_chosen;choice", "0;tie", "says that 'y' was chosen"),
        ("chosen;choice", "x;tie", "says that 'x' was chosen"),
        ("left_chosen", "0.6", "0.5 for a tie"),
        ("left_chosen", "5", "0.5 for a tie"),
        ("choice", "don't know", "use one of left, right, tie"),
        ("choice;gold", "A;tie", "not in the pair"),
    ],
)
def test_what_is_not_clearly_a_tie_is_refused(columns, answer, message):
    with pytest.raises(InputError, match=message):
        load(columns, answer)


@pytest.mark.parametrize(
    ("first", "second", "is_copy"),
    [
        ("ABABABABABTT", "ABABABABABTT", True),
        ("ABABABABABTT", "ABABABABABTB", False),
        ("TTTTTTTTTTTT", "TTTTTTTTTTTT", False),
    ],
)
def test_copies_are_known_with_their_ties(first, second, is_copy):
    def votes(name, answers):
        rows = [f"{name},1,1,t0,t{number},{answer}" for number, answer in enumerate(answers, 1)]
        return "\n".join(["annotator,claim,kpi,left,right,choice", *rows]).encode(), "votes.csv"

    import_judgments(*votes("Ann", first), "first")
    warnings = import_judgments(*votes("P1", second), "second", "first").warnings
    assert any("under other names" in warning for warning in warnings) == is_copy


def test_a_models_verdicts_are_refused():
    with pytest.raises(InputError, match="holds a model's verdicts"):
        import_judgments(b"claim,judged_by_model\n1,parrot\n", "verdicts.csv", "old")


def leaderboard_by_the_flags_proposed(path):
    with pytest.raises(CommandError) as refusal:
        command("import_judgments", path, "--study", "votes")
    flags = shlex.split(str(refusal.value).split("Try: ")[1].replace("VALUE", "quality"))
    assert "no leaderboard" not in warnings_of("import_judgments", path, "--study", "votes", *flags)
    report = command("report", "votes", "--format", "json", "--sections", "leaderboard")
    return {row["condition"]: row for row in json.loads(report)["leaderboard"]}


def test_systems_named_in_left_and_right_get_a_leaderboard():
    rows = leaderboard_by_the_flags_proposed(CASES / "systems_by_name.csv")
    order = sorted(rows, key=lambda name: -rows[name]["strength"])
    assert order == ["Kestrel 70B", "Staff (edited)", "wren-lite", "Plover v1.2"]
    ties = (CASES / "systems_by_name.csv").read_text().count(",tie,")
    assert sum(row["ties"] for row in rows.values()) == 2 * ties


def test_llmfao_imports_as_it_is_and_gives_the_published_strengths(llmfao_file):
    rows = leaderboard_by_the_flags_proposed(llmfao_file)
    assert (len(rows), sum(row["ties"] for row in rows.values())) == (59, 2 * 3471)
    found = {name: rows[name]["strength"] for name in STRENGTHS}
    assert found == pytest.approx(STRENGTHS, abs=0.002)


def test_systems_read_as_text_ids_are_warned_of_with_the_way_to_a_leaderboard():
    flags = "--column annotator=worker --column claim=prompt --column choice=winner --value kpi=1"
    warnings = warnings_of(
        "import_judgments", "systems_by_name.csv", "--study", "a", *flags.split()
    )
    assert "they give no leaderboard" in warnings
    assert "(--column left_condition=left --column right_condition=right)" in warnings
    flags += " --column left=model_x --column right=model_y --study b"
    warnings = warnings_of("import_judgments", "systems_by_name.csv", *flags.split())
    assert "--column left_condition=model_x" in warnings


@pytest.mark.parametrize("ids", ["1,2", "t1,t2", "reply_1,reply_2", "ann-{0},bot-{0}"])
def test_ordinary_text_ids_are_not_taken_for_systems(ids):
    rows = [f"a,{claim},1,{ids.format(claim)},A" for claim in (1, 2, 3)]
    content = "\n".join(["annotator,claim,kpi,left,right,choice", *rows]).encode()
    assert import_judgments(content, "votes.csv", "old").warnings == []


def test_a_fault_in_a_system_is_named_by_the_files_own_column():
    with pytest.raises(InputError, match="column 'right_condition': the cell is empty"):
        load("choice", "tie", sides="left_condition;right_condition", texts="Staff;")


def test_a_column_for_each_system_leads_to_their_comparison(tmp_path):
    (tmp_path / "sheet.csv").write_text("claim,Staff,Bot\nOwls see all.,They hear.,Not so.\n")
    said = warnings_of("import_texts", tmp_path / "sheet.csv", "--system=Staff", "--system=Bot")
    next_command = said.split("cnstudy ")[1].replace("NAME", "best").replace(" N ", " 1 ")
    command(*next_command.split())
    assert Study.objects.get().pairs.count() == 1
