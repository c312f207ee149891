"""The pages that import claims, texts, pairs and judgments."""

from functools import partial
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from annotation.access.scope import topics_with
from annotation.admin.importing.form import UploadForm
from annotation.admin.importing.page import Importer, import_page
from annotation.admin.pages import page_topics, posted
from annotation.errors import InputError
from annotation.imports import claims, judgments, pairs, texts
from annotation.imports.topics import named_topic
from annotation.models import Claim, CounterNarrative, Study, Topic
from annotation.models.studies import MAX_ANNOTATORS

ADD_MATERIAL = ("annotation.add_claim", "annotation.add_counternarrative")


class TextUploadForm(UploadForm):
    topic = forms.CharField(
        label="Topic's name or short name",
        max_length=100,
        help_text="The subject, such as Vaccine myths. A new name makes a new topic.",
    )


class PairUploadForm(TextUploadForm):
    study = forms.SlugField(
        label="Study's short name",
        max_length=100,
        help_text="A new name makes a draft. An open study gets the pairs that it lacks.",
    )
    annotators = forms.IntegerField(
        required=False,
        min_value=0,
        max_value=MAX_ANNOTATORS,
        help_text="For a new draft, 2 by default. For an open study, how many new ones join.",
    )


class JudgmentUploadForm(UploadForm):
    study = forms.SlugField(label="The new study's short name", max_length=100)
    topic = forms.ModelChoiceField(
        Topic.objects.none(),
        required=False,
        empty_label="A new topic of its own",
        help_text="Choose a topic only if the file uses that topic's claim and text ids.",
    )


def require_topic(request: HttpRequest, slug: str, *permissions: str) -> None:
    """That they may add to the topic of this name, or else make it."""
    if topic := Topic.objects.filter(slug=slug).first():
        allowed = page_topics(request).filter(pk=topic.pk).exists()
        if not (allowed and request.user.has_perms(permissions, topic)):
            raise InputError(f"The topic {slug} exists, and you may not add this to it.")
    elif not request.user.has_perm("annotation.add_topic"):
        raise InputError(f"There is no topic {slug}, and you may not add one.")


def upload_claims(request: HttpRequest) -> HttpResponse:
    intro = (
        "One row a claim, with its wording in the column claim. Optional columns: id, correction, "
        "theme and set."
    )
    return _into_topic(request, claims.LAYOUT, claims.import_claims, "Import claims", Claim, intro)


def upload_texts(request: HttpRequest) -> HttpResponse:
    intro = (
        "One row a text, with the columns claim (its wording or id) and text. Optional columns: "
        "id, technique, style and condition. Imported texts count as approved."
    )
    about = CounterNarrative
    return _into_topic(request, texts.LAYOUT, texts.import_texts, "Import texts", about, intro)


def upload_pairs(request: HttpRequest) -> HttpResponse:
    form = PairUploadForm(*posted(request), initial=request.GET.dict())

    def run(content: bytes, filename: str) -> pairs.PairImport:
        given = form.cleaned_data
        with named_topic(given["topic"], topics_with(request.user)) as slug:
            require_topic(request, slug, *ADD_MATERIAL, "annotation.change_study")
            where = given["study"], slug, given["annotators"] or 0
            return pairs.import_pairs(content, filename, *where, user=request.user)

    intro = (
        "One row a pair, with the columns claim, left_text and right_text, or left and right for "
        "the ids of texts in the topic. Optional: kpi, pair_type, gold and note. Annotators get "
        "the sides at random."
    )
    importer = Importer(pairs.LAYOUT, run, _study_page)
    return import_page(request, form, importer, "Import pairs", Study, intro)


def upload_judgments(request: HttpRequest) -> HttpResponse:
    form = JudgmentUploadForm(*posted(request))
    form.limit_choices(topic=page_topics(request))

    def run(content: bytes, filename: str, dry_run: bool = False) -> judgments.JudgmentImport:
        slug, topic = form.cleaned_data["study"], form.cleaned_data["topic"]
        theirs = topics_with(request.user, "annotation.view_study")
        if Study.objects.filter(slug=slug).exclude(topic__in=theirs).exists():
            raise InputError(f"The short name {slug!r} is taken. Choose another.")
        return judgments.import_judgments(
            content, filename, slug, topic and topic.slug, user=request.user, dry_run=dry_run
        )

    intro = (
        "One row a choice, with the columns annotator, claim, left, right, kpi and left_chosen. "
        "Left and right are text ids as they were shown. The file becomes a closed study."
    )
    importer = Importer(judgments.LAYOUT, run, _study_page, partial(run, dry_run=True))
    return import_page(request, form, importer, "Import judgments", Study, intro)


def _into_topic(request: HttpRequest, layout: Any, load: Any, *page: Any) -> HttpResponse:
    form = TextUploadForm(*posted(request), initial=request.GET.dict())

    def run(content: bytes, filename: str) -> Any:
        with named_topic(form.cleaned_data["topic"], topics_with(request.user)) as slug:
            require_topic(request, slug)
            return load(content, filename, slug, request.user)

    def topic_page(result: Any) -> str:
        return reverse("admin:topic_pipeline", args=[result.topic.pk])

    return import_page(request, form, Importer(layout, run, topic_page), *page)


def _study_page(result: Any) -> str:
    return reverse("admin:study", args=[result.study.pk])
