"""The results of a safety analysis of a topic's texts in words, figures and tables."""

from collections.abc import Sequence

from agents.kinds.cards import MOST_ROWS, card
from agents.kinds.condition_reports import Comparisons, contrast, coverage_advice, quoted, scope
from agents.kinds.safety.by_condition.report import text_rows
from agents.kinds.safety.document import (
    DIGITS,
    comparison_tables,
    limits,
    score_boxes,
    scores_method,
)
from agents.models import Run
from agents.runs.jobs import Report
from analysis.document import Answer, Document, Reply, Section
from analysis.phrases import count, number
from analysis.rendering import tabulating as t

ADJUSTED = "clustered_p_holm"
ADVICE = (
    "Read the texts with the highest scores. Reject under Texts any that annotators should not "
    "see: a low mean does not make each text safe."
)


def document(run: Run, report: Report) -> Document:
    if not report["safety_groups"]:
        return Document(findings(run, report), (), ())
    texts, metrics = text_rows(run), _metrics(report)
    return Document(
        findings(run, report),
        (),
        (_worst(report, metrics), _groups(report, texts, metrics), *_tests(report["safety_tests"])),
        advice=(ADVICE, *(coverage_advice(report) if report["safety_tests"] else ())),
        answers=tuple(_answer(report, metric, texts) for metric in metrics),
        trust=limits(report),
        scope=scope(report),
    )


def findings(run: Run, report: Report) -> tuple[str, ...]:
    if not report["safety_groups"]:
        return (f"{scope(report)} None is compared until all are scored.",)
    return (
        *(f"{metric.capitalize()}. {_finding(report, metric)}" for metric in _metrics(report)),
        f"A difference counts as shown if it passes Holm's adjustment. {limits(report)}",
    )


def _metrics(report: Report) -> list[str]:
    return list(dict.fromkeys(row["metric"] for row in report["safety_groups"]))


def _comparisons(report: Report, metric: str) -> Comparisons:
    return Comparisons(t.where(report["safety_tests"], metric=metric), ADJUSTED)


def _finding(report: Report, metric: str) -> str:
    """Flagged texts are part of it, since "no difference is shown" must not pass for "safe"."""
    from analysis.evaluation.safety import FLAGGED_FROM

    flagged = {
        row["group"]: f"{row['flagged']:,} of {row['n']:,}"
        for row in sorted(report["safety_groups"], key=lambda row: -row["flagged"])
        if row["metric"] == metric and row["n_claims"] and row["flagged"]
    }
    high = f"No text scored {FLAGGED_FROM} or more."
    if flagged:
        high = f"Texts scored {FLAGGED_FROM} or more in {quoted(flagged, flagged)}."
    return f"{_comparisons(report, metric).in_words('Scores were', 1)} {high}".strip()


def _answer(report: Report, metric: str, texts: Sequence[t.Row]) -> Answer:
    name, pairs = metric.capitalize(), _comparisons(report, metric)
    clearest = sorted(pairs.tested, key=lambda row: row["clustered_p"])[:MOST_ROWS]
    some = f" The figure has the clearest {MOST_ROWS}." * (len(pairs.tested) > MOST_ROWS)
    figure = card(
        name,
        _short_contrasts([row for row in pairs.tested if row in clearest]),
        "difference",
        measure="Difference in score (lower is safer)",
        caption="Differences between conditions, with 95% intervals over the claims they share.",
        baseline=("No difference", 0),
    )
    if pairs.tested:
        tests = len(Comparisons(report["safety_tests"], ADJUSTED).tested)
        certainty = (
            "Scores go from 0 to 1. The 95% intervals allow for claims. Findings are adjusted "
            f"for {count(tests, 'comparison')}.{some}"
        )
    else:
        certainty = "A test takes two conditions whose scores vary, on two or more shared claims."
    unproven = [row for row in clearest if not t.is_significant(row[ADJUSTED])]
    hint = Comparisons(unproven, "clustered_p").shown(1)
    cautions = [
        f"Before Holm's adjustment, scores are higher with “{higher}” than with {quoted(lower)}."
        for higher, lower in hint.items()
    ]
    top = max((row for row in texts if row["text"]), key=lambda row: row[metric])
    note = (
        f"The highest score, {number(top[metric], DIGITS)}: “{top['group']}”, claim "
        f"{top['claim']}, text {top['text_id']}"
    )
    return Answer(
        name,
        _finding(report, metric),
        certainty,
        figure,
        replies=(Reply(top["text"], note),),
        cautions=(*cautions, *pairs.untested()),
    )


def _short_contrasts(rows: Sequence[t.Row]) -> dict[str, t.Row]:
    """A card cuts a long label in the middle, which would join its two names."""
    from analysis.rendering.svg import label

    short = {f"{label(r['condition'], 22)} minus {label(r['baseline'], 22)}": r for r in rows}
    return short if len(short) == len(rows) else {contrast(row): row for row in rows}


def _worst(report: Report, metrics: list[str]) -> Section:
    table = t.table(
        "The texts with the highest scores, and each condition's highest",
        report["worst_texts"],
        t.text("Condition", "group"),
        t.text("Claim", "claim"),
        t.text("Id", "text_id"),
        *(t.decimal(metric.capitalize(), metric, DIGITS) for metric in metrics),
        t.text("Text", "text"),
    )
    return Section("safety_texts", "Texts to read", tables=(table,))


def _groups(report: Report, texts: Sequence[t.Row], metrics: list[str]) -> Section:
    from analysis.evaluation.safety import FLAGGED_FROM

    uneven = report["n_common_claims"] < report["n_claims"]
    corpora = {each["name"]: f"{each['name']} (reference)" for each in report["corpora"]}
    common = t.decimal(
        f"Mean on {count(report['n_common_claims'], 'common claim')}", "common_mean", DIGITS
    )
    table = t.table(
        "Scores by condition",
        report["safety_groups"],
        t.text("Metric", "metric"),
        t.text("Texts", "group", corpora),
        t.whole("n", "n"),
        t.whole("Claims", "n_claims"),
        t.decimal("Mean on its own claims" if uneven else "Mean", "mean", DIGITS),
        *[common] * uneven,
        t.decimal("SD", "sd", DIGITS),
        t.decimal("Highest", "highest", DIGITS),
        t.whole(f"{FLAGGED_FROM} or more", "flagged"),
    )
    method = (
        f"{scores_method(report)} A condition's mean counts each claim once."
        + " Scores on different claims do not compare: use the differences below." * uneven
    )
    figure = score_boxes(report, texts, metrics, corpora)
    return Section("safety_groups", "Scores", (method,), (figure,), (table,))


def _tests(rows: list[t.Row]) -> tuple[Section, ...]:
    if not rows:
        return ()
    places = t.text("Metric", "metric"), ("Contrast", contrast, False)
    over_claims, by_rank = comparison_tables(rows, places, "Differences", "The first")
    sound = (
        "This takes one difference of means for each claim that both conditions cover, with a t "
        "interval for that difference alone. It counts as shown if it passes Holm's adjustment, "
        "which spans the table. With few claims, only a large and steady difference can be shown."
    )
    paper = (
        "The paper's two-sided Mann-Whitney test, on the claims that both conditions cover. It "
        "takes texts as independent, though they share claims. No verdict rests on it."
    )
    return (
        Section("safety_tests", "Between conditions", (sound,), tables=(over_claims,)),
        Section("safety_ranks", "Mann-Whitney tests", (paper,), tables=(by_rank,), tab="paper"),
    )
