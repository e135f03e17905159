import json

import pytest

from benchmarks.speed import racing
from benchmarks.speed.populations import read_outcomes
from plugins.module_utils._errors import InputError


def test_the_race_agrees_with_an_exhaustive_run_at_a_fraction_of_its_tasks():
    agreement = racing.measure(racing.POPULATIONS["pass rates of 70 to 90%"], fleets=12)
    assert agreement.fleets_within >= 11 / 12
    assert agreement.tasks_asked <= 0.3


def test_the_race_runs_on_given_outcomes_and_names_a_bad_row(tmp_path):
    rows = [{"model": m, "example_id": f"t/{n}", "pass1": float(n % 10 < m)} for m in (3, 7, 9) for n in range(16)]
    (path := tmp_path / "a.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    assert racing.measure(read_outcomes([path, path], {}), fleets=2).fleets_within == 1
    path.write_text('{"model": "m"}')
    with pytest.raises(InputError, match="line 1"):
        read_outcomes([path, path], {})
