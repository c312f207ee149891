"""The embedded broker: kombu's filesystem transport, made safe for several processes."""

import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem, virtual
from kombu.utils.json import dumps


class Channel(filesystem.Channel):
    # There is one queue. Bindings stay in memory, since their file can be read half written.
    supports_fanout = False
    get_table = virtual.Channel.get_table

    def _put(self, queue: str, payload: dict[str, Any], **_: Any) -> None:
        # kombu creates the file and then fills it, so a worker could take an empty one and crash.
        message = Path(self.data_folder_out, f"{time.time_ns()}_{uuid.uuid4().hex}.{queue}.msg")
        draft = message.with_suffix(".part")
        draft.write_text(dumps(payload))
        draft.rename(message)


class Transport(filesystem.Transport):
    Channel = Channel
