"""Turn a researcher's choices into an analysis by theme, with a copy of the refinement's scores."""

from collections.abc import Sequence

from agents.kinds.refinement.follow_up.claims import chosen_claims
from agents.kinds.refinement.follow_up.generators import generators_of
from agents.kinds.refinement.follow_up.parent import require_iterations
from agents.kinds.refinement.records import target_means
from agents.kinds.themes.inputs import Curve, ThemeInputs
from agents.models import Run
from agents.runs.launch import Setup, launch
from annotation.errors import InputError
from annotation.models import Claim

KIND = "themes"
# As in `analysis.evaluation.themes`, which a form must not load: it brings pandas.
TOP_SCORES, WINDOW = 5, 3


def launch_analysis(
    parent: Run | None,
    setup: Setup,
    top: int = TOP_SCORES,
    window: int = WINDOW,
    claims: Sequence[Claim] = (),
) -> Run:
    """Claims are grouped by the themes that they have now, which the run keeps."""
    parent = require_iterations(parent, "An analysis by theme")
    if min(top, window) < 1:
        raise InputError("The number of top scores and the window must each be at least 1.")
    chosen = chosen_claims(parent, claims)
    generators = generators_of(parent, chosen)
    curves = [
        Curve(
            kpi=each.brief["target"],
            theme=each.claim.theme.key if each.claim.theme else "",
            claim=each.claim.key,
            scores=target_means(each),
        )
        for each in generators
    ]
    themes = {theme.key: theme.name for each in generators if (theme := each.claim.theme)}
    inputs = ThemeInputs(top=top, window=window, themes=themes, curves=curves, chosen_claims=chosen)
    return launch(KIND, parent.topic, setup, inputs, parent=parent)
