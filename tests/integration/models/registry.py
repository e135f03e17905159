"""A registry on loopback from which a real Ollama can pull one model."""

import hashlib
import ssl
import subprocess
import threading
from contextlib import contextmanager

from flask import Flask, request, send_file
from werkzeug.serving import make_server


def certify(folder):
    """The certificate for 127.0.0.1, with its key beside it. Ollama trusts it through SSL_CERT_FILE."""
    options = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=registry -addext subjectAltName=IP:127.0.0.1"
    command = ["openssl", *options.split(), "-out", "registry.pem", "-keyout", "registry.key"]
    subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return folder / "registry.pem"


@contextmanager
def registry(store, name, certificate):
    """Publishes the model `name` of a store, and gives the name by which to pull it."""
    model, tag = name.split(":")
    manifest = (store / "manifests/registry.ollama.ai/library" / model / tag).read_bytes()
    app = Flask(__name__)

    @app.get(f"/v2/library/{model}/manifests/{tag}")
    def get_manifest():
        return manifest, {"Docker-Content-Digest": f"sha256:{hashlib.sha256(manifest).hexdigest()}"}

    @app.get(f"/v2/library/{model}/blobs/sha256:<digest>")
    def get_blob(digest):
        response = send_file(store / "blobs" / f"sha256-{digest}")
        response.headers["Location"] = request.url  # where Ollama then fetches the parts
        return response

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, certificate.with_suffix(".key"))
    server = make_server("127.0.0.1", 0, app, threaded=True, ssl_context=context)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    try:
        yield f"127.0.0.1:{server.port}/library/{name}"
    finally:
        server.shutdown()
        server.server_close()
