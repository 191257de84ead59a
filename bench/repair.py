#!/usr/bin/env python3
"""Measures repairs and the OpenSM plugin, and prints Markdown tables.

quality  entries moved and bandwidth kept after failures, and after the cables return
speed    one failed cable: `route --from`, and the plugin in a running OpenSM, beside OpenSM's ftree
soak     seeded failures, returns and restarts under the real OpenSM; the switches' tables are checked after each
"""

import argparse
import contextlib
import os
import random
import re
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import harness


def damaged(name: str, cables: str, folder: Path) -> Path:
    path = folder / f"{name}-less-{cables}.topo"
    shape = re.sub(r" --fail-cables \S+", "", harness.FABRICS[name])
    harness.run_ibweave(["gen", *shape.split(), "--fail-cables", cables, "-o", path])
    return path


def route(fabric: Path, into: Path, *options: str | Path) -> tuple[harness.Run, float]:
    run = harness.run_ibweave(["route", fabric, "-o", into, "--json", *options])
    return run, harness.run_ibweave(["score", fabric, into, "--json"]).json["routings"][0]["ebb"]


def quality(_: argparse.Namespace) -> None:
    harness.print_header("Fabric", "Failed cables", "Entries moved", "With --max-changes 0", "ebb, % of fresh",
                         "After their return, %")
    for name in ("tree3-1024", "tree2-ragged", "dragonfly-1056", "torus-6x6x6"):
        with harness.scratch() as folder:
            whole = damaged(name, "0", folder)
            whole_ebb = route(whole, folder / "old")[1]
            for cables in ("1", "1%"):
                fabric = damaged(name, cables, folder)
                least = route(fabric, folder / "least", "--from", folder / "old", "--max-changes", "0")[0]
                repair, ebb = route(fabric, folder / "new", "--from", folder / "old")
                fresh_ebb = route(fabric, folder / "fresh")[1]
                back_ebb = route(whole, folder / "back", "--from", folder / "new")[1]
                harness.print_row(name, cables, f"{repair.json['changed']:,}", f"{least.json['changed']:,}",
                                  f"{100 * ebb / fresh_ebb:.1f}", f"{100 * back_ebb / whole_ebb:.1f}")


class Subnet:
    """The real OpenSM with our plugin, on a simulated fabric whose cables can be pulled."""

    def __init__(self, fabric: Path, folder: Path, environment: dict[str, str], console: int) -> None:
        self.folder, self.environment, self.console = folder, environment, console
        records = re.findall(r'^Switch\s+\d+ ("S-\w+").*?(?=\n\n|\Z)', fabric.read_text(), re.MULTILINE | re.DOTALL)
        blocks = [block for block in fabric.read_text().split("\n\n") if "\nSwitch" in "\n" + block]
        self.cables = [f"{near}[{port}]" for near, block in zip(records, blocks, strict=True)
                       for port, far in re.findall(r'^\[(\d+)\]\s*("S-\w+")', block, re.MULTILINE) if near < far]
        self.opensm: subprocess.Popen[bytes] | None = None

    def start(self, options: str, *flags: str) -> None:
        (self.folder / "ibweave.conf").write_text(options)
        (self.folder / "opensm.conf").write_text("event_plugin_name engine_timer ibweave_opensm\n"
                                                 "event_plugin_options ibweave=ibweave.conf\n"
                                                 "transaction_timeout 5000\n")
        (self.folder / "opensm.log").write_text("")
        command = ["ibsim-run", "opensm", "-F", "opensm.conf", "-f", "opensm.log", "-s", "0", "-d2", "-R",
                   "ibweave,no_fallback", *flags]
        self.opensm = subprocess.Popen(command, cwd=self.folder, env=self.environment, stdout=subprocess.DEVNULL)
        self.wait_for_sweep(0)

    def stop(self) -> None:
        if self.opensm:
            self.opensm.terminate()
            self.opensm.wait()

    def log(self) -> str:
        return (self.folder / "opensm.log").read_text(errors="replace")

    def wait_for_sweep(self, after: int, saying: str = "") -> None:
        deadline = time.monotonic() + 900
        while not re.search(f"ibweave: [^\n]*{saying}.*SUBNET UP", self.log()[after:], re.DOTALL):
            if not self.opensm or self.opensm.poll() is not None or time.monotonic() > deadline:
                sys.exit(f"OpenSM has stopped or stalled:\n{self.log()[-2000:]}")
            time.sleep(0.02)

    def change(self, command: str, cable: str) -> None:
        """OpenSM may miss the trap, so SIGHUP follows."""
        seen = len(self.log())
        os.write(self.console, f"{command} {cable}\n".encode())
        time.sleep(0.05)
        assert self.opensm
        self.opensm.send_signal(signal.SIGHUP)
        self.wait_for_sweep(seen, "cable")

    def is_safe(self) -> bool:
        for tool, name in ((["ibnetdiscover"], "now.topo"), (["dump_fts", "-n"], "now.fts")):
            with (self.folder / name).open("w") as out:
                subprocess.run(["ibsim-run", *tool], cwd=self.folder, env=self.environment, stdout=out, check=True,
                               stderr=subprocess.DEVNULL, timeout=120)
        files = [self.folder / "now.topo", self.folder / "now.fts"]
        return harness.run_timed([harness.IBWEAVE, "check", "--all", *files]).status == 0

    def megabytes(self) -> float:
        assert self.opensm
        return int(re.findall(r"VmRSS:\s+(\d+)", Path(f"/proc/{self.opensm.pid}/status").read_text())[0]) / 1000


@contextlib.contextmanager
def subnet_of(fabric: Path, folder: Path) -> Iterator[Subnet]:
    reading, writing = os.pipe()
    with harness.simulator(fabric, folder, reading) as environment:
        subnet = Subnet(fabric, folder, environment, writing)
        try:
            yield subnet
        finally:
            subnet.stop()


def speed(options: argparse.Namespace) -> None:
    name = options.fabric or "tree3-11664"
    with harness.scratch() as folder:
        whole = harness.fabric_file(name, folder)
        ftree = harness.run_opensm(whole, "ftree").seconds
        harness.print_header("Fabric", "What", "Seconds", "Times faster than ftree")
        harness.print_row(name, "OpenSM's ftree", ftree, "")
        harness.run_ibweave(["route", whole, "-o", folder / "old", "--no-guids"])
        run = harness.run_ibweave(["route", damaged(name, "1", folder), "--from", folder / "old", "--json"], 5)
        harness.print_row(name, "route --from", run.json["seconds"]["route"], ftree / run.json["seconds"]["route"])
        with subnet_of(whole, folder) as subnet:
            subnet.start("state none\n")
            for what in ("plugin, first sweep", "plugin, repair"):
                if what.endswith("repair"):
                    subnet.change("Unlink", subnet.cables[0])
                seconds = float((folder / "engine-time").read_text().split()[1])
                harness.print_row(name, what, seconds, ftree / seconds)


def soak(options: argparse.Namespace) -> None:
    chance = random.Random(1)
    name = options.fabric or "tree2-ragged"
    with harness.scratch() as folder, subnet_of(damaged(name, "0", folder), folder) as subnet:
        subnet.start("")
        down: list[str] = []
        unsafe, restarts, memory = 0, 0, []
        for event in range(options.events):
            if event < options.events // 4 and event % 10 == 5:  # later ones would hide a leak
                subnet.stop()
                subnet.start("")
                restarts += 1
            elif down and chance.random() < len(down) / 12:
                subnet.change("ReLink", down.pop(chance.randrange(len(down))))
            else:
                down.append(chance.choice([cable for cable in subnet.cables if cable not in down]))
                subnet.change("Unlink", down[-1])
            unsafe += not subnet.is_safe()
            memory.append(subnet.megabytes())
    harness.print_header("Events", "Restarts among them", "Unsafe", "MB half way", "MB at the end")
    harness.print_row(options.events, restarts, unsafe, memory[len(memory) // 2], memory[-1])
    sys.exit(unsafe > 0)


def main() -> None:
    suites = {"quality": quality, "speed": speed, "soak": soak}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", choices=suites)
    parser.add_argument("--fabric", choices=harness.FABRICS, metavar="NAME", help="for speed and soak")
    parser.add_argument("--events", type=int, default=200)
    options = parser.parse_args()
    suites[options.suite](options)


if __name__ == "__main__":
    main()
