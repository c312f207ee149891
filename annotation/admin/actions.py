"""A page's actions: one main button, a few quiet ones beside it, and a menu for the rest."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

from annotation.models import Study
from annotation.signals import judge_actions_wanted, writer_wanted


@dataclass(frozen=True)
class Action:
    label: str
    url: str
    permissions: Sequence[str] = ()
    _: KW_ONLY
    post: bool = False
    # For a post: a field to send, and a question to ask first.
    field: str = ""
    confirm: str = ""
    new_tab: bool = False
    # Why it is the next step. Shown while it is the main one.
    note: str = ""


@dataclass(frozen=True)
class Actions:
    main: Action | None
    beside: Sequence[Action]
    more: Sequence[Action]

    @classmethod
    def allowed(
        cls, user: Any, steps: Sequence[Action], beside: Sequence[Action], more: Sequence[Action]
    ) -> Self:
        """The first of `steps` that they may take is the main one. The others join the menu."""
        steps, beside, more = (
            [action for action in actions if user.has_perms(action.permissions)]
            for actions in (steps, beside, more)
        )
        return cls(steps[0] if steps else None, beside, [*steps[1:], *more])


def judge_actions(study: Study) -> tuple[list[Action], list[Action]]:
    """The ways to a model as the study's judge: one for beside the main button, and the rest."""
    replies: Any = judge_actions_wanted.send(Study, study=study)
    offered = [action for _, actions in replies for action in actions]
    # A paused study's page has no room for another button.
    in_sight = int(study.status != Study.Status.PAUSED)
    return offered[:in_sight], offered[in_sight:]


@dataclass(frozen=True)
class Writer:
    """The run that writes a study's texts."""

    name: str
    url: str
    status: str
    message: str
    is_active: bool
    is_cancelled: bool
    # The main one first.
    ways_on: Sequence[Action] = ()
    # Saves what a cancelled run has paid for and not saved. None where there is nothing to save.
    keep_paid: Callable[[], None] | None = None


def writer_of(study: Study) -> Writer | None:
    if study.kind != Study.Kind.VALIDATION or study.opened_at:
        return None
    replies: Any = writer_wanted.send(Study, study=study)
    return next((writer for _, writer in replies if writer), None)
