"""The links that annotators follow."""

from django.conf import settings
from django.urls import reverse

from annotation.models import Participant


def remember_address(address: str) -> None:
    """Note where the server listens, for commands that print links from another process."""
    (settings.DATA_DIR / "last_address").write_text(address)


def site_address() -> str:
    if settings.BASE_URL:
        return settings.BASE_URL
    try:
        return (settings.DATA_DIR / "last_address").read_text()
    except FileNotFoundError:
        return "http://127.0.0.1:8000"


def invite_url(participant: Participant) -> str:
    return site_address() + reverse("judge", args=[participant.token])
