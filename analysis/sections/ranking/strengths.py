"""The section on each claim's best text, by the effects model."""

from itertools import repeat

import pandas as pd

from analysis.document import Answer, Figure, Reply, Section
from analysis.phrases import chance, count, probability
from analysis.ranking.effects.leaders import MIN_JUDGMENTS, SURE
from analysis.ranking.effects.tables import strengths
from analysis.ranking.scope import scope_of_texts
from analysis.rendering import tabulating as t
from analysis.rendering.figures import Estimate, dot_plot
from analysis.results import Result
from analysis.sections.data import ReportData, StudyData
from analysis.sections.parts import (
    BEING_BEST,
    CLAIM,
    COMBINATION,
    KPI,
    Labels,
    Written,
    component_field,
    empty_section,
    low_and_high,
    text_fields,
)
from analysis.sections.ranking.leaders import (
    card_figure,
    dominance,
    in_front,
    in_the_running,
    is_level,
    level,
    model_methods,
    whom,
    win_rate,
)
from analysis.sections.spec import SectionSpec

_TITLE = "The best text for each claim"
_PARAGRAPH = (
    "These strengths come from the effects model, and are those for a typical annotator. Unlike "
    "the plain rankings they allow for each annotator's taste and habit of side, and a text "
    "borrows evidence from others {}. An average text has strength 0. "
    "Near the best means that no text would be chosen over it more than 55 times in 100."
)
_ESTIMATE = (
    t.decimal("Strength (chance 0)", "strength", 2),
    *low_and_high(),
    *BEING_BEST,
    t.KeyField("Near the best", "p_near_best", probability),
    t.whole("Judgments", "n_pairs"),
)


def compute(study: StudyData) -> Result:
    found = strengths(study.fits(), seed=study.settings.seed)
    scope = scope_of_texts(study.judgments, study.fits())
    return Result({**found.tables, "strengths_scope": scope}, found.warnings)


def write(
    rows: pd.DataFrame,
    labels: Labels,
    scope: pd.DataFrame | None = None,
    *,
    about_techniques: bool = True,
) -> Written:
    if rows.empty:
        return empty_section("strengths", _TITLE)
    akin = "of its technique and style" if about_techniques else "with the same labels, if any"
    rows = rows if about_techniques else rows.assign(technique="", style="")
    rows = labels.with_wording(labels.with_combinations(rows, "claim"))
    rows = (
        rows.assign(dominant="", decides=False) if scope is None else rows.merge(scope, how="left")
    )
    rows["linked"] = rows.groupby(["claim", "kpi"])["component"].transform("max") == 1
    # A lead that rests on few judgments, or on one annotator, settles nothing.
    enough = rows["linked"] & (rows["n_pairs"] >= MIN_JUDGMENTS) & ~rows["decides"]
    enough &= ~rows.groupby(["claim", "kpi"])["strength"].transform("max").map(is_level)
    rows["clear"] = enough & (rows["p_best"] >= SURE) & (rows["low"] > 0)
    rows["settled"] = enough & (rows["p_near_best"] >= SURE)
    firsts = rows.drop_duplicates(["claim", "kpi"])
    leaders = firsts[firsts["linked"]]
    named = [*text_fields(rows), *([COMBINATION] if (rows["combination"] != "").any() else [])]
    every = CLAIM, KPI, *component_field(rows), *named, *_ESTIMATE
    tables = [t.frame_table("All texts", rows, *every, collapsed=True)]
    figures = []
    if len(leaders):
        tables.insert(0, t.frame_table("Leading texts", leaders, CLAIM, KPI, *named, *_ESTIMATE))
        figures.append(_figure(leaders, labels))
    section = Section(
        "strengths", _TITLE, (_PARAGRAPH.format(akin),), tuple(figures), tuple(tables)
    )

    clear, settled = int(leaders["clear"].sum()), int(leaders["settled"].sum())
    unlinked = len(firsts) - len(leaders)
    verdicts = {
        f"one text stands clear, with a probability of at least {SURE:.0%} of being best": clear,
        "the leader is not clear, but no other text is likely to beat it by much": settled - clear,
        "first place is provisional: another text could well be better": len(leaders) - settled,
        "the texts fall into groups never compared, so there is no overall leader": unlinked,
    }
    finding = " ".join(
        f"In {n} of {count(len(firsts), 'ranking')} of texts, {verdict}."
        for verdict, n in verdicts.items()
        if n
    )
    if unlinked:
        advice = "Add pairs that link the separate groups of texts."
    elif settled < len(leaders):
        advice = "To settle each claim's best text, have more annotators judge the leaders."
    else:
        advice = (
            "Each claim's leading text is settled: more judgments are unlikely to find a better."
        )
    answers = {own["kpi"].iloc[0]: _answer(title, own) for title, own in labels.panels(rows)}
    # Where texts have labels, the effects section has already named a dominant annotator.
    told = leaders[leaders["decides"]] if rows["combination"].nunique() > 1 else leaders
    reasons = (f"{name}: {line}" for name, own in labels.panels(told) for line in _dominance(own))
    return Written(section, (finding, *reasons), advice=(advice,), answers=answers)


def _answer(title: str, rows: pd.DataFrame) -> Answer:
    firsts = rows.drop_duplicates("claim")
    leaders = firsts[firsts["linked"]].sort_values("low", ascending=False, kind="stable")
    if leaders.empty:
        certainty = "The texts fall into groups that were never compared."
        return Answer(title, "No best reply can be named.", certainty)
    if leaders["strength"].map(is_level).all():
        return Answer(title, "No clear winner.", level("reply"))
    best, n_clear = leaders.iloc[0], int(leaders["clear"].sum())
    if len(firsts) == 1:
        finding, certainty = _of_one_claim(rows)
        figure = card_figure(title, [f"Text {text}" for text in rows["text"]], rows, "strength")
    else:
        claims = count(len(firsts), "claim")
        finding = (
            f"One reply is clearly best for {n_clear:,} of {claims}."
            if n_clear
            else f"No reply is clearly best for any of the {claims}."
        )
        near = int(leaders["settled"].sum()) - n_clear
        others = f"{near:,}{' more' * (n_clear > 0)}"
        certainty = f"For {others}, no reply is likely to beat the leader by much. " * (near > 0)
        names = [f"Claim {c}, text {t}" for c, t in leaders[["claim", "text"]].to_numpy()]
        figure = card_figure(title, names, leaders, "strength")
    if "n_annotators" in rows:
        alone = int((firsts["n_annotators"] == 1).sum())
        if len(firsts) == 1:
            certainty += f" {whom(int(best['n_annotators']))}"
        elif alone:
            certainty += f"For {count(alone, 'claim')}, only one annotator was asked."
        else:
            certainty += "Describes people like these annotators."
    standing = "Best" if best["clear"] else "In front, perhaps by luck,"
    if best["low"] > 0 and not best["clear"]:
        standing = "Provisionally best"
    reply = Reply(best["wording"], f"{standing} for claim {best['claim']}")
    in_doubt = best["decides"] or is_level(best["strength"])
    replies = (reply,) if best["wording"] and not in_doubt else ()
    # Where texts have labels, the first screen is about those.
    cautions = () if rows["combination"].nunique() > 1 else _dominance(leaders)
    return Answer(title, finding, certainty.strip(), figure, replies, cautions)


def _of_one_claim(rows: pd.DataFrame) -> tuple[str, str]:
    first = rows.iloc[0]
    if first["low"] <= 0 or first["decides"]:
        doubt = in_front(f"Text {first['text']}", first["low"], decides=first["decides"])
        return "No clear winner.", doubt
    finding = f"Text {first['text']} leads, beating an average reply {win_rate(first, 'strength')}."
    if first["clear"]:
        return finding, f"Clear: best with probability {chance(first['p_best'])}."
    if first["settled"]:
        return finding, "No reply is likely to beat it by much."
    if first["n_pairs"] < MIN_JUDGMENTS:
        return finding, f"Not settled: it has only {count(int(first['n_pairs']), 'judgment')}."
    return finding, f"Not settled: {in_the_running(rows['p_best'])} of {len(rows)} could be best."


def _dominance(leaders: pd.DataFrame) -> tuple[str, ...]:
    decides = leaders["decides"].any()
    rows = leaders[leaders["decides"] if decides else leaders["dominant"] != ""]
    if rows.empty:
        return ()
    leads = "another text leads" if decides else "the same text leads"
    if len(rows) == 1:
        one = rows.iloc[0]
        return (f"{dominance(one)} of claim {one['claim']}. Without them {leads}.",)
    claims = count(len(rows), "claim")
    return (f"For {claims}, one annotator judged far more than the others. Without them {leads}.",)


def _figure(leaders: pd.DataFrame, labels: Labels) -> Figure:
    panels = {
        title: list(
            map(Estimate, own["claim"], own["strength"], repeat(0.0), own["low"], own["high"])
        )
        for title, own in labels.panels(leaders)
    }
    svg = dot_plot(panels, measure="Strength", rows="Claim", baseline="Average text")
    return Figure(svg, "The strength of each claim's leading text, with its 95% interval.")


def _write(report: ReportData, labels: Labels) -> Written:
    rows, scope = report.tables["strengths"], report.tables.get("strengths_scope")
    return write(rows, labels, scope, about_techniques=report.about_techniques)


SECTION = SectionSpec(
    "strengths",
    compute,
    write=_write,
    other_tables=("strengths_scope",),
    tab="rankings",
    order=30,
    progress="Estimating the texts' strengths",
    methods={"strengths": model_methods},
)
