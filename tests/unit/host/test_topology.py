import json
import os
import shutil
from dataclasses import asdict

import pytest

from plugins.module_utils._host.kernel import format_ids, parse_ids
from plugins.module_utils._host.topology import Host, Node, read_host


def test_two_sockets_with_interleaved_cpus_and_hyperthreads(machine):
    nodes = (Node(0, tuple(range(0, 16, 2)), 4, 100), Node(1, tuple(range(1, 16, 2)), 4, 100))
    assert read_host(machine.two_sockets().root) == Host("rack7", "Xeon Gold 6132", 200, nodes)


def test_one_socket(machine):
    assert read_host(machine.one_socket().root).nodes == (Node(0, tuple(range(8)), 4, 20),)


def test_four_nodes(machine):
    nodes = read_host(machine.four_nodes().root).nodes
    assert [node.id for node in nodes] == [0, 1, 2, 3]
    assert nodes[2] == Node(2, (4, 5, 12, 13), 2, 50)


def test_nodes_are_in_numeric_order(machine):
    host = read_host(machine.build(nodes=12, cores=1, threads=1, node_gb=1).root)
    assert [node.id for node in host.nodes] == list(range(12))


def test_a_node_without_cpus_is_left_out(machine):
    machine.two_sockets().add_node(2, "", 64)
    assert [node.id for node in read_host(machine.root).nodes] == [0, 1]


def test_offline_cpus_are_left_out(machine):
    machine.two_sockets().write("sys/devices/system/cpu/online", "0-5")
    assert read_host(machine.root).nodes[1] == Node(1, (1, 3, 5), 3, 100)


def test_a_kernel_without_numa_is_one_node(machine):
    shutil.rmtree(machine.two_sockets().root / "sys/devices/system/node")
    assert read_host(machine.root).nodes == (Node(0, tuple(range(16)), 8, 200),)


def test_a_machine_without_sys_or_proc_is_one_node(tmp_path):
    host = read_host(tmp_path)
    assert [len(node.cpus) for node in host.nodes] == [os.cpu_count()]
    assert host.nodes[0].memory_gb == host.memory_gb > 0


@pytest.mark.parametrize(
    ("file", "limit", "expected"),
    [
        ("memory.max", 30 * 10**9, 30),
        ("memory.max", "max", 200),
        ("memory/memory.limit_in_bytes", 30 * 10**9, 30),
        ("memory/memory.limit_in_bytes", 9223372036854771712, 200),
    ],
)
def test_a_containers_limit_is_spread_over_the_nodes(machine, file, limit, expected):
    machine.two_sockets().write(f"sys/fs/cgroup/{file}", limit)
    host = read_host(machine.root)
    assert [host.memory_gb, *(node.memory_gb for node in host.nodes)] == [expected, expected / 2, expected / 2]


def test_this_machine_is_plain_data():
    host = json.loads(json.dumps(asdict(read_host())))
    assert all(0 < node["cores"] <= len(node["cpus"]) for node in host["nodes"])


@pytest.mark.parametrize(("text", "ids"), [("", ()), ("3", (3,)), ("0-2,5,7-8", (0, 1, 2, 5, 7, 8))])
def test_id_lists_go_both_ways(text, ids):
    assert (parse_ids(text), format_ids(ids)) == (ids, text)
