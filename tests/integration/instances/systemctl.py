"""A systemctl for one folder of units, which runs a stub of Ollama for each unit that it starts."""

import os
import re
import signal
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path


class Version(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()


def main(folder, verb, name="none"):
    if verb == "serve":
        HTTPServer(("127.0.0.1", int(os.environ["OLLAMA_HOST"].partition(":")[2])), Version).serve_forever()
    unit, pid_file, enabled = (Path(folder, name + suffix) for suffix in ("", ".pid", ".enabled"))
    pid = int(pid_file.read_text()) if pid_file.exists() else 0
    settings = re.findall(r'^Environment="(.*)"', unit.read_text(), re.MULTILINE) if unit.exists() else []
    if verb == "show":
        print(f"LoadState={'loaded' if unit.exists() else 'not-found'}\nActiveState={'active' if pid else 'inactive'}")
        print(f"MainPID={pid}\nEnvironment={' '.join(settings)}")
    if verb == "is-enabled":
        print("enabled" if enabled.exists() else "disabled")
        sys.exit(not enabled.exists())
    if verb == "enable":
        enabled.touch()
    if verb == "disable":
        enabled.unlink()
    if verb in ("stop", "restart") and pid:
        os.kill(pid, signal.SIGKILL)
        pid_file.unlink()
    if verb in ("start", "restart"):
        command = ["env", *settings, sys.executable, __file__, folder, "serve"]
        server = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True)
        pid_file.write_text(str(server.pid))


if __name__ == "__main__":
    main(*(word for word in sys.argv[1:] if not word.startswith("-")))
