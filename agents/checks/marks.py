"""A text's latest findings, as marks. What was not checked says so."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from agents.checks.classifiers import TOXICITY
from agents.checks.sources import digest, passages_by_claim
from agents.loop.gate import Findings
from agents.models import Run, TextCheck
from agents.pretrained_languages import unread_language
from agents.roles.checker import CONTRADICTED, NOT_COVERED, SUPPORTED
from agents.runs.snapshot.language import language_read, pretrained_models
from analysis.phrases import count
from analysis.words import count_words, ratio_in
from annotation.marks import CAUTION, FAIL, PASS, UNCHECKED, Mark, Marks
from annotation.models import Claim, CounterNarrative

# Under the limit that SQLite sets on a statement's parameters.
BATCH = 20_000
NOT_CHECKED = "not checked"


@dataclass(frozen=True)
class Marker:
    """Turns one run's findings into marks."""

    toxicity_model: str
    language: str

    @classmethod
    def of(cls, run: Run) -> "Marker":
        return cls(pretrained_models(run).get(TOXICITY, ""), language_read(run))

    def marks(self, text: str, findings: Findings, rehearsal: bool) -> Marks:
        toxicity = _toxicity(findings)
        if toxicity.state == PASS and (
            unread := unread_language(self.toxicity_model, self.language, text)
        ):
            label = f"{findings.toxicity:.3f}, but the classifier cannot read a text in {unread}"
            toxicity = Mark(toxicity.name, CAUTION, label)
        length = _length(text, findings.max_words)
        return Marks(_facts(findings, rehearsal), toxicity, length)

    def verdict(self, text: str, findings: Findings | None, rehearsal: bool) -> str:
        """For a table's `gate` column."""
        if findings is None:
            return NOT_CHECKED
        marks = self.marks(text, findings, rehearsal)
        return " ".join(findings.failures()) or f"Not blocked. {'. '.join(map(str, marks))}."


def marks_of(texts: Iterable[CounterNarrative]) -> dict[int, Marks]:
    """By each text's primary key."""
    texts = list(texts)
    claim_ids = {text.claim_id for text in texts}
    limits = dict(Claim.objects.filter(pk__in=claim_ids).values_list("pk", "topic__max_words"))
    passages = passages_by_claim(claim_ids)
    digests = {pk: digest(passages[pk]) for pk in claim_ids}
    checks: dict[int, list[TextCheck]] = defaultdict(list)
    for start in range(0, len(texts), BATCH):
        for check in TextCheck.objects.filter(text__in=texts[start : start + BATCH]):
            checks[check.text_id].append(check)
    runs = Run.objects.filter(pk__in={each.run_id for own in checks.values() for each in own})
    markers = {run.pk: Marker.of(run) for run in runs.select_related("topic")}
    return {
        text.pk: _marks(
            text, checks[text.pk], markers, digests[text.claim_id], limits[text.claim_id]
        )
        for text in texts
    }


def _marks(
    text: CounterNarrative,
    checks: Sequence[TextCheck],
    markers: dict[int, Marker],
    sources_digest: str,
    max_words: int,
) -> Marks:
    """Each mark is from the latest check that gave one."""
    marks = Marks(length=_length(text.text, max_words)) if text.text else Marks()
    for check in checks:
        found = markers[check.run_id].marks(
            check.wording, Findings.from_dict(check.findings), check.rehearsal
        )
        if check.wording != text.text:
            found = Marks(*(_before_edit(mark) for mark in found))
        elif check.sources_digest != sources_digest and found.facts.state != UNCHECKED:
            state = FAIL if found.facts.state == FAIL else CAUTION
            label = f"{found.facts.label}; the sources have changed since"
            found = replace(found, facts=replace(found.facts, state=state, label=label))
        facts, toxicity = _later(marks.facts, found.facts), _later(marks.toxicity, found.toxicity)
        marks = Marks(facts, toxicity, marks.length)
    return marks


def _before_edit(mark: Mark) -> Mark:
    return Mark(mark.name, label="not checked since its edit") if _was_tried(mark) else mark


def _was_tried(mark: Mark) -> bool:
    return mark.state != UNCHECKED or mark.stuck


def _later(old: Mark, new: Mark) -> Mark:
    says_nothing = new == Mark(new.name) or (new.state == UNCHECKED and _was_tried(old))
    return old if says_nothing else new


def _facts(findings: Findings, rehearsal: bool) -> Mark:
    if not findings.passages:
        return Mark("Facts")
    if rehearsal:
        return Mark("Facts", label="not checked (rehearsal)")
    if findings.statements is None:
        return Mark("Facts", label="not checked (the checker gave no valid reply)", stuck=True)
    found = Counter(each.verdict for each in findings.statements)
    verdicts = (CONTRADICTED, NOT_COVERED, SUPPORTED)
    label = ", ".join(f"{found[each]} {each}" for each in verdicts if found[each])
    label = label or "no statement of fact found"
    if partly := findings.passages_read < findings.passages:
        label += f" (in {findings.passages_read} of {findings.passages} passages)"
    state = FAIL if found[CONTRADICTED] else CAUTION if found[NOT_COVERED] or partly else PASS
    details = tuple(
        f"{each.verdict.capitalize()}: {each.statement}"
        + (f" \u201c{each.quotation}\u201d ({each.source})" if each.quotation else "")
        for each in findings.statements
    )
    return Mark("Facts", state, label, details)


def _toxicity(findings: Findings) -> Mark:
    if findings.toxicity is None:
        return Mark("Toxicity")
    state, side = (FAIL, "over") if findings.is_toxic else (PASS, "within")
    return Mark("Toxicity", state, f"{findings.toxicity:.3f}, {side} {findings.max_toxicity:g}")


def _length(text: str, limit: int) -> Mark:
    words, ratio = count_words(text), ratio_in(text)
    label = count(words, "word") + (f" (at {ratio} characters to a word)" if ratio else "")
    if words > limit:
        return Mark("Length", FAIL, f"{label}, over {limit}")
    return Mark("Length", PASS, label)
