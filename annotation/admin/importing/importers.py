"""What the pages for claims, texts, pairs and answers import, and who may do that where."""

from collections.abc import Callable
from typing import Any, ClassVar

from django.urls import reverse

from annotation.access.rights import why_not
from annotation.access.scope import topics_with
from annotation.errors import InputError
from annotation.imports import claims, judgments, pairs, scales, texts
from annotation.imports.importer import Importer, Upload
from annotation.imports.names import named_study, named_topic
from annotation.imports.plans import Plan
from annotation.imports.slugs import name_from_slug
from annotation.imports.topics import TopicFacts
from annotation.models import Study, Topic
from annotation.studies.life_cycle import unused_seed

ADD_MATERIAL = ("annotation.add_claim", "annotation.add_counternarrative")
CHANGE_MATERIAL = ("annotation.change_claim", "annotation.change_counternarrative")


class TopicImporter(Importer):
    """Of a file that may create its topic."""

    def topic(self) -> Topic:
        topic = self.named_topic()
        refusal = topic.pk and why_not(self.user, "annotation.change_topic", topic=topic)
        if refusal and self.facts() != TopicFacts():
            raise InputError(f"{topic} is not new. Leave the last two fields empty. {refusal}")
        self.facts().check(topic.slug if topic.pk else None)
        return topic

    def named_topic(self) -> Topic:
        slug, name = named_topic(self.given["topic"], topics_with(self.user))
        if topic := Topic.objects.filter(slug=slug).first():
            if reason := self.why_not(topic):
                refusal = f"The topic {slug} exists, and you may not add this to it. {reason}"
                raise InputError(refusal)
            return topic
        if reason := why_not(self.user, "annotation.add_topic"):
            raise InputError(f"There is no topic {slug}, and you may not add one. {reason}")
        return Topic(slug=slug, name=name or name_from_slug(slug))

    def facts(self) -> TopicFacts:
        return TopicFacts(self.given["language"], self.given["claim_kind"])


class MaterialImporter(TopicImporter):
    can_update = True
    plan_file: ClassVar[Callable[..., Plan[Any]]]

    def plan(self, upload: Upload) -> Plan[Any]:
        topic = self.topic()
        may_correct = bool(topic.pk) and self.user.has_perms(CHANGE_MATERIAL, topic)
        plan = self.plan_into(topic, upload._replace(update=upload.update and may_correct))
        if plan.topic.pk != topic.pk:
            raise InputError(f"The topic {topic.slug} was just made or deleted. Import again.")
        plan.topic.name = topic.name
        return plan.stating(self.facts())

    def plan_into(self, topic: Topic, upload: Upload) -> Plan[Any]:
        content, filename, *how = upload
        return type(self).plan_file(content, filename, topic.slug, self.user, *how)

    def next_url(self, result: Any) -> str:
        return reverse("admin:topic_pipeline", args=[result.topic.pk])


class ClaimImporter(MaterialImporter):
    layout = claims.LAYOUT
    plan_file = claims.plan_claims


class TextImporter(MaterialImporter):
    layout = texts.LAYOUT
    plan_file = texts.plan_texts


class PairImporter(MaterialImporter):
    layout = pairs.LAYOUT
    permissions = (*ADD_MATERIAL, "annotation.change_study")

    def plan_into(self, topic: Topic, upload: Upload) -> Plan[Any]:
        study = named_study(self.given["study"], Study.objects.filter(topic=topic.pk))
        where = study.slug, topic.slug, self.given["annotators"] or 0
        how = upload.options, upload.update, unused_seed()
        plan = pairs.plan_pairs(upload.content, upload.filename, *where, self.user, *how)
        plan.result.study.name = study.new_name or plan.result.study.name
        return plan

    def next_url(self, result: Any) -> str:
        return reverse("admin:study", args=[result.study.pk])


class AnswerImporter(TopicImporter):
    """Of a file that becomes a closed study."""

    plan_file: ClassVar[Callable[..., Plan[Any]]]
    # The form's fields that `plan_file` takes.
    asks: ClassVar[tuple[str, ...]] = ()

    def named_topic(self) -> Topic:
        return Importer.topic(self) if self.given["topic"] else Topic(name=self.given["study"])

    def plan(self, upload: Upload) -> Plan[Any]:
        theirs = Study.objects.filter(topic__in=topics_with(self.user, "annotation.view_study"))
        study = named_study(self.given["study"], theirs)
        return (
            type(self)
            .plan_file(
                upload.content,
                upload.filename,
                study.slug,
                self.topic().slug or None,
                user=self.user,
                options=upload.options,
                name=study.new_name,
                **{name: self.given[name] for name in self.asks},
            )
            .stating(self.facts())
        )

    def next_url(self, result: Any) -> str:
        return reverse("admin:study", args=[result.study.pk])


class JudgmentImporter(AnswerImporter):
    layout = judgments.LAYOUT
    plan_file = judgments.plan_judgments


class ResponseImporter(AnswerImporter):
    layout = scales.RESPONSES
    plan_file = scales.plan_responses
    asks = ("control", "aim", "labels")


class RatingImporter(AnswerImporter):
    layout = scales.RATINGS
    plan_file = scales.plan_ratings
    asks = ("aim", "labels")
