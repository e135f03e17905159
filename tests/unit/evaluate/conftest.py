import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from plugins.module_utils._engine.job import Job
from plugins.module_utils._evaluate.evaluation import Evaluation
from plugins.module_utils._types.codec import encode
from plugins.module_utils._types.payloads import EvaluationPayload
from plugins.module_utils._types.settings import EvaluateSettings
from plugins.plugin_utils._settings.endpoints import checked_endpoints, checked_judge
from plugins.plugin_utils._settings.resolve import resolve


class Scripted(ThreadingHTTPServer):
    """Answers each POST with `answer(body)`, a status and a text. It lists models only if given a `listing`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.bodies, self.keys, self.listing, self.answer = [], set(), None, None

    def says(self, text_for):
        def answer(body):
            return 200, json.dumps({"choices": [{"message": {"content": text_for(body["messages"][-1]["content"])}}]})

        self.answer = answer


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        listed = self.path == "/v1/models" and self.server.listing
        self.send(*((200, json.dumps(listed)) if listed else (404, "")))

    def do_POST(self):
        self.server.bodies.append(body := json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.keys.add(self.headers["Authorization"])
        self.send(*self.server.answer(body))

    def send(self, status, text):
        self.send_response(status)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def scripted():
    with Scripted() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def evaluate(tmp_path):
    def run(urls, tasks, judge=None, **given):
        given = {"benchmark_runs": 1, "ollama_instance_memory_gb": 64, "benchmark_state_dir": tmp_path, **given}
        payload = EvaluationPayload(time.time(), tasks, checked_endpoints(urls), checked_judge(judge))
        evaluation = Evaluation(resolve(EvaluateSettings, given), None, payload)
        record = encode(evaluation.execute(Job()))
        evaluation.store.discard(record["disposable"])
        return {**record, **json.loads(record["evidence"])}

    return run
