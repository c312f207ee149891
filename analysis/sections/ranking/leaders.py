"""What the sections on combinations and on texts both say of a leader."""

from collections.abc import Sequence
from itertools import repeat

import numpy as np
import pandas as pd
from scipy import special

from analysis.document import Figure
from analysis.phrases import chance, count, counted_share, listed, these
from analysis.ranking.effects.leaders import SURE
from analysis.rendering.figures import Estimate, dot_plot
from analysis.sections.data import SYSTEMS, ReportData

ON_A_CARD = 3


def win_rate(row: pd.Series, column: str) -> str:
    """How often log odds win, with their interval."""
    share, low, high = map(chance, special.expit(row[[column, "low", "high"]].astype(float)))
    return f"{share} of the time (95% interval {low} to {high})"


def in_the_running(p_best: pd.Series) -> int:
    """How many of the likeliest it takes to be sure of holding the best. Never fewer than two."""
    needed = int(np.searchsorted(np.sort(p_best)[::-1].cumsum(), SURE)) + 1
    return min(max(2, needed), len(p_best))


def whom(n_annotators: int, n_claims: int | None = None) -> str:
    """Whom a finding describes. The model can go beyond a sample only if it has two of them."""
    people = (
        "this one annotator only"
        if n_annotators == 1
        else f"annotators like these {n_annotators:,}"
    )
    if n_claims is None:
        return f"Describes {people}."
    claims = these(1, "claim") if n_claims == 1 else f"claims like these {n_claims:,}"
    return f"Describes {people}, on {claims}."


def dominance(scope: pd.Series) -> str:
    """The start of a sentence."""
    share = counted_share(scope["largest_share"])
    return f"Annotator {scope['dominant']} gave {share} of the judgments"


def level(name: str) -> str:
    """What is said in place of a leader where all are exactly equal."""
    return f"No {name} is ahead: the choices are even, or all ties."


def is_level(best: float) -> bool:
    """Strengths and effects average 0, so all are equal if the best is 0."""
    return round(best, 9) == 0


def in_front(name: str, low: float, *, decides: bool) -> str:
    """Why a leader is no clear winner. Above the average, it is a dominant annotator's doing."""
    if low <= 0:
        return f"{name} is in front, but may be no better than average."
    if decides:
        return f"{name} is in front, but not without the annotator who judged most."
    return f"{name} is in front, but the annotator who judged most puts another first."


def card_figure(title: str, names: Sequence[str], rows: pd.DataFrame, column: str) -> Figure:
    """The first rows, as how often each wins."""
    rows = rows.head(ON_A_CARD)
    share, low, high = (100 * special.expit(rows[name]) for name in (column, "low", "high"))
    estimates = list(map(Estimate, names, share, repeat(50.0), low, high))
    svg = dot_plot({title: estimates}, measure="% of wins", rows="Leader", compact=True)
    caption = f"{title}: how often the first {count(len(rows), 'place')} beat an average reply."
    return Figure(svg, f"{caption} Bars are 95% intervals.")


def model_methods(report: ReportData) -> str:
    sizes = {"technique": report.extent.techniques, "style": report.extent.styles}
    factors = [factor for factor, n in sizes.items() if n > 1]
    sentences = [
        f"{'For single texts, we' if report.compares == SYSTEMS else 'We'} modelled each choice "
        "as logistic in the difference of the texts' strengths plus a position term."
    ]
    if factors and not report.about_techniques:
        # The model reads these labels whatever the study asks, so that an export gives the same.
        factors = ["category"]
    if factors:
        terms = ["the text", *(f"its {factor}" for factor in factors)]
        terms += ["their interaction"] * (len(factors) > 1)
        sentences.append(f"A strength was the sum of terms for {listed(terms)}.")
    if factors and report.n_claims > 1:
        sentences.append(
            f"Where texts of one claim shared a {' or a '.join(factors)}, its term could differ "
            "from claim to claim."
        )
    if report.n_annotators > 1:
        own = f"{listed([*factors, 'position'])} term{'s' * bool(factors)}"
        sentences.append(
            f"Each annotator had their own {own}, and an annotator's choices that shared a text "
            "were weighted by their estimated design effect."
        )
    sentences.append(
        "Terms had zero-mean normal priors, of estimated scale but for the shared position term; "
        "95% intervals and probabilities of being best come from a normal approximation to the "
        "posterior."
    )
    return " ".join(sentences)
