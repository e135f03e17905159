"""The slots' state as a file for node_exporter's textfile collector."""

from __future__ import annotations

import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from .._files import write_atomically
from .._host.kernel import read
from .._types.serving import WARM, InstanceStatus, SlotStatus

LOADED, PINNED, REVIVED = KINDS = ("loaded", "pinned", "revived")


class Repair(NamedTuple):
    url: str
    name: str
    kind: str


def write_metrics(path: Path, instances: Sequence[InstanceStatus], repairs: Sequence[Repair]) -> None:
    """The counters go on from those in the file."""
    earlier = dict(line.rpartition(" ")[::2] for line in read(path).splitlines())
    slots = [slot for instance in instances for slot in instance.slots]

    def total(slot: SlotStatus, kind: str) -> tuple[str, int]:
        labels = _labels(slot=slot.slot or "", name=slot.name, url=slot.url, kind=kind)
        before = earlier.get(f"slotbench_repairs_total{labels}", "")
        return labels, (int(before) if before.isdecimal() else 0) + repairs.count(Repair(slot.url, slot.name, kind))

    families = {
        ("slot_warm", "gauge", "Whether the slot is loaded as it was served, with no expiry."): [
            (_labels(slot=slot.slot or "", name=slot.name, url=slot.url), int(slot.state == WARM)) for slot in slots
        ],
        ("repairs_total", "counter", "Repairs that the keep-warm timer has made."): [
            total(slot, kind) for slot in slots for kind in KINDS
        ],
        ("strangers", "gauge", "Loaded models that hold no slot."): [
            (_labels(url=instance.url), len(instance.strangers)) for instance in instances
        ],
        ("last_check_timestamp_seconds", "gauge", "When the keep-warm timer last looked."): [("", int(time.time()))],
    }
    lines = []
    for (name, kind, meaning), samples in families.items():
        lines += [f"# HELP slotbench_{name} {meaning}", f"# TYPE slotbench_{name} {kind}"]
        lines += [f"slotbench_{name}{labels} {value}" for labels, value in dict(samples).items()]
    write_atomically(path, "\n".join(lines) + "\n", 0o644)


def _labels(**values: object) -> str:
    escapes = str.maketrans({"\\": r"\\", '"': r"\"", "\n": r"\n"})
    return "{" + ",".join(f'{key}="{str(value).translate(escapes)}"' for key, value in values.items()) + "}"
