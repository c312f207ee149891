"""Turn a researcher's choices into a check of texts, with a copy of their wording."""

from collections.abc import Sequence

from django.db.models import QuerySet

from agents.checks.gates import Checks, checking_demand
from agents.kinds.checks.inputs import TextChecksInputs, TextToCheck
from agents.material.briefs import claim_wording
from agents.models import Run
from agents.runs.launch import Setup, launch
from agents.runs.workload import Workload
from annotation.allocation.locks import require_allocated
from annotation.allocation.material import replies
from annotation.errors import InputError
from annotation.models import CounterNarrative, Study, Topic
from annotation.studies.life_cycle import paired_texts
from annotation.studies.review import reviewable_texts

KIND = "checks"
MOST_TEXTS = 100_000
Status = CounterNarrative.Status


def chosen_texts(
    topic: Topic, statuses: Sequence[str], study: Study | None, in_queue: bool = False
) -> QuerySet[CounterNarrative]:
    texts = replies().filter(claim__topic=topic, status__in=statuses).worded()
    if in_queue:
        return texts.filter(drafted_for=study) if study else texts.filter(pk__in=reviewable_texts())
    return texts.filter(pk__in=paired_texts(study).values("pk")) if study else texts


def launch_checks(
    topic: Topic,
    setup: Setup,
    checks: Checks,
    statuses: Sequence[str] = (Status.PENDING,),
    study: Study | None = None,
    in_queue: bool = False,
) -> Run:
    if study and study.uses_scales:
        raise InputError(
            f"“{study.name}” is {study.kind_in_words}, and only a study of pairs can be named "
            "here. Name no study, and its texts are checked among the topic's."
        )
    if study:
        require_allocated(study)
    chosen = chosen_texts(topic, statuses, study, in_queue)
    if (number := chosen.count()) > MOST_TEXTS:
        raise InputError(
            f"A run checks at most {MOST_TEXTS:,} texts, and these are {number:,}. Choose those of "
            "one study or one status."
        )
    texts = list(chosen.select_related("claim"))
    if not texts:
        place = f"The review queue of {study or topic}" if in_queue else study or topic
        way_on = " To check other texts, untick “Only those in the review queue”." * in_queue
        raise InputError(f"{place} has no text that is {' or '.join(statuses)}.{way_on}")
    checks, sources = checks.to_keep(), checks.sources_of(text.claim_id for text in texts)
    able = [text for text in texts if checks.toxicity_model or text.claim_id in sources]
    if not able:
        raise InputError(
            "There is nothing to check these texts against. Give their claims sources and check "
            "facts, or name a toxicity model."
        )
    inputs = TextChecksInputs(
        checks=checks,
        sources=sources,
        claims={text.claim_id: claim_wording(text.claim) for text in able},
        texts=[TextToCheck(text.pk, text.claim_id, text.text) for text in able],
        skipped=len(texts) - len(able),
        max_words=topic.max_words,
        statuses=list(statuses),
        study=study.pk if study else None,
        in_queue=in_queue,
    )
    return launch(KIND, topic, setup, inputs)


def estimate(run: Run) -> Workload:
    return Workload(
        [checking_demand(run, [text.claim_id for text in TextChecksInputs.of(run).texts], 1)]
    )
