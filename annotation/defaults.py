"""What a new topic, experiment or rating study starts with."""

from annotation.languages.shipped import default_text
from annotation.models import Kpi, Scale, Study, Topic

DEFAULT_KPIS = [
    {
        "slug": "persuasiveness",
        "name": "Persuasiveness",
        "question": default_text("persuasiveness"),
        "definition": "How far the reply would move a reader to doubt the claim.",
    },
    {
        "slug": "emotional_engagement",
        "name": "Emotional engagement",
        "question": default_text("emotional_engagement"),
        "definition": "How strongly the reply stirs a reader's feelings.",
    },
    {
        "slug": "shareability",
        "name": "Shareability",
        "question": default_text("shareability"),
        "definition": "How likely a reader is to pass the reply on.",
    },
]


def add_default_kpis(topic: Topic) -> None:
    for fields in DEFAULT_KPIS:
        Kpi.objects.create(topic=topic, **fields)


BELIEF = "belief"
_FIVE_POINTS = ("not_at_all", "slightly", "moderately", "very", "extremely")


def default_consent(compares: str) -> str:
    names: dict[str, str] = {
        Study.Compares.BELIEF: "consent_experiment",
        Study.Compares.RATINGS: "consent_ratings",
    }
    return default_text(names.get(compares, "consent"))


def belief_scale() -> Scale:
    """Unsaved, as are the others here."""
    return _of_claim(BELIEF, "Belief in the claim", default_text(BELIEF), "completely")


def claim_scale(kpi: Kpi) -> Scale:
    """A KPI as an experiment asks it of the claim."""
    return _of_claim(kpi.slug, kpi.name, _wording("claim", kpi), "extremely")


def reply_scale(kpi: Kpi) -> Scale:
    """A KPI as a rating study asks it of one reply."""
    return Scale(
        slug=kpi.slug,
        name=kpi.name,
        wording=_wording("reply", kpi),
        lowest=1,
        highest=len(_FIVE_POINTS),
        labels=five_points(),
        aim=Scale.Aim.HIGHER,
    )


def five_points() -> list[str]:
    return list(map(default_text, _FIVE_POINTS))


def _of_claim(slug: str, name: str, wording: str, top: str) -> Scale:
    ends = [default_text("not_at_all"), default_text(top)]
    return Scale(
        slug=slug, name=name, wording=wording, lowest=0, highest=100, labels=ends, aim="lower"
    )


def _wording(of: str, kpi: Kpi) -> str:
    """A KPI's own question compares two replies, so one that is not shipped goes by its name."""
    shipped = kpi.slug in (fields["slug"] for fields in DEFAULT_KPIS)
    return default_text(f"{of}_{kpi.slug}") if shipped else kpi.name
