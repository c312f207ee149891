"""A run's stored ratings and people's live choices, as the frames that the statistics take."""

from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

from agents.kinds.judge.inputs import JudgeInputs, SampledPair, Wording
from agents.kinds.judge.people import all_choices, choices_on, in_order
from agents.kinds.judge.stalling import pairs_in, pairs_rated
from agents.models import Run
from agents.roles.replies import one_line
from annotation.models import CounterNarrative
from annotation.models.counting import LEFT_CHOSEN, Preference

if TYPE_CHECKING:
    import pandas as pd

Row = dict[str, Any]

PAIR_KEYS = ["claim", "first", "second"]
CHOICE_COLUMNS = ("annotator", "claim", "kpi", "left", "right", "left_chosen", "pair_type")
CONDITION_COLUMNS = ("left_condition", "right_condition")
RATING_COLUMNS = (
    "persona",
    "claim",
    "kpi",
    "left",
    "right",
    "left_score",
    "right_score",
    "left_chosen",
)
VERDICT_COLUMNS = (
    *("annotator", "claim", "kpi", "left", "right", "left_chosen", *CONDITION_COLUMNS),
    "pair_type",
    "flipped",
    "n_personas",
    "claim_text",
    "left_text",
    "right_text",
)
PAIR_COLUMNS = (
    "kpi",
    "claim",
    "first",
    "second",
    "n_people",
    "people_first",
    "people_agreement",
    "n_personas",
    "gap",
    "votes_first",
    "agreement",
)


class Judged:
    """Each part is read once, when it is first needed. Texts go by their keys at the launch."""

    def __init__(self, run: Run) -> None:
        self.run, self.given = run, JudgeInputs.of(run)
        self.claims = {pair.claim.key: pair.claim for pair in self.given.pairs}
        self.texts = {
            (pair.claim.key, text.key): text
            for pair in self.given.pairs
            for text in (pair.first, pair.second)
        }

    @cached_property
    def texts_now(self) -> dict[int, CounterNarrative]:
        rows = CounterNarrative.objects.select_related("claim")
        return rows.in_bulk([text.id for text in self.texts.values()])

    def condition(self, text: Wording) -> str:
        """Today's, as in people's leaderboard: no model saw it, so it may be corrected."""
        return self.texts_now.get(text.id, text).condition

    @cached_property
    def reworded(self) -> list[SampledPair]:
        """A draft's can be. People then judge other words than the model did."""

        def differs(claim: Wording, text: Wording) -> bool:
            now = self.texts_now.get(text.id)
            said = now and (one_line(now.claim.text), one_line(now.text))
            return said not in (None, (claim.text, text.text))

        pairs = self.given.pairs
        return [p for p in pairs if differs(p.claim, p.first) or differs(p.claim, p.second)]

    def rating_rows(self) -> Iterator[Row]:
        """With the sides as they were shown."""
        stored = self.run.pair_ratings.values_list(
            "pair",
            "persona",
            "swapped",
            "kpi_slug",
            "left_score",
            "right_score",
            "left_chosen",
            "tied",
        )
        for number, persona, swapped, kpi, left_score, right_score, left_chosen, tied in stored:
            pair, reader = self.given.pairs[number - 1], self.given.voices[persona - 1]
            left, right = (pair.second, pair.first) if swapped else (pair.first, pair.second)
            side = None if left_chosen is None else int(left_chosen)
            yield {
                "persona": reader.pseudonym if reader else "",
                "claim": pair.claim.key,
                "kpi": kpi,
                "left": left.key,
                "right": right.key,
                "left_score": left_score,
                "right_score": right_score,
                "left_chosen": LEFT_CHOSEN[Preference.TIE] if tied else side,
            }

    @cached_property
    def verdicts(self) -> "pd.DataFrame":
        from analysis.evaluation.calibration.pairs import pair_verdicts

        lengths = {name: len(text.text) for name, text in self.texts.items()}
        return pair_verdicts(_frame(self.rating_rows(), RATING_COLUMNS), lengths)

    def verdict_rows(self) -> Iterator[Row]:
        """Laid out as judgments, with one for each pair and KPI. The sides mean nothing."""
        types = {pair.ids: pair.pair_type for pair in self.given.pairs}
        for row in self.verdicts.to_dict("records"):
            left, right = (self.texts[row["claim"], row[side]] for side in ("first", "second"))
            yield {
                "annotator": f"model: {self.run.model_name}",
                "claim": row["claim"],
                "kpi": row["kpi"],
                "left": left.key,
                "right": right.key,
                "left_chosen": LEFT_CHOSEN[Preference(int(2 * row["verdict"] - 1))],
                "left_condition": self.condition(left),
                "right_condition": self.condition(right),
                "pair_type": types[in_order(left.id, right.id)],
                "flipped": 1 - row["steady"],
                "n_personas": row["n_personas"] if self.given.readers else None,
                "claim_text": self.claims[row["claim"]].text,
                "left_text": left.text,
                "right_text": right.text,
            }

    def as_judgments(self) -> "pd.DataFrame":
        return _frame(self.verdict_rows(), VERDICT_COLUMNS)

    @cached_property
    def choices(self) -> "pd.DataFrame":
        """People's, on the pairs that the model was given."""
        study, names = self.run.study, {text.id: name for name, text in self.texts.items()}
        sample = {pair.ids for pair in self.given.pairs} - {pair.ids for pair in self.reworded}
        found = choices_on(study, sample) if study else []
        rows = (
            (who, names[left][0], kpi, names[left][1], names[right][1], LEFT_CHOSEN[side], kind)
            for who, kpi, left, right, side, kind in found
        )
        return _frame(rows, CHOICE_COLUMNS)

    def study_choices(self) -> "pd.DataFrame":
        """People's in the whole study, so that their leaderboard is that of its own report."""
        rows = all_choices(self.run.study) if self.run.study else []
        return _frame(rows, (*CHOICE_COLUMNS, *CONDITION_COLUMNS))

    @cached_property
    def pairs(self) -> "pd.DataFrame":
        """Those that both the model and people judged."""
        from analysis.evaluation.calibration.pairs import with_people

        return with_people(self.verdicts, self.choices)

    @property
    def n_unanswered(self) -> int:
        """The pairs that it was shown or has set aside, and on which it has no verdict."""
        aside = len(self.given.pairs) - len(pairs_in(self.run, self.given))
        return aside + len(pairs_rated(self.run)) - len(self.verdicts.drop_duplicates(PAIR_KEYS))

    @property
    def n_compared(self) -> int:
        return len(self.pairs.drop_duplicates(PAIR_KEYS))


def records(table: "pd.DataFrame") -> list[Row]:
    from analysis import results

    return results.records(table)


def _frame(rows: Any, columns: tuple[str, ...]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(rows, columns=list(columns))
