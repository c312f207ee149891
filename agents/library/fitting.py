"""The effects model over the judgments that count, for each KPI and wording of its question."""

import numpy as np
import pandas as pd

from agents.library.pooling import pooled_judgments
from agents.library.rankings import Evidence, Placing, Ranking
from agents.library.sources import EvidenceSources
from analysis.conventions import Z_95
from analysis.ranking.comparisons import Comparisons
from analysis.ranking.effects.layout import Layout
from analysis.ranking.effects.model import fit_effects
from annotation.models import Claim, Preference


def fit_evidence(claim: Claim, sources: EvidenceSources) -> Evidence:
    rows, left_out = pooled_judgments(claim, sources)
    if rows.empty:
        return Evidence((), left_out)
    studies_asking: dict[tuple[int, str], list[int]] = {}
    for (study, kpi), question in sources.questions.items():
        studies_asking.setdefault((kpi, question), []).append(study)
    rankings, labels = [], _labels(claim, rows)
    for (kpi, question), studies in studies_asking.items():
        choices = rows[(rows["kpi"] == kpi) & rows["study"].isin(studies)]
        if not choices.empty:
            studies = sorted(choices["study"].unique().tolist())
            totals = len(choices), choices["person"].nunique()
            placings = _placings(choices, labels)
            rankings.append(Ranking(kpi, question, tuple(studies), *totals, placings))
    return Evidence(tuple(rankings), left_out)


def _labels(claim: Claim, rows: pd.DataFrame) -> pd.DataFrame:
    """By text, what the model may expect it to share with others.

    Without a term for their source, refined texts would be drawn towards a pilot's.
    """
    first_study = rows.melt("study", ["left", "right"]).groupby("value")["study"].min()
    fields = "pk", "technique__key", "style__key", "origin", "condition"
    prompts = "generation__prompt__generator__run", "generation__prompt__number"
    labels = {}
    for pk, technique, style, origin, condition, run, number in claim.texts.values_list(
        *fields, *prompts
    ):
        batch = ("run", run, number > 1) if run else ("study", first_study.get(pk))
        labels[pk] = claim.key, pk, technique or "", style or "", str((origin, condition, *batch))
    columns = ["claim", "text", "technique", "style", "source"]
    return pd.DataFrame(labels.values(), index=list(labels), columns=columns)


def _placings(choices: pd.DataFrame, labels: pd.DataFrame) -> tuple[Placing, ...]:
    sides = np.concatenate([choices["left"], choices["right"]])
    texts, places = np.unique(sides, return_inverse=True)
    signs = choices["preference"].to_numpy()
    won = np.concatenate([signs == Preference.LEFT, signs == Preference.RIGHT])
    left, right = np.split(places, 2)
    by_text = pd.concat([choices[["person", "study"]]] * 2).assign(won=won).groupby(sides)
    wins, tied = by_text["won"].sum(), signs == Preference.TIE
    people, studies = by_text["person"].nunique(), by_text["study"].unique()
    compared = Comparisons(texts, left, right, signs, pd.factorize(choices["person"])[0])
    fit = fit_effects(Layout(labels.loc[texts].reset_index(drop=True)), compared)
    group, judgments = compared.components(), compared.appearances()
    ties = compared.among(tied).appearances()
    strengths, variances = fit.centred(group - 1)
    margins = Z_95 * np.sqrt(variances)
    # Rounding lets true ties share the best of their places: 1, 1, 3.
    ranks = pd.Series(-strengths.round(6)).groupby(group).rank(method="min").to_numpy()
    return tuple(
        Placing(
            text_id=(text := int(texts[place])),
            group=int(group[place]),
            rank=int(ranks[place]),
            strength=float(strengths[place]),
            low=float(strengths[place] - margins[place]),
            high=float(strengths[place] + margins[place]),
            wins=int(wins[text]),
            judgments=int(judgments[place]),
            annotators=int(people[text]),
            study_ids=tuple(sorted(studies[text].tolist())),
            ties=int(ties[place]),
        )
        for place in np.lexsort((ranks, group))
    )
