"""The analyses that a study's report will run, as a plan states them beforehand."""

from collections.abc import Iterator

from django.db.models import F, Q, QuerySet

from annotation.allocation.material import design_pairs
from annotation.background import read_questions
from annotation.models import Pair, Study

_CHANCE = (
    "Annotators' consistency, agreement and preference for a side are each set against chance, "
    "where the design allows."
)
_OF_REPLIES = (
    "Each claim's replies are ranked on each question by a Bradley-Terry model, with 95% "
    "intervals. A tie is half a win for each side."
)
_OF_TECHNIQUES = (
    "The effects of technique, style and their combination come from a hierarchical model of the "
    "choices, which allows for annotators' tastes. It gives each a 95% interval and a probability "
    "of being best."
)
_LASSO = " The LASSO of Kronfeld et al. (2026) is reported beside it."
_OF_SYSTEMS = (
    "Systems are ranked on each question by a Bradley-Terry model, with 95% intervals clustered by "
    "claim. Head-to-head tests are adjusted by Holm's method. A tie is half a win for each side."
)
_OF_GOLD = (
    "Where a pair has a text that is expected to win, the share of choices for it is given with a "
    "95% interval, which allows for repeated pairs and annotators."
)
_OF_RATINGS = (
    "Mean ratings are given by condition and by text, with each annotator's offset removed by a "
    "mixed model. Their 95% intervals allow for annotators and claims. Differences between "
    "conditions are adjusted by Holm's method.",
    "Where texts have several ratings, agreement is Krippendorff's ordinal alpha and the "
    "intraclass correlation.",
)
_OF_AUDIENCES = (
    "The main result is split by each background question that has choices, with a test of the "
    "difference between groups, adjusted by Holm's method. Groups too small to be anonymous are "
    "not shown. These splits are exploratory."
)


def analyses(study: Study) -> Iterator[str]:
    if study.is_experiment:
        yield from _of_experiment(study)
    elif study.is_rating_study:
        yield from _OF_RATINGS
    else:
        yield from _of_pairs(study)
    if any(question.choices for question in read_questions(study.background_questions)):
        yield _OF_AUDIENCES


def _of_experiment(study: Study) -> Iterator[str]:
    slopes = ", with each claim's own slope for the rating before" * study.asks_before
    several = study.claims_each(study.claims.count()) > 1
    errors = "clustered by participant (CR2)" if several else "robust (HC2)"
    yield (
        "For each measure, each condition's effect against the control comes from least squares of "
        f"the rating after on condition and claim{slopes}. Standard errors are {errors}. Tests are "
        "two-sided at 5%, and adjusted by Holm's method over the conditions"
        f"{', but not over the measures' * (study.scales.count() > 1)}."
    )
    yield (
        "One 95% interval is for these texts, and a second treats them as a sample of their "
        "condition. Each text's effect is estimated within its claim, and shrunk towards its "
        "condition's. The arms are compared on attrition and balance."
    )


def _of_pairs(study: Study) -> Iterator[str]:
    """As in the report, what the pairs hold decides."""
    pairs = design_pairs(study)
    if pairs.exclude(gold=None).exists():
        yield _OF_GOLD
    ranked = pairs.exclude(pair_type__in=(Pair.Type.HIGH, Pair.Type.LOW))
    named = ranked.exclude(Q(first__condition="") | Q(second__condition=""))
    of_systems = study.compares == Study.Compares.SYSTEMS
    if of_systems or named.exclude(first__condition=F("second__condition")).exists():
        yield _OF_SYSTEMS
    if ranked.exists() and not of_systems:
        yield _OF_REPLIES
    techniques, styles = (_varies(ranked, label) for label in ("technique", "style"))
    if (techniques or styles) and study.compares in ("", Study.Compares.TECHNIQUES):
        yield _OF_TECHNIQUES + _LASSO * (techniques and styles)
    yield _CHANCE


def _varies(pairs: QuerySet[Pair], label: str) -> bool:
    sides = (pairs.order_by().values_list(f"{side}__{label}") for side in ("first", "second"))
    return len({one for side in sides for (one,) in side.distinct()} - {None}) > 1
