"""Real Ollama servers with small real models. `python -m tests.real_ollama` builds the cache of models."""

import fcntl
import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import requests

CACHE = Path(os.environ.get("SLOTBENCH_TEST_CACHE") or Path(__file__).resolve().parents[1] / ".cache").resolve()

SMALLEST = "smollm2:135m"
# Five distinct sets of weights: the size to download, and the quantization.
MODELS = {
    SMALLEST: ("135M", "q8_0"),
    "smollm2:135m-q4": ("135M", "q4_K_M"),
    "smollm2:135m-fp16": ("135M", None),
    "smollm2:360m": ("360M", "q8_0"),
    "smollm2:360m-q4": ("360M", "q4_K_M"),
}
COPIED_TAG, COPIED_FROM = "smollm2:latest", "smollm2:360m"

_HUB = os.environ.get("HF_ENDPOINT", "https://huggingface.co")
_JSON_FILES = ("config", "generation_config", "tokenizer", "tokenizer_config", "special_tokens_map", "vocab")
_FILES = (*(f"{name}.json" for name in _JSON_FILES), "merges.txt", "model.safetensors")
_START_SECONDS = 60


class RealInstance:
    """One `ollama serve` on a free loopback port, pinned to `cpu` if that is given."""

    def __init__(self, store, home, cpu=None, env=None):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.url = f"http://127.0.0.1:{probe.getsockname()[1]}"
        self.store, self.cpu, self.process = store, cpu, None
        self.log = home / f"ollama-{self.url.rpartition(':')[2]}.log"
        inherited = {key: value for key, value in os.environ.items() if not key.startswith("OLLAMA_")}
        own = {"OLLAMA_HOST": self.url, "OLLAMA_MODELS": str(store), "OLLAMA_NO_CLOUD": "1", "OLLAMA_NOPRUNE": "1"}
        self._env = {**inherited, "HOME": str(home), **own, **(env or {})}

    def start(self):
        pinning = [] if self.cpu is None else ["taskset", "-c", str(self.cpu)]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                [*pinning, "ollama", "serve"], env=self._env, stdout=log, stderr=log, start_new_session=True
            )
        deadline = time.monotonic() + _START_SECONDS
        while self.process.poll() is None and time.monotonic() < deadline:
            with suppress(requests.RequestException):
                requests.get(f"{self.url}/api/version", timeout=5).raise_for_status()
                return
            time.sleep(0.05)
        self.kill()
        raise RuntimeError(f"Ollama did not start at {self.url}:\n{self.log.read_text()[-2000:]}")

    def kill(self):
        """End the server and its runners without warning."""
        if self.process:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None

    def restart(self):
        self.kill()
        self.start()

    def run(self, *arguments):
        """Run an `ollama` command against this instance."""
        done = subprocess.run(["ollama", *arguments], env=self._env, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(f"ollama {' '.join(arguments)} failed: {done.stderr[-500:]}")


@contextmanager
def real_instances(count=2, pinned=False, env=None):
    """Running instances that share a private copy of the models. `pinned` gives each a CPU of its own."""
    source = model_store()
    cpus = sorted(os.sched_getaffinity(0)) if pinned else [None]
    # Beside the cache, since hard links cannot leave a file system.
    with tempfile.TemporaryDirectory(dir=CACHE, prefix="run-") as folder, ExitStack() as running:
        home = Path(folder)
        shutil.copytree(source / "blobs", home / "models" / "blobs", copy_function=os.link)
        shutil.copytree(source / "manifests", home / "models" / "manifests")
        instances = [RealInstance(home / "models", home, cpus[index % len(cpus)], env) for index in range(count)]
        for instance in instances:
            running.callback(instance.kill)
            instance.start()
        yield instances


def model_store():
    """The cached store, built on first use."""
    store = CACHE / "ollama-models"
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "ollama-models.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not store.exists():
            with tempfile.TemporaryDirectory(dir=CACHE, prefix="build-") as folder:
                _build(Path(folder)).rename(store)
    return store


def _build(home):
    instance = RealInstance(home / "models", home)
    instance.start()
    try:
        for name, (size, quantization) in MODELS.items():
            modelfile = home / "Modelfile"
            modelfile.write_text(f"FROM {_download(size, home / size)}\n")
            instance.run("create", name, "-f", str(modelfile), *(["-q", quantization] if quantization else []))
        instance.run("cp", COPIED_FROM, COPIED_TAG)
    finally:
        instance.kill()
    manifests = "".join(path.read_text() for path in (instance.store / "manifests").rglob("*") if path.is_file())
    for blob in (instance.store / "blobs").iterdir():
        if blob.name.removeprefix("sha256-") not in manifests:  # an upload, or a layer before quantizing
            blob.unlink()
    return instance.store


def _download(size, folder):
    if not folder.exists():
        folder.mkdir()
        for name in _FILES:
            url = f"{_HUB}/HuggingFaceTB/SmolLM2-{size}-Instruct/resolve/main/{name}"
            with requests.get(url, stream=True, timeout=120) as response, (folder / name).open("wb") as file:
                response.raise_for_status()
                file.writelines(response.iter_content(2**20))
    return folder


if __name__ == "__main__":
    if not shutil.which("ollama"):
        raise SystemExit("ollama is not on PATH.")
    print(model_store())
