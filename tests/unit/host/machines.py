"""Builds /sys and /proc trees in the kernel's formats, and stands in for systemctl and ss."""

import socket
import struct
from pathlib import Path

KB_PER_GB = 1e9 / 1024
TABLE_HEAD = "  sl  local_address rem_address   st tx_queue rx_queue tr tm->when retrnsmt   uid  timeout inode\n"


class Machine:
    def __init__(self, root: Path):
        self.root = root
        self.units = {}
        self.socket_cgroups = {}
        self.has_systemd = True

    def write(self, path, text):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"{text}\n")

    def build(self, nodes, cores, threads, node_gb, interleaved=False):
        """Linux numbers the first thread of every core, and then the second."""
        total = nodes * cores
        cpus = range(total * threads)
        node_of = [cpu % nodes if interleaved else cpu % total // cores for cpu in cpus]
        self.write("proc/sys/kernel/hostname", "rack7")
        self.write("proc/sys/kernel/random/boot_id", "b007")
        self.write("proc/meminfo", f"MemTotal:       {nodes * node_gb * KB_PER_GB:.0f} kB\nMemFree:  1024 kB")
        self.write("sys/devices/system/cpu/online", f"0-{cpus[-1]}")
        for node in range(nodes):
            self.add_node(node, ",".join(str(cpu) for cpu in cpus if node_of[cpu] == node), node_gb)
        for cpu in cpus:
            siblings = ",".join(map(str, cpus[cpu % total :: total]))
            self.write(f"sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list", siblings)
        blocks = (
            f"processor\t: {cpu}\nmodel\t\t: 85\nmodel name\t: Xeon Gold 6132\ncpu MHz\t\t: 2600.{cpu}\n"
            f"physical id\t: {node_of[cpu]}\ncore id\t\t: {cpu % total // nodes if interleaved else cpu % cores}\n"
            for cpu in cpus
        )
        self.write("proc/cpuinfo", "\n".join(blocks))
        return self

    def two_sockets(self):
        """Even CPUs on node 0 and odd ones on node 1; CPU n + 8 is the hyperthread of CPU n."""
        return self.build(nodes=2, cores=4, threads=2, node_gb=100, interleaved=True)

    def one_socket(self):
        return self.build(nodes=1, cores=4, threads=2, node_gb=20)

    def four_nodes(self):
        return self.build(nodes=4, cores=2, threads=2, node_gb=50)

    def add_node(self, node, cpulist, gb):
        self.write(f"sys/devices/system/node/node{node}/cpulist", cpulist)
        self.write(f"sys/devices/system/node/node{node}/meminfo", f"Node {node} MemTotal:    {gb * KB_PER_GB:.0f} kB")

    def listen(self, port, address="127.0.0.1", uid=997):
        """The socket's inode is its port."""
        table, family = ("proc/net/tcp6", socket.AF_INET6) if ":" in address else ("proc/net/tcp", socket.AF_INET)
        packed = "".join(f"{word:08X}" for (word,) in struct.iter_unpack("=I", socket.inet_pton(family, address)))
        before = (self.root / table).read_text() if (self.root / table).exists() else TABLE_HEAD
        self.write(table, f"{before}   0: {packed}:{port:04X} 00000000:0000 0A 0:0 00:0 0 {uid} 0 {port} 1")

    def serve(self, pid, port, cpus, *, mems="0-3", cgroup="/", environ=None, command="/bin/ollama serve", **socket):
        """A server whose sockets and environment are hidden, as another user's are, unless `environ` is given."""
        self.listen(port, **socket)
        self.write(f"proc/{pid}/cmdline", command.replace(" ", "\0") + "\0")
        self.write(f"proc/{pid}/stat", f"{pid} (odd) name) S {'0 ' * 18}{pid}00 0")
        self.write(f"proc/{pid}/status", f"Uid:\t997\t997\nCpus_allowed_list:\t{cpus}\nMems_allowed_list:\t{mems}")
        self.write(f"proc/{pid}/cgroup", f"0::{cgroup}")
        if environ is not None:
            self.write(f"proc/{pid}/environ", "".join(f"{name}={value}\0" for name, value in environ.items()))
            (self.root / f"proc/{pid}/fd").mkdir()
            (self.root / f"proc/{pid}/fd/3").symlink_to(f"socket:[{port}]")

    def add_unit(self, name, command="/bin/ollama serve", **properties):
        start = f"{{ path={command.split()[0]} ; argv[]={command} ; ignore_errors=no ; pid=0 }}"
        self.units[name] = {"LoadState": "loaded", "MainPID": 0, "ExecStart": start, **properties}

    def ask(self, program, *arguments):
        if program == "ss":
            rows = self.socket_cgroups.items()
            return "".join(f"LISTEN 0 4096 *:{port} *:* uid:997 ino:{port} sk:1 cgroup:{at} <->\n" for port, at in rows)
        properties = self.units.get(arguments[-1], {"LoadState": "not-found"}) if self.has_systemd else {}
        return "".join(f"{name}={value}\n" for name, value in properties.items())
