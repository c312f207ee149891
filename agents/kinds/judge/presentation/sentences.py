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
    "had two annotators. The bar lies halfway from chance to the benchmark. A judge is trusted "
    "if the whole 95% interval of its agreement with people reaches the bar. It is not trusted if "
    "its agreement is under the bar and the whole interval is under the benchmark, or if it "
    f"clearly gives over {terms.MOST_ONE_SIDED:.0%} of its choices to one position. Anything "
    f"else, and anything under {terms.FEWEST_PAIRS} pairs, is too little evidence."
)
ONE_VERDICT = (
    "The model saw each pair in both orders. A text wins only if it was chosen in both: where the "
    "answer changed with the order (a flip), the pair is a tie, which is half a win for each. In a "
    "panel each persona votes in that way, and the text with more votes wins. So a pair counts "
    "once, however many calls it took."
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


def verdict_sentences(name: str, row: t.Row, caveat: str = "", judge: str = "panel") -> str:
    opening = f"{name}: {verdict_label(row, caveat)}."
    return " ".join(filter(None, [opening, _agreement(row, judge), _why(row, judge), _reach(row)]))


def answer_sentences(row: t.Row, caveat: str, judge: str) -> tuple[str, str]:
    """The verdict with its reason, and the figures behind it."""
    label = verdict_label(row, caveat)
    figures = _figures(row) if row["n_pairs"] else _agreement(row, judge)
    return f"{label[0].upper()}{label[1:]}. {_why(row, judge)} {_reach(row)}".strip(), figures


def _agreement(row: t.Row, judge: str) -> str:
    if not row["n_pairs"]:
        return f"No pair has both people's choices and the {judge}'s."
    if row["n_shared"]:
        people = (
            f"People agreed with each other {share(row['people_agreement'])} of the time, on "
            f"{count(row['n_shared'], 'shared pair')}"
        )
        people += ", too few to go by." if row["n_shared"] < terms.FEWEST_SHARED else "."
    else:
        people = "No pair had two annotators, so people's agreement with each other is unknown."
    ends = row["low"], row["high"]
    interval = "too few for an interval" if None in ends else f"95% interval {span(*ends)}"
    preferred = "panel scored higher" if judge == "panel" else "model preferred"
    return (
        f"On {count(row['n_pairs'], 'pair')}, people chose the text that the {preferred} "
        f"{share(row['agreement'])} of the time ({interval}; "
        f"chance {row['chance']:.0%}). {people}"
    )


def in_brief(row: t.Row) -> str:
    if not row["n_pairs"] or row["reason"] == "position":
        return _why(row, "panel")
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


def gap_finding(name: str, bands: list[t.Row]) -> str:
    if clear := [band_name(row) for row in bands if side_of(row) > 0]:
        return f"{name}: agreement is clearly above chance at gaps of {listed(clear)} points."
    return f"{name}: agreement is not clearly above chance in any one band of gaps."


def band_name(row: t.Row) -> str:
    start, end = row["gap_from"], row["gap_to"]
    return f"{start:.0f} or more" if end == 100 else f"{start:.0f} to {end:.0f}"


def judge_of(report: t.Row) -> str:
    return "panel" if report["n_personas"] else "model"


def annotator(report: t.Row) -> str:
    return "simulated annotator" if report["simulated"] else "annotator"


def people_of(report: t.Row) -> str:
    return "simulated annotators" if report["simulated"] else "people"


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


def _why(row: t.Row, judge: str) -> str:
    bar = share(row["bar"])
    return {
        "few_pairs": f"A verdict needs {terms.FEWEST_PAIRS} pairs.",
        "position": f"The {judge}'s choices follow the replies' order more than their wording.",
        "above_bar": f"The {judge} clears the bar of {bar}.",
        "below_people": (
            f"The {judge} is under the bar of {bar}, and clearly under the benchmark of "
            f"{share(row['benchmark'])}."
        ),
        "wide_interval": f"It takes more pairs to tell if the {judge} clears the bar of {bar}.",
        "unfinished": "",
    }[row["reason"]]
