"""The analysis by theme in words, figures and tables."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean

from agents.kinds.cards import MOST_ROWS, card
from agents.kinds.refinement.follow_up.parent import kpi_names, parent_of
from agents.models import Run
from agents.runs.jobs import Report
from analysis.document import Answer, Document, Figure, Section, Table
from analysis.phrases import count, number, p_value
from analysis.rendering import tabulating as t

MEASURES = {
    "top_scores": "Top scores, as in the paper",
    "peak": "One peak a claim",
    "delta": "One delta a claim",
}
LIMITS = (
    "These are simulated readers' scores. Peaks and deltas are picked for being high, so only the "
    "refinement's confirmation shows a gain."
)


def document(run: Run, report: Report) -> Document:
    if not report.get("peaks"):
        return Document((), (), ())
    writer = _Writer(report, kpi_names(parent_of(run)))
    sections = writer.peaks(), writer.curves(), writer.deltas()
    return Document(writer.findings(), (), sections, answers=writer.answers(), trust=LIMITS)


def findings(run: Run, report: Report) -> tuple[str, ...]:
    return _Writer(report, kpi_names(parent_of(run))).findings() if report.get("peaks") else ()


class _Writer:
    def __init__(self, report: Report, names: dict[str, str]) -> None:
        self.report = report
        self.kpis = {row["kpi"]: names[row["kpi"]] for row in report["peaks"]}
        self.themes = {key: f"{key}. {name}" for key, name in report["themes"].items()}
        self.themes[""] = "No theme"
        self.kpi, self.theme = (
            t.text("KPI", "kpi", self.kpis),
            t.text("Theme", "theme", self.themes),
        )

    def findings(self) -> tuple[str, ...]:
        found = [f"{name}: {' '.join(self._verdict(kpi))}" for kpi, name in self.kpis.items()]
        if deltas := [row for row in self.report["deltas"] if row["delta"] is not None]:
            delta, chance = (fmean(row[key] for row in deltas) for key in ("delta", "chance_delta"))
            found.append(
                f"The mean delta is {number(delta, 1)} points, where the same scores in random "
                f"order give {number(chance, 1)}."
            )
        return *found, LIMITS

    def answers(self) -> tuple[Answer, ...]:
        return tuple(map(self._answer, self.kpis))

    def curves(self) -> Section:
        from analysis.rendering.run_figures import mean_curves

        figures = []
        for kpi, name in self.kpis.items():
            panels = defaultdict(list)
            for row in t.where(self.report["curves"], kpi=kpi):
                panels[self.themes[row["theme"]]].append(
                    (row["n"], row["mean"], t.or_nan(row["sd"]))
                )
            caption = f"{name}: mean and one SD. Grey numbers count the generators still going."
            figures.append(Figure(mean_curves(name, panels), caption))
        caution = (
            "A generator stops when it no longer improves, so the later points of a curve can rest "
            "on fewer claims, and on those that kept finding higher scores."
        )
        table = t.table(
            "Curves",
            self.report["curves"],
            self.kpi,
            self.theme,
            t.whole("Iteration", "iteration"),
            t.whole("Generators", "n"),
            t.decimal("Mean", "mean"),
            t.decimal("SD", "sd"),
            collapsed=True,
        )
        return Section("curves", "Curves", (caution,), tuple(figures), (table,), tab="paper")

    def peaks(self) -> Section:
        method = (
            f"The paper takes each claim's top {self.report['top']} scores, and compares themes by "
            "Kruskal-Wallis, then Dunn with Holm. One claim's scores are not independent, so that "
            "p is too small. Quote the test on one peak a claim, the mean of its top scores. "
            "Neither is adjusted for the number of KPIs."
        )
        figure = self._boxes("peaks", lambda row: row["top_scores"], "Score", "claim's top scores")
        claims = t.table(
            "Peaks by claim",
            self.report["peaks"],
            self.kpi,
            self.theme,
            t.text("Claim", "claim"),
            t.whole("Iterations", "iterations"),
            t.decimal("Peak", "peak"),
            collapsed=True,
        )
        tables = (self._tests("top_scores", "peak"), *self._pairs(), claims)
        return Section("peaks", "Peaks", (method,), figure, tables)

    def deltas(self) -> Section:
        window = self.report["window"]
        method = (
            f"A delta is the mean of the {count(window, 'iteration')} that end at a claim's best, "
            f"minus the mean of its first {window}. It tends to be positive even where rewrites do "
            "nothing. Chance, the mean delta of the same scores in random order, is a rough guide."
        )
        figure = self._boxes("deltas", lambda row: [row["delta"]], "Delta", "claim's delta")
        claims = t.table(
            "Deltas by claim",
            self.report["deltas"],
            self.kpi,
            self.theme,
            t.text("Claim", "claim"),
            t.whole("Best iteration", "best_iteration"),
            t.decimal("Delta", "delta"),
            t.decimal("Chance", "chance_delta"),
            collapsed=True,
        )
        tables = self._tests("delta"), claims
        return Section("deltas", "Deltas", (method,), figure, tables, tab="paper")

    def _answer(self, kpi: str) -> Answer:
        peaks = self._peaks(kpi)
        ranked = sorted(peaks, key=lambda theme: -fmean(peaks[theme]))
        rows = {
            f"{theme} ({count(len(peaks[theme]), 'claim')})": {"peak": fmean(peaks[theme])}
            for theme in ranked[:MOST_ROWS]
        }
        some = f", highest {MOST_ROWS} of {len(ranked)} themes" * (len(ranked) > MOST_ROWS)
        figure = card(
            self.kpis[kpi],
            rows,
            "peak",
            measure=f"Mean peak{some}",
            caption=f"The mean of the claims' peak scores{some}.",
            limits=(0, 100),
        )
        return Answer(self.kpis[kpi], *self._verdict(kpi), figure)

    def _verdict(self, kpi: str) -> tuple[str, str]:
        """The finding, and how sure it is."""
        paper, sound = (
            t.where(self.report["theme_tests"], kpi=kpi, measure=measure)[0]
            for measure in ("top_scores", "peak")
        )
        if sound["p"] is None:
            return (
                "These claims allow no sound test between themes.",
                "That takes two or more themes, more claims than themes, and peaks that differ.",
            )
        unadjusted = f", not adjusted for {len(self.kpis)} KPIs" * (len(self.kpis) > 1)
        tests = f"On one peak a claim, p {_is(sound['p'])}{unadjusted}."
        if paper["p"] is not None:
            tests += f" The paper's test, on several scores a claim, gives p {_is(paper['p'])}."
        if not t.is_significant(sound["p"]):
            return "No difference between themes' peaks is shown.", tests
        peaks = self._peaks(kpi)
        peaks.pop(self.themes[""], None)
        top = max(peaks, key=lambda theme: fmean(peaks[theme]))
        highest = f"The highest mean, {number(fmean(peaks[top]), 1)}, is that of theme {top}."
        return f"Themes differ in their peaks. {highest}", tests

    def _peaks(self, kpi: str) -> dict[str, list[float]]:
        return self._by_theme(t.where(self.report["peaks"], kpi=kpi), lambda row: [row["peak"]])

    def _by_theme(
        self, rows: Sequence[t.Row], values: Callable[[t.Row], list[float]]
    ) -> dict[str, list[float]]:
        grouped: dict[str, list[float]] = defaultdict(list)
        for row in rows:
            grouped[self.themes[row["theme"]]] += [v for v in values(row) if v is not None]
        return grouped

    def _boxes(
        self, key: str, values: Callable[[t.Row], list[float]], measure: str, dots: str
    ) -> tuple[Figure, ...]:
        from analysis.rendering.run_figures import boxes

        panels = {
            name: self._by_theme(t.where(self.report[key], kpi=kpi), values)
            for kpi, name in self.kpis.items()
        }
        if not any(found for panel in panels.values() for found in panel.values()):
            return ()
        caption = f"Each {dots}, by theme. Boxes show the median and quartiles."
        return (Figure(boxes(panels, measure=measure), caption),)

    def _tests(self, *measures: str) -> Table:
        return t.table(
            "Kruskal-Wallis tests between themes",
            [row for row in self.report["theme_tests"] if row["measure"] in measures],
            self.kpi,
            t.text("On", "measure", MEASURES),
            t.whole("Themes", "n_themes"),
            t.whole("Values", "n"),
            t.decimal("H", "h", 2),
            t.p_value("p", "p"),
        )

    def _pairs(self) -> list[Table]:
        def pair(row: t.Row) -> tuple[str, ...]:
            return row["kpi"], row["theme"], row["other_theme"]

        pairs = self.report["theme_pairs"]
        sound = {pair(row): row["p_holm"] for row in t.where(pairs, measure="peak")}
        rows = [
            {**row, "sound": sound.get(pair(row))} for row in t.where(pairs, measure="top_scores")
        ]
        table = t.table(
            "Dunn's tests, with Holm's adjustment",
            sorted(rows, key=lambda row: (list(self.kpis).index(row["kpi"]), row["p_holm"])),
            self.kpi,
            self.theme,
            t.text("Against", "other_theme", self.themes),
            t.p_value("p, top scores", "p_holm"),
            t.p_value("p, one peak a claim", "sound"),
        )
        return [table] if rows else []


def _is(p: float) -> str:
    return "< 0.001" if p < 0.001 else f"= {p_value(p)}"
