"""The real OpenSM, with our plugin or its own engines, on a simulated fabric whose cables can be pulled."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import harness

PLUGIN = "ibweave,no_fallback"


class Manager:
    """One OpenSM, attached at a node, with a folder of its own."""

    def __init__(self, folder: Path, environment: dict[str, str], node: str, flags: Sequence[str]) -> None:
        self.folder, self.flags, self.priority = folder, flags, 15
        self.environment = environment | {"OSM_CACHE_DIR": str(folder), "OSM_TMP_DIR": str(folder), "SIM_HOST": node}
        self.engines = PLUGIN
        self.process: subprocess.Popen[bytes] | None = None
        folder.mkdir(exist_ok=True)

    def start(self, options: str = "", saying: str = "SUBNET UP") -> None:
        (self.folder / "ibweave.conf").write_text(options)
        plugins = "event_plugin_name engine_timer ibweave_opensm\nevent_plugin_options ibweave=ibweave.conf\n"
        (self.folder / "opensm.conf").write_text((plugins if self.engines == PLUGIN else "")
                                                 + "transaction_timeout 5000\nsminfo_polling_timeout 1000000\n")
        (self.folder / "opensm.log").write_text("")
        command = ["ibsim-run", "opensm", "-F", "opensm.conf", "-f", "opensm.log", "-s", "0", "-d2", "-R",
                   self.engines, "--dump_files_dir", str(self.folder), "-p", str(self.priority), *self.flags]
        self.process = subprocess.Popen(command, cwd=self.folder, env=self.environment, stdout=subprocess.DEVNULL)
        self.wait_for(saying)

    def stop(self) -> None:
        if self.process:
            self.process.terminate()
            self.process.wait()

    def sweep(self) -> None:
        assert self.process
        self.process.send_signal(signal.SIGHUP)

    def log(self) -> str:
        return (self.folder / "opensm.log").read_text(errors="replace")

    def wait_for(self, pattern: str, after: int = 0) -> None:
        deadline = time.monotonic() + 900
        while not re.search(pattern, self.log()[after:], re.DOTALL):
            if not self.process or self.process.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"OpenSM has stopped or stalled:\n{self.log()[-2000:]}")
            time.sleep(0.02)

    def megabytes(self) -> float:
        assert self.process
        return int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[0]) / 1000


class Subnet:
    """Nodes and cables are named as ibsim's console takes them. The managers sit at the first two hosts."""

    def __init__(self, fabric: Path, folder: Path, environment: dict[str, str], console: int,
                 flags: Sequence[str]) -> None:
        self.fabric, self.folder, self.console = fabric, folder, console
        records = dict(re.findall(r'^(?:Switch|Ca)\s+\d+ ("[SH]-\w+")(.*?)(?=\n\n|\Z)', fabric.read_text(),
                                  re.MULTILINE | re.DOTALL))
        self.hosts = [node for node in records if node[1] == "H"]
        self.upper = [node for node, record in records.items() if node[1] == "S" and '"H-' not in record]
        self.cables = [f"{near}[{port}]" for near, record in records.items() if near[1] == "S"
                       for port, far in re.findall(r'^\[(\d+)\]\s*("S-\w+")', record, re.MULTILINE) if near < far]
        self.master, self.standby = (Manager(folder / f"manager{i}", environment, self.hosts[i].strip('"'), flags)
                                     for i in range(2))

    def tell(self, command: str, parts: Sequence[str]) -> None:
        os.write(self.console, "".join(f"{command} {part}\n" for part in parts).encode())
        time.sleep(0.05 + 0.001 * len(parts))

    def change(self, command: str, parts: Sequence[str]) -> None:
        """OpenSM may miss the trap, so SIGHUP follows. Its sweep ends the wait, since it finds nothing new."""
        seen = len(self.master.log())
        self.tell(command, parts)
        for saying in (r"ibweave: [-+]\d", "ibweave: no change") if self.master.engines == PLUGIN else ("", ""):
            self.master.sweep()
            self.master.wait_for(f"{saying}.*SUBNET UP" if saying else "SUBNET UP", seen)
            seen = len(self.master.log())

    def hand_over(self) -> None:
        """ibsim never times out a question to a master that is ending, so the standby is told to look."""
        self.standby.priority = self.master.priority - 1
        self.standby.start(saying="Entering STANDBY state")
        time.sleep(0.5)  # for the one poll with which it starts
        self.master.stop()
        self.master, self.standby = self.standby, self.master
        lid = re.findall(r"^Lid:\.*(\d+)", self.ask(["smpquery", "-D", "portinfo", "0"]), re.MULTILINE)[0]
        self.ask(["sminfo", "-s", "3", lid, "5"])
        self.master.wait_for("SUBNET UP")

    def ask(self, tool: Sequence[str]) -> str:
        return subprocess.run(["ibsim-run", *tool], cwd=self.folder, env=self.master.environment, capture_output=True,
                              check=True, text=True, timeout=600).stdout

    def read_back(self) -> tuple[Path, Path]:
        """The fabric, and the tables that its switches hold."""
        (self.folder / "now.topo").write_text(self.ask(["ibnetdiscover"]))
        (self.folder / "now.fts").write_text(self.ask(["dump_fts", "-n"]))
        return self.folder / "now.topo", self.folder / "now.fts"


@contextlib.contextmanager
def subnet_of(fabric: Path, folder: Path, *flags: str) -> Iterator[Subnet]:
    reading, writing = os.pipe()
    with harness.simulator(fabric, folder, reading) as environment:
        subnet = Subnet(fabric, folder, environment, writing, flags)
        try:
            yield subnet
        finally:
            subnet.master.stop()
            subnet.standby.stop()
