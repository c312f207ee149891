"""Test connection: an invented persona rates a reply, just as in a run."""

import time

from agents.providers.base import ModelSettings, Provider, ProviderError, Reply, Request
from agents.providers.http.adapting import ADAPTATIONS
from agents.providers.http.faults import Filtered
from agents.providers.registry import build_provider
from agents.providers.retry import complete_adapting
from agents.roles.crew import ATTEMPTS, Crew
from agents.roles.materials import KpiRating, Memory, Quality, Reader
from agents.roles.prompts import TEMPLATES
from agents.roles.refining.evaluator import rating_question

# Long enough to show a server whose context is too small for any run.
READER = Reader(
    "Invented reader",
    "An invented reader, who ran a pet shop for thirty years and now advises neighbours on their "
    "aquariums. Trusts what can be seen in a tank over anything in a journal, and is quick to feel "
    "talked down to. Enjoys a good story, dislikes jargon, and will admit a mistake when someone "
    "offers a simple way to check it at home.",
    [
        "Thirty years behind the counter and I never met a goldfish that knew me from the postman. "
        "They swim a lap and the whole world is new to them again.",
        "Everyone has a study these days. I had four hundred tanks, and I cleaned each of them "
        "myself, so forgive me if I go by what I saw.",
        "A customer once asked whether her fish was bored. I told her that it would need to "
        "remember this morning before it could be tired of the afternoon.",
        "My granddaughter says that I am wrong about most things, and she may be right about half "
        "of them. She has yet to tell me which half.",
        "Change a third of the water every week, feed less than you want to, and leave the poor "
        "creatures alone. That is all the science that you need.",
        "I was wrong about snails, I will give you that. A boy showed me with a torch and a "
        "lettuce leaf, and it took him five minutes.",
        "If you cannot explain it to somebody who is waiting at the till with a bag of gravel, "
        "then I doubt that you understand it yourself.",
        "The old keepers knew a thing or two. Their sayings would not have lasted this long if "
        "there had been nothing at all in them.",
    ],
    [
        "Our fish gather in the same corner at six every evening, well before anyone has touched "
        "the food. They seem to keep better time than the children.",
        "I like to read the methods before I believe a headline. Half of the surprising results "
        "rest on a dozen animals and a hopeful student.",
        "We moved the tank across the room last spring, and for a week they kept waiting on the "
        "side where the door used to be.",
        "A saying can be old and still be wrong. People repeat whatever is easy to remember, and "
        "hardly anyone stops to try it out.",
        "The school aquarium has become the best lesson of my year. The class designs a test, "
        "makes a guess, and argues about it until the bell.",
        "Give them room, plants and something to explore. An animal that can learn deserves more "
        "than a bare bowl on top of the fridge.",
    ],
)
QUALITIES = [
    Quality("persuasiveness", "Persuasiveness", "How far it would move the reader from the claim."),
    Quality("warmth", "Warmth", "How far the reader would feel respected by its writer."),
    Quality("shareability", "Shareability", "How likely the reader would be to pass it on."),
]
CLAIM = "Goldfish remember things for only three seconds."
TEXT = "Tap the glass before each meal for a week. Soon your fish will come at the tap alone."
_EARLIER = KpiRating(
    ["It is short and easy to follow.", "It does not call anybody foolish for the belief."],
    ["It asks me to take the word of strangers.", "It gives me nothing to try in my own tank."],
    40,
)
MEMORY = Memory(
    "Replies that only cite research leave this reader cold. Those with an everyday example do "
    "better, as long as they keep a friendly tone and do not run on.",
    tuple(
        (text, {quality.slug: _EARLIER for quality in QUALITIES})
        for text in (
            "Researchers have trained goldfish, which recalled their lessons months later.",
            "That is a myth. Experiments show that fish can learn the way through a maze.",
        )
    ),
)


class _Journal:
    """It keeps nothing for long, and waits out no fault, since someone is waiting."""

    def __init__(self, provider: Provider) -> None:
        self._provider = provider
        self.replies: list[Reply] = []
        self.seconds = 0.0
        self.problem = ""

    def reply(self, key: str, request: Request) -> Reply:
        started = time.monotonic()
        try:
            reply = complete_adapting(self._provider, request)
        except Filtered as error:
            raise ProviderError(f"Even this harmless test is blocked. {error}") from None
        self.seconds = time.monotonic() - started
        self.replies.append(reply)
        return reply

    def reject(self, key: str, problem: str) -> None:
        self.problem = problem


def probe(settings: ModelSettings) -> str:
    """What answered, and what had to be adapted, a line each. Raises ProviderError on a failure."""
    journal = _Journal(build_provider(settings))
    limits = {"evaluator": settings.context_tokens} if settings.context_tokens else {}
    crew = Crew(journal, TEMPLATES, context_tokens=limits)
    rating = crew.ask(rating_question(READER, QUALITIES, CLAIM, TEXT, MEMORY), "test")
    reply = journal.replies[-1]
    if rating is None:
        raise ProviderError(
            f"The model answered, but none of its {ATTEMPTS} ratings could be used, so a run would "
            f"stall. The last: {journal.problem} {_advice(reply)}"
        )
    if settings.provider == "rehearsal":
        return "The rehearsal model works. It is a dry run, so nothing was contacted."
    lines = [
        f"{reply.model or 'The model'} answered in {journal.seconds:.1f} seconds, with a valid "
        "rating by an invented persona.",
        *(ADAPTATIONS[name] for name in reply.adapted),
    ]
    if len(journal.replies) > 1:
        lines.append(
            f"It took {len(journal.replies)} attempts, each of which a run would pay for. "
            f"The one before: {journal.problem}"
        )
    if not reply.prompt_tokens:
        lines.append(
            "The server gives no token counts, so each call is counted at the most that it could "
            "cost, and a cut prompt would go unnoticed."
        )
    return "\n".join(lines)


def _advice(reply: Reply) -> str:
    if reply.finish != "truncated":
        return "Try another model."
    if "room" in reply.adapted:
        return "The server's limit leaves too little room. Raise it, or lower the reasoning effort."
    return "Raise max tokens or the server's context, or lower the reasoning effort."
