"""A race's tree of prompts as rows, for its report and its generators' pages."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from agents.loop.history import History

Row = dict[str, Any]

NONE_PASSED = "some texts failed, and no prompt had enough that passed"


def prompt_rows(history: History, target: str) -> list[Row]:
    """They hold no guidance, since that needs a permission."""
    from agents.loop.race.contenders import records_of
    from agents.loop.race.posterior import posterior_of

    posterior, records = posterior_of(history, target), records_of(history)
    return [
        {
            "number": each.number,
            "parent": each.parent,
            "texts": records[each.number].texts,
            "failed": records[each.number].failed,
            "can_win": records[each.number].can_win,
            "estimate": asdict(posterior.value(each.number)),
            "change": each.parent and asdict(posterior.change(each.number, since=each.parent)),
        }
        for each in history.prompts
    ]


def none_can_win(generator: Mapping[str, Any]) -> bool:
    """Of a generator's row in a report."""
    prompts = generator["prompts"]
    return bool(prompts) and not any(each["can_win"] for each in prompts)


def line_to(prompt: int, rows: list[Row]) -> list[int]:
    """The numbers of the prompts that led to it, from the first to itself."""
    line = [prompt]
    while parent := rows[line[-1] - 1]["parent"]:
        line.append(parent)
    return line[::-1]
