"""Encrypting a pasted key, together with the provider and address that it was entered for."""

import base64
import hmac
import json

from cryptography.fernet import Fernet, InvalidToken
from pydantic import SecretStr

from agents.providers.base import ModelSettings
from agents.providers.registry import destination


def encrypt(key: str, settings: ModelSettings, secret: str) -> str:
    return _cipher(secret).encrypt(json.dumps([key, *destination(settings)]).encode()).decode()


def decrypt(encrypted: str, settings: ModelSettings, secret: str) -> SecretStr | None:
    """None if it is for another provider or address, and empty if it cannot be read."""
    try:
        key, *entered_for = json.loads(_cipher(secret).decrypt(encrypted))
    except InvalidToken:
        return SecretStr("")
    return SecretStr(key) if tuple(entered_for) == destination(settings) else None


def _cipher(secret: str) -> Fernet:
    derived = hmac.digest(secret.encode(), b"cnstudy stored keys", "sha256")
    return Fernet(base64.urlsafe_b64encode(derived))
