"""The section on each text's own effect."""

from collections.abc import Iterator

import pandas as pd

from analysis.conventions import SIGNIFICANCE
from analysis.document import Answer, Figure, Section, Table
from analysis.experiments.conclusions import RAISED
from analysis.experiments.effects import condition_effects
from analysis.experiments.responses import LOWER
from analysis.experiments.texts import JSON_COLUMNS, text_effects
from analysis.phrases import count
from analysis.rendering import tabulating as t
from analysis.rendering.forest import Effect, Panel, forest_plot
from analysis.results import Result, Warnings
from analysis.sections.data import ReportData, StudyData
from analysis.sections.experiments.outcome import CONDITION, Outcome, Row, at_both_ends, outcomes
from analysis.sections.parts import CLAIM, Labels, Written, empty_section, text_fields
from analysis.sections.spec import SectionSpec

_KEY, _TITLE = "text_effects", "Each text's effect"
_MOST_DRAWN, _MOST_NAMED = 8, 3
_DRAWN_LETTERS, _QUOTED_LETTERS = 28, 90
_PARAGRAPHS = (
    "A text's effect compares its readers with the control on the same claim. Few people read any "
    "one text, so the largest effects are mostly luck. The shrunk effect pulls each towards its "
    "condition's, the more so the fewer read it and the less the texts truly differ.",
    "Ranks are within a claim, and go by the shrunk effect. A text is said to have backfired only "
    "if its own effect holds after correcting for the number of texts by Holm's method. It must "
    "hold with the spread of all the claim's answers too, since a few readers can agree by chance. "
    "That can also make a text's own interval too narrow.",
)


def compute(study: StudyData) -> Result:
    warnings = Warnings()
    table = text_effects(study.rows, condition_effects(study.rows), warnings)
    return Result({_KEY: table}, warnings.lines())


def write(report: ReportData, labels: Labels) -> Written:
    table = labels.with_wording(report.tables[_KEY])
    each = [(o, table[table["measure"] == o.slug]) for o in outcomes(report, labels)]
    each = [(outcome, texts) for outcome, texts in each if texts["effect"].notna().any()]
    if not each:
        reason = "This needs a text with two answers or more, and as many in its claim's control."
        return empty_section(_KEY, _TITLE, reason)
    harms = {outcome.slug: tuple(_backfired(outcome, texts)) for outcome, texts in each}
    section = Section(
        _KEY,
        _TITLE,
        _PARAGRAPHS,
        tuple(filter(None, (_figure(*own) for own in each))),
        tuple(_table(*own) for own in each),
        tuple(" ".join([*_overall(o, texts), *harms[o.slug]]) for o, texts in each),
    )
    # Where its whole arm backfired, the opening has said so already.
    news = {
        outcome.slug: tuple(_backfired(outcome, texts[~texts["condition"].isin(_harmful(outcome))]))
        for outcome, texts in each
    }
    return Written(
        section,
        tuple(line for lines in news.values() for line in lines),
        answers={o.slug: Answer(o.title, "", cautions=news[o.slug]) for o, _ in each},
    )


def _suspect_way(outcome: Outcome) -> str:
    return outcome.wrong_way or RAISED


def _harmful(outcome: Outcome) -> list[str]:
    return [arm["condition"] for arm in outcome.those(_suspect_way(outcome))]


def _backfired(outcome: Outcome, texts: pd.DataFrame) -> Iterator[str]:
    way = _suspect_way(outcome)
    sign = 1 if way == RAISED else -1
    found = texts[(texts["p_adjusted"] < SIGNIFICANCE) & (sign * texts["effect"] > 0)]
    if found.empty:
        return
    worst = found.sort_values("effect", ascending=sign < 0).head(_MOST_NAMED).to_dict("records")
    did = f"backfired: it {way}" if outcome.aim else way
    lines = [f"{_named(text)} {did} {outcome.noun} by {outcome.size(text)}." for text in worst]
    if more := len(found) - len(worst):
        lines.append(f"So did {count(more, 'other text')}.")
    if not outcome.aim:
        lines.append(f"If that is belief in the claim, {'they' if worst[1:] else 'it'} backfired.")
    yield " ".join([*lines, "The most extreme of several texts is usually overstated."])


def _named(text: Row) -> str:
    wording = _start(text["wording"], _QUOTED_LETTERS)
    return f"Text {text['text']} on claim {text['claim']}{f' (“{wording}”)' * bool(wording)}"


def _start(words: str, letters: int) -> str:
    return words if len(words) <= letters else words[: letters - 1].rstrip() + "…"


def _overall(outcome: Outcome, texts: pd.DataFrame) -> Iterator[str]:
    sure, tested = int((texts["p_adjusted"] < SIGNIFICANCE).sum()), texts["p"].count()
    yield (
        f"{outcome.title}: after correction, an effect is shown for {sure:,} of "
        f"{count(tested, 'text')} taken singly."
    )
    if (spread := texts["text_sd"].max()) > 0:
        yield f"Texts of one condition seem to differ by about {outcome.points(spread)} (SD)."
    elif spread == 0:
        yield "Those of one condition differ no more than by chance, so they share a shrunk effect."


def _figure(outcome: Outcome, texts: pd.DataFrame) -> Figure | None:
    if not texts["text_sd"].max() > 0:
        return None
    ranked = texts.dropna(subset="shrunk").sort_values("shrunk", ascending=outcome.aim == LOWER)
    effects = [
        Effect(
            _start(f"{text['text']}: {text['wording'] or text['condition']}", _DRAWN_LETTERS),
            text["shrunk"],
            text["shrunk_low"],
            text["shrunk_high"],
            sure=text["p_adjusted"] < SIGNIFICANCE,
        )
        for text in at_both_ends(ranked, _MOST_DRAWN).to_dict("records")
    ]
    which = f"the first and last {_MOST_DRAWN // 2}" if len(effects) < len(ranked) else "each"
    caption = (
        f"{outcome.title}: the shrunk effect of {which} of {count(len(ranked), 'text')}, with its "
        "95% interval. A dot is filled if the text's own adjusted p is below 0.05."
    )
    panel = Panel(effects, outcome.axis, digits=outcome.digits)
    return Figure(forest_plot([panel], description=caption, true_size=True), caption)


def _table(outcome: Outcome, texts: pd.DataFrame) -> Table:
    claims = pd.factorize(texts["claim"])[0]
    texts = texts.assign(place=claims).sort_values(["place", "rank"], kind="stable")
    return t.frame_table(
        f"{outcome.title}, by text",
        texts,
        *(CLAIM, t.decimal("Rank", "rank", 0), *text_fields(texts), CONDITION),
        *(t.decimal("Shrunk", "shrunk", outcome.digits + 1), *outcome.fields()),
        *(t.p_value("Adjusted p", "p_adjusted"), t.whole("Answers", "n")),
    )


SECTION = SectionSpec(
    _KEY,
    compute,
    write,
    json_columns=JSON_COLUMNS,
    suits=lambda study: bool(study.rows["text"].any()),
    brings=("condition_effects",),
    order=20,
    progress="Estimating each text's effect",
    methods={
        _KEY: (
            "We estimated each text's effect in the same way within its claim, and shrank it "
            "towards its condition's by empirical Bayes, with one variance between texts. We "
            "tested each by the larger of its robust and its ordinary p, with Holm's adjustment."
        )
    },
)
