"""What Galaxy does with an upload, once the collection has an address."""

import json
import os
import shutil
import subprocess
import tarfile

from tests.conftest import require
from tests.playbooks import BIN, ROOT


def test_galaxy_importer_accepts_the_built_package(tmp_path):
    python = os.environ.get("SLOTBENCH_TEST_GALAXY_PYTHON")
    require(python, "this test needs a Python with galaxy-importer, but SLOTBENCH_TEST_GALAXY_PYTHON is not set")
    env = {**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}", "HOME": str(tmp_path)}
    env["GALAXY_IMPORTER_RUN_ANSIBLE_LINT"] = "false"  # it only warns, and `make lint` runs it

    def run(*command):
        done = subprocess.run(command, cwd=checkout, env=env, input="", capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    checkout = tmp_path / "checkout"
    shutil.copytree(ROOT, checkout, symlinks=True, ignore=shutil.ignore_patterns(".*", "tests", "benchmarks"))
    with (checkout / "galaxy.yml").open("a") as metadata:
        metadata.write("repository: https://example.org/slotbench\n")
    run(BIN / "ansible-galaxy", "collection", "build", "--output-path", tmp_path)
    (package,) = tmp_path.glob("*.tar.gz")

    log = run(python, "-m", "galaxy_importer.main", package)

    assert "completed successfully" in log
    # A role with metadata would be listed by ansible-doc, so _common has none.
    complaints = [line for line in log.splitlines() if line.startswith(("WARNING", "ERROR"))]
    assert complaints == ["WARNING: Could not get role description, no role metadata found"]
    contents = json.loads((checkout / "importer_result.json").read_bytes())["docs_blob"]["contents"]
    documented = {entry["content_name"] for entry in contents if entry["doc_strings"] or entry["readme_html"]}
    assert {"ollama_bench", "benchmark", "benchmark_tier"} <= documented
    with tarfile.open(package) as archive:
        assert [member.name for member in archive if member.issym() or "__pycache__" in member.name] == []
