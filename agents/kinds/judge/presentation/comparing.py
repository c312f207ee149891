"""Two calibrations side by side, paired on the pairs that both judged."""

from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.http.response import HttpResponseBase

from agents.kinds.judge.inputs import KINDS, JudgeInputs, kpi_names
from agents.kinds.judge.presentation import sentences as say
from agents.kinds.judge.presentation.agreement import caveat
from agents.kinds.judge.report import report
from agents.kinds.judge.reporting.tables import Judged
from agents.kinds.judge.reporting.validity import is_simulated
from agents.models import Run
from agents.runs.jobs import Report
from agents.runs.reports.report import rehearsal_warning
from analysis.document import Caution, Document, Figure, Section, Table
from analysis.evaluation.calibration.terms import COMPARISON_COLUMNS, FEWEST_PAIRS
from analysis.phrases import MISSING, count
from analysis.rendering import tabulating as t
from annotation.admin.downloads import table_download
from annotation.admin.pages import show

STATISTICS = {
    "agreement": "Agreement with people",
    "panel_left": "Chose the first",
    "steady": "Gave the same answer in both orders",
    "panel_longer": "Preferred the longer",
}


def rivals(run: Run) -> QuerySet[Run]:
    """Only those of its own study were measured against the same people."""
    if run.kind not in KINDS or run.status != Run.Status.DONE or run.study is None:
        return Run.objects.none()
    return run.study.runs.filter(kind__in=KINDS, status=Run.Status.DONE).exclude(pk=run.pk)


def compare(one: Run, other: Run) -> list[t.Row]:
    from analysis.evaluation.calibration.measures import comparison
    from analysis.results import as_json

    found = comparison(Judged(one).pairs, Judged(other).pairs, list(kpi_names(one)))
    return as_json(found)["comparison"]


def side_by_side(request: HttpRequest, run: Run) -> HttpResponseBase:
    others = list(rivals(run))
    wanted = request.GET.get("with")
    other = next((each for each in others if wanted in (None, str(each.pk))), None)
    if run.kind not in KINDS or (wanted and other is None):
        raise Http404
    if other and "csv" in request.GET:
        labels = {"one_run": run.pk, "other_run": other.pk, "simulated": int(is_simulated(run))}
        labels["rehearsal"] = int(run.is_rehearsal or other.is_rehearsal)
        rows = ({**row, **labels} for row in compare(run, other))
        return table_download(
            request, f"runs-{run.pk}-{other.pk}", [*COMPARISON_COLUMNS, *labels], rows
        )
    return show(
        request,
        "admin/pages/calibrations.html",
        "Two calibrations side by side",
        run,
        run=run,
        name=_described(run),
        other=other,
        download_query=other and f"with={other.pk}&csv",
        others=[(each, _described(each)) for each in others],
        document=other and _document(run, other),
    )


def _described(run: Run) -> str:
    return f"{run}: {JudgeInputs.of(run).panel or 'the rubric'} with {run.model_name}"


def _document(one: Run, other: Run) -> Document:
    from analysis.rendering.figures import Estimate, dot_plot

    names, runs = kpi_names(one), {"one": one, "other": other}
    rows, reports = compare(one, other), {run: report(run) for run in runs.values()}
    agreement = t.where(rows, statistic="agreement")
    panels = {
        names[row["kpi"]]: [
            Estimate(
                str(run),
                *(t.or_nan(row[key]) for key in (side, "chance", f"{side}_low", f"{side}_high")),
            )
            for side, run in runs.items()
        ]
        for row in agreement
    }
    plot = dot_plot(panels, measure="Agreement with people", rows="Run", limits=(0, 1))
    figure = Figure(plot, "Each run's agreement with people, on the pairs that both judged.")
    method = (
        "Differences are taken pair by pair, in percentage points, so they are surer than the "
        "overlap of two intervals suggests. Runs with one seed share as many pairs as they can."
    )
    tables = _verdicts(reports, names), _differences(rows, names, one, other)
    found = (_finding(names[row["kpi"]], row, one, other) for row in agreement)
    return Document(
        tuple(map(say.of_simulated, found) if is_simulated(one) else found),
        _warnings(reports),
        (Section("comparison", "On the same pairs", (method,), (figure,), tables),),
    )


def _finding(name: str, row: t.Row, one: Run, other: Run) -> str:
    if not row["n_pairs"]:
        return f"{name}: the two runs share no pair. Calibrate again with the same seed."
    leader = {1: one, -1: other}.get(say.side_of(row, neutral=0))
    if row["n_pairs"] < FEWEST_PAIRS:
        outcome = "the runs share too few pairs to say which is closer to people"
    elif leader:
        outcome = f"{str(leader).lower()} agrees with people more"
    else:
        outcome = "these pairs do not show which is closer to people"
    return (
        f"{name}: {outcome}. On {count(row['n_pairs'], 'pair')}, {str(one).lower()} agreed "
        f"{say.share(row['one'])} of the time and {str(other).lower()} agreed "
        f"{say.share(row['other'])}, where chance is {row['chance']:.0%}. The difference is "
        f"{say.points(row['difference'])} points (95% interval {_span(row)})."
    )


def _warnings(reports: dict[Run, Report]) -> tuple[str, ...]:
    """One that holds for both runs is given once."""
    own = {
        run: [*[Caution(rehearsal_warning(run))] * run.is_rehearsal, *found["warnings"]]
        for run, found in reports.items()
    }
    named = (
        warning
        if all(warning in each for each in own.values())
        else type(warning)(f"Run {run.pk}: {warning}")
        for run, warnings in own.items()
        for warning in warnings
    )
    return tuple(dict.fromkeys(named))


def _verdicts(reports: dict[Run, Report], names: dict[str, str]) -> Table:
    def column(run: Run) -> t.Field:
        labels = {
            row["kpi"]: say.verdict_label(row, caveat(run, row)).capitalize()
            for row in reports[run]["verdicts"]
        }
        return str(run), lambda row: labels.get(row["kpi"], MISSING), False

    rows = [{"kpi": slug} for slug in names]
    title = "Verdicts, each on all its run's pairs"
    return t.table(title, rows, t.text("KPI", "kpi", names), *map(column, reports))


def _differences(rows: list[t.Row], names: dict[str, str], one: Run, other: Run) -> Table:
    return t.table(
        "Agreement and biases",
        rows,
        t.text("KPI", "kpi", names),
        t.text("Statistic", "statistic", STATISTICS),
        t.whole("Pairs", "n_pairs"),
        t.share(str(one), "one"),
        t.share(str(other), "other"),
        t.share("Chance", "chance"),
        ("Difference", lambda row: say.points(row["difference"]), True),
        ("95% interval", _span, True),
    )


def _span(row: t.Row) -> str:
    return (
        MISSING if row["low"] is None else f"{say.points(row['low'])} to {say.points(row['high'])}"
    )
