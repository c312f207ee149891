"""What annotators said of the texts, and the pages that change an open study's pairs."""

from collections import Counter
from typing import cast

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from analysis.phrases import count
from annotation.admin.forms import StyledForm
from annotation.admin.pages import Page, attempt, form_page, posted, show, warn
from annotation.admin.studies.design.forms import Checkboxes, ClaimsField, usable_claims
from annotation.admin.studies.scales.more_people import add_people
from annotation.allocation import APPROVED
from annotation.allocation.material import judges_per_pair, replies
from annotation.allocation.shares import ShareState, judged_again, neediest_first
from annotation.allocation.systems.lineup import systems_of
from annotation.errors import REASON_LENGTH, InputError
from annotation.exports.annotators import feedback
from annotation.judging import enrolment
from annotation.limits import ID
from annotation.models import Claim, Study
from annotation.models.scales.words import words_of
from annotation.models.studies import MAX_ANNOTATORS, SIZE
from annotation.studies import changes
from annotation.studies.life_cycle import paired_texts
from annotation.studies.opening import warnings_of_further_pairs
from annotation.studies.scales.changes import claims_lost

VIEW, CHANGE = "annotation.view_study", "annotation.change_study"
NOTES_A_PAGE = SHARES_A_PAGE = 50
FLAGGED_SHOWN = 30


class MorePairsForm(StyledForm, forms.Form):
    claims = ClaimsField()
    pairs_per_claim = forms.IntegerField(
        **SIZE.bounds, initial=10, help_text="How many more each annotator judges for each claim."
    )
    new_annotators = forms.IntegerField(
        min_value=0,
        max_value=MAX_ANNOTATORS,
        help_text="With 0, the pairs go to the annotators who are still taking part.",
    )


class MoreMeetingsForm(StyledForm, forms.Form):
    claims = ClaimsField(required=False)
    conditions = forms.MultipleChoiceField(widget=Checkboxes, label="New systems", required=False)
    new_annotators = MorePairsForm.base_fields["new_annotators"]


class MoreJudgesForm(StyledForm, forms.Form):
    new_annotators = forms.IntegerField(min_value=1, max_value=MAX_ANNOTATORS)
    more = forms.IntegerField(
        label="How many of them judge each pair", min_value=1, max_value=MAX_ANNOTATORS, initial=1
    )
    seen = forms.IntegerField(widget=forms.HiddenInput, required=False, **ID.bounds)


class WithdrawTextForm(StyledForm, forms.Form):
    claim = forms.ModelChoiceField(Claim.objects.none())
    text = forms.CharField(label="The text's id")
    reason = forms.CharField(max_length=REASON_LENGTH, help_text="Reports show it.")


def read_feedback(request: HttpRequest, study: Study) -> HttpResponse:
    if study.uses_scales:
        messages.info(request, f"The study “{study.name}” takes no comments or flags.")
        return redirect("admin:study_dashboard", study.pk)
    notes = feedback(study)
    flaggers = {
        *notes.filter(left_flagged=True).values_list("left", "participant"),
        *notes.filter(right_flagged=True).values_list("right", "participant"),
    }
    flags = Counter(sorted(text for text, _ in flaggers))
    texts = replies().select_related("claim").in_bulk(flags)
    flagged = [(texts[pk], times) for pk, times in flags.most_common() if pk in texts]
    context = {
        "study": study,
        "flagged": flagged[:FLAGGED_SHOWN],
        "more_flagged": len(flagged[FLAGGED_SHOWN:]),
        "page": Paginator(notes, NOTES_A_PAGE).get_page(request.GET.get("page")),
    }
    return show(request, "admin/pages/feedback.html", "Comments and flags", study, **context)


def add_pairs(request: HttpRequest, study: Study) -> HttpResponse:
    if study.uses_scales:
        return redirect("admin:study_add_annotators", study.pk)
    if study.kind == Study.Kind.SYSTEMS:
        return _add_meetings(request, study)
    initial = {"claims": study.claims.all(), "new_annotators": _fewest_new(study)}
    form = MorePairsForm(*posted(request), initial=initial)
    _explain_newcomers(form, study)
    form.limit_choices(claims=usable_claims(study))
    form.fields["claims"].label = f"Claims of {study.topic}"
    if request.method != "POST":
        warn(request, warnings_of_further_pairs(usable_claims(study)))

    def save() -> HttpResponse:
        added = changes.add_pairs(study, **form.cleaned_data)
        messages.success(request, f"Pairs added: {added:,}.")
        return redirect("admin:study", study.pk)

    intro = (
        "The pairs are drawn from the texts that are approved now, those with fewest pairs first. "
        "None repeats a pair that the study has."
    )
    return form_page(request, form, save, "Add pairs", study, intro=intro, button="Add pairs")


def _add_meetings(request: HttpRequest, study: Study) -> HttpResponse:
    form = MoreMeetingsForm(*posted(request), initial={"new_annotators": _fewest_new(study)})
    _explain_newcomers(form, study)
    claims = usable_claims(study).exclude(studies=study)
    systems = sorted({*systems_of(study.topic)} - {*changes.systems_in(study)})
    form.limit_choices(claims=claims)
    form.fields["claims"].label = f"New claims of {study.topic}"
    cast(forms.ChoiceField, form.fields["conditions"]).choices = zip(systems, systems, strict=True)
    for name, offered in (("claims", claims.exists()), ("conditions", systems)):
        if not offered:
            del form.fields[name]
    if request.method != "POST":
        warn(request, warnings_of_further_pairs(usable_claims(study)))

    def save() -> HttpResponse:
        added = changes.add_meetings(study, **form.cleaned_data)
        messages.success(request, f"Pairs added: {added:,}.")
        return redirect("admin:study", study.pk)

    intro = format_html(
        "Every two systems are to meet on every claim. This adds the pairs that the study lacks: "
        'those of new texts, and of the claims and systems that you tick. <a href="{}?topic={}">'
        'Import their texts</a> first, or <a href="{}">add annotators</a> to the same pairs.',
        reverse("admin:import_texts"),
        study.topic.slug,
        reverse("admin:study_add_annotators", args=[study.pk]),
    )
    return form_page(request, form, save, "Add pairs", study, intro=intro, button="Add pairs")


def add_annotators(request: HttpRequest, study: Study) -> HttpResponse:
    if study.uses_scales:
        return add_people(request, study)
    judges = judges_per_pair(study, study.annotator_count)
    same_work = -(-study.annotator_count // judges)
    form = MoreJudgesForm(*posted(request), initial={"new_annotators": same_work, "seen": judges})

    def save() -> HttpResponse:
        # If the page comes back, it says how many there are now.
        form.data = request.POST.dict() | {"seen": judges}
        pairs = changes.add_judges(study, **form.cleaned_data)
        messages.success(request, f"Pairs given to the new annotators: {pairs:,}.")
        return redirect("admin:study", study.pk)

    title = "Add annotators"
    intro = (
        f"Each pair has {count(judges, 'annotator')} so far. New annotators judge the same pairs "
        "again, dealt evenly among them. This cannot be undone."
    )
    return form_page(request, form, save, title, study, intro=intro, button=title)


def _explain_newcomers(form: forms.Form, study: Study) -> None:
    if limit := study.claims_per_annotator:
        why = f"Each annotator sees only {count(limit, 'claim')}, so the pairs go to new ones."
        form.fields["new_annotators"].help_text = why
    if study.is_paid:
        form.fields["new_annotators"].help_text = (
            "The pairs go to new places, which earn the full reward. A share with under half the "
            "usual pairs is filled up with pairs from other shares."
        )


def _fewest_new(study: Study) -> int:
    """Where further pairs cannot go to those present."""
    if study.deals_claims and (study.is_pool or study.claims_per_annotator):
        return judges_per_pair(study, 1)
    return int(study.is_pool)


def unfinished_shares(request: HttpRequest, study: Study) -> HttpResponse:
    if study.uses_scales:
        # It says how many more people are needed.
        return redirect("admin:study_dashboard", study.pk)
    if not (study.is_paid and study.opened_at):
        messages.info(request, "Only a paid crowd study that has opened keeps track of shares.")
        return redirect("admin:study", study.pk)
    shares = neediest_first(study)
    states = Counter(share.state for share in shares)
    left = [share for share in shares if share.state != ShareState.FINISHED]
    page = Paginator(left, SHARES_A_PAGE).get_page(request.GET.get("page"))
    people = study.participants.in_bulk(
        {pk for share in page for pk in (share.first, *(holder.pk for holder in share.holders))}
    )
    rows = []
    for share in page:
        holders = (people[holder.pk] for holder in share.holders)
        rows.append((people[share.first], share.state, [x for x in holders if x.consented_at]))
    context = {
        "study": study,
        "page": page,
        "rows": rows,
        "total": len(shares),
        "finished": states.pop(ShareState.FINISHED, 0),
        "states": states.most_common(),
        "under_way": states[ShareState.UNDER_WAY],
        "wanted": states[ShareState.ABANDONED] + states[ShareState.FREE],
        "judged_again": judged_again(study),
        "limit": enrolment.most_entrants(study),
        "at_limit": enrolment.at_limit(study),
        "can_reopen": bool(enrolment.shares_without_room(study, shares)),
    }
    return show(request, "admin/pages/shares.html", "Unfinished shares", study, **context)


@require_POST
def reopen_shares(request: HttpRequest, study: Study) -> HttpResponse:
    if study.uses_scales:
        return redirect("admin:study_add_annotators", study.pk)
    attempt(request, lambda: enrolment.reopen_shares(study), "The places are open.")
    return redirect("admin:study_shares", study.pk)


def withdraw_text(request: HttpRequest, study: Study) -> HttpResponse:
    form = WithdrawTextForm(*posted(request), initial=request.GET.dict())
    form.limit_choices(claim=study.claims.all())
    form.fields["claim"].label = f"Claim of {study.topic}"
    texts = reverse("admin:annotation_counternarrative_changelist")
    form.fields["text"].help_text = format_html('As in <a href="{}">the list of texts</a>.', texts)

    def save() -> HttpResponse:
        claim, key = form.cleaned_data["claim"], form.cleaned_data["text"]
        text = paired_texts(study).filter(claim=claim, key=key, status=APPROVED).first()
        if text is None:
            raise InputError(
                f"The study “{study.name}” is showing no text {key!r} for claim {claim.key}."
            )
        removed = changes.withdraw_text(text, form.cleaned_data["reason"], request.user.pk)
        messages.success(request, f"{text} is withdrawn. {changes.say_taken_out(text, removed)}")
        warn(request, claims_lost(text))
        return redirect("admin:study" if study.uses_scales else "admin:study_comments", study.pk)

    intro = (
        "The text is rejected, and leaves every queue of every study for good. "
        f"{words_of(study).answer.capitalize()}s that it already has still count, and reports say "
        "that it was withdrawn."
    )
    if study.is_experiment:
        intro += " If its arm has no other text for the claim, no arm gets that claim from now on."
    return form_page(request, form, save, "Withdraw a text", study, intro=intro, button="Withdraw")


PAGES = [
    Page("<int:pk>/feedback/", read_feedback, "study_comments", VIEW),
    Page("<int:pk>/pairs/add/", add_pairs, "study_add_pairs", CHANGE),
    Page("<int:pk>/annotators/add/", add_annotators, "study_add_annotators", CHANGE),
    Page("<int:pk>/shares/", unfinished_shares, "study_shares", VIEW),
    Page("<int:pk>/shares/reopen/", reopen_shares, "study_reopen_shares", CHANGE),
    Page(
        "<int:pk>/texts/withdraw/",
        withdraw_text,
        "study_withdraw_text",
        "annotation.change_counternarrative",
    ),
]
