from argparse import ArgumentParser
from typing import Any

from annotation.access.members import remove_member, set_member
from annotation.management.base import DomainCommand, find
from annotation.models import Membership, Topic
from cnstudy.models import User


class Command(DomainCommand):
    help = "Give an account a role in a topic, or remove it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")
        parser.add_argument("--topic", required=True)
        parser.add_argument("--role", required=True, choices=[*Membership.Role.values, "none"])
        parser.add_argument("--spend", action="store_true", help="may start runs")
        parser.add_argument("--sensitive", action="store_true", help="sees personas and calls")

    def handle(self, *args: Any, **options: Any) -> None:
        topic = find(Topic.objects.all(), "slug", options["topic"])
        user = find(User.objects.all(), "username", options["username"])
        if options["role"] == "none":
            remove_member(topic, user)
        else:
            set_member(topic, user, options["role"], options["spend"], options["sensitive"])
