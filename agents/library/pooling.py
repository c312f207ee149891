"""A claim's judgments from all of a topic's studies, less those that pooling must leave out."""

import numpy as np
import pandas as pd

from agents.library.sources import Annotator, EvidenceSources
from analysis.reliability.copies import FEWEST_TO_THE_SECOND, same_person
from annotation.models import Claim, CounterNarrative, Judgment

FIELDS = {
    "annotator": "assignment__participant_id",
    "left": "assignment__left_id",
    "right": "assignment__right_id",
    "kpi": "kpi_id",
    "preference": "preference",
}
# A spreadsheet can shift or round a time, and an answer can be changed after it was exported.
SAME_OCCASION = pd.Timedelta(days=1)

EXCLUDED = "by excluded annotators"
SIMULATED = "simulated"
COPIED = "imported again"
WITHDRAWN = "imported from annotators who have since withdrawn"
PLACEHOLDER = "between a real reply and a rehearsal's placeholder"


def pooled_judgments(claim: Claim, sources: EvidenceSources) -> tuple[pd.DataFrame, dict[str, int]]:
    """The rows that count, each with its `study` and `person`, and how many did not, by reason."""
    if not sources.annotators:
        return pd.DataFrame(), {}
    people = pd.DataFrame(sources.annotators).set_index("pk")
    may_hold_copies = any(people["imported"]) and people["study_id"].nunique() > 1
    rows = _read(claim, with_times=may_hold_copies)
    # Someone who gave their first answer after `sources` was read waits for the next version.
    rows = rows[rows["annotator"].isin(people.index[people["withdrawn_at"].isna()])]
    people = people.assign(
        study=people["study_id"],
        name=people["pseudonym"].factorize()[0],
        person=people["full_pseudonym"].factorize()[0],
    )
    about = ["study", "name", "person", "imported", "simulated", "excluded"]
    rows = rows.join(people[about], on="annotator").reset_index(drop=True)

    reasons = {}
    if may_hold_copies:
        reasons = {
            COPIED: _merge_copies(rows, sources),
            WITHDRAWN: _of_withdrawn(rows, claim, sources.annotators),
        }
    reasons |= {SIMULATED: rows["simulated"] & (not sources.simulated), EXCLUDED: rows["excluded"]}
    placeholders = claim.texts.filter(origin=CounterNarrative.Origin.REHEARSAL)
    is_placeholder = rows[["left", "right"]].isin(set(placeholders.values_list("pk", flat=True)))
    reasons[PLACEHOLDER] = is_placeholder["left"] != is_placeholder["right"]
    keep, left_out = np.ones(len(rows), dtype=bool), {}
    for reason, applies in reasons.items():
        left_out[reason] = int((keep & applies).sum())
        keep = keep & ~applies
    return rows[keep], {reason: number for reason, number in left_out.items() if number}


def _read(claim: Claim, with_times: bool) -> pd.DataFrame:
    """Times take most of the reading, and only the search for copies needs them."""
    # Not `counted()`: an excluded annotator's rows are tallied, and can exclude their copies.
    judgments = Judgment.objects.on_design_pairs().filter(assignment__pair__claim=claim)
    fields = FIELDS | ({"at": "submitted_at"} if with_times else {})
    values = judgments.with_preference().values_list(*fields.values())
    rows = pd.DataFrame(values.iterator(10_000), columns=[*fields])
    if with_times:
        rows["at"] = pd.to_datetime(rows["at"], utc=True)
    return rows.astype(dict.fromkeys(FIELDS, "int64"))


def _merge_copies(rows: pd.DataFrame, sources: EvidenceSources) -> pd.Series:
    """Marks each imported row that an earlier study holds too, and updates `rows` from them.

    A row's own choice plays no part: dropping only the rows that agree would bias the rest.
    """
    questions = rows.assign(
        first=np.minimum(rows["left"], rows["right"]),
        second=np.maximum(rows["left"], rows["right"]),
        row=rows.index,
    )
    questions["wording"] = list(
        map(sources.questions.get, zip(rows["study"], rows["kpi"], strict=True))
    )
    named = _matches(questions, "name", "wording", "simulated")
    named = named[~((named["at"] - named["at_earlier"]).abs() > SAME_OCCASION)]
    # A time with a fraction of a second gives a copy away even under another name.
    timed = _matches(questions[questions["at"].dt.microsecond > 0], "at")
    copies = pd.concat(
        [found[["row", "row_earlier"]] for found in (named, timed, _renamed(questions))]
    )
    later, earlier = rows.loc[copies["row"]], rows.loc[copies["row_earlier"]]

    # Whichever of the two a researcher excluded, the judgment is out.
    rows.loc[earlier.index[later["excluded"].to_numpy()], "excluded"] = True
    # A later file may hold more by the same annotator, who is still one person.
    same = pd.Series(earlier["person"].to_numpy(), later["person"].to_numpy()).groupby(level=0)
    rows["person"] = rows["person"].map(same.min()).fillna(rows["person"]).astype(int)
    return pd.Series(rows.index.isin(copies["row"]))


def _renamed(questions: pd.DataFrame) -> pd.DataFrame:
    """The matches of annotators who gave the same answers at the same times."""
    # Otherwise a file that has dates alone would match everyone with everyone.
    timed = questions.groupby("annotator")["at"].transform("nunique") >= FEWEST_TO_THE_SECOND
    found = _matches(questions[timed].dropna(subset="at"), "at", "wording", "simulated")
    for_first = questions["preference"].where(
        questions["left"] == questions["first"], -questions["preference"]
    )
    found["alike"] = (
        for_first[found["row"]].to_numpy() == for_first[found["row_earlier"]].to_numpy()
    )
    return found.groupby(["annotator", "annotator_earlier"]).filter(
        lambda two: same_person(zip(two["at"], two["alike"], strict=True))
    )


def _matches(questions: pd.DataFrame, *signs: str) -> pd.DataFrame:
    key = ["first", "second", "kpi", *signs]
    columns = list(dict.fromkeys([*key, "row", "study", "annotator", "at"]))
    imported = questions.loc[questions["imported"], columns]
    found = imported.merge(questions[columns], on=key, suffixes=("", "_earlier"))
    return found[found["study_earlier"] < found["study"]]


def _of_withdrawn(rows: pd.DataFrame, claim: Claim, annotators: tuple[Annotator, ...]) -> pd.Series:
    """Withdrawal deleted the originals, so these are known by the name, and the time or pair."""
    found = pd.Series(False, rows.index)
    for gone in annotators:
        if not gone.withdrawn_at or not (gone.consented_at or gone.imported):
            continue
        named = [
            each.pk
            for each in annotators
            if (each.pseudonym, each.simulated) == (gone.pseudonym, gone.simulated)
            and each.imported
            and each.study_id > gone.study_id
        ]
        if (theirs := rows[rows["annotator"].isin(named)]).empty:
            continue
        pairs = claim.pairs.filter(study=gone.study_id).values_list("first", "second")
        asked = set(map(frozenset, pairs))
        copied = np.array([frozenset(pair) in asked for pair in theirs[["left", "right"]].values])
        if gone.consented_at:
            meanwhile = theirs["at"].between(gone.consented_at, gone.withdrawn_at)
            copied = np.where(theirs["at"].isna(), copied, meanwhile)
        found[theirs.index[copied]] = True
    return found
