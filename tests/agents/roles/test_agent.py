"""The contract with smolagents, whose private `_step_stream` we override."""

import builtins

import pytest
from smolagents import MultiStepAgent

from agents.providers.base import ProviderError, Reply, Request
from agents.roles.agent import RoleAgent

REQUEST = Request("evaluator", "Be {{ fair }}. [red]", "Rate this. [/oops]", {}, 5, 1)


def test_an_agent_makes_one_call_adds_no_prompt_and_prints_nothing(capfd):
    sent = []
    reply = Reply('{"bare": "JSON"}', "complete", "any")
    agent = RoleAgent(REQUEST, lambda request: sent.append(request) or reply)
    assert isinstance(agent, MultiStepAgent)
    assert agent.run(REQUEST.user) == reply
    assert sent == [REQUEST]
    assert capfd.readouterr() == ("", "")


def test_a_fault_passes_through_with_no_second_call():
    sent = []

    def fail(request):
        sent.append(request)
        raise ProviderError("No credit.")

    with pytest.raises(ProviderError, match="No credit"):
        RoleAgent(REQUEST, fail).run(REQUEST.user)
    assert len(sent) == 1


def test_a_call_does_not_make_smolagents_import_torch(monkeypatch):
    imported = []
    real = builtins.__import__
    monkeypatch.setattr(
        builtins, "__import__", lambda name, *rest: imported.append(name) or real(name, *rest)
    )
    RoleAgent(REQUEST, lambda request: Reply("{}", "complete", "any")).run(REQUEST.user)
    assert "torch" not in imported
