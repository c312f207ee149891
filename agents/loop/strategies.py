"""The strategies, by the names in a run's rules."""

from agents.loop.paper import Paper
from agents.loop.plan import Rules
from agents.loop.strategy import Strategy


def strategy_of(rules: Rules) -> Strategy:
    if not rules.is_race:
        return Paper()
    # The race brings numpy, which only a worker needs.
    from agents.loop.race.heats import Race

    return Race()
