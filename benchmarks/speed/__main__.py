"""`make speed`: prints the tables of docs/performance.md. Run it on an idle machine."""

import argparse
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from benchmarks.simulator import Simulator, load_fleet
from benchmarks.stage import ROOT

from . import decision, interfaces, racing

TABLES = ("decision", "race", "interfaces")
PROFILES = ("classic", "verified")
_TIME_SCALE = 0.05


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--only", choices=TABLES, help="print one table")
    parser.add_argument("--urls", help="print the decision table for these real instances (A,B); unloads their models")
    parser.add_argument("--profile", choices=PROFILES, help="time only this one in the decision table")
    parser.add_argument("--outcomes", help="race on these per-task results (CODING.jsonl,GENERAL.jsonl)")
    options = parser.parse_args()
    profiles = [options.profile] if options.profile else PROFILES
    with tempfile.TemporaryDirectory() as folder:
        if options.urls:
            _print(
                decision.HEADINGS,
                decision.compare(options.urls.split(","), Path(folder), profiles),
            )
            return
        tables = {
            "decision": (decision.HEADINGS, _simulated_decision(Path(folder), profiles)),
            "race": (
                racing.HEADINGS,
                racing.rows([Path(name) for name in (options.outcomes or "").split(",") if name]),
            ),
            "interfaces": (interfaces.HEADINGS, interfaces.rows(Path(folder))),
        }
        for name in [options.only] if options.only else TABLES:
            _print(*tables[name])


def _simulated_decision(folder: Path, profiles: Sequence[str]) -> Iterator[Sequence[str]]:
    fleet = load_fleet(ROOT / "benchmarks" / "simulator" / "fleets" / "xeon.yml")
    fleet.time_scale = _TIME_SCALE
    with Simulator(fleet) as simulator:
        yield from decision.compare(simulator.urls, folder, profiles)


def _print(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
