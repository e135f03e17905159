"""Which addresses mean this machine, and which sockets listen on them. Nothing here sends a packet."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterable
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import Path
from typing import Union
from urllib.parse import urlsplit

from .kernel import read

Address = Union[IPv4Address, IPv6Address]

DEFAULT_PORT = 11434
_SCHEME_PORTS = {"http": 80, "https": 443}
_LOOPBACK = frozenset({ip_address("127.0.0.1"), ip_address("::1")})
_LISTENING = "0A"


@dataclass(frozen=True)
class Listener:
    """A listening TCP socket."""

    address: Address
    port: int
    uid: int
    inode: int


def split_address(text: str) -> tuple[str, int]:
    """The host and port of a URL or of an OLLAMA_HOST value, with Ollama's defaults."""
    text = text.strip().strip("\"'")
    if _parse(text):
        return text, DEFAULT_PORT
    try:
        parts = urlsplit(text if "://" in text else f"//{text}")
        return parts.hostname or "127.0.0.1", parts.port or _SCHEME_PORTS.get(parts.scheme, DEFAULT_PORT)
    except ValueError:
        return "127.0.0.1", DEFAULT_PORT


def local_addresses(name: str, own_name: str, root: Path) -> frozenset[Address]:
    """The addresses of this machine that a host name stands for: none if it names another."""
    name = name.lower().rstrip(".")
    if name.rpartition(".")[2] == "localhost":
        return _LOOPBACK
    own = _interface_addresses(root)
    hosts = [line.partition("#")[0].lower().split() for line in read(root / "etc/hosts").splitlines()]
    named = _parse(name) or _parse(*(entry[0] for entry in hosts if name in entry[1:]))
    if not named and own_name.lower() in (name, name.partition(".")[0]):
        return _LOOPBACK | own
    if any(address.is_unspecified for address in named):
        return _LOOPBACK
    return frozenset(address for address in named if address.is_loopback or address in own)


def listeners(port: int, addresses: Iterable[Address], root: Path) -> list[Listener]:
    """The sockets that would accept a connection to that port on one of the addresses."""
    found = []
    for table in ("tcp", "tcp6"):
        for row in map(str.split, read(root / "proc/net" / table).splitlines()[1:]):
            packed, __, hex_port = row[1].partition(":")
            if row[3] == _LISTENING and int(hex_port, 16) == port:
                # The kernel prints an address as 32-bit words in the machine's own byte order.
                words = (struct.pack("=I", int(word, 16)) for word in re.findall(".{8}", packed))
                found.append(Listener(ip_address(b"".join(words)), port, uid=int(row[7]), inode=int(row[9])))
    return [listener for listener in found if listener.address.is_unspecified or listener.address in addresses]


def _interface_addresses(root: Path) -> frozenset[Address]:
    version_4 = re.findall(r"([\d.]+)\s+/32 host LOCAL", read(root / "proc/net/fib_trie"))
    version_6 = (int(line.split()[0], 16) for line in read(root / "proc/net/if_inet6").splitlines())
    return _parse(*version_4) | frozenset(map(IPv6Address, version_6))


def _parse(*texts: str) -> frozenset[Address]:
    """Those of the texts that are IP addresses."""
    found = set()
    for text in texts:
        try:
            found.add(ip_address(text))
        except ValueError:
            continue
    return frozenset(found)
