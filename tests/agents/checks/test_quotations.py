import pytest

from agents.roles.checker import is_quoted
from agents.roles.passages import Passage, most_relevant

PASSAGE = (
    "It is impossible to graze on the Moon\u2019s surface.\nSamples are 1.5 billion years old."
)


@pytest.mark.parametrize(
    ("quotation", "found"),
    [
        ("impossible to graze on the Moon's surface", True),
        ('"SURFACE.  samples are 1.5 billion."', True),
        ("possible to graze on the Moon's surface", False),
        ("5 billion years old", False),
        ("surface. Samples are 1", False),
        ("impossible to ... the Moon's surface", False),
        ("Samples are 4.5 billion years old", False),
        ("the", False),
        ("", False),
    ],
)
def test_a_quotation_is_one_unbroken_run_of_whole_words(quotation, found):
    assert is_quoted(quotation, PASSAGE) is found


def test_scripts_with_no_spaces_and_short_passages_can_be_quoted():
    assert is_quoted("岩石でできて", "月は岩石でできている。")
    assert is_quoted("It is rock", "It is rock.")


def test_the_passages_that_fit_are_the_most_relevant_in_their_own_order():
    texts = ["Lunar samples are basalt.", "Tariffs rose in spring.", "No cheese is on the Moon."]
    passages = [Passage("Note", text) for text in texts]
    assert most_relevant("Lunar cheese samples", passages, 52) == [passages[0], passages[2]]
    assert most_relevant("Anything", passages, 100) == passages


@pytest.mark.parametrize(
    ("quotation", "passage", "found"),
    [
        ("the vaccine can", "No, the vaccine can't.", False),
        ("toxic to humans and pets", "It is non-toxic to humans and pets.", False),
        ("5 degrees in winter", "It is \u22125 degrees in winter.", False),
        (".5 percent of adults", "About 5 percent of adults do.", False),
        ("toxic to humans and pets", "It is vile\u2014toxic to humans and pets.", True),
    ],
)
def test_a_cut_cannot_split_a_compound_or_a_number(quotation, passage, found):
    assert is_quoted(quotation, passage) is found
