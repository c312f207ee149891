"""Each role's call is made by a smolagents agent with no tools and one step.

The stock agents do not fit: `CodeAgent` runs what the model writes, and `ToolCallingAgent` adds
its own prompt and calls again when it gets plain JSON.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from smolagents import (
    ActionStep,
    AgentLogger,
    ChatMessage,
    LogLevel,
    MessageRole,
    Model,
    MultiStepAgent,
)
from smolagents.agents import ActionOutput

from agents.providers.base import Reply, Request

Send = Callable[[Request], Reply]


class SilentLogger(AgentLogger):
    """Prompts hold persona material, which stays out of logs."""

    def log_task(self, *args: Any, **kwargs: Any) -> None:
        """Even when it is off, the stock logger lays out the whole prompt."""


SILENCE = SilentLogger(LogLevel.OFF)


class JournalModel(Model):
    """A smolagents model that sends one request through a run's journal."""

    def __init__(self, request: Request, send: Send) -> None:
        super().__init__(model_id="journal")
        self._request = request
        self._send = send

    def generate(self, messages: list[ChatMessage], **_: Any) -> ChatMessage:
        system, user = (message.content for message in messages)
        reply = self._send(replace(self._request, system=system, user=user))
        return ChatMessage(MessageRole.ASSISTANT, reply.text, raw=reply)


class RoleAgent(MultiStepAgent):
    """It holds mutable state, so each call gets a new one."""

    def __init__(self, request: Request, send: Send) -> None:
        super().__init__(
            tools=[],
            model=JournalModel(request, send),
            name=request.role,
            instructions=request.system,
            max_steps=1,
            logger=SILENCE,
        )

    def run(self, task: str) -> Reply:
        super().run(task)
        return self.memory.steps[-1].model_output_message.raw

    def initialize_system_prompt(self) -> str:
        return self.instructions

    def _step_stream(self, memory_step: ActionStep) -> Iterator[ActionOutput]:
        messages = [
            ChatMessage(MessageRole.SYSTEM, self.system_prompt),
            ChatMessage(MessageRole.USER, self.task),
        ]
        memory_step.model_output_message = message = self.model.generate(messages)
        # Given any answer but a string, smolagents imports torch to see if it is a tensor.
        yield ActionOutput(message.content, is_final_answer=True)
