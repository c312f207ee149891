"""What opening a draft would freeze, and what a researcher should know first."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from django.db.models import Max

from analysis.conventions import FEWEST_UNITS, UNCHANGED_PROMPT
from analysis.phrases import count, some_of
from annotation.allocation.dealing import require_dealable
from annotation.allocation.drawing import draw
from annotation.allocation.material import approved_pairs, design_pairs, pilot_texts
from annotation.allocation.summary import correction_warnings
from annotation.allocation.systems.lineup import system_texts
from annotation.allocation.systems.summary import lineup_warnings
from annotation.background import marker_warnings
from annotation.errors import InputError
from annotation.judging.language_checks import Leftover, language_warnings, left_in_english
from annotation.judging.notices import writers_warning
from annotation.judging.prolific import policy_warnings
from annotation.marks import FAIL, Mark, marks_for
from annotation.models import Claim, CounterNarrative, Pair, Question, Scale, Study
from annotation.models.labels import name_of
from annotation.studies import life_cycle
from annotation.studies.allocating.marks import Finish, allocate_here
from annotation.studies.life_cycle.scale_rules import Uncorrected, arms_of
from annotation.studies.life_cycle.status import scales_as_opened
from annotation.studies.scales.drafting import texts_of
from annotation.studies.scales.warnings import design_warnings
from annotation.studies.version import digest

Failures = list[tuple[CounterNarrative, list[Mark]]]


@dataclass(frozen=True)
class Opening:
    study: Study
    # Why the study cannot open. Where there is one, the rest is empty.
    obstacle: str = ""
    # The claims that keep an experiment from opening.
    uncorrected: Sequence[Claim] = ()
    questions: Sequence[Question] = ()
    claims: Sequence[Claim] = ()
    # Those that annotators will see.
    texts: Sequence[CounterNarrative] = ()
    pairs: int = 0
    failed: Failures = field(default_factory=list)
    # Ready-made pairs that have a rejected text.
    dropped: int = 0
    # KPIs by name, each with its number of pairs that have a text expected to win.
    without_verdict: dict[str, int] = field(default_factory=dict)
    # The rest is of drawn pairs. `redrawn`: the draft's no longer hold, so opening draws others.
    redrawn: bool = False
    left_out: Sequence[CounterNarrative] = ()
    # Whether drawing again would bring in some of those left out.
    has_room: bool = False
    unreviewed: int = 0
    # Not in the study, and with texts that were approved after it was drafted.
    late_claims: Sequence[Claim] = ()
    # Of a comparison of systems: those that take part, and what to know of their texts.
    systems: Sequence[str] = ()
    lineup_warnings: Sequence[str] = ()
    # Of an experiment or a rating study.
    scales: Sequence[Scale] = ()
    # By the text's id.
    arms: dict[int, str] = field(default_factory=dict)
    rejected: int = 0

    @cached_property
    def in_english(self) -> list[Leftover]:
        return left_in_english(self.study, self.claims, self.texts)

    @cached_property
    def warnings(self) -> dict[str, str]:
        """By the name of the field that each is about."""
        if self.obstacle:
            return {}
        found = {}
        if self.failed:
            found["failed"] = failure_warning(self.failed)
        if left_out := self.left_out:
            found["left_out"] = (
                f"{count(len(left_out), 'approved text')} {'are' if left_out[1:] else 'is'} in no "
                f"pair, and will not be shown: {_named(left_out)}. "
            ) + (
                "The pairs were drawn earlier."
                if self.has_room
                else "The design has too few pairs to show every text."
            )
        if self.late_claims:
            found["late_claims"] = (
                "New texts have come since the draft, for claims that are not in this study: "
                f"{some_of([f'claim {claim.key}' for claim in self.late_claims])}."
            )
        if self.unreviewed:
            found["unreviewed"] = f"Left out for lack of review: {count(self.unreviewed, 'text')}."
        if self.redrawn:
            found["redrawn"] = (
                "The texts have changed since the draft was saved, so opening draws the pairs "
                "again from those that are approved."
            )
        if self.dropped:
            found["dropped"] = f"Left out for a rejected text: {count(self.dropped, 'pair')}."
        if self.rejected:
            found["rejected"] = f"Left out, since rejected: {count(self.rejected, 'text')}."
        if self.study.uses_scales:
            found |= design_warnings(self.study)
        if self.without_verdict:
            named = some_of([f"{name} has {n}" for name, n in self.without_verdict.items()])
            found["without_verdict"] = (
                f"A verdict takes at least {FEWEST_UNITS} pairs with a text expected to win, "
                f"however many people judge them: {named}. To get one, draft the study again "
                "with more texts, pairs or claims."
            )
        found |= {f"lineup_{n}": warning for n, warning in enumerate(self.lineup_warnings)}
        for warning in correction_warnings(self.claims):
            found["uncorrected"] = warning
        if unsaid := writers_warning(self.study, self.texts):
            found["writers"] = unsaid
        for warning in marker_warnings(self.study.background_questions):
            found["markers"] = warning
        found |= {f"policy_{n}": warning for n, warning in enumerate(policy_warnings(self.study))}
        return found | language_warnings(self.study, self.claims, self.in_english)

    @property
    def digest(self) -> str:
        """Changes with anything that the researcher is asked to confirm."""
        return digest(
            [getattr(self.study, name) for name in life_cycle.DESIGN + life_cycle.SETTINGS],
            (self.study.shown_language, self.study.phrases, self.study.shown_check),
            [(asked.kpi.slug, asked.kpi.name, asked.wording) for asked in self.questions],
            [(claim.pk, claim.key, claim.text) for claim in self.claims],
            [(text.pk, text.key, text.text) for text in self.texts],
            self.systems,
            [text.pk for text in self.left_out],
            [(text.pk, marks) for text, marks in self.failed],
            self.study.pairs.aggregate(Max("pk")),
            self.pairs,
            self.warnings,
            *scales_as_opened(self.study),
        )


def opening_of(draft: Study) -> Opening:
    """It writes nothing."""
    try:
        life_cycle.require_ready(draft)
        if draft.uses_scales:
            return _on_scales(draft)
        return _of_drawn_pairs(draft) if draft.draws_pairs else _of_ready_pairs(draft)
    except Uncorrected as error:
        return Opening(draft, obstacle=str(error), uncorrected=error.claims)
    except InputError as error:
        return Opening(draft, obstacle=str(error))


def open_as_seen(study: Study, seen: str, finish: Finish = allocate_here) -> bool:
    """Open it if it is still as seen: a draft with that digest or, with none, opened before."""

    def is_as_seen(now: Study) -> bool:
        return seen == (opening_of(now).digest if now.status == Study.Status.DRAFT else "")

    return life_cycle.open_if(study, is_as_seen, finish)


def open_and_warn(study: Study, finish: Finish = allocate_here) -> list[str]:
    """For scripts, which cannot be asked first. Returns what a person would have been told."""
    is_draft = study.status == Study.Status.DRAFT
    warnings = list(opening_of(study).warnings.values()) if is_draft else []
    life_cycle.open_study(study, finish)
    return warnings


def failures(texts: Sequence[CounterNarrative]) -> Failures:
    """The word limit binds generators, so a researcher's own long text has failed nothing."""
    found, marks = [], marks_for(texts)
    for text in texts:
        own = marks[text.pk]
        supplied = text.origin == CounterNarrative.Origin.SUPPLIED
        binding = (own.facts, own.toxicity) if supplied else own
        if failed := [mark for mark in binding if mark.state == FAIL or mark.stuck]:
            found.append((text, failed))
    return found


def failure_warning(failed: Failures) -> str:
    named = [f"{name_of(text)} ({', '.join(map(str, marks))})" for text, marks in failed]
    return f"{count(len(failed), 'text')} failed a check: {some_of(named)}."


def warnings_of_further_pairs(claims: Iterable[Claim]) -> list[str]:
    """Further pairs are drawn from every approved text of their claims."""
    failed = failures(list(pilot_texts().filter(claim__in=claims).select_related("claim")))
    return [f"{failure_warning(failed)} New pairs may show such texts."] if failed else []


def _of_drawn_pairs(draft: Study) -> Opening:
    claims = list(draft.claims.all())
    if redrawn := life_cycle.needs_drawing(draft):
        pairs = [one.pair for share in draw(draft, claims) for one in share]
        made = {(pair.claim_id, pair.first_id, pair.second_id) for pair in pairs}
    else:
        made = set(design_pairs(draft).values_list("claim", "first", "second"))
    paired = {text for _, *both in made for text in both}
    of_systems = draft.kind == Study.Kind.SYSTEMS
    usable = system_texts(draft.conditions) if of_systems else pilot_texts()
    offered = usable.filter(claim__in=claims).select_related("claim").order_by("claim", "pk")
    texts = [text for text in offered if text.pk in paired]
    left_out = [text for text in offered if text.pk not in paired]
    spare = Counter(claim for claim, *both in made for _ in both)
    spare.subtract(text.claim_id for text in texts)
    waiting = CounterNarrative.objects.awaiting_review().filter(drafted_for=None)
    late = usable.filter(reviewed_at__gt=draft.created_at).exclude(claim__in=claims)
    return Opening(
        draft,
        questions=draft.asked_questions(),
        claims=claims,
        texts=texts,
        pairs=len(made),
        failed=failures(texts),
        redrawn=redrawn,
        left_out=left_out,
        has_room=not redrawn and any(spare[text.claim_id] for text in left_out),
        unreviewed=waiting.filter(claim__in=claims).count(),
        late_claims=list(draft.topic.claims.filter(pk__in=late.values("claim"))),
        systems=sorted({text.condition for text in texts}) if of_systems else (),
        lineup_warnings=lineup_warnings(draft),
    )


def _of_ready_pairs(draft: Study) -> Opening:
    require_dealable(draft, approved_pairs(draft))
    made = list(approved_pairs(draft).values_list("first", "second"))
    paired = {text for both in made for text in both}
    every = life_cycle.paired_texts(draft).select_related("claim").order_by("claim", "pk")
    texts = [text for text in every if text.pk in paired]
    return Opening(
        draft,
        questions=draft.asked_questions(),
        claims=list(dict.fromkeys(text.claim for text in texts)),
        texts=texts,
        pairs=len(made),
        failed=failures(texts),
        dropped=design_pairs(draft).count() - len(made),
        without_verdict=_without_verdict(draft),
    )


def _on_scales(draft: Study) -> Opening:
    texts = sorted(texts_of(draft), key=lambda text: text.claim_id)
    claims = list(dict.fromkeys(text.claim for text in texts))
    waiting = CounterNarrative.objects.awaiting_review().filter(drafted_for=None)
    return Opening(
        draft,
        claims=claims,
        texts=texts,
        failed=failures(texts),
        unreviewed=waiting.filter(claim__in=claims).count(),
        scales=draft.asked_scales(),
        arms={text.pk: name for name, own in arms_of(draft).items() for text in own},
        rejected=draft.stimuli.count() - len(texts),
    )


def _without_verdict(draft: Study) -> dict[str, int]:
    scored = approved_pairs(draft).exclude(gold=None).exclude(pair_type=Pair.Type.LOW)
    scored = scored.exclude(pair_type=Pair.Type.HIGH, note=UNCHANGED_PROMPT)
    asking: Counter[tuple[str, int | None]] = Counter(scored.values_list("pair_type", "kpi"))
    # Each type of pair gets its own verdict, and a pair without a KPI asks them all.
    pairs = {
        one.kpi.name: max(asking[kind, one.kpi_id] + asking[kind, None] for kind in Pair.Type)
        for one in draft.asked_questions()
    }
    return {name: n for name, n in pairs.items() if 0 < n < FEWEST_UNITS}


def _named(texts: Sequence[CounterNarrative]) -> str:
    return some_of([name_of(text) for text in texts])
