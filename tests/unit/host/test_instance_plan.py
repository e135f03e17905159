import getpass
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from plugins.module_utils._errors import InputError, SlotbenchError
from plugins.module_utils._host import installation
from plugins.module_utils._host.instance_plan import REVISION, InstanceOptions, plan_instances
from plugins.module_utils._host.layout import Share

ME = getpass.getuser()


@pytest.fixture
def binary(tmp_path, monkeypatch):
    path = tmp_path / "bin/ollama"
    path.parent.mkdir()
    path.touch(0o755)
    monkeypatch.setenv("PATH", str(path.parent), prepend=":")
    return path


@pytest.fixture
def plan(machine, binary, tmp_path):
    defaults = {"binary": "", "user": "", "models_dir": "", "cpus": [], "first_port": 11434, "max_loaded_models": 3}
    defaults |= {"environment": {}, "unit_dir": str(tmp_path / "units")}
    return lambda **options: plan_instances(InstanceOptions(**defaults | options), machine.root)


def unit_lines(instance):
    return [*instance.files.values()][-1].splitlines()


def cpuinfo(instance):
    return next(iter(instance.files.values()))


def install(planned):
    for instance in planned.instances:
        for path, text in instance.files.items():
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).write_text(text)
    return planned


def start(machine, instance, pid):
    revision = re.search(rf'{REVISION}=(\w+)"', unit_lines(instance)[-1])[1]
    machine.serve(pid, instance.port, "0", environ={REVISION: revision})
    machine.add_unit(instance.unit, MainPID=pid, Environment=f"OLLAMA_HOST=127.0.0.1:{instance.port}")


def test_two_sockets_get_the_usual_layout(machine, plan, binary):
    machine.two_sockets()
    general, coding = plan(models_dir="/srv/models").instances
    assert (general.url, coding.url) == ("http://127.0.0.1:11434", "http://127.0.0.1:11435")
    assert coding.share == Share(tuple(range(0, 16, 2)), 4, (0,))
    assert set(unit_lines(general)) > {
        f'ExecStart="{binary}" serve',
        "User=ollama",
        "CPUAffinity=1,3,5,7,9,11,13,15",
        "NUMAPolicy=bind",
        "NUMAMask=1",
        'Environment="LLAMA_ARG_THREADS=4"',
        'Environment="OLLAMA_HOST=127.0.0.1:11434"',
        'Environment="OLLAMA_MAX_LOADED_MODELS=3"',
        'Environment="OLLAMA_MODELS=/srv/models"',
        'Environment="OLLAMA_NOPRUNE=1"',
    }


def test_an_instance_sees_only_its_cores_and_no_clock_speed(machine, plan):
    machine.two_sockets()
    view = cpuinfo(plan().instances[0])
    assert set(re.findall(r"physical id\t: (\d)\ncore id\t\t: (\d)\n\n", view)) == {("1", core) for core in "0123"}
    assert view.count("processor") == 8
    assert "MHz" not in view


@pytest.mark.parametrize(("layout", "limits"), [("two_sockets", [5, 4]), ("one_socket", [6])])
def test_each_further_warm_model_gets_a_place(machine, plan, layout, limits):
    getattr(machine, layout)()
    for instance, limit in zip(plan(also_warm=["general", "coding", "general"]).instances, limits, strict=True):
        assert f'Environment="OLLAMA_MAX_LOADED_MODELS={limit}"' in unit_lines(instance)


def test_one_socket_gets_one_instance(machine, plan):
    machine.one_socket()
    assert [(each.port, each.share) for each in plan().instances] == [(11434, Share(tuple(range(8)), 4, ()))]


def test_four_nodes_get_four_instances(machine, plan):
    machine.four_nodes()
    assert [(each.unit, each.port, each.share.memory_nodes) for each in plan().instances] == [
        ("ollama-general.service", 11434, (1,)),
        ("ollama-coding.service", 11435, (0,)),
        ("ollama-extra1.service", 11436, (2,)),
        ("ollama-extra2.service", 11437, (3,)),
    ]


def test_cpu_lists_can_join_nodes(machine, plan):
    machine.four_nodes()
    instances = plan(cpus=["4-7 12-15", "0-3,8-11"]).instances
    assert [(each.share.threads, each.share.memory_nodes) for each in instances] == [(4, (2, 3)), (4, (0, 1))]


def test_a_node_without_memory_is_not_bound_to(machine, plan):
    machine.two_sockets().add_node(1, "1,3", 0)
    assert "NUMAPolicy=bind" not in unit_lines(plan().instances[0])


def test_a_missing_account_gets_its_folders(machine, plan, tmp_path):
    machine.one_socket()
    planned = plan(user="no-such-user")
    assert planned.models_dir == "/var/lib/no-such-user/.ollama/models"
    assert [each["path"] for each in planned.folders if "owner" in each] == [planned.account.home, planned.models_dir]
    assert not any("owner" in each for each in plan(user=ME, models_dir=str(tmp_path)).folders)


def test_an_existing_service_keeps_its_address_user_and_models(machine, plan, binary):
    settings = r'OLLAMA_HOST=0.0.0.0:8000 "OLLAMA_MODELS=/srv/my \$models"'
    machine.two_sockets().add_unit("ollama.service", f"{binary} serve", User=ME, Group="ai", Environment=settings)
    general, coding = plan().instances
    assert (general.unit, general.url, coding.port) == ("ollama.service", "http://127.0.0.1:8000", 11435)
    assert [*general.files][-1].endswith("ollama.service.d/slotbench.conf")
    assert not re.search("OLLAMA_HOST|OLLAMA_MODELS|User=|ExecStart", "\n".join(unit_lines(general)))
    assert set(unit_lines(coding)) > {f"User={ME}", "Group=ai", 'Environment="OLLAMA_MODELS=/srv/my $models"'}


def test_an_existing_service_on_the_coding_port_takes_that_node(machine, plan, binary):
    machine.two_sockets().add_unit("ollama.service", f"{binary} serve", Environment="OLLAMA_HOST=:11435 HOME=/srv")
    planned = plan()
    assert [each.unit for each in planned.instances] == ["ollama-general.service", "ollama.service"]
    assert (planned.account.name, planned.models_dir) == ("root", "/srv/.ollama/models")


def test_a_command_that_pins_itself_is_replaced_and_stays_so(machine, plan, binary):
    machine.two_sockets().add_unit("ollama.service", f"/usr/bin/numactl --membind=0 {binary} serve")
    first = install(plan()).instances[0]
    assert unit_lines(first)[2:4] == ["ExecStart=", f'ExecStart="{binary}" serve']
    machine.add_unit("ollama.service", f"{binary} serve")
    assert plan().instances[0].files == first.files


def test_an_environment_file_that_wins_is_pointed_out(machine, plan, binary):
    machine.one_socket().write("etc/ollama", "OLLAMA_MAX_LOADED_MODELS=1\nOLLAMA_NOPRUNE=1\nOTHER=1")
    machine.add_unit("ollama.service", f"{binary} serve", EnvironmentFiles="/etc/ollama (ignore_errors=yes)")
    [note] = plan().notes
    assert "OLLAMA_MAX_LOADED_MODELS" in note


def test_only_an_instance_that_runs_from_other_files_is_restarted(machine, plan):
    machine.two_sockets()
    for pid, instance in enumerate(install(plan(cpus=["1", "0"])).instances, 10):
        start(machine, instance, pid)
    assert [each.state for each in plan(cpus=["1", "0"]).instances] == ["started", "started"]
    install(plan(cpus=["1", "0 2"]))  # as after a play that was interrupted before its restarts
    assert [each.state for each in plan(cpus=["1", "0 2"]).instances] == ["started", "restarted"]


def test_only_our_own_units_and_files_are_retired(machine, plan, tmp_path):
    machine.four_nodes()
    install(plan())
    (tmp_path / "units/ollama-mine.service").write_text("[Service]\n")
    (tmp_path / "units/ollama-extra2.service.d/override.conf").touch()
    planned = plan(cpus=["0", "1"])
    assert planned.retired_units == ["ollama-extra1.service", "ollama-extra2.service"]
    names = ["ollama-extra1.service", "ollama-extra1.service.d", "ollama-extra2.service", "cpuinfo"]
    assert [Path(path).name for path in planned.retired_files] == names


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("cpus", value) for value in (["all"], ["3-1"], ["16"], ["0", "8"], ["0-2", "2"], [""])),
        *(("first_port", value) for value in (80, 65535)),
        *(("environment", value) for value in ({"A B": 1}, {"A": "x\nUser=root"}, {"A": [1]}, {"OLLAMA_HOST": ""})),
        *(("models_dir", value) for value in ("models", "/a/../b", "/a\rb", __file__)),
        ("max_loaded_models", 0),
        ("user", "a b"),
        ("binary", "/no/ollama"),
        ("unit_dir", "units"),
    ],
)
def test_a_bad_value_names_its_variable(machine, plan, name, value):
    machine.two_sockets()
    with pytest.raises(InputError, match=f"instances_{name}"):
        plan(**{name: value})


@pytest.mark.parametrize(("name", "value"), [("user", "nobody"), ("models_dir", "/elsewhere")])
def test_a_wish_against_the_existing_service_is_refused(machine, plan, binary, name, value):
    machine.one_socket().add_unit("ollama.service", f"{binary} serve")
    with pytest.raises(InputError, match=f"instances_{name} differs"):
        plan(**{name: value})


def test_a_service_that_is_not_ollama_itself_is_refused(machine, plan):
    machine.one_socket().add_unit("ollama.service", "/usr/bin/docker run ollama/ollama")
    with pytest.raises(InputError, match="cannot be pinned"):
        plan()


def test_a_missing_binary_is_named(machine, plan, monkeypatch):
    machine.one_socket()
    monkeypatch.setattr(installation.shutil, "which", lambda *_, **__: None)
    with pytest.raises(InputError, match="Install Ollama, or set instances_binary"):
        plan()


def test_missing_systemd_is_named(machine, plan):
    machine.one_socket().has_systemd = False
    with pytest.raises(SlotbenchError, match="systemd is not running"):
        plan()


def test_a_port_in_other_hands_is_named(machine, plan):
    machine.two_sockets().listen(11435, "0.0.0.0")
    with pytest.raises(SlotbenchError, match="Port 11435"):
        plan()


def test_values_stay_text(machine, plan):
    machine.one_socket()
    lines = unit_lines(plan(environment={"ODD": 'a "b" %h $HOME \\', "ON": True}).instances[0])
    assert set(lines) > {r'Environment="ODD=a \"b\" %%h $HOME \\"', 'Environment="ON=true"'}


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
@pytest.mark.parametrize("layout", ["one_socket", "two_sockets", "four_nodes"])
@pytest.mark.parametrize("existing", [False, True])
def test_systemd_accepts_the_units(machine, plan, binary, tmp_path, layout, existing):
    getattr(machine, layout)()
    units = tmp_path / "my units"
    units.mkdir()
    if existing:
        (units / "ollama.service").write_text("[Service]\nExecStart=/replaced/by/the/drop-in\n")
        machine.add_unit("ollama.service", f"taskset 1 {binary} serve", Environment='"OLLAMA_MODELS=/srv/100% ai"')
    planned = install(plan(unit_dir=str(units), environment={"ODD": "a \"b\" 'c' %z é \\"}))
    command = ["systemd-analyze", "verify", *(units / instance.unit for instance in planned.instances)]
    verdict = subprocess.run(command, capture_output=True, text=True, check=False)
    assert verdict.returncode == 0, verdict.stderr
    assert "ollama" not in verdict.stderr


@pytest.mark.parametrize(("environment", "mib"), [({}, 1024), ({"LLAMA_ARG_CACHE_RAM": 4096}, 4096)])
def test_old_prompts_are_bounded(machine, plan, environment, mib):
    machine.one_socket()
    assert f'Environment="LLAMA_ARG_CACHE_RAM={mib}"' in unit_lines(plan(environment=environment).instances[0])
