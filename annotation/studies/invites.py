"""The links that annotators follow."""

import ipaddress
from collections.abc import Iterable
from datetime import timedelta
from urllib.parse import urlsplit

from django.conf import settings
from django.core import signing
from django.urls import reverse

from annotation.models import TAKING_PART, Participant, Study
from annotation.tables.writing import replacing

PROLIFIC_PARAMETER = "PROLIFIC_PID"
PREVIEW_LIFE = timedelta(days=7)
PREVIEW_SALT = "annotation.preview"
LOOPBACK_WARNING = (
    "These links work on this computer only. To invite other people, set CNSTUDY_BASE_URL to an "
    "address that they can reach."
)


def remember_address(address: str) -> None:
    """Note where the server listens, for commands that print links from another process."""
    path = settings.DATA_DIR / "last_address"
    # Unchanged, it need not keep the server from starting on a full disk.
    if not (path.exists() and path.read_text() == address):
        with replacing(path) as file:
            file.write(address.encode())


def site_address() -> str:
    if settings.BASE_URL:
        return settings.BASE_URL
    try:
        return (settings.DATA_DIR / "last_address").read_text()
    except FileNotFoundError:
        return "http://127.0.0.1:8000"


def links_are_local() -> bool:
    host = urlsplit(site_address()).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    return address.is_loopback or address.is_unspecified


def invite_url(participant: Participant) -> str:
    return invite_urls([participant])[0]


def invite_urls(participants: Iterable[Participant]) -> list[str]:
    address = site_address()
    return [address + reverse("judge", args=[person.token]) for person in participants]


def join_url(study: Study) -> str:
    """The one link of a study with open enrolment. Prolific fills in its placeholder."""
    if not (study.is_pool and study.join_token):
        return ""
    url = site_address() + reverse("join", args=[study.join_token])
    if study.enrolment == Study.Enrolment.PROLIFIC:
        url += "?" + PROLIFIC_PARAMETER + "={{%PROLIFIC_PID%}}"
    return url


def links_to_send(study: Study) -> list[str]:
    if study.is_pool:
        return [join_url(study)] if study.join_token else []
    return invite_urls(study.participants.filter(TAKING_PART))


def preview_path(study: Study) -> str:
    token = signing.TimestampSigner(salt=PREVIEW_SALT, sep=".").sign(str(study.pk))
    return reverse("preview", args=[token])


def previewed_study(token: str, life: timedelta | None = PREVIEW_LIFE) -> Study | None:
    try:
        pk = signing.TimestampSigner(salt=PREVIEW_SALT, sep=".").unsign(token, life)
    except signing.BadSignature:
        return None
    return Study.objects.filter(pk=pk).first()


def linked_study(token: str) -> Study | None:
    """Whose link of any kind this is or once was. It gives no right to see the study."""
    for field in ("participants__token", "retired_links__token", "join_token"):
        if study := Study.objects.filter(**{field: token}).first():
            return study
    return previewed_study(token, life=None)
