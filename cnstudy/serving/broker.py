"""The embedded broker: kombu's filesystem transport, made safe for several processes."""

import time
import uuid
from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import filesystem, virtual
from kombu.utils.json import dumps, loads

# Celery notices Ctrl-C only between its waits for a message, and would make each two seconds.
LISTEN_SECONDS = 0.1


class Channel(filesystem.Channel):
    # There is one queue. Bindings stay in memory, since their file can be read half written.
    supports_fanout = False
    get_table = virtual.Channel.get_table

    def _put(self, queue: str, payload: dict[str, Any], **_: Any) -> None:
        # kombu creates the file and then fills it, so a worker could take an empty one and crash.
        message = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4().hex}.{queue}.msg")
        draft = message.with_suffix(".part")
        try:
            draft.write_text(dumps(payload))
            draft.rename(message)
        finally:
            draft.unlink(missing_ok=True)

    def _get(self, queue: str) -> Any:
        # kombu moves a message to the temporary folder, which fails while that is full.
        for message in sorted(Path(self.data_folder_in).glob(f"*.{queue}.msg")):
            # Another worker may take it first. An empty one is left by a power cut.
            with suppress(OSError, ValueError):
                content = message.read_bytes()
                message.unlink()
                return loads(content)
        raise Empty


class Transport(filesystem.Transport):
    Channel = Channel

    def drain_events(self, connection: Any, timeout: float | None = None) -> None:
        super().drain_events(connection, timeout and min(timeout, LISTEN_SECONDS))
