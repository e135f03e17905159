"""The text of an instance's systemd unit or drop-in, and of the /proc/cpuinfo that it sees."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path

from .kernel import field, format_ids
from .layout import Share

HEADER = "# Written by slotbench.ollama.instances, which will undo any edit.\n"

# What programs read from /proc/cpuinfo. The rest, such as the clock speed, would differ on every run.
_STABLE_LINE = re.compile(r"(processor|vendor_id|model name|physical id|siblings|core id|cpu cores|flags|Features)\s*:")


def quote(value: str) -> str:
    """One word of a unit file that stands for exactly this one-line text."""
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%") + '"'


def service_unit(label: str, binary: str, user: str, group: str, models_dir: str) -> str:
    """A whole unit, ending inside [Service] so that `pinning` can follow."""
    return HEADER + _lines(
        "[Unit]",
        f"Description=Ollama ({label})",
        "Wants=network-online.target",
        "After=network-online.target",
        f"RequiresMountsFor={quote(models_dir)}",
        "",
        "[Install]",
        "WantedBy=multi-user.target",
        "",
        "[Service]",
        "Type=exec",
        f"ExecStart={quote(binary)} serve",
        f"User={user}",
        *([f"Group={group}"] if group else []),
        "Restart=always",
        "RestartSec=3",
        "NoNewPrivileges=yes",
    )


def drop_in(binary: str | None) -> str:
    """The start of a drop-in, which replaces the service's command if given a binary."""
    return HEADER + _lines("[Service]", *(["ExecStart=", f"ExecStart={quote(binary)} serve"] if binary else []))


def pinning(share: Share, cpuinfo_path: Path) -> str:
    """The settings that confine a service to its share. An empty assignment clears what earlier files set."""
    memory = ["NUMAPolicy=bind", "NUMAMask=", f"NUMAMask={format_ids(share.memory_nodes)}"]
    return _lines(
        "CPUAffinity=",
        f"CPUAffinity={format_ids(share.cpus)}",
        *(memory if share.memory_nodes else []),
        "# Ollama ignores its affinity. Before 0.30 it starts a thread for each core in /proc/cpuinfo;",
        "# from 0.30 its llama-server takes LLAMA_ARG_THREADS.",
        f"BindReadOnlyPaths={quote(str(cpuinfo_path))}:/proc/cpuinfo",
    )


def environment(values: Mapping[str, str]) -> str:
    """An Environment= line for each value."""
    return _lines(*(f"Environment={quote(f'{name}={value}')}" for name, value in sorted(values.items())))


def cpuinfo_view(cpuinfo: str, share: Share) -> str:
    """/proc/cpuinfo as it would read if the machine had only these CPUs."""
    wanted = {str(cpu) for cpu in share.cpus}
    blocks = (block for block in cpuinfo.split("\n\n") if field(block, "processor") in wanted)
    return "".join(_lines(*filter(_STABLE_LINE.match, block.splitlines()), "") for block in blocks)


def _lines(*lines: str) -> str:
    return "".join(f"{line}\n" for line in lines)
