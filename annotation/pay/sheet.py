"""A study's pay as a whole, and the lists that Prolific takes."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from statistics import median

from annotation.allocation.locks import require_allocated
from annotation.errors import InputError
from annotation.models import Bonus, Study
from annotation.pay.amounts import NOTHING, per_hour
from annotation.pay.rows import Outcome, PayRow
from annotation.pay.timing import times_of
from annotation.studies.monitoring import progress_among

ID_LISTS = ["approve", "review"]
BONUS_LISTS = Bonus.Kind.values
LISTS = [*ID_LISTS, *BONUS_LISTS]


@dataclass(frozen=True)
class PaySheet:
    study: Study
    # One for each person who agreed to take part.
    rows: list[PayRow]
    top_up_rate: Decimal | None
    # The id of the newest bonus that it knows of, or 0.
    last_bonus: int

    @property
    def outcomes(self) -> dict[Outcome, int]:
        people = Counter(row.outcome for row in self.rows)
        return {outcome: people[outcome] for outcome in Outcome}

    @property
    def median_seconds(self) -> float | None:
        """Of working time, among those to approve. Skipping it all would flatter the rate."""
        return _median(row.working_seconds for row in self.rows if row.to_approve)

    @property
    def median_total_seconds(self) -> float | None:
        return _median(row.total_seconds for row in self.rows if row.to_approve)

    @property
    def hourly_rate(self) -> Decimal | None:
        return per_hour(self.study.reward, self.median_seconds)

    @property
    def hourly_rate_with_breaks(self) -> Decimal | None:
        return per_hour(self.study.reward, self.median_total_seconds)

    def due(self, name: str) -> list[tuple[PayRow, Decimal]]:
        """Who is owed what under one of `LISTS`, with or without a Prolific id."""
        if name in BONUS_LISTS:
            return [(row, amount) for row in self.rows if (amount := getattr(row, name))]
        return [(row, row.pay or NOTHING) for row in self.rows if getattr(row, f"to_{name}")]

    def listed(self, name: str) -> list[tuple[PayRow, Decimal]]:
        return [(row, amount) for row, amount in self.due(name) if row.participant.prolific_id]

    def lines(self, name: str) -> list[str]:
        """To paste into Prolific."""
        form = "{},{}" if name in BONUS_LISTS else "{}"
        return [form.format(row.participant.prolific_id, due) for row, due in self.listed(name)]

    def obstacle(self, name: str) -> str:
        """Why that list cannot be made. An empty one would say that nobody is owed anything."""
        study = self.study
        if study.enrolment != Study.Enrolment.PROLIFIC:
            return f"The study “{study.name}” does not use Prolific, so it has no lists."
        if name in BONUS_LISTS and study.reward is None:
            return f"Bonuses need the reward of “{study.name}”. Give it under Settings."
        if name == Bonus.Kind.TOP_UP and self.top_up_rate is None:
            return "A top-up needs the hourly rate that it is to reach."
        return ""

    def require_list(self, name: str) -> None:
        if obstacle := self.obstacle(name):
            raise InputError(obstacle)


def pay_sheet(study: Study, hourly_rate: Decimal | None = None) -> PaySheet:
    """With `hourly_rate`, each row has the top-up that would bring its pay to that rate."""
    require_allocated(study)
    everyone = progress_among(study, study.participants.all())
    full_share = max((progress.given or 0 for progress in everyone), default=0)
    agreed = [progress for progress in everyone if progress.participant.consented_at]
    times = times_of(study, (progress.participant for progress in agreed))
    paid: defaultdict[int, dict[str, Decimal]] = defaultdict(dict)
    marked = Bonus.objects.filter(participant__study=study)
    bonuses = list(marked.values_list("pk", "participant", "kind", "amount"))
    # Added here, since SQLite would add them as floats.
    for _, pk, kind, amount in bonuses:
        paid[pk][kind] = paid[pk].get(kind, NOTHING) + amount
    rows = [
        PayRow(progress, times.get(pk := progress.participant.pk), paid[pk], full_share)
        for progress in agreed
    ]
    sheet = PaySheet(study, rows, hourly_rate, max((row[0] for row in bonuses), default=0))
    if hourly_rate:
        usual = sheet.median_seconds
        for row in rows:
            row.top_up_to(hourly_rate, usual)
    return sheet


def _median(seconds: Iterable[int | None]) -> float | None:
    known = [each for each in seconds if each is not None]
    return median(known) if known else None
