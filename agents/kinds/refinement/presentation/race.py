"""What a refinement's document and methods say of a race, in place of iterations."""

from collections.abc import Iterator

from agents.kinds.readers import personas_in_words
from agents.kinds.refinement.inputs import RefinementInputs
from agents.kinds.refinement.tree import line_to, none_can_win
from agents.loop.race.schedule import CLEAN_TEXTS, TEXTS_A_FAILURE, personas_a_text
from analysis.document import Section
from analysis.phrases import count, number
from analysis.rendering import tabulating as t


def rank_of_best_text(generator: t.Row) -> str:
    own = _chosen(generator)
    passed = own["texts"] - own["failed"]
    among = f"the best of {passed:,}" if passed > 1 else "the only text"
    return f"{among} from the best prompt{' that passed the gate' * bool(own['failed'])}"


def prompts_section(rows: list[t.Row]) -> Section:
    table = t.table(
        "Generators",
        # A first heat may have been saved while the report was being read.
        [row for row in rows if row["prompts"]],
        t.text("Claim", "claim"),
        t.text("KPI", "kpi"),
        ("Best prompt", lambda row: f"{row['best_prompt']} of {len(row['prompts'])}", True),
        ("Rewrites", lambda row: str(len(line_to(row["best_prompt"], row["prompts"])) - 1), True),
        ("First's estimate", lambda row: number(row["prompts"][0]["estimate"]["mean"], 1), True),
        ("Best's estimate", lambda row: number(_chosen(row)["estimate"]["mean"], 1), True),
        ("Its best text (generated, not reviewed)", _best_text, False),
    )
    about = (
        "An estimate is not a gain: it rests on the ratings by which the prompt was chosen. Each "
        "generator's page draws its tree of prompts.",
        "A race has no sequence of iterations, so it has no curves, no analysis by theme and no "
        "validation by score gap.",
    )
    return Section("generators", "The best prompts", about, tables=(table,))


def search_methods(inputs: RefinementInputs, rows: list[t.Row], max_words: int) -> Iterator[str]:
    prompts = [each for row in rows for each in row["prompts"]]
    yield (
        f"Each generator had up to {inputs.rules.calls_per_generator:,} calls. "
        f"It wrote texts of at most {count(max_words, 'word')}. Each was scored from 0 to 100, "
        f"with no memory, by {personas_a_text(inputs.plan)} taken in turn from a panel of "
        f"{personas_in_words(inputs.readers)}, played by a model."
    )
    yield (
        "With personas' offsets removed, a Gaussian model over the tree of rewrites gave each "
        "prompt an estimate. A mediator picked from the comments on the most promising prompt, a "
        "manager rewrote its guidance, and further texts went to the contenders by the knowledge "
        f"gradient. That tried {count(len(prompts), 'prompt')} with "
        f"{count(sum(each['texts'] for each in prompts), 'text')} in all. A generator's best "
        "prompt was the one with the highest posterior mean."
    )
    if failed := sum(each["failed"] for each in prompts):
        yield (
            f"Of those texts, {failed:,} failed a check, or could not be written or rated. A "
            f"prompt with such a text could win only with at least {CLEAN_TEXTS} texts, and "
            f"{TEXTS_A_FAILURE} more for each that failed. So could any prompt of that generator, "
            "unless its first failure came in its last calls."
        )
    if unmet := sum(map(none_can_win, rows)):
        yield f"For {count(unmet, 'generator')}, no prompt met that rule, so the first stood."


def _chosen(generator: t.Row) -> t.Row:
    return generator["prompts"][generator["best_prompt"] - 1]


def _best_text(generator: t.Row) -> str:
    return generator["best_text"] or "None of its texts passed the gate."
