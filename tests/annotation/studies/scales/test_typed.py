import pytest

from annotation.defaults import belief_scale
from annotation.errors import InputError
from annotation.studies.scales.measures import Measures
from annotation.studies.scales.typed import as_line, points_of, read_scale


@pytest.mark.parametrize(
    ("line", "points", "aim"),
    [
        ("A | Why?", (0, 100, ["Not at all", "Completely"]), ""),
        ("A|Why?|No|Yes|", (1, 2, ["No", "Yes"]), ""),
        ("A \uff5c Why? | x | y | z | Lower is better.", (1, 3, ["x", "y", "z"]), "lower"),
        ("A | Why? | -3 = No | +3=Yes | higher is better", (-3, 3, ["No", "Yes"]), "higher"),
        ("A | Why? | 0=x | 1=y | 2=z", (0, 2, ["x", "y", "z"]), ""),
        ("A | Why? | 1=1=x | 2=y", (1, 2, ["1=x", "y"]), ""),
    ],
)
def test_a_typed_scale_is_read_and_written_back(line, points, aim):
    usual = belief_scale()
    first = read_scale(line, usual)
    for scale in (first, read_scale(as_line(first, usual), usual)):
        assert (scale.name, scale.wording, points_of(scale), scale.aim) == (
            "A",
            "Why?",
            points,
            aim,
        )


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("How polite is it?", "Give a name, a question"),
        ("|", "Give a name, a question"),
        ("A | Why? | x | | z", "Give a name, a question"),
        ("A | Why? | x", "from 2 to 11 labels"),
        ("A | Why?" + " | x" * 12, "from 2 to 11 labels"),
        ("A | Why? | 0=x | y", "Number none"),
        ("A | Why? | 5=x | 1=y", "Number none"),
        ("A | Why? | 0=x | 50=y | 100=z", "Number none"),
        ("A | Why? | 0=x | 5000=y", "from -1,000 to 1,000"),
        ("A | Why\0?", "cannot be stored"),
    ],
)
def test_a_mistyped_scale_is_refused(line, said):
    with pytest.raises(InputError, match=said):
        read_scale(line, belief_scale())


def test_a_typed_scale_rewords_its_namesake_and_takes_no_direction_from_it(topic):
    measures = Measures(topic, of_claim=True)
    typed = "belief | Is this claim false?\n\n信任 | Why?\n愤怒 | Why?"
    scales = measures.chosen(["belief", "shareability"], typed)
    assert [(one.slug, one.aim) for one in scales] == [
        ("belief", ""),
        ("shareability", "lower"),
        ("scale", ""),
        ("scale-2", ""),
    ]
    with pytest.raises(InputError, match="typed twice"):
        measures.chosen([], "A | Why?\na | How?")
