import os
import shutil
import subprocess
import sys

import pytest

from plugins.module_utils._host.addresses import split_address
from plugins.module_utils._host.placement import Placement, locate
from plugins.module_utils._host.topology import read_host

URLS = GENERAL, CODING = ["http://127.0.0.1:11434", "http://127.0.0.1:11435"]
EVEN, ODD = "0,2,4,6,8,10,12,14", "1,3,5,7,9,11,13,15"


def place(machine, *urls):
    return locate(urls or URLS, read_host(machine.root), machine.root)


def serve_as_units(machine):
    """The reverse of the usual layout, so that an assumption cannot pass for a finding."""
    machine.serve(10, 11434, EVEN, cgroup="/system.slice/a.service")
    machine.serve(20, 11435, ODD, cgroup="/system.slice/b.service")


def test_own_processes_are_found_by_their_sockets(machine):
    machine.two_sockets().serve(10, 11434, EVEN, environ={"OLLAMA_MAX_LOADED_MODELS": 5, "OLLAMA_NUM_PARALLEL": 2})
    machine.serve(20, 11435, "1,9", environ={"OLLAMA_MAX_LOADED_MODELS": 0, "OLLAMA_NUM_PARALLEL": "many"})
    assert place(machine) == [
        Placement(tuple(range(0, 16, 2)), (0,), True, 4, 96, "b007:10:1000", 5, 2),
        Placement((1, 9), (1,), True, 1, 96, "b007:20:2000", None, 1),
    ]


def test_another_users_processes_are_found_by_their_units(machine):
    serve_as_units(machine.two_sockets())
    machine.add_unit("a.service")
    machine.add_unit("b.service", Environment='"A=b c" OLLAMA_HOST=:11435 OLLAMA_MAX_LOADED_MODELS=4')
    assert [(found.nodes, found.max_loaded) for found in place(machine)] == [((0,), None), ((1,), 4)]


def test_an_environment_file_wins_over_the_unit(machine):
    serve_as_units(machine.two_sockets())
    machine.write("etc/b", '# port\nOLLAMA_HOST="localhost:11435"')
    machine.add_unit("b.service", Environment="OLLAMA_HOST=:1", EnvironmentFiles="/etc/b (ignore_errors=no)")
    assert place(machine)[1].process == "b007:20:2000"


def test_another_users_processes_are_found_by_their_sockets_cgroups(machine):
    serve_as_units(machine.two_sockets())
    machine.socket_cgroups = {11434: "/system.slice/a.service", 11435: "/system.slice/b.service"}
    assert [found.nodes for found in place(machine)] == [(0,), (1,)]


def test_another_users_only_server_is_found(machine):
    machine.one_socket().serve(10, 11434, "0-7")
    assert place(machine, GENERAL) == [Placement(tuple(range(8)), (0,), False, 4, 18, "b007:10:1000")]


@pytest.mark.parametrize("situation", ["indistinguishable", "proxy", "nothing listens"])
def test_an_unidentified_instance_gets_the_usual_layout(machine, situation):
    machine.two_sockets()
    if situation == "indistinguishable":
        serve_as_units(machine)
    elif situation == "proxy":
        machine.serve(10, 11434, EVEN, command="nginx -g", environ={})
        machine.listen(11435, uid=33)
        machine.serve(30, 9000, EVEN, environ={})
    assert place(machine) == [Placement(nodes=(node,), threads=4, memory_gb=96) for node in (1, 0)]


@pytest.mark.parametrize(
    ("urls", "memory"),
    [([GENERAL], [18]), (URLS, [9, 9]), ([GENERAL, "http://localhost:11434/"], [18, 18])],
)
def test_instances_on_one_node_share_its_memory(machine, urls, memory):
    machine.one_socket().listen(11434)
    assert [found.memory_gb for found in place(machine, *urls)] == memory


def test_an_unpinned_instance_shares_only_the_node_of_its_twin(machine):
    machine.four_nodes().serve(10, 11434, "0-15", environ={})
    machine.serve(20, 11435, "0-1", environ={})
    assert [(found.pinned, found.threads, found.memory_gb) for found in place(machine)] == [
        (False, 8, 3.5 * 46),
        (True, 2, 23),
    ]


@pytest.mark.parametrize("way", ["cpuset", "numa_maps", "numactl", "NUMAMask"])
def test_bound_memory_decides_the_nodes(machine, way):
    machine.two_sockets().serve(10, 11434, "0-15", mems="0" if way == "cpuset" else "0-1", cgroup="/a.service")
    if way == "numa_maps":
        machine.write("proc/10/numa_maps", "00400000 bind:0 file=/bin/ollama")
    elif way == "numactl":
        machine.add_unit("a.service", "/bin/numactl --interleave=1 --membind=0 /bin/ollama serve")
    elif way == "NUMAMask":
        machine.add_unit("a.service", NUMAPolicy="bind", NUMAMask="0")
    [found] = place(machine, GENERAL)
    assert (found.nodes, found.memory_gb, found.threads) == ((0,), 96, 8)


def test_cgroup_limits_apply_and_a_common_one_is_shared(machine):
    machine.two_sockets().serve(10, 11434, ODD, cgroup="/ai.slice/a", environ={})
    machine.serve(20, 11435, EVEN, cgroup="/ai.slice/b", environ={})
    machine.write("sys/fs/cgroup/ai.slice/memory.max", 64 * 10**9)
    machine.write("sys/fs/cgroup/ai.slice/a/memory.max", 10 * 10**9)
    machine.write("sys/fs/cgroup/ai.slice/a/cpu.max", "250000 100000")
    machine.write("sys/fs/cgroup/ai.slice/b/cpu.max", "max 100000")
    assert [(found.memory_gb, found.threads) for found in place(machine)] == [(9, 2), (30, 4)]


def test_version_1_cgroup_limits_apply(machine):
    machine.two_sockets().serve(10, 11434, ODD, environ={})
    machine.write("proc/10/cgroup", "4:memory:/a\n2:cpu,cpuacct:/a\n0::/")
    machine.write("sys/fs/cgroup/memory/a/memory.limit_in_bytes", 10 * 10**9)
    machine.write("sys/fs/cgroup/cpu/a/cpu.cfs_quota_us", 50000)
    machine.write("sys/fs/cgroup/cpu/a/cpu.cfs_period_us", 100000)
    assert [(found.memory_gb, found.threads) for found in place(machine, GENERAL)] == [(9, 1)]


@pytest.mark.parametrize("name", ["localhost", "[::1]", "0.0.0.0", "RACK7", "rack7.lan", "10.0.0.5", "ai", "[fd00::5]"])
def test_every_name_of_this_machine_is_followed(machine, name):
    machine.two_sockets().serve(10, 11434, EVEN, environ={}, address="::")
    machine.write("proc/net/fib_trie", "  |-- 10.0.0.5\n     /32 host LOCAL")
    machine.write("proc/net/if_inet6", "fd000000000000000000000000000005 02 40 00 80 eth0")
    machine.write("etc/hosts", "10.0.0.5 ai # this one")
    assert place(machine, f"http://{name}:11434")[0].process == "b007:10:1000"


@pytest.mark.parametrize("name", ["10.0.0.6", "other", "example.org"])
def test_another_machine_is_unknown_and_takes_no_share(machine, name):
    machine.one_socket().serve(10, 11434, "0-7", environ={}, address="0.0.0.0")
    machine.write("etc/hosts", "10.0.0.6 other")
    local, remote = place(machine, GENERAL, f"http://{name}:11434")
    assert (local.memory_gb, remote) == (18, Placement())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", ("127.0.0.1", 11434)),
        ("0.0.0.0", ("0.0.0.0", 11434)),
        ("::", ("::", 11434)),
        ("[::1]:9", ("::1", 9)),
        ("http://box", ("box", 80)),
        ("box:bad", ("127.0.0.1", 11434)),
    ],
)
def test_addresses_have_ollamas_defaults(text, expected):
    assert split_address(text) == expected


@pytest.mark.skipif(not shutil.which("taskset"), reason="needs taskset")
def test_real_processes_under_taskset(tmp_path):
    (tmp_path / "ollama").symlink_to(os.path.realpath(sys.executable))
    (tmp_path / "serve").write_text(
        "import socket, sys\n"
        "listener = socket.create_server(('127.0.0.1', 0))\n"
        "print(listener.getsockname()[1], flush=True)\n"
        "sys.stdin.read()\n"
    )
    options = {"cwd": tmp_path, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    options["env"] = {**os.environ, "OLLAMA_NUM_PARALLEL": "2"}
    high, low = max(os.sched_getaffinity(0)), min(os.sched_getaffinity(0))
    host = read_host()
    with (
        subprocess.Popen(["taskset", "-c", str(high), "./ollama", "serve"], **options) as first,
        subprocess.Popen(["taskset", "-c", str(low), "./ollama", "serve"], **options) as second,
    ):
        found = locate([f"http://localhost:{int(server.stdout.readline())}" for server in (first, second)], host)
    assert [(each.cpus, each.threads, each.parallel) for each in found] == [((high,), 1, 2), ((low,), 1, 2)]
    assert [int(each.process.split(":")[1]) for each in found] == [first.pid, second.pid]
    assert found[0].pinned is (len(host.cpus) > 1)


def test_what_memory_depends_on_is_read(machine):
    machine.one_socket().serve(10, 11434, "0-7", environ={"OLLAMA_CONTEXT_LENGTH": '"8192"', "LLAMA_ARG_CACHE_RAM": 0})
    machine.write("sys/bus/pci/devices/0000:03:00.0/mem_info_vram_total", 16 * 10**9)
    [found] = place(machine, GENERAL)
    assert (found.num_ctx, found.parallel, found.cache_ram_mib, found.vram_gb) == (8192, 1, 0, 16)
