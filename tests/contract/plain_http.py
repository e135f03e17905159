"""Ollama's API by plain HTTP, so that tests of a server do not depend on our own client."""

import json
import time
from contextlib import closing, contextmanager
from datetime import datetime
from http.client import HTTPConnection
from urllib.parse import urlsplit

import requests

TIMEOUT = 120


class Api:
    def __init__(self, url, **options):
        self.url, self.options = url, options
        self.port = urlsplit(url).port

    @contextmanager
    def connect(self, path, **body):
        """Send a request, and hang up after the block without reading the reply."""
        with closing(HTTPConnection("127.0.0.1", self.port)) as connection:
            connection.request("POST", path, json.dumps(body))
            yield

    def get(self, path, **more):
        return requests.get(self.url + path, timeout=TIMEOUT, **more)

    def post(self, path, **body):
        """The response, with its body still to be read."""
        return requests.post(self.url + path, json=body, timeout=TIMEOUT, stream=True)

    def delete(self, model):
        return requests.delete(f"{self.url}/api/delete", json={"model": model}, timeout=TIMEOUT)

    def generate(self, model, prompt="", options=None, **body):
        options = {**self.options, **(options or {})}
        return self.post("/api/generate", model=model, prompt=prompt, options=options, **body)

    def ask(self, model, prompt="", options=None, **body):
        """A whole reply, which must succeed."""
        response = self.generate(model, prompt, options, stream=False, **body)
        assert response.status_code == 200, response.text
        return response.json()

    def show(self, model):
        return self.post("/api/show", model=model).json()

    def tags(self):
        return {model["name"]: model for model in self.get("/api/tags").json()["models"]}

    def ps(self):
        return {model["name"]: model for model in self.get("/api/ps").json()["models"]}

    def seconds_left(self, model):
        return datetime.fromisoformat(self.ps()[model]["expires_at"]).timestamp() - time.time()


def lines(response):
    return [json.loads(line) for line in response.iter_lines()]


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
