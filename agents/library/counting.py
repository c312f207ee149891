"""Which of a claim's judgments count, when all of a topic's studies are pooled."""

import numpy as np
import pandas as pd

from agents.library.sources import Annotator, Sources
from annotation.models import Claim, Judgment, Pair

FIELDS = {
    "annotator": "assignment__participant_id",
    "left": "assignment__left_id",
    "right": "assignment__right_id",
    "kpi": "kpi_id",
    "chosen": "chosen_id",
}
# A spreadsheet can shift or round a time, and an answer can be changed after it was exported.
SAME_OCCASION = pd.Timedelta(days=1)

EXCLUDED = "by excluded annotators"
SIMULATED = "simulated"
COPIED = "imported again"
WITHDRAWN = "imported from annotators who have since withdrawn"


def counted_judgments(claim: Claim, sources: Sources) -> tuple[pd.DataFrame, dict[str, int]]:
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
        reasons = {COPIED: _merge_copies(rows), WITHDRAWN: _of_withdrawn(rows, sources.annotators)}
    reasons |= {SIMULATED: rows["simulated"] & (not sources.simulated), EXCLUDED: rows["excluded"]}
    keep, left_out = np.ones(len(rows), dtype=bool), {}
    for reason, applies in reasons.items():
        left_out[reason] = int((keep & applies).sum())
        keep = keep & ~applies
    return rows[keep], {reason: number for reason, number in left_out.items() if number}


def _read(claim: Claim, with_times: bool) -> pd.DataFrame:
    """Times take most of the reading, and only the search for copies needs them."""
    pairs = claim.pairs.exclude(pair_type__in=Pair.AUXILIARY)
    judgments = Judgment.objects.filter(assignment__pair__in=pairs)
    fields = FIELDS | ({"at": "submitted_at"} if with_times else {})
    rows = pd.DataFrame(judgments.values_list(*fields.values()).iterator(10_000), columns=[*fields])
    if with_times:
        rows["at"] = pd.to_datetime(rows["at"], utc=True)
    return rows.astype(dict.fromkeys(FIELDS, "int64"))


def _merge_copies(rows: pd.DataFrame) -> pd.Series:
    """Marks each imported row that an earlier study holds too, and updates `rows` from them.

    The choice plays no part: dropping only the rows that agree would bias the rest.
    """
    questions = rows.assign(
        first=np.minimum(rows["left"], rows["right"]),
        second=np.maximum(rows["left"], rows["right"]),
        row=rows.index,
    )
    named = _matches(questions, "name")
    named = named[~((named["at"] - named["at_earlier"]).abs() > SAME_OCCASION)]
    # A time with a fraction of a second gives a copy away even under another name.
    timed = _matches(questions[questions["at"].dt.microsecond > 0], "at")
    copies = pd.concat([found[["row", "row_earlier"]] for found in (named, timed)])
    later, earlier = rows.loc[copies["row"]], rows.loc[copies["row_earlier"]]

    # Whichever of the two a researcher excluded, the judgment is out.
    rows.loc[earlier.index[later["excluded"].to_numpy()], "excluded"] = True
    # A later file may hold more by the same annotator, who is still one person.
    same = pd.Series(earlier["person"].to_numpy(), later["person"].to_numpy()).groupby(level=0)
    rows["person"] = rows["person"].map(same.min()).fillna(rows["person"]).astype(int)
    return pd.Series(rows.index.isin(copies["row"]))


def _matches(questions: pd.DataFrame, sign: str) -> pd.DataFrame:
    key = ["first", "second", "kpi", sign]
    columns = list(dict.fromkeys([*key, "row", "study", "at"]))
    imported = questions.loc[questions["imported"], columns]
    found = imported.merge(questions[columns], on=key, suffixes=("", "_earlier"))
    return found[found["study_earlier"] < found["study"]]


def _of_withdrawn(rows: pd.DataFrame, annotators: tuple[Annotator, ...]) -> pd.Series:
    """Withdrawal deleted the originals, so these are known by the name and the time alone."""
    found = pd.Series(False, rows.index)
    for gone in annotators:
        if gone.withdrawn_at and gone.consented_at:
            named = [each.pk for each in annotators if each.pseudonym == gone.pseudonym]
            meanwhile = rows["at"].between(gone.consented_at, gone.withdrawn_at)
            found |= rows["imported"] & rows["annotator"].isin(named) & meanwhile
    return found
