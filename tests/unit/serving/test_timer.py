"""The timer's units and plan, against a systemctl that agrees to everything."""

import os

import pytest

from plugins.module_utils._serving import timer
from plugins.module_utils._serving.units import Units
from plugins.module_utils._types.serving import WarmPlan
from plugins.module_utils._types.settings import Settings


@pytest.fixture
def decide(tmp_path, monkeypatch):
    systemctl = tmp_path / "systemctl"
    systemctl.write_text("#!/bin/sh\ncase $1 in is-enabled) echo enabled;; *) echo active;; esac\n")
    systemctl.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    monkeypatch.setattr(timer.systemd, "is_running", lambda: True)

    def run(wanted=True, privileged=True, api_key=None):
        monkeypatch.setattr(timer, "may_become_root", lambda: privileged)
        settings = Settings(models_keep_warm_service=wanted, benchmark_state_dir=str(tmp_path))
        decided = timer.KeepWarmTimer(settings, bool(api_key), False, tmp_path)
        decided.store_plan(WarmPlan(60, []), check_mode=False)
        return decided

    return run


@pytest.mark.parametrize("obstacle", [{"privileged": False}, {"api_key": "s3cret"}])
def test_without_privilege_or_with_a_key_it_says_so_and_stores_nothing(decide, tmp_path, obstacle):
    decided = decide(**obstacle)
    assert decided.units["state"] == "unchanged"
    assert "warmed once" in decided.summary
    assert not (tmp_path / "keep_warm.json").exists()


def test_the_timer_is_installed_once_and_removed_with_its_private_plan(decide, tmp_path):
    options = decide().units
    assert options.pop("state") == "present"
    units = Units(**options, root=tmp_path)
    units.install()
    assert decide().units["state"] == "unchanged"
    assert (tmp_path / "keep_warm.json").stat().st_mode & 0o777 == 0o600
    assert decide(wanted=False).units["state"] == "absent"
    units.remove()
    assert not list(tmp_path.rglob("*.*"))
