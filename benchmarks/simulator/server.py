"""Serving a fleet: one HTTP server for each instance, in threads."""

import logging
import socket
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Self

from werkzeug.serving import ThreadedWSGIServer, WSGIRequestHandler

from plugins.module_utils._errors import SlotbenchError
from plugins.module_utils._text import printable
from plugins.module_utils._types.task import Task

from .answers import Answers
from .app import create_app
from .fleet import Fleet
from .host import Host, Node
from .log import Event, answer_counts
from .model import GB

_logger = logging.getLogger(__name__)
_POLL = 0.02  # real seconds between looks at expiry and at a request to stop


class _Handler(WSGIRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_request(self, code: int | str = "-", size: int | str = "-") -> None:
        _logger.debug("%s: %s", printable(self.requestline), code)


class _Server(ThreadedWSGIServer):
    def __init__(self, node: Node, address: str, port: int) -> None:
        self.node = node
        self._connections: set[socket.socket] = set()
        # Werkzeug would end the process over a port in use, so it gets a bound socket.
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        with socket.create_server((address, port), family=family) as listener:
            port = listener.getsockname()[1]
            super().__init__(address, port, create_app(node), _Handler, fd=listener.fileno())
        self._thread = threading.Thread(target=self.serve_forever, args=(_POLL,), daemon=True)
        self._thread.start()

    def process_request(self, request: Any, client_address: Any) -> None:
        self._connections.add(request)
        super().process_request(request, client_address)

    def close_request(self, request: Any) -> None:
        self._connections.discard(request)
        super().close_request(request)

    def service_actions(self) -> None:
        self.node.scheduler.resident()

    def stop(self) -> None:
        self.shutdown()
        self._thread.join()
        for connection in list(self._connections):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)


class Simulator:
    """Instances that share a fleet's models. As a context manager it serves them.

    With a `dataset` it knows those tasks and refuses other questions. Without one it knows the built-in
    suites and any further `tasks`, and gives other prompts a generic reply.
    """

    def __init__(
        self,
        fleet: Fleet,
        instances: int = 2,
        ports: Sequence[int] = (),
        host: str = "127.0.0.1",
        dataset: Sequence[Task] | None = None,
        tasks: Sequence[Task] = (),
    ) -> None:
        self._host = Host(fleet, Answers(fleet, dataset, tasks))
        self._address = host
        self._ports = list(ports) or [0] * instances
        self._servers: dict[int, _Server] = {}

    @property
    def fleet(self) -> Fleet:
        return self._host.fleet

    @property
    def log(self) -> list[Event]:
        return self._host.log

    @property
    def urls(self) -> list[str]:
        address = f"[{self._address}]" if ":" in self._address else self._address
        return [f"http://{address}:{port}" for port in self._ports]

    def events(self, kind: str) -> list[Event]:
        """The log's entries of one kind."""
        return [event for event in self.log if event.kind == kind]

    def stats(self) -> dict[str, Any]:
        return answer_counts(self.log)

    def start_instance(self, index: int) -> None:
        """Serve, with nothing loaded, on the port that the instance had before."""
        if index in self._servers:
            return
        try:
            self._servers[index] = _Server(Node(self._host, index), self._address, self._ports[index])
        except OSError as error:
            raise SlotbenchError(f"Cannot listen on {self.urls[index]}: {error.strerror}.") from error
        self._ports[index] = self._servers[index].port

    def stop_instance(self, index: int) -> None:
        """As if killed: connections drop and runners are lost."""
        if server := self._servers.pop(index, None):
            server.stop()

    def kill_runner(self, index: int, name: str) -> None:
        """Kill a loaded model's process. /api/ps lists it until a request finds it dead."""
        self._servers[index].node.scheduler.kill(self.fleet[name])

    def ram_gb(self, index: int) -> float:
        """The RAM that an instance's runners really hold, with the old prompts that /api/ps leaves out."""
        return self._servers[index].node.scheduler.ram_bytes() / GB

    def __enter__(self) -> Self:
        try:
            for index in range(len(self._ports)):
                self.start_instance(index)
        except SlotbenchError:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        for index in list(self._servers):
            self.stop_instance(index)
