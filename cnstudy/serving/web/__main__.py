"""What `cnstudy serve` starts as a web process, with the number of its listening socket."""

import gc
import signal
import socket
import sys
import threading

from cnstudy.serving import restarts
from cnstudy.serving.supervisor import follow_supervisor
from cnstudy.serving.web import sizes
from cnstudy.serving.web.server import WebServer


def main() -> None:
    stop = threading.Event()
    follow_supervisor()
    restarts.listen_for_news(sys.stdin.fileno())
    # As in the `cnstudy` command.
    gc.set_threshold(50_000)
    from cnstudy.wsgi import application

    gc.freeze()
    listener = socket.socket(fileno=int(sys.argv[1]))
    server = WebServer(application, listener, sizes.threads(), sizes.make_room_for_connections())
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    server.run_until(stop)


if __name__ == "__main__":
    main()
