"""What a call costs. No price is shipped: they change, and differ from account to account."""

from dataclasses import dataclass

from agents.providers.base import Reply

MILLION = 1_000_000


@dataclass(frozen=True)
class Prices:
    """In US dollars for a million tokens."""

    input: float
    output: float
    cache_read: float
    cache_write: float

    def of(self, reply: Reply) -> float:
        return (
            reply.input_tokens * self.input
            + reply.output_tokens * self.output
            + reply.cache_read_tokens * self.cache_read
            + reply.cache_write_tokens * self.cache_write
        ) / MILLION

    def uncached(self, input_tokens: int, output_tokens: int) -> float:
        return (input_tokens * self.input + output_tokens * self.output) / MILLION

    def at_worst(self, input_tokens: int, output_tokens: int) -> float:
        dearest = max(self.input, self.cache_read, self.cache_write)
        return (input_tokens * dearest + output_tokens * self.output) / MILLION


FREE = Prices(0, 0, 0, 0)
