"""What the reports of runs on a topic's texts say alike, whatever they measure."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from agents.kinds.conditions import Selection, left_out_in_words
from agents.runs.jobs import Report
from analysis.conventions import FEWEST_UNITS
from analysis.document import Caution
from analysis.phrases import count, listed, some_of
from analysis.rendering import tabulating as t

NAMED = 4


def selection_report(selection: Selection, wordings: Sequence[str]) -> Report:
    """`wordings` are in the order of the selection's texts."""
    lengths: dict[str, list[int]] = {name: [] for name in selection.names}
    for text, wording in zip(selection.texts, wordings, strict=True):
        lengths[text.condition].append(len(wording))
    return {
        "from_run": None,
        "text_conditions": [
            {
                "condition": each.name,
                "in_topic": each.given,
                "n_texts": len(lengths[each.name]),
                "n_claims": len(selection.claims_of(each.name)),
                "mean_characters": fmean(lengths[each.name]),
            }
            for each in selection.conditions
        ],
        "n_claims": len(selection.claim_ids),
        "n_common_claims": len(selection.common_claims),
        "left_out": selection.left_out,
    }


def selection_warnings(selection: Selection, namesake: str) -> Iterator[str]:
    """`namesake` is what a renamed condition could be taken for."""
    if selection.is_uneven:
        yield Caution(
            f"The conditions cover different claims: {len(selection.common_claims):,} of the "
            f"{len(selection.claim_ids):,} have a text from all. Each difference uses only the "
            "claims that its two sides share, so compare two conditions by their own difference."
        )
    if selection.absent:
        yield Caution(f"There is no text on these claims from {quoted(selection.absent)}.")
    for each in selection.conditions:
        if each.name != each.given:
            yield Caution(
                f"Your condition “{each.given}” is called “{each.name}” here, to tell it from "
                f"{namesake}."
            )
    if len(set(Counter((t.claim_id, t.condition) for t in selection.texts).values())) > 1:
        yield (
            "The number of texts differs by claim or condition. A claim's texts are averaged "
            "first, so each claim counts once."
        )
    if words := left_out_in_words(selection.left_out):
        yield f"Left out: {words}."


def selection_methods(selection: Selection) -> Iterator[str]:
    sizes = Counter(text.condition for text in selection.texts)
    claims = {name: count(len(selection.claims_of(name)), "claim") for name in selection.names}
    conditions = [f"“{name}” ({count(sizes[name], 'text')} on {on})" for name, on in claims.items()]
    yield (
        f"We used {count(len(selection.texts), 'approved text')} in "
        f"{count(len(conditions), 'condition')}: {listed(conditions)}."
    )
    yield "[Say who or what wrote each condition's texts.]"
    if words := left_out_in_words(selection.left_out):
        yield f"We left out {words}."


def scope(report: Report) -> str:
    rows = report["text_conditions"]
    texts = count(sum(row["n_texts"] for row in rows), "text")
    return f"{texts} in {count(len(rows), 'condition')}, on {count(report['n_claims'], 'claim')}."


def coverage_advice(report: Report) -> Iterator[str]:
    if (claims := report["n_claims"]) < FEWEST_UNITS:
        limit = "no difference" if claims < 2 else "only a large and steady difference"
        yield (
            f"With {count(claims, 'claim')}, {limit} can be shown. Import texts for more claims, "
            "and run this again."
        )
    if report["n_common_claims"] < claims:
        yield (
            "To compare all conditions on the same claims, import the missing texts, or choose "
            "Clone with changes and tick only the claims that all of them cover."
        )


def quoted(names: Iterable[str], notes: Mapping[str, str] | None = None) -> str:
    """In quotes, since a condition can be called "before" or "none"."""
    shown = [f"“{name}”" + (f" ({notes[name]})" if notes else "") for name in names]
    if len(shown) > NAMED + 1:
        shown[NAMED:] = [f"{len(shown) - NAMED:,} more"]
    return listed(shown)


def contrast(row: t.Row) -> str:
    return f"{row['condition']} minus {row['baseline']}"


@dataclass(frozen=True)
class Comparisons:
    """Rows of differences between every two conditions, on one measure."""

    rows: Sequence[t.Row]
    # The key of the p-value that decides.
    p: str

    @property
    def tested(self) -> list[t.Row]:
        return [row for row in self.rows if row[self.p] is not None]

    def shown(self, direction: int) -> dict[str, list[str]]:
        """Each condition with those that it is shown to lie above (1) or below (-1)."""
        beyond: dict[str, list[str]] = {}
        for row in self.rows:
            if t.is_significant(row[self.p]):
                pair = row["condition"], row["baseline"]
                one, other = pair if direction * row["difference"] > 0 else pair[::-1]
                beyond.setdefault(one, []).append(other)
        return dict(sorted(beyond.items(), key=lambda item: -len(item[1])))

    def in_words(self, subject: str, direction: int) -> str:
        """`subject` opens a sentence, as in "Scores were"."""
        if not self.rows:
            return ""
        if not self.tested:
            return "No test between conditions is possible."
        if not (beyond := self.shown(direction)):
            return "No two conditions are shown to differ."
        word = "higher" if direction > 0 else "lower"
        others = len({row[side] for row in self.rows for side in ("condition", "baseline")}) - 1
        first, beaten = next(iter(beyond.items()))
        if len(beaten) == others > 1:
            return f"{subject} {word} with “{first}” than with any other condition."
        parts = [f"with “{name}” than with {quoted(rest)}" for name, rest in beyond.items()]
        return f"{subject} {word} {some_of(parts, 2)}."

    def untested(self) -> tuple[str, ...]:
        """Or their silence would pass for no difference."""
        pairs = [
            f"“{row['condition']}” and “{row['baseline']}”"
            for row in self.rows
            if row[self.p] is None
        ]
        return (f"No test is possible between {some_of(pairs)}.",) if pairs and self.tested else ()
