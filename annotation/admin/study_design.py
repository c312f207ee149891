"""The pages that make a study: its design, or a file of judgments."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from annotation.admin.forms import StyledForm, UploadForm
from annotation.admin.pages import ask_for_topic, chosen_topic, form_page, posted, warn
from annotation.allocation import pilot_texts
from annotation.imports.judgments import import_judgments
from annotation.models import Claim, Kpi, Study, Topic
from annotation.studies import claims_with_texts, save_design, unused_slug

Checkboxes = forms.CheckboxSelectMultiple


class ClaimsField(forms.ModelMultipleChoiceField):
    def label_from_instance(self, obj: Any) -> str:
        return f"{obj} (texts: {obj.usable})"


class DesignForm(StyledForm, forms.ModelForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["slug"].required = False
        self.fields["slug"].help_text = "For commands and file names. Leave empty to use the name."
        self.fields["consent_text"].widget.attrs["rows"] = 6

    def clean_slug(self) -> str:
        name = self.cleaned_data.get("name", "")
        return self.cleaned_data["slug"] or self.instance.slug or unused_slug(name)


class PilotForm(DesignForm):
    claims = ClaimsField(Claim.objects.none(), widget=Checkboxes)
    kpis = forms.ModelMultipleChoiceField(Kpi.objects.none(), widget=Checkboxes, label="KPIs")

    class Meta:
        model = Study
        fields = [
            *("name", "slug", "claims", "kpis"),
            *("annotator_count", "pairs_per_claim", "seed", "consent_text"),
        ]

    def __init__(self, *args: Any, instance: Study) -> None:
        claims = claims_with_texts(instance.topic).annotate(
            usable=Count("texts", filter=Q(texts__in=pilot_texts()))
        )
        kpis = instance.topic.kpis.all()
        initial: dict[str, Any] = {"claims": claims, "kpis": kpis, "pairs_per_claim": 10}
        if instance.pk:
            initial = {"kpis": _asked(instance)}
        super().__init__(*args, instance=instance, initial=initial)
        self.limit_choices(claims=claims.order_by("pk"), kpis=kpis)
        self.fields["pairs_per_claim"].required = True

    def save_design(self) -> None:
        claims, kpis = self.cleaned_data["claims"], self.cleaned_data["kpis"]
        save_design(self.instance, list(claims), list(kpis))


class ValidationForm(DesignForm):
    class Meta:
        model = Study
        fields = ["name", "slug", "annotator_count", "allocation", "seed", "consent_text"]

    def save_design(self) -> None:
        save_design(self.instance, list(self.instance.claims.all()), _asked(self.instance))


class JudgmentUploadForm(UploadForm):
    study = forms.SlugField(label="The new study's short name", max_length=100)
    topic = forms.ModelChoiceField(
        Topic.objects.all(),
        required=False,
        empty_label="A new topic of its own",
        help_text="Choose a topic only if the file uses that topic's claim and text ids.",
    )


def new_study(request: HttpRequest) -> HttpResponse:
    topic = chosen_topic(request)
    if topic is None:
        return ask_for_topic(request, "New study", Study)
    intro = (
        "Each pair goes to one annotator, with its sides and order drawn at random. "
        "You can check the draft before anyone sees it."
    )
    if not claims_with_texts(topic).exists():
        messages.warning(request, f"{topic} has no approved texts to compare. Import some first.")
        return redirect("admin:annotation_topic_change", topic.pk)
    form = PilotForm(*posted(request), instance=Study(topic=topic))
    return _design_page(request, form, f"New study of {topic}", Study, intro)


def edit_study(request: HttpRequest, study: Study) -> HttpResponse:
    if study.status != Study.Status.DRAFT:
        messages.error(request, "Only a draft's design can be changed.")
        return redirect("admin:study", study.pk)
    form_class = PilotForm if study.kind == Study.Kind.PILOT else ValidationForm
    form = form_class(*posted(request), instance=study)
    return _design_page(
        request, form, "Edit the design", study, "Annotators who remain keep their links."
    )


def upload_judgments(request: HttpRequest) -> HttpResponse:
    form = JudgmentUploadForm(*posted(request))

    def save() -> HttpResponse:
        topic = form.cleaned_data["topic"]
        result = import_judgments(*form.upload(), form.cleaned_data["study"], topic and topic.slug)
        warn(request, result.warnings)
        messages.success(
            request, f"Judgments added: {result.added:,}. Already there: {result.unchanged:,}."
        )
        return redirect("admin:study", result.study.pk)

    intro = (
        "One row a choice, with the columns annotator, claim, left, right, kpi and left_chosen. "
        "Left and right are text ids as they were shown. The file becomes a closed study."
    )
    return form_page(request, form, save, "Import judgments", Study, intro=intro, button="Import")


def _design_page(
    request: HttpRequest,
    form: PilotForm | ValidationForm,
    title: str,
    about: Study | type[Study],
    intro: str,
) -> HttpResponse:
    def save() -> HttpResponse:
        form.save_design()
        return redirect("admin:study", form.instance.pk)

    return form_page(request, form, save, title, about, intro=intro, button="Save draft")


def _asked(study: Study) -> list[Kpi]:
    return [question.kpi for question in study.questions.select_related("kpi")]
