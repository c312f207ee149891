"""How a study now differs from the plan that opening stored."""

from collections.abc import Iterator

from analysis.phrases import count, some_of
from annotation.models import OpeningPlan, Study
from annotation.studies.plan.facts import SIZES, WORDINGS, Facts, facts_of


def changes_since_opening(study: Study) -> list[str] | None:
    """A sentence for each. None if the study has no stored plan."""
    then = OpeningPlan.objects.filter(study=study).values_list("facts", flat=True).first()
    if then is None:
        return None
    now = facts_of(study)
    return [*_settings(then, now), *_claims(study, then, now), *_texts(then, now)]


def _settings(then: Facts, now: Facts) -> Iterator[str]:
    for name in _differing(then["sizes"], now["sizes"]):
        yield f"{SIZES[name]} went from {then['sizes'][name]} to {now['sizes'][name]}."
    for name in ("places", "pairs", "pairs_per_claim"):
        if then.get(name, now[name]) != now[name]:
            what = name.replace("_", " ")
            yield f"The number of {what} went from {then[name]:,} to {now[name]:,}."
    for name in _differing(then["wordings"], now["wordings"]):
        yield f"{WORDINGS[name]} changed."
    if then["claim_kind"] != now["claim_kind"]:
        yield "What people are told about the kind of claims changed."
    if turned := _differing(then["aims"], now["aims"]):
        yield f"The direction that counts as good changed, for {some_of(turned)}."


def _claims(study: Study, then: Facts, now: Facts) -> Iterator[str]:
    before, after = then["corrections"], now["corrections"]
    keys = {str(pk): key for pk, key in study.claims.values_list("pk", "key")}
    if added := [f"claim {keys[pk]}" for pk in after if pk not in before]:
        yield f"Claims were added: {some_of(added)}."
    if edited := [f"claim {keys[pk]}" for pk in _differing(before, after)]:
        yield f"Corrections changed: {some_of(edited)}."


def _texts(then: Facts, now: Facts) -> Iterator[str]:
    before, after = then["texts"], now["texts"]
    changes = {
        "Added": after.keys() - before,
        "Withdrawn": before.keys() - after,
        "Given another condition, technique or style": _differing(before, after),
    }
    for what, texts in changes.items():
        if texts:
            yield f"{what}: {count(len(texts), 'text')}."


def _differing(before: Facts, after: Facts) -> list[str]:
    """Of the keys that both have, since a later version may record more."""
    return [key for key, value in after.items() if key in before and before[key] != value]
