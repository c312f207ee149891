"""What a new topic starts with."""

from annotation.models import Kpi, Topic

DEFAULT_KPIS = [
    {
        "slug": "persuasiveness",
        "name": "Persuasiveness",
        "question": "Which reply is more convincing?",
        "definition": "How far the reply would move a reader to doubt the claim.",
    },
    {
        "slug": "emotional_engagement",
        "name": "Emotional engagement",
        "question": "Which reply makes you feel more?",
        "definition": "How strongly the reply stirs a reader's feelings.",
    },
    {
        "slug": "shareability",
        "name": "Shareability",
        "question": "Which reply would more people share?",
        "definition": "How likely a reader is to pass the reply on.",
    },
]


def add_default_kpis(topic: Topic) -> None:
    for fields in DEFAULT_KPIS:
        Kpi.objects.create(topic=topic, **fields)
