"""The timer's units and plan, against a systemctl that agrees to everything."""

import os
from dataclasses import asdict

import pytest

from plugins.module_utils._errors import InputError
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

    def run(wanted=True, privileged=True, api_key=None, **more):
        monkeypatch.setattr(timer, "may_become_root", lambda: privileged)
        settings = Settings(models_keep_warm_service=wanted, benchmark_state_dir=str(tmp_path), **more)
        decided = timer.KeepWarmTimer(settings, bool(api_key), False, tmp_path)
        decided.prepare_metrics(check_mode=False)
        decided.store_plan(WarmPlan(60, [], metrics_file=settings.status_metrics_file), check_mode=False)
        return decided

    return run


@pytest.mark.parametrize("obstacle", [{"privileged": False}, {"api_key": "s3cret"}])
def test_without_privilege_or_with_a_key_it_says_so_and_stores_nothing(decide, tmp_path, obstacle):
    decided = decide(**obstacle)
    assert decided.units.state == "unchanged"
    assert "warmed once" in decided.summary
    assert not (tmp_path / "keep_warm.json").exists()


def test_the_timer_is_installed_once_and_removed_with_its_private_plan(decide, tmp_path):
    options = asdict(decide().units)
    assert options.pop("state") == "present"
    units = Units(**options, root=tmp_path)
    units.install()
    assert decide().units.state == "unchanged"
    assert (tmp_path / "keep_warm.json").stat().st_mode & 0o777 == 0o600
    assert decide(wanted=False).units.state == "absent"
    units.remove()
    assert not list(tmp_path.rglob("*.*"))


def test_the_service_may_write_to_the_metrics_folder_alone(decide, tmp_path):
    path = tmp_path / "100% new" / "slots.prom"
    options = decide(status_metrics_file=str(path)).units
    Units(options.plan, options.python, options.user, options.metrics_dir, tmp_path).install()
    service = (tmp_path / "etc/systemd/system/slotbench-keep-warm.service").read_text().splitlines()
    assert {f'ReadWritePaths="-{tmp_path}/100%% new"', f"User={os.geteuid()}", "ProtectSystem=strict"} < set(service)
    path.write_text("stale")
    decide()
    assert not path.exists()


@pytest.mark.parametrize("path", ["slots.prom", "/", "/dev/null/slots.prom", "/tmp/a\nb"])
def test_a_metrics_file_that_cannot_be_written_is_refused(decide, path):
    with pytest.raises(InputError, match="status_metrics_file"):
        decide(status_metrics_file=path)
