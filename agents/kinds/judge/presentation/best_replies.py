"""Where there are no conditions to rank: the replies that the model liked best."""

from collections import Counter

from agents.kinds.cards import MOST_ROWS
from agents.kinds.judge.presentation import sentences as say
from agents.kinds.judge.presentation.measures import Names
from agents.kinds.judge.reporting.tables import Judged
from agents.runs.jobs import Report
from analysis.document import Answer, Reply, Section
from analysis.phrases import count
from analysis.rendering import tabulating as t
from annotation.models import CounterNarrative

METHOD = (
    "No verdict sets two conditions against each other, so the texts are ranked within each claim, "
    "by Bradley-Terry. A text with few pairs can lead by luck. Groups of texts that never met are "
    "ranked apart, and the first of each is here. The report's JSON has every text."
)


def answer(judged: Judged, report: Report, kpi: str, name: str) -> Answer:
    judge, leaders = say.judge_of(report), t.where(_leaders(report), kpi=kpi)
    if not leaders:
        return Answer(name, f"The {judge} put no reply ahead of the others.")
    # The clearest of each claim, and those claims first.
    best: dict[str, t.Row] = {}
    for row in sorted(leaders, key=lambda row: -row["low"]):
        if not _is_rejected(judged, row):
            best.setdefault(row["claim"], row)
    replies = tuple(_reply(judged, row) for row in list(best.values())[:MOST_ROWS])
    claims = count(len({row["claim"] for row in leaders}), "claim")
    finding = f"The {judge} has a favourite reply for {claims}. The clearest comes first."
    return Answer(name, finding, replies=replies)


def section(judged: Judged, report: Report, names: Names) -> Section:
    def wording(row: t.Row) -> str:
        text = judged.texts[row["claim"], row["text"]].text
        return "(rejected since)" if _is_rejected(judged, row) else text

    table = t.table(
        "The model's best replies",
        [row for slug in names for row in t.where(_leaders(report), kpi=slug)],
        t.text("KPI", "kpi", names),
        t.text("Claim", "claim"),
        t.text("Text", "text"),
        ("The model's favourite", wording, False),
        t.whole("Pairs", "n_pairs"),
        t.whole("Wins less losses", "copeland"),
    )
    title = f"The {say.judge_of(report)}'s best replies"
    return Section("model-replies", title, (say.ONE_VERDICT, METHOD), (), (table,), tab="rankings")


def _leaders(report: Report) -> list[t.Row]:
    """The first of each group of linked texts, unless all of the group are level."""

    def group(row: t.Row) -> tuple[str, str, int]:
        return row["claim"], row["kpi"], row["component"]

    rows = report["model_rankings"]
    behind = Counter(group(row) for row in rows if row["rank"] > 1)
    return [row for row in rows if row["rank"] == 1 and behind[group(row)]]


def _is_rejected(judged: Judged, row: t.Row) -> bool:
    now = judged.texts_now.get(judged.texts[row["claim"], row["text"]].id)
    return now is not None and now.status == CounterNarrative.Status.REJECTED


def _reply(judged: Judged, row: t.Row) -> Reply:
    record = f"{row['copeland']:+,} wins less losses in {count(row['n_pairs'], 'pair')}"
    note = f"A model's choice: {record}. It answers “{judged.claims[row['claim']].text}”"
    return Reply(judged.texts[row["claim"], row["text"]].text, note)
