"""Checking texts that exist already, as a kind of run."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.urls import reverse

from agents.checks.form import ChecksForm, check_values, usual_toxicity
from agents.checks.gates import (
    Checks,
    checking_demand,
    gate_for,
    load_classifier,
    save_checks,
)
from agents.checks.marks import marks_from
from agents.loop.gate import Findings
from agents.material.briefs import claim_wording
from agents.models import Run
from agents.roles.crew import Crew
from agents.roles.prompts import CHECKER
from agents.runs.jobs import Export, Job, NextStep, Report, launch_url
from agents.runs.launch import Setup, launch
from agents.runs.lease import Lease
from agents.runs.workload import Workload
from analysis.document import Document, Section
from analysis.phrases import count
from analysis.rendering import tabulating as t
from annotation.allocation.material import replies
from annotation.errors import InputError
from annotation.marks import FAIL, UNCHECKED
from annotation.models import CounterNarrative, Study, Topic
from annotation.studies.life_cycle import paired_texts

KIND = "checks"
BATCH = 100
Status = CounterNarrative.Status
STATUSES = [choice for choice in Status.choices if choice[0] != Status.REJECTED]
COLUMNS = ("claim", "id", "text", "failed", "facts", "toxicity", "length", "statements")


def chosen_texts(
    topic: Topic, statuses: Sequence[str], study: Study | None
) -> QuerySet[CounterNarrative]:
    texts = replies().filter(claim__topic=topic, status__in=statuses).exclude(text="")
    return texts.filter(pk__in=paired_texts(study).values("pk")) if study else texts


def launch_checks(
    topic: Topic,
    setup: Setup,
    checks: Checks,
    statuses: Sequence[str] = (Status.PENDING,),
    study: Study | None = None,
) -> Run:
    texts = list(chosen_texts(topic, statuses, study).select_related("claim"))
    if not texts:
        raise InputError(f"{study or topic} has no text that is {' or '.join(statuses)}.")
    inputs = checks.inputs(text.claim_id for text in texts)
    able = [
        text for text in texts if checks.toxicity_model or str(text.claim_id) in inputs["sources"]
    ]
    if not able:
        raise InputError(
            "There is nothing to check these texts against. Give their claims sources and check "
            "facts, or name a toxicity model."
        )
    inputs |= {
        "claims": {str(text.claim_id): claim_wording(text.claim) for text in able},
        "texts": [[text.pk, text.claim_id, text.text] for text in able],
        "skipped": len(texts) - len(able),
        "max_words": topic.max_words,
        "statuses": list(statuses),
        "study": study and study.pk,
    }
    return launch(KIND, topic, setup, inputs)


def step(run: Run, crew: Crew, lease: Lease) -> bool:
    load_classifier(run)
    done = run.results.get("done", 0)
    batch = run.inputs["texts"][done : done + BATCH]

    def inspect(entry: list[Any]) -> Findings | None:
        pk, claim_id, wording = entry
        gate = gate_for(run, claim_id, run.inputs["claims"][str(claim_id)], run.inputs["max_words"])
        return gate.inspect(crew, f"text-{pk}", wording) if gate else None

    found = crew.each(inspect, batch)
    with lease.fenced():
        ids = [pk for pk, _, _ in batch]
        left = CounterNarrative.objects.select_for_update(no_key=True).in_bulk(ids)
        # As they were at launch, so that an edit since then shows as not checked.
        texts = [CounterNarrative(pk=pk, claim_id=claim, text=words) for pk, claim, words in batch]
        save_checks(
            run, {text: one for text, one in zip(texts, found, strict=True) if text.pk in left}
        )
        run.results = {"done": done + len(batch)}
        run.save(update_fields=["results"])
    return run.results["done"] < len(run.inputs["texts"])


class TextChecksForm(ChecksForm):
    kind = KIND
    intro = (
        "A model sets each text's statements of fact against its claim's sources, and a classifier "
        "can score its toxicity. The marks then show wherever texts are reviewed."
    )

    statuses = forms.MultipleChoiceField(
        choices=STATUSES,
        initial=[Status.PENDING],
        widget=forms.CheckboxSelectMultiple,
        label="Texts that are",
    )
    study = forms.ModelChoiceField(
        Study.objects.none(), required=False, label="In the study", empty_label="Any, or none"
    )

    def prepare(self) -> dict[str, Any]:
        self.limit_choices(study=self.topic.studies.all())
        return usual_toxicity(self.topic)

    def create(self, setup: Setup) -> Run:
        chosen = self.cleaned_data["statuses"], self.cleaned_data["study"]
        return launch_checks(self.topic, setup, self.checks(setup.user_id), *chosen)


def _rows(run: Run) -> Iterator[dict[str, Any]]:
    for check in run.text_checks.select_related("text__claim"):
        marks = marks_from(Findings.from_dict(check.findings), check.rehearsal)
        yield {
            "claim": check.text.claim.key,
            "id": check.text.key,
            "text": check.wording,
            "failed": int(marks.failed),
            **{mark.name.lower(): mark.label for mark in marks},
            "statements": "\n".join(marks.facts.details),
        }


def _report(run: Run) -> Report:
    states: Counter[tuple[str, str]] = Counter()
    for findings, rehearsal in run.text_checks.values_list("findings", "rehearsal"):
        marks = marks_from(Findings.from_dict(findings), rehearsal)
        states.update((mark.name.lower(), mark.state) for mark in marks)
    checked, warnings = run.text_checks.count(), []
    if skipped := run.inputs["skipped"]:
        warnings.append(f"Left out: {count(skipped, 'text')} whose claim has no sources.")
    marks_rows = [
        {"check": name, "checked": checked - states[name, UNCHECKED], "failed": states[name, FAIL]}
        for name in ("facts", "toxicity", "length")
    ]
    return {"checks": run.inputs["checks"], "marks": marks_rows, "warnings": warnings}


def _document(run: Run, report: Report) -> Document:
    summary = [
        f"{row['check'].capitalize()}: {row['failed']:,} of {count(row['checked'], 'text')} failed."
        if row["checked"]
        else f"{row['check'].capitalize()}: not checked."
        for row in report["marks"]
    ]
    summary.append("A checker can miss or misread a statement, so read each text all the same.")
    names = ("Claim", "Id", "Text", "Facts", "Toxicity", "Length")
    failed = [row for row in _rows(run) if row["failed"]]
    table = t.table("Texts that failed", failed, *(t.text(name, name.lower()) for name in names))
    sections = (Section("failed", "Failures", tables=(table,)),) if failed else ()
    return Document(tuple(summary), (), sections)


def _next_steps(run: Run) -> list[NextStep]:
    study = run.topic.studies.filter(pk=run.inputs["study"], status=Study.Status.DRAFT).first()
    address = f"{reverse('admin:review_queue')}?topic={run.topic.slug}"
    if study and study.drafted_texts.exists():
        address = reverse("admin:study_review", args=[study.pk])
    permissions = ["annotation.change_counternarrative"]
    return [NextStep("Review the texts", address, permissions=permissions)]


def _offers(run: Run) -> list[NextStep]:
    if (run.kind, run.status) != ("pilot", Run.Status.DONE) or not run.inputs.get("writer_sources"):
        return []
    address = launch_url(KIND, topic=run.topic.slug)
    return [NextStep("Check the texts", address, permissions=["agents.add_run"])]


JOB = Job(
    step,
    lambda run: (run.results.get("done", 0), len(run.inputs["texts"])),
    label="Text checks",
    roles=(CHECKER,),
    estimate=lambda run: Workload(
        [checking_demand(run, [row[1] for row in run.inputs["texts"]], 1)]
    ),
    report=_report,
    document=_document,
    exports={"texts": Export("Texts and marks", COLUMNS, _rows)},
    next_steps=_next_steps,
    offers=_offers,
    form=TextChecksForm,
    clone=lambda run: (
        check_values(run) | {name: run.inputs[name] for name in ("statuses", "study")}
    ),
)
