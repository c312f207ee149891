"""The pages that import claims, texts, pairs, judgments, responses and ratings."""

from django import forms
from django.http import HttpRequest, HttpResponse

from annotation.admin.forms import LanguageField
from annotation.admin.importing.form import UploadForm
from annotation.admin.importing.importers import (
    ClaimImporter,
    JudgmentImporter,
    PairImporter,
    RatingImporter,
    ResponseImporter,
    TextImporter,
)
from annotation.admin.importing.page import import_page
from annotation.admin.pages import page_topics, posted
from annotation.imports.importer import Importer
from annotation.models import Claim, CounterNarrative, Scale, Study, Topic
from annotation.models.studies import MAX_ANNOTATORS


class TopicUploadForm(UploadForm):
    """Of a file that may create its topic."""

    field_order = ["file", "topic", "study", "annotators"]
    language = LanguageField(label="A new topic's language", help_text="Such as Hebrew, or pt-BR.")
    claim_kind = forms.ChoiceField(
        label="A new topic's claims are",
        required=False,
        choices=[("", "Not stated"), *Topic.ClaimKind.choices[:2]],
        help_text="Annotators are told this. Unless it is stated: false, misleading or hateful.",
    )


class TextUploadForm(TopicUploadForm):
    topic = forms.CharField(
        label="Topic's name or short name",
        max_length=100,
        help_text="The subject, such as Vaccine myths. A new name makes a new topic.",
        widget=forms.TextInput({"list": "topics", "autocomplete": "off"}),
    )

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(*posted(request), initial=request.GET.dict())
        self.topic_names = page_topics(request).values_list("name", flat=True)


class PairUploadForm(TextUploadForm):
    study = forms.CharField(
        label="Study's name or short name",
        max_length=100,
        help_text="A new name makes a draft. An open study gets the pairs that it lacks.",
    )
    annotators = forms.IntegerField(
        required=False,
        min_value=0,
        max_value=MAX_ANNOTATORS,
        help_text="For a new draft, 2 by default. For an open study, how many new ones join.",
    )


class JudgmentUploadForm(TopicUploadForm):
    field_order = ["file", "study", "topic"]
    study = forms.CharField(label="The new study's name", max_length=100)
    topic = forms.ModelChoiceField(
        Topic.objects.none(),
        required=False,
        empty_label="A new topic of its own",
        help_text="Choose a topic only if the file uses that topic's claims and texts.",
    )


class RatingUploadForm(JudgmentUploadForm):
    field_order = ["file", "study", "topic", "control", "aim", "labels"]
    aim = forms.ChoiceField(
        label="Which way is good",
        required=False,
        choices=[
            ("", "Not stated"),
            (Scale.Aim.LOWER, "A good reply gives lower ratings"),
            (Scale.Aim.HIGHER, "A good reply gives higher ratings"),
        ],
        help_text="Unless you or the file say so, the report calls no result good or bad.",
    )
    labels = forms.CharField(
        label="Labels, if the ratings are words",
        required=False,
        max_length=5000,
        help_text="All of them, from the lowest up, as in: Poor; Fair; Good",
    )


class ResponseUploadForm(RatingUploadForm):
    control = forms.CharField(
        label="The control's name in the file",
        required=False,
        max_length=100,
        help_text="If it is not called control.",
    )


def upload_claims(request: HttpRequest) -> HttpResponse:
    intro = (
        "One row a claim. It may also have an id, a correction and a theme. Choose the file, and "
        "then say which of its columns is which."
    )
    form = TextUploadForm(request)
    return import_page(request, form, ClaimImporter, "Import claims", Claim, intro)


def upload_texts(request: HttpRequest) -> HttpResponse:
    intro = (
        "One row a text with the claim that it answers, or one row a claim with a column for each "
        "system. Choose the file, and then say which of its columns is which. Imported texts count "
        "as approved."
    )
    form = TextUploadForm(request)
    return import_page(request, form, TextImporter, "Import texts", CounterNarrative, intro)


def upload_pairs(request: HttpRequest) -> HttpResponse:
    form = PairUploadForm(request)

    intro = (
        "One row a pair: a claim and two texts, by their wording or their ids in the topic. It may "
        "also have a KPI and the answer that is expected. Annotators get the sides at random."
    )
    return import_page(request, form, PairImporter, "Import pairs", Study, intro)


def upload_judgments(request: HttpRequest) -> HttpResponse:
    intro = (
        "One row a choice: who judged, the claim, the two texts as they were shown, and which was "
        "chosen, or that it was a tie. The file becomes a closed study."
    )
    return _to_closed_study(
        request, JudgmentUploadForm, JudgmentImporter, "Import judgments", intro
    )


def upload_responses(request: HttpRequest) -> HttpResponse:
    intro = (
        "An experiment that ran elsewhere. One row a participant and claim: their condition, and "
        "their rating afterwards. Keep the rows of those who dropped out. The file becomes a "
        "closed study."
    )
    return _to_closed_study(
        request, ResponseUploadForm, ResponseImporter, "Import responses", intro
    )


def upload_ratings(request: HttpRequest) -> HttpResponse:
    intro = (
        "One row a rating: who gave it, the claim, the text, the KPI and the rating. The file "
        "becomes a closed study."
    )
    return _to_closed_study(request, RatingUploadForm, RatingImporter, "Import ratings", intro)


def _to_closed_study(
    request: HttpRequest, form_class: type[UploadForm], kind: type[Importer], title: str, intro: str
) -> HttpResponse:
    form = form_class(*posted(request))
    form.limit_choices(topic=page_topics(request))
    return import_page(request, form, kind, title, Study, intro)
