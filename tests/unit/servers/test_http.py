"""Against servers that are rougher than the simulator."""

import socket
import threading
from contextlib import contextmanager, suppress

import pytest

from plugins.module_utils._servers import http, transcript
from plugins.module_utils._servers.http import ServerError
from plugins.module_utils._servers.ollama import OllamaClient
from plugins.module_utils._types.reply import SETTLED, Request

OK = b"HTTP/1.0 200 OK\r\n\r\n"
REQUEST = Request("model", "prompt", {})


@contextmanager
def answering(content, then_hang=False, api_key=None):
    def serve():
        with listener.accept()[0] as caller, suppress(OSError):
            received = b""
            while not received.endswith(b"}"):
                received += caller.recv(65536)
            caller.sendall(content)
            if then_hang:
                caller.recv(1)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield OllamaClient(f"http://127.0.0.1:{listener.getsockname()[1]}", api_key)


def test_tokens_arrive_at_once_without_chunked_encoding_or_a_proxy(monkeypatch):
    for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, "http://127.0.0.1:1")
    with answering(OK + b'{"response": "a\\ud800"}\n', then_hang=True) as client:
        got = client.generate(REQUEST, 10, is_settled=bool)
    assert (got.text, got.end) == ("a?", SETTLED)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (OK + b"<html>\n<body>Sign in</body>", "an HTML page"),
        (OK + b"[1]\n", "not JSON"),
        (OK + b'{"error": "bad token s3cret \\u001b[2J"}\n', r"bad token \*+ \\x1b"),
        (b"HTTP/1.0 307 Moved\r\nLocation: http://127.0.0.1:1/\r\n\r\n", "HTTP 307"),
        (OK + b"x" * 300, "over the limit"),
        (OK + b'{"response": "%s"}\n' % (b"x" * 150), "over the limit"),
    ],
)
def test_what_is_no_reply_is_named(content, message, monkeypatch):
    monkeypatch.setattr(http, "MAX_LINE_BYTES", 200)
    monkeypatch.setattr(transcript, "MAX_REPLY_CHARS", 100)
    with answering(content, api_key="s3cret") as client, pytest.raises(ServerError, match=message):
        client.generate(REQUEST, 10)


def test_a_request_that_waits_for_its_headers_can_be_aborted():
    with answering(b"", then_hang=True) as client, pytest.raises(http.Unreachable):
        threading.Timer(0.5, client.connection.abort).start()
        client.generate(REQUEST, 60)
