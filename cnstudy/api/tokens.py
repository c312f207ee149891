"""Tokens for the API. A token acts as its account, with that account's topics and roles."""

import hashlib
import secrets

from annotation.errors import InputError, validate
from cnstudy.models import ApiToken, User


def issue_token(user: User, name: str) -> str:
    """Returns the token, which cannot be read again."""
    if not user.is_active:
        raise InputError(f"{user} is deactivated, so a token would not work. See Users.")
    token = f"cns_{secrets.token_urlsafe(32)}"
    row = ApiToken(user=user, name=name, digest=_digest(token))
    validate(row)
    row.save()
    return token


def holder_of(token: str) -> User | None:
    holders = User.objects.filter(api_tokens__digest=_digest(token))
    return holders.filter(is_active=True, is_staff=True).first()


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
