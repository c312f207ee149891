"""What a later release may do to a recorded thing: add to it, and nothing else."""

import math
from inspect import signature


def losses(recorded, now, path=""):
    """Where `now` lacks or changes something. It may have more keys, but no more rows."""
    if isinstance(recorded, dict) and isinstance(now, dict):
        found = []
        for key, value in recorded.items():
            place = f"{path}/{key}"
            found += losses(value, now[key], place) if key in now else [f"{place} is gone"]
        return found
    if isinstance(recorded, list) and isinstance(now, list):
        if len(recorded) != len(now):
            return [f"{path} had {len(recorded)} items, and has {len(now)}: {str(now)[:200]}"]
        pairs = enumerate(zip(recorded, now, strict=True))
        return [line for index, pair in pairs for line in losses(*pair, f"{path}/{index}")]
    return [] if _same(recorded, now) else [f"{path} was {recorded!r}, and is {now!r}"]


def _same(recorded, now):
    if isinstance(recorded, bool) != isinstance(now, bool):
        return False
    if recorded == now:
        return True
    # A fraction, perhaps in a CSV cell, may differ in its last digits from machine to machine.
    if type(recorded) is type(now) and all(set(str(each)) & {".", "e"} for each in (recorded, now)):
        try:
            return math.isclose(float(recorded), float(now), rel_tol=1e-5, abs_tol=1e-7)
        except (TypeError, ValueError):
            pass
    return False


def still_fits(recorded, now):
    """Whether each use that `surface.describe` once allowed is allowed still."""
    if recorded in ("value", now) or (recorded == "class" and now.startswith("(")):
        return True
    if not (recorded.startswith("(") and now.startswith("(")):
        return False
    before, after = _parameters(recorded), _parameters(now)
    by_place = [name for name, each in before.items() if each.kind < each.KEYWORD_ONLY]
    if list(after)[: len(by_place)] != by_place:
        return False
    for name, old in before.items():
        new = after.get(name)
        if new is None or new.kind != old.kind or old.default not in (old.empty, new.default):
            return False
    added = (each for name, each in after.items() if name not in before)
    return all(
        each.default is not each.empty or each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD)
        for each in added
    )


def _parameters(text):
    names = {"inf": math.inf}
    exec(f"def function{text}: pass", names)
    return signature(names["function"]).parameters
