"""Working out the services that this host should run, and how far it is from running them. Changes nothing."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .._errors import InputError, SlotbenchError
from .._servers.sizes import PROMPT_CACHE_MIB
from . import installation, systemd, unit_files
from .addresses import listeners, local_addresses, split_address
from .installation import EXISTING_UNIT, Account
from .kernel import environment_of, format_ids, read
from .layout import Share, divide
from .systemd import Service
from .topology import Host, read_host

# A digest of an instance's files, in its environment: a running server shows which files it was started from.
REVISION = "SLOTBENCH_REVISION"

_CACHE_RAM = "LLAMA_ARG_CACHE_RAM"  # from 0.30 each runner would otherwise keep 8 GiB of old prompts
_LOOPBACK = "127.0.0.1"
_LABELS = ("general", "coding")


@dataclass(frozen=True)
class InstanceOptions:
    """The role's variables, without their prefix."""

    binary: str | None
    user: str | None
    models_dir: str | None
    cpus: Sequence[str]
    first_port: int
    max_loaded_models: int
    environment: Mapping[str, Any]
    unit_dir: str
    also_warm: Sequence[str] = ()  # the instance of each entry of models_also_warm


@dataclass(frozen=True)
class Instance:
    """One service of the plan."""

    unit: str
    address: str
    port: int
    url: str
    share: Share
    files: dict[str, str]
    installed: bool
    state: str
    summary: str


@dataclass(frozen=True)
class Plan:
    """Everything that the role has to bring about."""

    account: Account
    models_dir: str
    folders: list[dict[str, str]]
    instances: list[Instance]
    retired_units: list[str]
    retired_files: list[str]
    notes: list[str]


def plan_instances(options: InstanceOptions, root: Path = Path("/")) -> Plan:
    """Plan one service for each share of the host."""
    planner = _Planner(options, root)
    if not systemd.is_running():
        raise SlotbenchError(
            "systemd is not running on this host, so no service can be installed. "
            "Start 'ollama serve' yourself; the other playbooks need no systemd."
        )
    return planner.plan()


class _Planner:
    """Holds the checked options and what was found on the host."""

    def __init__(self, options: InstanceOptions, root: Path) -> None:
        self.root = root
        self.host: Host = read_host(root)
        self.shares = divide(self.host, options.cpus, root)
        self.ports = range(options.first_port, options.first_port + len(self.shares))
        if self.ports[0] < 1024 or self.ports[-1] > 65535:
            raise InputError(f"instances_first_port must be from 1024 to {65536 - len(self.ports)}.")
        if options.max_loaded_models < 1:
            raise InputError("instances_max_loaded_models must be at least 1.")
        self.unit_dir = Path(options.unit_dir)
        if not self.unit_dir.is_absolute():
            raise InputError(f"instances_unit_dir must be a full path, not '{options.unit_dir}'.")
        self.environment = {
            _CACHE_RAM: str(PROMPT_CACHE_MIB),
            **installation.checked_environment(options.environment),
            "OLLAMA_MAX_LOADED_MODELS": str(options.max_loaded_models),
            "OLLAMA_NOPRUNE": "1",
        }
        self.max_loaded, self.also_warm = options.max_loaded_models, options.also_warm
        self.existing = systemd.show_service(EXISTING_UNIT, root)
        self.binary = installation.find_binary(options.binary, self.existing)
        self.account = installation.find_account(options.user, self.existing)
        self.models_dir = installation.find_models_dir(options.models_dir, self.existing, self.account)

    def plan(self) -> Plan:
        # The existing service is the general instance, unless it already has the port of another.
        existing_port = _address_of(self.existing)[1] if self.existing else self.ports[0]
        taken = self.ports.index(existing_port) if existing_port in self.ports else 0
        instances = [
            self._extended(position, self.existing) if self.existing and position == taken else self._new(position)
            for position in range(len(self.shares))
        ]
        ours = [unit for unit in self.unit_dir.glob("ollama-*.service") if read(unit).startswith(unit_files.HEADER)]
        retired = sorted({unit.name for unit in ours} - {instance.unit for instance in instances})
        self._check_ports(instances, [EXISTING_UNIT, *(unit.name for unit in ours)])
        return Plan(
            account=self.account,
            models_dir=self.models_dir,
            folders=self._folders(instances),
            instances=instances,
            retired_units=retired,
            retired_files=[str(path) for unit in retired for path in self._files_of(unit)],
            notes=self._overridden(),
        )

    def _new(self, position: int) -> Instance:
        label, port = _label(position), self.ports[position]
        unit, group = f"ollama-{label}.service", self.existing.group if self.existing else ""
        text = unit_files.service_unit(label, self.binary, self.account.name, group, self.models_dir)
        settings = {"OLLAMA_HOST": f"{_LOOPBACK}:{port}", "OLLAMA_MODELS": self.models_dir}
        if self.existing and "HOME" in self.existing.environment:  # where Ollama keeps its key
            settings["HOME"] = self.existing.environment["HOME"]
        return self._instance(position, unit, self.unit_dir / unit, text, settings, (_LOOPBACK, port))

    def _extended(self, position: int, existing: Service) -> Instance:
        path = self.unit_dir / f"{EXISTING_UNIT}.d/slotbench.conf"
        # A command that pins itself would undo our pinning. Once replaced it is hidden, so the drop-in remembers.
        pins_itself = re.search(r"\b(numactl|taskset) ", existing.command) or "\nExecStart=" in read(path)
        text = unit_files.drop_in(installation.binary_of(existing) if pins_itself else None)
        return self._instance(position, EXISTING_UNIT, path, text, {}, _address_of(existing))

    def _instance(
        self, position: int, unit: str, path: Path, start: str, settings: dict[str, str], endpoint: tuple[str, int]
    ) -> Instance:
        share, cpuinfo_path = self.shares[position], self._cpuinfo_path(unit)
        cpuinfo = unit_files.cpuinfo_view(read(self.root / "proc/cpuinfo"), share)
        text = start + unit_files.pinning(share, cpuinfo_path)
        further = sum(len(self.shares) == 1 or label == _label(position) for label in self.also_warm)
        own = {"OLLAMA_MAX_LOADED_MODELS": str(self.max_loaded + further), "LLAMA_ARG_THREADS": str(share.threads)}
        text += unit_files.environment({**settings, **self.environment, **own})
        revision = hashlib.sha256((text + cpuinfo).encode()).hexdigest()[:12]

        service = systemd.show_service(unit, self.root)
        running = environment_of(self.root / f"proc/{service.pid}") if service else {}
        address, port = endpoint
        url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
        memory = f", memory of node {format_ids(share.memory_nodes)}" if share.memory_nodes else ""
        return Instance(
            unit=unit,
            address=address,
            port=port,
            url=url,
            share=share,
            files={str(cpuinfo_path): cpuinfo, str(path): text + unit_files.environment({REVISION: revision})},
            installed=service is not None,
            state="started" if running.get(REVISION) == revision else "restarted",
            summary=f"{_label(position)} at {url} ({unit}), CPUs {format_ids(share.cpus)}, "
            f"{share.threads} thread{'s' if share.threads > 1 else ''}{memory}",
        )

    def _cpuinfo_path(self, unit: str) -> Path:
        return self.unit_dir / f"{unit}.d/cpuinfo"

    def _files_of(self, unit: str) -> tuple[Path, Path]:
        """What to remove with a unit of ours: its folder too, unless the user has put a drop-in there."""
        cpuinfo = self._cpuinfo_path(unit)
        return self.unit_dir / unit, cpuinfo if set(cpuinfo.parent.glob("*")) - {cpuinfo} else cpuinfo.parent

    def _check_ports(self, instances: list[Instance], managed_units: list[str]) -> None:
        services = (systemd.show_service(unit, self.root) for unit in managed_units)
        held_by_us = {_address_of(service)[1] for service in services if service and service.pid}
        for instance in instances:
            addresses = local_addresses(instance.address, self.host.name, self.root)
            if instance.port not in held_by_us and listeners(instance.port, addresses, self.root):
                raise SlotbenchError(
                    f"Port {instance.port}, meant for {instance.unit}, is in use by something else "
                    f"('ss -ltnp sport = :{instance.port}' names it). Stop that, or set instances_first_port."
                )

    def _folders(self, instances: list[Instance]) -> list[dict[str, str]]:
        """The folders for our files, and those of the account that are missing: existing ones keep their owner."""
        for_models = [] if self.existing else [self.account.home, self.models_dir]
        return [{"path": str(self._cpuinfo_path(instance.unit).parent)} for instance in instances] + [
            {"path": path, "owner": self.account.name} for path in for_models if not Path(path).exists()
        ]

    def _overridden(self) -> list[str]:
        from_file = self.existing.file_environment if self.existing else {}
        return [
            f"The EnvironmentFile of {EXISTING_UNIT} sets {name}, which wins over this role. Remove it there."
            for name, value in from_file.items()
            if name == "LLAMA_ARG_THREADS"
            or self.environment.get(name, value) != value
            or (name == "OLLAMA_MAX_LOADED_MODELS" and self.also_warm)
        ]


def _label(position: int) -> str:
    return _LABELS[position] if position < len(_LABELS) else f"extra{position - 1}"


def _address_of(service: Service) -> tuple[str, int]:
    """Where a client on this host reaches the service."""
    address, port = split_address(service.environment.get("OLLAMA_HOST", ""))
    return _LOOPBACK if address in ("0.0.0.0", "::") else address, port
