"""Bradley-Terry over the judgments that count, for each KPI and wording of its question."""

import numpy as np
import pandas as pd

from agents.library.pooling import pooled_judgments
from agents.library.rankings import Evidence, Placing, Ranking
from agents.library.sources import EvidenceSources
from analysis.ranking.comparisons import Comparisons
from analysis.ranking.rankings import ranked
from analysis.threads import one_thread
from annotation.models import Claim, Preference


def fit_evidence(claim: Claim, sources: EvidenceSources) -> Evidence:
    rows, left_out = pooled_judgments(claim, sources)
    if rows.empty:
        return Evidence((), left_out)
    studies_asking: dict[tuple[int, str], list[int]] = {}
    for (study, kpi), question in sources.questions.items():
        studies_asking.setdefault((kpi, question), []).append(study)
    rankings = []
    for (kpi, question), studies in studies_asking.items():
        choices = rows[(rows["kpi"] == kpi) & rows["study"].isin(studies)]
        if not choices.empty:
            studies = sorted(choices["study"].unique().tolist())
            totals = len(choices), choices["person"].nunique()
            rankings.append(Ranking(kpi, question, tuple(studies), *totals, _placings(choices)))
    return Evidence(tuple(rankings), left_out)


def _placings(choices: pd.DataFrame) -> tuple[Placing, ...]:
    sides = np.concatenate([choices["left"], choices["right"]])
    texts, places = np.unique(sides, return_inverse=True)
    signs = choices["preference"].to_numpy()
    won = np.concatenate([signs == Preference.LEFT, signs == Preference.RIGHT])
    left, right = np.split(places, 2)
    by_text = pd.concat([choices[["person", "study"]]] * 2).assign(won=won).groupby(sides)
    wins = by_text["won"].sum()
    people, studies = by_text["person"].nunique(), by_text["study"].unique()
    with one_thread():
        fitted = ranked(Comparisons(texts, left, right, signs))
    return tuple(
        Placing(
            text_id=int(place.text),
            group=place.component,
            rank=int(place.rank),
            strength=float(place.strength),
            low=float(place.low),
            high=float(place.high),
            wins=int(wins[place.text]),
            judgments=int(place.n_pairs),
            annotators=int(people[place.text]),
            study_ids=tuple(sorted(studies[place.text].tolist())),
        )
        for place in fitted
    )
