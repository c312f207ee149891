"""A calibration's findings in plain words, from the rows of its JSON report."""

from analysis.evaluation.calibration import terms
from analysis.phrases import MISSING, count, listed, number, percent, these
from analysis.rendering import tabulating as t

VERDICTS = {
    terms.TRUSTED: "trusted",
    terms.NOT_TRUSTED: "not trusted",
    terms.TOO_LITTLE: "too little evidence",
    None: "no verdict until the run is done",
}
RULE = (
    "The benchmark is people's agreement with each other, and never less than "
    f"{terms.LEAST_BENCHMARK:.0%}, which also stands in where under {terms.FEWEST_SHARED} pairs "
    "had two annotators. The bar lies halfway from chance to the benchmark. A panel is trusted "
    "if the whole 95% interval of its agreement with people reaches the bar. It is not trusted if "
    "its agreement is under the bar and the whole interval is under the benchmark, or if it "
    f"clearly gives over {terms.MOST_ONE_SIDED:.0%} of its choices to one position. Anything "
    f"else, and anything under {terms.FEWEST_PAIRS} pairs, is too little evidence."
)
SCOPE = "A verdict speaks for these annotators and for texts like these."
LIMITS = (
    f"{SCOPE} Personas scored two texts side by side here, and in a refinement they score one at a "
    "time, which may be harder. So still validate a refinement with people."
)


def verdict_label(row: t.Row, caveat: str = "") -> str:
    """The caveat travels with the word, so that it cannot be quoted alone."""
    label = VERDICTS[row["verdict"]]
    return f"{label} ({caveat})" if caveat and row["verdict"] else label


def verdict_sentences(name: str, row: t.Row, caveat: str = "") -> str:
    opening = f"{name}: {verdict_label(row, caveat)}."
    return " ".join(filter(None, [opening, _agreement(row), _why(row), _reach(row)]))


def answer_sentences(row: t.Row, caveat: str = "") -> tuple[str, str]:
    """The verdict with its reason, and the figures behind it."""
    label = verdict_label(row, caveat)
    figures = _figures(row) if row["n_pairs"] else _agreement(row)
    return f"{label[0].upper()}{label[1:]}. {_why(row)} {_reach(row)}".strip(), figures


def _agreement(row: t.Row) -> str:
    if not row["n_pairs"]:
        return "No pair has both people's choices and the panel's."
    if row["n_shared"]:
        people = (
            f"People agreed with each other {share(row['people_agreement'])} of the time, on "
            f"{count(row['n_shared'], 'shared pair')}"
        )
        people += ", too few to go by." if row["n_shared"] < terms.FEWEST_SHARED else "."
    else:
        people = "No pair had two annotators, so people's agreement with each other is unknown."
    return (
        f"On {count(row['n_pairs'], 'pair')}, people chose the text that the panel scored higher "
        f"{share(row['agreement'])} of the time (95% interval {span(row['low'], row['high'])}; "
        f"chance {row['chance']:.0%}). {people}"
    )


def in_brief(row: t.Row) -> str:
    if not row["n_pairs"] or row["reason"] == "position":
        return _why(row)
    return f"{_figures(row)} {_reach(row)}".strip()


def _figures(row: t.Row) -> str:
    people = share(row["people_agreement"]) if row["n_shared"] >= terms.FEWEST_SHARED else "unknown"
    return (
        f"Agrees with people {share(row['agreement'])} ({span(row['low'], row['high'])}) on "
        f"{count(row['n_pairs'], 'pair')}. People with each other: {people}. "
        f"Chance: {row['chance']:.0%}."
    )


def of_simulated(sentence: str) -> str:
    """For a sentence that may be quoted alone, about choices that no person made."""
    sentence = sentence.replace("eople's", "eople'").replace("People", "Simulated annotators")
    return sentence.replace("people", "simulated annotators")


def position_finding(name: str, panel: t.Row, people: t.Row) -> str:
    if panel["low"] is None:
        return f"{name}: these pairs allow no test of position bias."
    lean = {1: "favours the reply shown first", -1: "favours the reply shown second"}
    return (
        f"{name}: the panel {lean.get(side_of(panel), 'shows no clear position bias')}. It chose "
        f"the first {share(panel['value'])} of the time, and people {share(people['value'])}, "
        f"where chance is {panel['chance']:.0%}."
    )


def length_finding(name: str, panel: t.Row, people: t.Row, difference: t.Row) -> str:
    if not panel["n_pairs"]:
        return f"{name}: no pair's texts differ enough in length to tell."
    if difference["low"] is None:
        return f"{name}: these pairs allow no test of length bias."
    lean = {
        1: "prefers longer replies more often than people do",
        0: "shows no clear length bias beyond people's",
        -1: "prefers longer replies less often than people do",
    }
    return (
        f"{name}: the panel {lean[side_of(difference)]}. It preferred the longer "
        f"{share(panel['value'])} of the time, and people {share(people['value'])}, where chance "
        f"is {panel['chance']:.0%}."
    )


def gap_finding(name: str, bands: list[t.Row]) -> str:
    if clear := [band_name(row) for row in bands if side_of(row) > 0]:
        return f"{name}: agreement is clearly above chance at gaps of {listed(clear)} points."
    return f"{name}: agreement is not clearly above chance in any one band of gaps."


def band_name(row: t.Row) -> str:
    start, end = row["gap_from"], row["gap_to"]
    return f"{start:.0f} or more" if end == 100 else f"{start:.0f} to {end:.0f}"


def side_of(row: t.Row, neutral: float | None = None) -> int:
    """1 if its whole interval is above chance, -1 if below, and otherwise 0."""
    neutral = row["chance"] if neutral is None else neutral
    return 0 if row["low"] is None else (row["low"] > neutral) - (row["high"] < neutral)


def share(value: float | None) -> str:
    return percent(t.or_nan(value))


def span(low: float | None, high: float | None) -> str:
    return MISSING if low is None else f"{share(low)} to {share(high)}"


def points(value: float | None) -> str:
    """A difference of two shares, in percentage points."""
    return number(100 * t.or_nan(value), 1)


def _reach(row: t.Row) -> str:
    if row["verdict"] not in (terms.TRUSTED, terms.NOT_TRUSTED):
        return ""
    if row["across_claims"]:
        return "That holds across claims."
    return f"That describes {these(row['n_claims'], 'claim')} only."


def _why(row: t.Row) -> str:
    bar = share(row["bar"])
    return {
        "few_pairs": f"A verdict needs {terms.FEWEST_PAIRS} pairs.",
        "position": "The panel's choices follow the order of the replies more than their wording.",
        "above_bar": f"The panel clears the bar of {bar}.",
        "below_people": (
            f"The panel is under the bar of {bar}, and clearly under the benchmark of "
            f"{share(row['benchmark'])}."
        ),
        "wide_interval": f"It would take more pairs to tell if the panel clears the bar of {bar}.",
        "unfinished": "",
    }[row["reason"]]
