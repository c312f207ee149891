"""Arguments that several commands share."""

from argparse import ArgumentParser
from typing import Any

from agents.loop.plan import Rules
from agents.models import PostSet, Run
from annotation.errors import InputError
from annotation.management.base import DomainCommand, find
from annotation.models import Study, Topic
from annotation.studies.invites import invite_url


def add_posts_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--topic", required=True, metavar="SLUG")
    parser.add_argument("--posts", metavar="NAME", help="default: the topic's latest import")


def chosen_posts(options: dict[str, Any]) -> PostSet:
    post_sets = find(Topic.objects.all(), "slug", options["topic"]).post_sets.all()
    if options["posts"]:
        return find(post_sets, "name", options["posts"])
    if latest := post_sets.first():
        return latest
    raise InputError(f"The topic {options['topic']} has no posts. Use: cnstudy import_posts")


def add_parent_argument(parser: ArgumentParser) -> None:
    parser.add_argument("--from-run", type=int, required=True, metavar="ID")


def chosen_parent(options: dict[str, Any]) -> Run:
    return find(Run.objects.all(), "pk", options["from_run"])


def add_rule_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--iterations", type=int, default=Rules.iterations)
    parser.add_argument("--patience", type=int, default=Rules.patience)
    parser.add_argument("--no-confirm", action="store_true", help="skip the confirmation")


def chosen_rules(options: dict[str, Any]) -> Rules:
    texts = 0 if options["no_confirm"] else Rules.confirmation_texts
    return Rules(options["iterations"], options["patience"], confirmation_texts=texts)


def add_study_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("slug")
    add_parent_argument(parser)
    parser.add_argument("--annotators", type=int, required=True)
    parser.add_argument(
        "--allocation", choices=Study.Allocation.values, default=Study.Allocation.OVERLAP
    )
    parser.add_argument(
        "--approve", action="store_true", help="accept the texts unread, and open the study"
    )


def described_study(options: dict[str, Any]) -> Study:
    return Study(
        slug=options["slug"],
        name=options["slug"],
        annotator_count=options["annotators"],
        allocation=options["allocation"],
        seed=options["seed"],
    )


def announce_study(command: DomainCommand, options: dict[str, Any], finished: bool) -> None:
    """The invite links of a study that is open, or else how to get them."""
    slug = options["slug"]
    if not options["approve"]:
        command.note("Once the texts are ready, review them on the study's page in the admin.")
    elif not finished:
        command.note(f"When the run is done, get the links with: cnstudy open_study {slug}")
    else:
        for participant in Study.objects.get(slug=slug).participants.all():
            command.stdout.write(invite_url(participant))
