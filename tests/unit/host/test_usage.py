import pytest

from plugins.module_utils._host.placement import Placement
from plugins.module_utils._host.usage import Meter

PLACES = [Placement(cpus=(0,), process="boot:10:1"), Placement(cpus=(1,), process="boot:20:1")]


def set_ticks(machine, total, busy, processes):
    machine.write("proc/stat", "\n".join(f"cpu{n} {b} 0 0 {total - b} 0 0 0 0 0 0" for n, b in enumerate(busy)))
    for pid, (parent, own, of_ended_children) in processes.items():
        machine.write(f"proc/{pid}/stat", f"{pid} (a) b) S {parent} {'0 ' * 9}{own} 0 {of_ended_children} 0 20")


@pytest.mark.parametrize(("ours", "shares"), [(0, [0.4, 0]), (100, [0.3, 0]), (400, [0, 0])])
def test_neither_ollama_nor_its_runners_nor_we_are_other_work(machine, ours, shares):
    set_ticks(machine, 500, [100, 100], {10: (1, 5, 0), 11: (10, 50, 0), 20: (1, 0, 0), 30: (1, 9, 0)})
    meter = Meter(PLACES, [30], machine.root)
    (machine.root / "proc/11/stat").unlink()
    later = {10: (1, 5, 250), 12: (10, 400, 0), 20: (1, 900, 0), 30: (1, 9, 0), 31: (30, ours, 0)}
    set_ticks(machine, 1500, [1100, 1000], later)
    assert list(map(meter.other_work, PLACES)) == shares


def test_it_is_unknown_for_a_server_that_is_hidden_or_gone_and_for_a_moment(machine):
    set_ticks(machine, 0, [0, 0], {10: (1, 0, 0), 20: (1, 0, 0)})
    meter = Meter(PLACES, [], machine.root)
    assert meter.other_work(PLACES[0]) is None
    set_ticks(machine, 1000, [500, 500], {})
    (machine.root / "proc/20/stat").unlink()
    assert list(map(meter.other_work, [*PLACES, Placement()])) == [0.5, None, None]
