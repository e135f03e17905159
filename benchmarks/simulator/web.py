"""What the routes share: the instance that was called, request bodies, and streamed replies."""

import json
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from typing import Any

from flask import Response, current_app, request
from pydantic import BaseModel, ValidationError

from .client import ApiError, Client
from .faults import Stage
from .host import Node
from .model import Model
from .schema import explain

NDJSON = "application/x-ndjson"


def node() -> Node:
    return current_app.config["NODE"]


def client() -> Client:
    request.get_data()
    return Client(request.environ["werkzeug.socket"], node().host.fleet.time_scale)


def body[Body: BaseModel](shape: type[Body]) -> Body:
    """The request's JSON. As in Go, the content type does not matter and null means absent."""
    try:
        fields = json.loads(request.get_data())
        if not isinstance(fields, dict):
            raise ApiError(400, "the request body must be a JSON object")
        return shape.model_validate({key: value for key, value in fields.items() if value is not None})
    except ValidationError as error:
        raise ApiError(400, explain(error)) from error
    except (ValueError, RecursionError) as error:
        raise ApiError(400, f"invalid JSON: {error}" if request.get_data() else "missing request body") from error


def misbehave(stage: Stage, model: Model | None = None) -> None:
    """Play the fault, if any, of a request that has no stream to spoil."""
    if fault := node().fault(stage, model):
        fault.refuse(model.name if model else "")
        fault.hold(client())


def line(value: dict[str, Any]) -> str:
    return json.dumps(value, separators=(",", ":")) + "\n"


def error_line(error: ApiError) -> str:
    return line({"error": str(error)})


def streamed(
    chunks: Generator[str], mimetype: str = NDJSON, on_error: Callable[[ApiError], str] = error_line
) -> Response:
    """Nothing is sent before the first chunk. An error until then gets a status, a later one only a line."""
    first = next(chunks, "")

    def rest() -> Iterator[str]:
        with closing(chunks):
            try:
                yield first
                yield from chunks
            except ApiError as error:
                yield on_error(error)

    response = Response(rest(), mimetype=mimetype)
    response.call_on_close(chunks.close)
    return response
