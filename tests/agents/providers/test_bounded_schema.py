import re
import sys
from copy import deepcopy

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.providers.local.bounded_schema import MAX_WORD_LENGTH, bound_strings, words_pattern
from tests.agents.providers.samples import EVALUATOR, MEDIATOR, record


@given(st.from_regex(words_pattern(4), fullmatch=True))
def test_whatever_matches_is_a_few_short_words(text):
    words = text.split()
    assert 1 <= len(words) <= 4
    assert " ".join(words) == text
    assert max(map(len, words)) <= MAX_WORD_LENGTH


def test_no_kind_of_space_hides_inside_a_word():
    spaces = [chr(code) for code in range(sys.maxunicode) if chr(code).isspace()]
    assert not [space for space in spaces if re.fullmatch(words_pattern(1), f"a{space}b")]


@pytest.mark.parametrize("text", ["No.", "It's 3.5% (roughly), na\u00efve!", "\u041d\u0435\u0442"])
def test_prose_matches(text):
    assert re.fullmatch(words_pattern(4), text)


def test_nested_strings_are_bounded_in_a_copy():
    schema = deepcopy(EVALUATOR)
    assert str(bound_strings(schema, 25)).count(repr(words_pattern(25))) == 6
    assert schema == EVALUATOR


@pytest.mark.parametrize("schema", [MEDIATOR, record(side={"type": "string", "enum": ["A", "B"]})])
def test_other_values_are_left_alone(schema):
    assert bound_strings(schema, 25) == schema
