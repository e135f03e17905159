"""`make demo`: 03_benchmark.yml and 04_models.yml against two simulated instances."""

import shutil
import subprocess
import sys

from plugins.module_utils._grading.sandbox import sandbox_problem

from .simulator import Simulator, load_fleet
from .stage import ROOT, Stage

FOLDER = ROOT / "benchmarks" / "demo"


def main() -> int:
    shutil.rmtree(FOLDER, ignore_errors=True)
    with Simulator(load_fleet(ROOT / "benchmarks" / "simulator" / "fleets" / "demo.yml")) as simulator:
        print("This is a demonstration: the instances are simulated, and so is every figure.", flush=True)
        suites = []
        if problem := sandbox_problem():
            print(f"No code is run, and coding is judged on what models say that code prints: {problem}", flush=True)
            suites = ["predict"]
        stage = Stage(FOLDER, simulator.urls, benchmark_suites=suites)
        for playbook in ("03_benchmark", "04_models"):
            if status := subprocess.call([*stage.command(playbook), *sys.argv[1:]], env=stage.env):
                return status
    return 0


if __name__ == "__main__":
    sys.exit(main())
