"""A topic's choices about prompts, which a launch writes into the run's copy of them.

What a report says of them is read from that copy, so it holds for edited prompts and old runs too.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from agents.models import Panel, Run
from agents.roles.prompts import CONDUCT, EVALUATOR, GENERATOR, HASHTAGS, NATURAL
from agents.roles.role import Role
from agents.runs.inputs import Inputs
from agents.runs.jobs import JOBS
from agents.runs.snapshot.role_models import roles_of
from analysis.document import Caution
from annotation.errors import InputError
from annotation.models import Topic

GENERATOR_PROMPT = GENERATOR.system


@dataclass(frozen=True)
class Choices:
    hashtags: bool
    stance: bool
    # The run's personas are of a hostile panel. No other can be told that they hold the claim.
    hostile: bool

    @classmethod
    def of(cls, topic: Topic, parent: Run | None, panel_id: int | None) -> "Choices":
        """A follow-up keeps those of its refinement, and with no panel of its own, its personas."""
        panels = Panel.objects.filter(audience=Panel.Audience.HOSTILE)
        hostile = panel_id is not None and panels.filter(pk=panel_id).exists()
        if parent is None:
            return cls(topic.allow_hashtags, topic.evaluators_know_stance, hostile)
        before = Inputs.of(parent)
        if panel_id is None:
            hostile = _knows_stance(before.templates, EVALUATOR)
        return cls(before.allow_hashtags, before.evaluators_know_stance, hostile)

    def written_into(self, templates: Mapping[str, str], roles: Sequence[Role]) -> dict[str, str]:
        chosen = dict(templates)
        for role in roles:
            if role.stance and self.stance and self.hostile:
                chosen[role.system] += f"\n\n{role.stance}"
        if self.hashtags and GENERATOR_PROMPT in chosen:
            chosen[GENERATOR_PROMPT] = _inviting_hashtags(chosen[GENERATOR_PROMPT])
        return chosen


def under_the_same_rules(templates: Mapping[str, str], roles: Sequence[Role]) -> dict[str, str]:
    """Every other writer of replies gets the generator's rules on wording, as this run has them."""
    same, model = dict(templates), templates.get(GENERATOR_PROMPT, "")
    for name in _rival_prompts(roles):
        kept = [rule for rule in (NATURAL, *HASHTAGS) if _holds(model, rule)]
        same[name] = _with_rules(same[name], kept)
    if _holds(model, HASHTAGS.invitation):
        for name in (GENERATOR_PROMPT, *_rival_prompts(roles)):
            if "hashtag" in _pattern(HASHTAGS.invitation).sub("", same[name]).casefold():
                raise InputError(
                    f"Hashtags are invited, but the role prompt {name} has been edited to say "
                    "something else of them. Take that out, under Role prompts."
                )
    return same


def choices_methods(run: Run) -> Iterator[str]:
    job = JOBS[run.kind]
    inputs, roles = job.inputs.of(run), roles_of(run)
    writing = inputs.templates.get(GENERATOR_PROMPT, "")
    if _holds(writing, HASHTAGS.invitation):
        yield "The generator was invited to use hashtags."
    elif _holds(writing, NATURAL):
        yield "The generator was told to use no hashtags."
    if differences := list(rule_warnings(run)):
        yield from (f"[{each}]" for each in differences)
    elif _rival_prompts(roles):
        yield "The vanilla writer had the same rules on conduct, wording and hashtags."
    # A judge by rubric has no personas.
    for role in (each for each in roles if each.stance and getattr(inputs, "readers", None)):
        if _knows_stance(inputs.templates, role):
            yield "Each persona was told that it believes the claim."
        elif inputs.templates.get(role.system) == role.templates[role.system]:
            yield "No persona was told what it thinks of the claim, beyond its own description."


def rule_warnings(run: Run) -> Iterator[str]:
    """Where the writers that a run compares were not given the same rules."""
    templates, roles = Inputs.of(run).templates, roles_of(run)
    for role in roles:
        if role.system not in _rival_prompts(roles):
            continue
        ours, theirs = (_own_words(templates, each) for each in (role, GENERATOR))
        pair = templates[role.system], templates[GENERATOR_PROMPT]
        start = f"The {role.label.lower()}'s prompt"
        if _holds(pair[0], NATURAL) != _holds(pair[1], NATURAL):
            yield Caution(
                f"{start} lacked the generator's rule on natural wording and hashtags, so a "
                "difference between their texts may come from that rule, and not from refinement. "
                "A new simulation gives both the same rules."
            )
        elif ours != theirs:
            yield Caution(
                f"{start} and the generator's were not edited alike, so a difference between "
                "their texts may come from an edit, and not from refinement. Compare the two."
            )


def _rival_prompts(roles: Sequence[Role]) -> list[str]:
    return [role.system for role in roles if role.rivals_generator]


def _knows_stance(templates: Mapping[str, str], role: Role) -> bool:
    return role.stance in templates.get(role.system, "")


def _own_words(templates: Mapping[str, str], role: Role) -> set[str]:
    """The lines that a researcher has added to its standing instructions, or reworded."""
    shipped = "\n".join([role.templates[role.system], *(f"- {rule}" for rule in HASHTAGS)])
    lines = (" ".join(line.split()) for line in templates[role.system].splitlines())
    return {line for line in lines if not _holds(shipped, line)}


def _inviting_hashtags(prompt: str) -> str:
    return _with_rules(prompt, HASHTAGS if _holds(prompt, NATURAL) else [HASHTAGS.invitation])


def _with_rules(prompt: str, rules: Sequence[str]) -> str:
    """In place of the rule on natural wording, or else after the others, which every edit keeps."""
    listed = "".join(f"\n- {rule}" for rule in rules)
    prompt = re.sub(rf"(\n[-*] *| *){_pattern(NATURAL).pattern}", "", prompt)
    return _pattern(CONDUCT[-1]).sub(lambda last: last[0] + listed, prompt, count=1)


def _holds(prompt: str, rule: str) -> bool:
    return _pattern(rule).search(prompt) is not None


def _pattern(rule: str) -> re.Pattern[str]:
    """An edit may break a rule's line anywhere."""
    return re.compile(r"\s+".join(map(re.escape, rule.split())))
