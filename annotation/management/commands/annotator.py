import sys
from collections.abc import Callable
from typing import Any

from django.core.management.base import CommandParser

from annotation.allocation import handover
from annotation.errors import InputError
from annotation.judging.flow import delete_data, forget_prolific_id
from annotation.management.base import find
from annotation.management.studies import StudyCommand
from annotation.models import Participant, Study
from annotation.studies import participants
from annotation.studies.invites import invite_url

ACTIONS: dict[str, Callable[[Participant], object]] = {
    "revoke": participants.revoke_link,
    "new-link": participants.renew_link,
    "share-out": handover.share_out,
    "delete-data": delete_data,
    "delete-id": forget_prolific_id,
}


class Command(StudyCommand):
    help = "Decide about one annotator or participant of a study. A new link is printed."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("annotator")
        parser.add_argument("action", choices=["exclude", "include", "replace", *ACTIONS])
        parser.add_argument("--reason", default="", help="needed to exclude")

    def handle_study(self, study: Study, options: dict[str, Any]) -> None:
        person = find(study.participants.all(), "pseudonym", options["annotator"])
        action = options["action"]
        if action == "exclude":
            participants.exclude(person, options["reason"])
            if note := participants.exclusion_note(study):
                self.note(note)
        elif action == "include":
            self.include(person)
        elif action == "replace":
            successor = participants.replace(person)
            self.print_links([] if study.is_pool else [invite_url(successor)])
        else:
            ACTIONS[action](person)
        if action == "new-link":
            self.print_links([invite_url(person)])

    def include(self, person: Participant) -> None:
        if warning := participants.inclusion_warning(person):
            self.note(f"Warning: {warning}")
            # A script cannot be asked. It goes on, and `exclude` takes the step back.
            if sys.stdin.isatty() and input("Include them anyway? [y/N] ").lower()[:1] != "y":
                raise InputError(f"Annotator {person} is still excluded.")
        participants.include(person)
