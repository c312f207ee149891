"""Each text's effect against its claim's control, and the same pulled towards its condition."""

import numpy as np
import pandas as pd

from analysis.conventions import CONTROL, Z_95
from analysis.experiments.effects import FIGURES
from analysis.experiments.least_squares import fit, indicators
from analysis.experiments.responses import LOWER, aim_of, answered, by_measure
from analysis.inference.multiple_tests import holm
from analysis.judgments import natural_key
from analysis.results import Warnings, stacked

JSON_COLUMNS = ("measure", "claim", "text", "n", "effect", "se", "low", "high", "shrunk")
COLUMNS = (
    *JSON_COLUMNS,
    *("condition", "rank", "shrunk_low", "shrunk_high", "p", "p_adjusted", "text_sd", "reason"),
)
# Of one claim, with two answers or more.
MAX_TEXTS = 1000

FEW_ANSWERS = "A text's effect is not given with fewer than two answers."
NO_CONTROL = "A text's effect is not given with fewer than two answers to its claim in the control."
TOO_MANY = f"Texts' effects are not given for a claim with more than {MAX_TEXTS:,} texts."
_SHRUNK = ["shrunk", "shrunk_low", "shrunk_high", "text_sd"]
_GRID = 1000


def text_effects(
    rows: pd.DataFrame, conditions: pd.DataFrame, warnings: Warnings | None = None
) -> pd.DataFrame:
    """Of prepared rows and their `condition_effects`. Holm's adjustment is over a measure's texts.

    It is of `wary_p`, since among many texts some have a few readers who all gave one answer.
    `rank` is within a claim, by `shrunk`: from the lowest where the aim is to lower the measure,
    and otherwise from the highest. `text_sd` is how far the texts of one condition truly differ.
    """
    warnings, parts = warnings or Warnings(), []
    for measure, own in by_measure(rows):
        claims = [_of_claim(of) for _, of in own.groupby("claim", sort=False) if of["text"].any()]
        if not claims:
            continue
        table = pd.DataFrame([text for texts in claims for text in texts]).assign(measure=measure)
        _shrink(table, conditions[conditions["measure"] == measure].set_index("condition"))
        # Rounded, so that texts which are pulled to one value share a rank.
        ranks = table["shrunk"].round(9).groupby(table["claim"])
        table["rank"] = ranks.rank(method="min", ascending=aim_of(own) == LOWER)
        parts.append(table.assign(p_adjusted=holm(table["wary_p"])))
        for text in table[table["reason"] != ""].to_dict("records"):
            warnings.add(text["reason"], kpi=measure, claim=text["claim"], text=text["text"])
    return stacked(parts, COLUMNS)


def _of_claim(rows: pd.DataFrame) -> list[dict[str, object]]:
    shown = dict(zip(rows["text"], rows["condition"], strict=True))
    claim, names, rows = (
        rows["claim"].iloc[0],
        sorted(filter(None, shown), key=natural_key),
        answered(rows),
    )
    n, control = rows["text"].value_counts().to_dict(), rows["condition"] == CONTROL
    # One answer would only fix its own text's term, so leaving it out changes no other figure.
    fitted = [name for name in names if n.get(name, 0) > 1]
    reason = NO_CONTROL if control.sum() < 2 else TOO_MANY if len(fitted) > MAX_TEXTS else ""
    found = {}
    if fitted and not reason:
        found = _estimates(rows[control | rows["text"].isin(fitted)], fitted)
    blank = dict.fromkeys((*FIGURES, "wary_p", "own", "shared", "squares", "residual_df"), np.nan)
    return [
        {"claim": claim, "text": name, "condition": shown[name], "n": n.get(name, 0)}
        | found.get(name, blank | {"reason": reason or FEW_ANSWERS})
        for name in names
    ]


def _estimates(rows: pd.DataFrame, names: list[str]) -> dict[str, dict[str, object]]:
    """With what each one's variance owes to its own readers, and to the control that it shares."""
    found, control = fit(rows, indicators(rows["text"], names)), (rows["text"] == "").to_numpy()
    claim = {"squares": found.residuals @ found.residuals, "residual_df": found.residual_df}
    own, shared = ((found.weights[part] ** 2).sum(axis=0) for part in (~control, control))
    estimates = found.estimates()
    columns = {key: estimates[key].tolist() for key in estimates} | {"own": own, "shared": shared}
    return {
        name: {str(key): column[i] for key, column in columns.items()} | claim
        for i, name in enumerate(names)
    }


def _shrink(table: pd.DataFrame, conditions: pd.DataFrame) -> None:
    """Empirical Bayes: a text's true effect is normal about its condition's, with one spread.

    A text's noise comes from the pooled residual variance. Its own standard error would leave a
    text unshrunk whose three readers happened to agree.
    """
    table[_SHRUNK] = np.nan
    centre, centre_se = (table["condition"].map(conditions[key]) for key in ("effect", "se"))
    known = table["se"].notna() & centre_se.notna()
    if not known.any():
        return
    texts, centre, centre_se = table[known], centre[known], centre_se[known]
    claims, arms = texts.drop_duplicates("claim"), texts.groupby("condition")
    variance = claims["squares"].sum() / claims["residual_df"].sum()
    whole = variance * (texts["own"] + texts["shared"]).to_numpy()
    gaps = (texts["effect"] - centre).to_numpy()
    # The condition's effect has a part of each text's error in it, which is no part of the gap.
    free = 1 - 1 / arms["text"].transform("size").to_numpy()
    apart = 1 - 1 / arms["claim"].transform("nunique").to_numpy()
    apart = np.divide(apart, free, out=np.ones(len(free)), where=free > 0)
    noise = variance * (texts["own"] + apart * texts["shared"]).to_numpy()

    steps = np.linspace(0, 1, _GRID)
    spreads = max(np.sqrt(variance), 2 * np.abs(gaps).max()) * steps**2
    totals = spreads[:, None] ** 2 + noise
    likelihood = -0.5 * (free * np.log(totals) + (free > 0) * gaps**2 / totals).sum(axis=1)
    kept, best = 1 - noise / totals, likelihood.argmax()
    # The interval averages over the spreads that the answers allow: the best is often 0 by chance.
    errors = (
        kept * whole + (1 - kept) * centre_se.to_numpy() ** 2 + ((kept - kept[best]) * gaps) ** 2
    )
    chances = np.exp(likelihood - likelihood[best]) * (steps + 0.5 / _GRID)
    margin = Z_95 * np.sqrt(np.average(errors, axis=0, weights=chances))
    shrunk = centre.to_numpy() + kept[best] * gaps
    spread = np.full(len(shrunk), spreads[best] if free.any() else np.nan)
    table.loc[known, _SHRUNK] = np.column_stack([shrunk, shrunk - margin, shrunk + margin, spread])
