from contextlib import ExitStack

import pytest

from agents.providers import registry
from agents.providers.base import ModelSettings
from tests.agents.providers.samples import KEY
from tests.loopback import Loopback


@pytest.fixture
def connect(monkeypatch):
    """connect(name, *outcomes): a provider, and a server that gives each outcome in turn."""
    monkeypatch.setenv("LOOPBACK_KEY", KEY)
    # Ports are reused, and with them a provider that has learnt about another test's server.
    monkeypatch.setattr(registry, "_built", {})
    with ExitStack() as servers:

        def connect(name, *outcomes, answer=None, **changes):
            remaining = iter(outcomes)
            server = servers.enter_context(Loopback(answer or (lambda call: next(remaining))))
            fields = {"model_id": "small-1", "base_url": server.url, "key_env": "LOOPBACK_KEY"}
            return registry.build_provider(ModelSettings(name, **fields | changes)), server

        yield connect
