"""What an import says of the topic that its file goes into."""

from dataclasses import dataclass

from django.core.exceptions import ValidationError

from annotation.errors import InputError
from annotation.languages.names import tag_for
from annotation.languages.tags import name_of, same_language
from annotation.models import Topic


@dataclass(frozen=True)
class TopicFacts:
    """What an import is told of its topic. They fill in what it has not stated, and no more."""

    language: str = ""
    claim_kind: str = ""

    def check(self, slug: str | None) -> None:
        """Before anything is written."""
        topic = Topic.objects.filter(slug=slug).first() or Topic()
        try:
            tag = Topic._meta.get_field("language").clean(tag_for(self.language), topic)
        except ValidationError as error:
            raise InputError(
                f"There is no language {self.language!r}. {error.messages[0]}"
            ) from error
        way_out = "Use another topic, or change that on the topic's page."
        if tag and topic.language and not same_language(tag, topic.language):
            raise InputError(f"The topic {topic} is in {name_of(topic.language)}. {way_out}")
        if self.claim_kind and topic.claim_kind not in (self.claim_kind, Topic.ClaimKind.EITHER):
            kind = topic.get_claim_kind_display().lower()
            raise InputError(f"The claims of {topic} are {kind}. {way_out}")

    def give_to(self, topic: Topic) -> None:
        if self.language or self.claim_kind:
            topic.language = topic.language or tag_for(self.language)
            topic.claim_kind = self.claim_kind or topic.claim_kind
            topic.save(update_fields=["language", "claim_kind"])
