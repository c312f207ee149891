"""A study's form follows its question. A change of question carries over what was typed."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpRequest

from analysis.phrases import listed
from annotation.admin.merging import Merge
from annotation.admin.pages import posted
from annotation.admin.stale_pages import merged_form
from annotation.admin.studies.design.forms import QuestionForm
from annotation.admin.studies.design.questions import (
    QUESTIONS,
    Material,
    ResearchQuestion,
    choices,
    question_of,
    questions_for,
    ways_out,
)
from annotation.models import Study
from annotation.tables.text import tidy

# The question whose fields a page shows. Its radio buttons may say another.
FIELDS_FOR = "fields_for"
# The fields that were typed in under an earlier question, where another may suggest the same value.
TYPED = "typed_in"
PLANNED = (
    "annotator_count",
    "claims_per_annotator",
    "planned_effect",
    "planned_sd",
    "points",
    "reward",
)


def posted_question(request: HttpRequest) -> ResearchQuestion | None:
    return QUESTIONS.get(request.POST.get(FIELDS_FOR) or request.POST.get("compares", ""))


def form_by_question(request: HttpRequest, study: Study) -> tuple[QuestionForm, dict[str, Any]]:
    """With its page's context. After a change of question it is unbound, so nothing is saved."""
    material = Material.of(study.topic)
    own, possible = question_of(study, material), questions_for(study)
    if not study.pk:
        own = possible.get(request.GET.get("compares", ""), own)
    shown = posted_question(request) or own
    if shown.compares not in possible:
        shown = own
    if request.method == "POST" and not study.pk and not posted_question(request):
        # A script that names no question drafts a pilot, whatever the texts suggest.
        shown = QUESTIONS[Study.Compares.TECHNIQUES]
    form = _bound(request, study, _builder(study, shown, own, **_planned(request, study)))
    wanted = possible.get(form.data.get("compares", ""), shown)
    merge: Merge | None = vars(form).get("merge")
    changed = (wanted is not shown or "choose" in request.POST) and not (merge and merge.conflicts)
    typed = [name for name in request.POST.get(TYPED, "").split() if name in form.fields]
    if changed:
        # A limit on claims was chosen to suit the number of annotators beside it.
        edited = [name for name in form.changed_data if _is_edited(form, name)]
        has_crowd = "claims_per_annotator" in edited and form["annotator_count"].value()
        crowd = ["annotator_count"] * bool(has_crowd)
        typed = list(dict.fromkeys(typed + edited + crowd))
        form, shown = _carried_over(request, form, typed, (own, shown, wanted)), wanted
    return form, {
        "choices": choices(study, material),
        "on_scales": shown.compares in Study.ON_SCALES,
        "fields_for": shown.compares,
        "typed_in": " ".join(name for name in typed if name in form.fields),
        "chosen": wanted.compares,
        "changed_question": changed,
        "ways_out": [
            way for way in ways_out(study.topic) if request.user.has_perms(way.permissions)
        ],
    }


def _is_edited(form: QuestionForm, name: str) -> bool:
    """A browser sends every line break as two characters, which is no edit."""
    sent, initial = form[name].value(), form[name].initial
    return not (isinstance(sent, str) and isinstance(initial, str)) or tidy(sent) != tidy(initial)


def _planned(request: HttpRequest, study: Study) -> dict[str, Any]:
    """The size of a new experiment, from the planner's link."""
    if study.pk or request.method == "POST":
        return {}
    return {name: request.GET[name] for name in PLANNED if name in request.GET} | (
        {"asks_before": False} if request.GET.get("asks_before") == "0" else {}
    )


def _builder(
    study: Study, question: ResearchQuestion, own: ResearchQuestion, **typed: Any
) -> Callable[..., QuestionForm]:
    initial: dict[str, Any] = {"compares": own.compares}
    if not study.pk:
        initial["name"] = question.unused_name(study.topic)
    return lambda *data: question.form(*data, instance=study, initial=initial | typed)


def _bound(request: HttpRequest, study: Study, build: Callable[..., QuestionForm]) -> QuestionForm:
    form = merged_form(request, build) if study.pk else build(*posted(request))
    if form.is_bound and "compares" not in form.data:
        form.initial["compares"], form.fields["compares"].disabled = study.compares, True
    return form


def _carried_over(
    request: HttpRequest,
    old: QuestionForm,
    names: list[str],
    questions: tuple[ResearchQuestion, ...],
) -> QuestionForm:
    study, (own, shown, wanted) = old.instance, questions
    typed = {name: old[name].value() for name in names}
    title = old["name"].value()
    if (
        study.pk
        and own.has_named(study.name)
        and title in (study.name, shown.unused_name(study.topic))
    ):
        typed["name"] = study.name if wanted is own else wanted.unused_name(study.topic)
    new = _builder(study, wanted, own, **typed)()
    if dropped := [f"“{old[name].label}”" for name in typed if name not in new.fields]:
        messages.warning(
            request, f"What you set for {listed(dropped)} does not apply here, and was dropped."
        )
    if study.pk:
        # What others saved has been merged in, so the page now rests on the draft as it is stored.
        merge = vars(new)["merge"] = Merge(request)
        merge.active = False
        merge.form(_builder(study, wanted, own)())
    return new
