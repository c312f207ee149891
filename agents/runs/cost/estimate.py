"""A run's calls, tokens, cost and time, before it starts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from agents.models import Call, ModelProfile, Run
from agents.roles.lengths.context import prompt_room
from agents.runs.jobs import JOBS
from agents.runs.snapshot.role_models import RunModel, models_by_role
from agents.runs.workload import Demand

# For a model that has not yet answered in a role.
ASSUMED_SECONDS = 5.0
RECENT_CALLS = 200
# Tokenizers differ widely outside English.
HEADROOM = 2


@dataclass(frozen=True)
class Line:
    """One role's totals."""

    role: str
    model: str
    calls: int
    input_tokens: int
    output_tokens: int
    dollars: float | None
    seconds_a_call: float
    # Whether the speed and the length of a reply come from this model's earlier calls.
    measured: bool
    # The model's limit on a reply's tokens, where a reply of the length asked for may not fit.
    cut_at: int | None = None
    # In tokens, alone and with its reply.
    longest_prompt: int = 0
    longest_call: int = 0

    @property
    def role_name(self) -> str:
        return self.role.replace("_", " ").capitalize()


@dataclass(frozen=True)
class Estimate:
    lines: Sequence[Line]
    seconds: float

    @property
    def calls(self) -> int:
        return sum(line.calls for line in self.lines)

    @property
    def input_tokens(self) -> int:
        return sum(line.input_tokens for line in self.lines)

    @property
    def output_tokens(self) -> int:
        return sum(line.output_tokens for line in self.lines)

    @property
    def dollars(self) -> float | None:
        """None unless every role's model has prices."""
        known = [line.dollars for line in self.lines if line.dollars is not None]
        return sum(known) if len(known) == len(self.lines) else None


def estimate(run: Run) -> Estimate:
    workload, models = JOBS[run.kind].estimate(run), models_by_role(run)
    lines = [
        _line(role, model, demands)
        for role, model in models.items()
        if (demands := [each for each in workload.demands if each.role == role and each.calls])
    ]
    if not lines:
        return Estimate([], 0)
    chain = workload.longest_chain * fmean(line.seconds_a_call for line in lines)
    profiles = {models[line.role].profile for line in lines}
    shares = (
        _seconds(profile, [line for line in lines if models[line.role].profile == profile])
        for profile in profiles
    )
    return Estimate(lines, max(chain, *shares))


def _line(role: str, model: RunModel, demands: list[Demand]) -> Line:
    if context := model.settings.context_tokens:
        demands = [each.within(prompt_room(context)) for each in demands]
    total: Counter[str] = Counter()
    for demand in demands:
        total["calls"] += demand.calls
        total["input"] += demand.calls * demand.input_tokens
        total["output"] += demand.calls * demand.output_tokens
    seconds = 0.0 if model.profile.is_rehearsal else ASSUMED_SECONDS
    if recent := _recent_calls(role, model):
        seconds = fmean(took for took, _ in recent)
        # A model that thinks first writes far more than its answer.
        total["output"] = round(total["calls"] * fmean(n for _, n in recent)) or total["output"]
    dollars = model.prices.uncached(total["input"], total["output"]) if model.prices else None
    counts = total["calls"], total["input"], total["output"]
    limit = model.settings.max_tokens
    is_tight = HEADROOM * max(each.output_tokens for each in demands) > limit
    cut_at = limit if is_tight and not model.profile.is_rehearsal else None
    return Line(
        role,
        model.profile.name,
        *counts,
        dollars,
        seconds,
        measured=bool(recent),
        cut_at=cut_at,
        longest_prompt=max(each.longest_prompt for each in demands),
        longest_call=max(each.longest_prompt + each.output_tokens for each in demands),
    )


def _recent_calls(role: str, model: RunModel) -> list[tuple[float, int]]:
    same = {
        "model_settings__provider": model.settings.provider,
        "model_settings__model_id": model.settings.model_id,
        "profile": model.profile,
    }
    runs = Run.objects.filter(**same, model_changes=[]).exclude(role_models__role=role)
    ids = list(runs.values_list("pk", flat=True))
    ids += Run.objects.filter(
        model_changes=[],
        role_models__role=role,
        **{f"role_models__{name}": value for name, value in same.items()},
    ).values_list("pk", flat=True)
    calls = Call.objects.filter(run__in=ids, role=role).order_by("-pk")
    return list(calls.values_list("seconds", "output_tokens")[:RECENT_CALLS])


def _seconds(profile: ModelProfile, lines: list[Line]) -> float:
    """How long one profile's calls take under the tightest of its limits."""
    times = [sum(line.calls * line.seconds_a_call for line in lines) / profile.concurrency]
    if profile.requests_per_minute:
        times.append(60 * sum(line.calls for line in lines) / profile.requests_per_minute)
    if profile.tokens_per_minute:
        times.append(60 * sum(line.input_tokens for line in lines) / profile.tokens_per_minute)
    return max(times)
