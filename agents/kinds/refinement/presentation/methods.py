"""A refinement's sentences of the methods paragraph."""

from collections.abc import Iterator

from agents.checks.gates import is_dry
from agents.checks.methods import checks_in_words
from agents.kinds.readers import personas_in_words, posts_gap
from agents.kinds.refinement.follow_up.methods import by_source_methods
from agents.kinds.refinement.follow_up.parent import is_race, kpi_names
from agents.kinds.refinement.inputs import RefinementInputs
from agents.kinds.refinement.presentation.document import FALSE_DISCOVERY_RATE
from agents.kinds.refinement.presentation.race import search_methods
from agents.kinds.refinement.report import counted
from agents.kinds.refinement.rounds.lineage import round_coverage
from agents.models import Generator, Run
from agents.runs.jobs import Report
from agents.runs.reports.methods import PAPER
from analysis.phrases import count, listed
from analysis.presentation.methods import PEOPLE_GAP


def methods(run: Run, report: Report) -> Iterator[str]:
    inputs = RefinementInputs.of(run)
    generators = list(run.generators.select_related("technique", "style"))
    yield from _start(run, report, generators)
    if inputs.rules.is_race:
        yield from search_methods(inputs, report["generators"], generators[0].brief["max_words"])
    else:
        yield from _loop(inputs, report, generators)
    yield from checks_in_words(run, {each.claim_id for each in generators})
    blocked = sum(len(row["blocked_iterations"]) for row in report["generators"])
    if not inputs.rules.is_race and (blocked or (inputs.has_checks and not is_dry(run))):
        yield f"A text that failed could not be the best, which ruled out {count(blocked, 'text')}."
    yield from _confirmation(inputs, report)
    if len(kept := counted(report["generators"])) < len(generators):
        yield (
            f"The results are those of {len(kept):,} of the {len(generators):,} generators, on "
            f"{count(len({row['claim'] for row in kept}), 'claim')}. The others count in no mean "
            "or test."
        )
    if report.get("study"):
        yield from by_source_methods(run)
    yield posts_gap([*inputs.readers, *inputs.held_out])
    if report["round"] > 1:
        yield PEOPLE_GAP


def _start(run: Run, report: Report, generators: list[Generator]) -> Iterator[str]:
    names = kpi_names(run)
    by_kpi = {names[each.brief["target"]].lower(): each for each in generators}
    claims = count(len({each.claim_id for each in generators}), "claim")
    method = f"Algorithm 1 of {PAPER}"
    if is_race(run):
        method = f"cnstudy's race, which takes the place of {method}"
    yield (
        f"We refined prompts for counter-narratives to {claims} by {method}, with "
        f"cnstudy's own prompts and one generator for each claim and KPI ({len(generators):,} in "
        "all)."
    )
    starts = []
    for name, each in by_kpi.items():
        examples = len(each.brief.get("examples", ()))
        shown = f", with {count(examples, 'example')}" if examples else ""
        starts.append(f"“{each.technique.name}” and “{each.style.name}” for {name}{shown}")
    yield f"The technique and style were fixed: {'; '.join(starts)}."
    if report["round"] > 1:
        told = report["feedback"]
        given = [
            count(told[key], noun)
            for key, noun in (
                ("losses", "lost pair"),
                ("flags", "flagged text"),
                ("comments", "comment"),
            )
        ]
        yield (
            f"This was round {report['round']}. It began from the best prompts of run "
            f"{report['from_run']}, and its managers were given {listed(given)} from people's "
            "validation of those."
        )
        yield from round_coverage(run)


def _loop(inputs: RefinementInputs, report: Report, generators: list[Generator]) -> Iterator[str]:
    rules, lengths = inputs.rules, [len(row["scores"]) for row in report["generators"]]
    yield (
        "In each iteration, the generator wrote one text of at most "
        f"{count(generators[0].brief['max_words'], 'word')}, and a panel of "
        f"{personas_in_words(inputs.readers)}, played by a model, scored it from 0 to 100, "
        "remembering earlier ratings. A mediator picked from the panel's comments, and a manager "
        "rewrote the prompt's guidance. A text's score was the mean of its valid ratings on the "
        "generator's KPI."
    )
    yield (
        f"A generator stopped after {count(rules.iterations, 'iteration')}, or after "
        f"{rules.patience:,} in a row with no new best score, which made "
        f"{count(sum(lengths), 'iteration')} in all. Its best prompt was the one that wrote its "
        "best text."
    )
    if max(lengths) >= rules.summary_every:
        yield f"A summariser condensed personas' memories every {rules.summary_every} iterations."


def _confirmation(inputs: RefinementInputs, report: Report) -> Iterator[str]:
    if not (drawn := inputs.rules.confirmation_texts):
        yield "We did not confirm the best prompts on fresh texts, so we report no gain."
        return
    found = report["headline"]
    if found and not found["tested"]:
        yield "Every generator's first prompt stood as its best, so there was no gain to confirm."
        return
    raters = "the same personas"
    if inputs.held_out:
        raters = f"a held-out panel of {personas_in_words(inputs.held_out)}"
    yield (
        "The best of many scores is biased upward. So, as an addition to that method, we drew "
        f"{count(drawn, 'fresh text')} from each of the first prompt and the best, where these "
        f"differed, and had {raters} score them blind and with no memory"
        f"{', including any that failed a check' * inputs.has_checks}."
    )
    yield (
        "A generator's gain has a Welch 95% interval with the text as its unit, and counts as "
        f"shown at a Benjamini-Hochberg false discovery rate of {FALSE_DISCOVERY_RATE:.0%}. Mean "
        "gains, overall and by KPI, use Satterthwaite's degrees of freedom, with Holm's adjustment "
        "over the KPIs, and describe these generators only."
    )
    if found and (unchanged := found["generators"] - found["tested"]):
        yield (
            f"They count no gain for the {count(unchanged, 'generator')} whose first prompt stood "
            "as the best."
        )
