"""What the first screen of a finished refinement says for each KPI."""

from agents.kinds.cards import MOST_ROWS, card, common_scale
from agents.kinds.refinement.presentation.race import rank_of_best_text
from agents.kinds.refinement.tree import NONE_PASSED, none_can_win
from agents.runs.jobs import Report
from analysis.document import Answer, Reply
from analysis.phrases import count, number
from analysis.rendering import tabulating as t


def answers(report: Report, names: dict[str, str]) -> tuple[Answer, ...]:
    found = report["headline_by_kpi"]
    generators = {row["kpi"]: t.where(report["generators"], kpi=row["kpi"]) for row in found}
    gains = {row["kpi"]: _gains(row, generators[row["kpi"]]) for row in found}
    limits = common_scale((row for rows in gains.values() for row in rows.values()), "gain")
    return tuple(
        Answer(
            names[row["kpi"]],
            _finding(report, row, generators[row["kpi"]]),
            _certainty(report, row),
            card(
                names[row["kpi"]],
                gains[row["kpi"]],
                "gain",
                measure="Best prompt minus first (points)",
                caption="The gain on fresh texts, in points out of 100, with 95% intervals.",
                baseline=("No gain", 0),
                limits=limits,
            ),
            _best_replies(generators[row["kpi"]]),
            _cautions(generators[row["kpi"]]),
        )
        for row in found
    )


def why_no_gain(report: Report, found: t.Row, generators: list[t.Row]) -> str:
    """For a headline with no figure."""
    if found["tested"]:
        return "the fresh scores do not vary"
    if all(map(none_can_win, generators)):
        return NONE_PASSED
    if not any(row["best_text"] for row in generators):
        return "no text passed the gate"
    if not report["rules"]["confirmation_texts"]:
        return "no confirmation was asked for"
    return "the first prompt stood as the best"


def failed_checks(generators: list[t.Row]) -> tuple[int, int, int]:
    """How many fresh texts were checked on each side, and how many of the first and best failed."""
    found = [row["confirmation"] for row in generators if row["checked"] and row["confirmation"]]
    first, best = (sum(each[f"{of}_blocked"] for each in found) for of in ("first", "best"))
    return sum(len(each["best_scores"]) for each in found), first, best


def _gains(found: t.Row, generators: list[t.Row]) -> dict[str, t.Row]:
    """Every confirmed claim or none, since a choice of them would flatter."""
    claims = {
        f"Claim {row['claim']}": row["confirmation"] for row in generators if row["confirmation"]
    }
    if len(generators) == 1 and claims:
        return claims
    mean = {f"Mean of {count(len(generators), 'claim')}": found}
    return mean | claims if len(claims) < MOST_ROWS else mean


def _finding(report: Report, found: t.Row, generators: list[t.Row]) -> str:
    if found["gain"] is None:
        return f"No gain is shown: {why_no_gain(report, found, generators)}."
    opening = {"gain": "Confirmed gain", "loss": "Confirmed loss"}.get(found["result"])
    prompts = "prompt" if len(generators) == 1 else "prompts"
    return (
        f"{opening or 'No gain shown'}: the best {prompts} scored {found['gain']:+z.1f} points "
        "against the first, on fresh texts."
    )


def _certainty(report: Report, found: t.Row) -> str:
    if found["gain"] is None:
        return ""
    sentence = f"95% interval {t.span(found)}"
    if t.is_significant(found["p"]) and not t.is_significant(found["p_holm"]):
        tested = sum(row["p"] is not None for row in report["headline_by_kpi"])
        sentence += f", which luck can explain among {tested} KPIs"
    if unchanged := found["generators"] - found["tested"]:
        claims = count(found["generators"], "claim")
        return f"{sentence}. The first prompt stood for {unchanged:,} of {claims}."
    return f"{sentence}."


def _cautions(generators: list[t.Row]) -> tuple[str, ...]:
    checked, first, best = failed_checks(generators)
    sentence = (
        f"The gate blocked {best:,} of {count(checked, 'checked fresh text')} from the best "
        f"prompts, and {first:,} from the first."
    )
    return (sentence,) if best else ()


def _best_replies(generators: list[t.Row]) -> tuple[Reply, ...]:
    """Each claim's best text, the highest first."""
    best = sorted((row for row in generators if row["best_text"]), key=lambda r: -r["best_score"])
    return tuple(
        Reply(
            row["best_text"],
            f"Claim {row['claim']}. Scored {number(row['best_score'], 1)}, {_rank(row)}. "
            "Not reviewed.",
        )
        for row in best[:MOST_ROWS]
    )


def _rank(generator: t.Row) -> str:
    if generator["prompts"]:
        return rank_of_best_text(generator)
    passed = len(generator["scores"]) - len(generator["blocked_iterations"])
    among = " that passed the gate" * bool(generator["blocked_iterations"])
    return f"the best of {passed:,}{among}" if passed > 1 else f"the only text{among}"
