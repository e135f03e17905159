"""The Flask application of one instance."""

from flask import Flask, Response, jsonify, request
from werkzeug.exceptions import HTTPException

from plugins.module_utils._errors import InputError

from . import inference_api, openai_api, store_api, web
from .client import ApiError, Disconnected
from .host import Node
from .log import answer_counts

_LARGEST_REQUEST = 64 * 10**6  # bytes
_CLIENT_CLOSED = 499


def _admit() -> None:
    """Hold a request while the instance is frozen, and refuse one without the key."""
    node = web.node()
    if node.settings.frozen and request.endpoint != "stats":
        node.wait_while_frozen(web.client(), generating=False)
    key = node.host.fleet.api_key
    if key and request.headers.get("Authorization") != f"Bearer {key}":
        raise ApiError(401, "unauthorized", {"WWW-Authenticate": "Bearer"})


def create_app(node: Node) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.config.update(NODE=node, MAX_CONTENT_LENGTH=_LARGEST_REQUEST)
    for api in (inference_api, store_api, openai_api):
        app.register_blueprint(api.routes)

    app.before_request(_admit)

    @app.get("/")
    def alive() -> Response:
        return Response("Ollama is running", mimetype="text/plain")

    @app.get("/simulator/stats")
    def stats() -> Response:
        return jsonify(answer_counts(node.host.log))

    @app.errorhandler(ApiError)
    def refuse(error: ApiError) -> tuple[Response, int, dict[str, str]]:
        body = openai_api.error_body(error) if request.path.startswith("/v1/") else {"error": str(error)}
        return jsonify(body), error.status, error.headers

    @app.errorhandler(InputError)
    def bad_fleet(error: InputError) -> tuple[Response, int, dict[str, str]]:
        return refuse(ApiError(500, str(error)))

    @app.errorhandler(HTTPException)
    def no_route(error: HTTPException) -> Response:
        return Response(f"{error.code} {error.name.lower()}", error.code, mimetype="text/plain")

    @app.errorhandler(Disconnected)
    def abandon(_: Disconnected) -> Response:
        return Response(status=_CLIENT_CLOSED)

    return app
