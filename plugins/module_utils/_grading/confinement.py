"""What a process inside the sandbox does to confine itself."""

from __future__ import annotations

import os
import resource

TYPE_CHECKING = False  # importing typing would double the time to start
if TYPE_CHECKING:
    from typing import Any

NOBODY = 65534


def give_up_privileges() -> None:
    """Leave root, whom no process limit binds, and keep the child from attaching to this process."""
    if os.getuid() == 0:
        os.setgroups([])
        os.setgid(NOBODY)
        os.setuid(NOBODY)
    try:
        ffi: Any = __import__("_ctypes")  # ctypes itself is slow to load
    except ImportError:
        return  # then the model's code has no way to call ptrace either
    ffi.call_function(ffi.dlsym(ffi.dlopen(None), "prctl"), (4, 0, 0, 0, 0))  # PR_SET_DUMPABLE


def limit(**limits: int) -> None:
    for name, value in limits.items():
        kind = getattr(resource, f"RLIMIT_{name}")
        ceiling = resource.getrlimit(kind)[1]
        value = value if ceiling == resource.RLIM_INFINITY else min(value, ceiling)
        resource.setrlimit(kind, (value, value))


def silence(*descriptors: int) -> None:
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in descriptors:
        os.dup2(null, descriptor)
