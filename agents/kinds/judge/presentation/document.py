"""A judge's report as a page. It opens with what the run was launched to find."""

from dataclasses import replace

from agents.kinds.judge.inputs import JUDGE_KIND, kpi_names
from agents.kinds.judge.presentation import agreement, best_replies, biases, leaderboard
from agents.kinds.judge.presentation import sentences as say
from agents.kinds.judge.presentation.measures import Names
from agents.kinds.judge.reporting.tables import Judged
from agents.models import Run
from agents.runs.jobs import Report
from analysis.document import Answer, Document, Section
from analysis.phrases import count
from analysis.rendering import tabulating as t
from analysis.rendering.figure_sources import figures_from, no_figure

A_MODELS = "These are a model's verdicts, not people's."
NO_PEOPLE = (
    "Nobody has judged these pairs, so nothing shows yet that the {} judges as people do. Once "
    "they have, this page compares the two, with no further calls."
)


def findings(run: Run, report: Report) -> tuple[str, ...]:
    with figures_from(no_figure):
        return _findings(run, report, _best(run, report) if run.kind == JUDGE_KIND else ())


def document(run: Run, report: Report) -> Document:
    names, is_done = _with_verdicts(run, report), run.status == Run.Status.DONE
    calibration = agreement.sections(run, report)
    if not (calibration if run.kind != JUDGE_KIND else names):
        return Document(findings(run, report) if is_done else (), (), ())
    sections = (*calibration, *_standings(run, report, names), *biases.sections(report, names))
    limits = (say.LIMITS if report["n_personas"] else say.SCOPE,) if calibration else ()
    if run.kind == JUDGE_KIND:
        answers, trust = _best(run, report), A_MODELS
        panel = f" as the panel {report['panel']}" * bool(report["n_personas"])
        pairs = count(report["n_pairs"] - report["pairs_unanswered"], "pair")
        scope = f"{run.model_name}{panel}, on {pairs} from {_study(run)}."
        if not calibration:
            scope += " Not yet checked against people."
    else:
        answers, trust = agreement.answers(run, report), say.SCOPE
        people = count(report["n_annotators"], say.annotator(report))
        scope = f"{count(report['n_personas'], 'persona')} against {people}."
    return Document(
        (*_findings(run, report, answers if run.kind == JUDGE_KIND else ()), *limits),
        (),
        sections,
        certainty=limits,
        answers=answers if is_done else (),
        trust=trust,
        scope=scope,
    )


def _study(run: Run) -> str:
    return f"the study {run.study}" if run.study else "a study since deleted"


def _with_verdicts(run: Run, report: Report) -> Names:
    judged = {row["kpi"] for row in report["biases"] if row["n_pairs"]}
    return {slug: name for slug, name in kpi_names(run).items() if slug in judged}


def _standings(run: Run, report: Report, names: Names) -> list[Section]:
    if report["model_leaderboard"]:
        return [leaderboard.section(report, names)]
    return [best_replies.section(Judged(run), report, names)]


def _best(run: Run, report: Report) -> tuple[Answer, ...]:
    """For each KPI: what the model found best, and how far to believe it."""
    judged, names, answers = Judged(run), _with_verdicts(run, report), []
    ranked = leaderboard.answers(report, names)
    for slug, name in names.items():
        if slug in ranked:
            found = ranked[slug]
        elif ranked:
            found = Answer(name, "No verdict on this KPI sets two conditions against each other.")
        else:
            found = best_replies.answer(judged, report, slug, name)
        said = found.certainty, _agreement(run, report, slug), biases.in_brief(report, slug)
        cautions = *biases.cautions(report, slug), *found.cautions
        answers.append(replace(found, certainty=" ".join(filter(None, said)), cautions=cautions))
    return tuple(answers)


def _agreement(run: Run, report: Report, kpi: str) -> str:
    [row] = t.where(report["verdicts"], kpi=kpi)
    if not row["n_pairs"]:
        return ""
    return (
        f"Pair by pair it agrees with {say.people_of(report)} {say.share(row['agreement'])} of the "
        f"time: {say.verdict_label(row, agreement.caveat(run, row))}."
    )


def _findings(run: Run, report: Report, best: tuple[Answer, ...]) -> tuple[str, ...]:
    is_judge, judge = run.kind == JUDGE_KIND, say.judge_of(report)
    if run.study is None and not is_judge:
        return ("The study has been deleted, so there are no people to compare the panel with.",)
    who = f"The model {run.model_name}"
    if report["n_personas"]:
        who = f"The panel {report['panel']} ({count(report['n_personas'], 'persona')})"
    all_judged = run.status == Run.Status.DONE and not report["pairs_unanswered"]
    opening = (
        f"{who} {'judged' if all_judged else 'was given'} {report['n_pairs']:,} "
        f"of {count(report['pairs_available'], 'pair')} from {_study(run)}, in both orders."
    )
    found = [f"{answer.title}: {answer.finding} {answer.certainty}" for answer in best]
    opening += f" {A_MODELS}" * is_judge
    if is_judge and not report["pairs_compared"]:
        return opening, *found, *[NO_PEOPLE.format(judge)] * bool(run.study)
    people = count(report["n_annotators"], say.annotator(report))
    opening += f" The {judge} is compared with the choices of {people}."
    return opening, *found, *agreement.findings(run, report)
