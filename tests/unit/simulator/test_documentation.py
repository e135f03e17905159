import re
from pathlib import Path

from benchmarks.simulator import load_fleet

PAGE = (Path(__file__).parents[3] / "docs" / "simulator.md").read_text()


def example(language):
    (text,) = re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)
    return text


def test_the_fleet_loads(tmp_path):
    (tmp_path / "fleet.yml").write_text(example("yaml"))
    assert load_fleet(tmp_path / "fleet.yml")["llama-family"].size_gb == 4.9


def test_the_python_example_runs(capsys):
    exec(example("python"), {})
    assert "http://127.0.0.1:" in capsys.readouterr().out
