#!/usr/bin/env python3
"""Measures adaptive routing beside static tables, and prints Markdown tables.

check  proves a .far file with every shortest port in its groups, and the static tables under it
score  times `score --adaptive` beside `score`, and compares the model with auto's tables
"""

import argparse
import re
from collections import deque
from pathlib import Path

import harness

Cables = dict[int, dict[int, int]]  # by switch GUID and port, the switch at the far end


def read_wiring(fabric: Path) -> tuple[Cables, dict[int, int]]:
    """The cables between switches, and the switch of each host's LID."""
    cables: Cables = {}
    homes: dict[int, int] = {}
    for guid, record in re.findall(r'^Switch\s+\d+ "S-(\w+)"(.*?)(?=\n\n|\Z)', fabric.read_text(), re.M | re.S):
        cables[int(guid, 16)] = {int(port): int(far, 16)
                                 for port, far in re.findall(r'^\[(\d+)\]\s*"S-(\w+)"', record, re.M)}
        homes |= {int(lid): int(guid, 16) for lid in re.findall(r'"H-.* lid (\d+)', record)}
    return cables, homes


def hops_from(cables: Cables, home: int) -> dict[int, int]:
    hops, queue = {home: 0}, deque([home])
    while queue:
        near = queue.popleft()
        for far in cables[near].values():
            if far not in hops:
                hops[far] = hops[near] + 1
                queue.append(far)
    return hops


def write_far(fabric: Path, tables: Path, path: Path) -> None:
    """As NVIDIA's subnet manager may, it gives each switch a group for each leaf."""
    cables, homes = read_wiring(fabric)
    numbers = {home: number for number, home in enumerate(sorted(set(homes.values())), 1)}
    hops = {home: hops_from(cables, home) for home in numbers}
    with path.open("w") as out:
        for block in tables.read_text().split("Unicast lids")[1:]:
            guid = int(re.findall(r"guid (0x\w+)", block)[0], 16)
            out.write(f"Switch 0x{guid:016x}\nGroups Definition:\nGroup Sub Group WHBF Ports\n")
            for home in numbers.keys() - {guid}:
                ports = (port for port, far in cables[guid].items() if hops[home][far] < hops[home][guid])
                out.write(f"{numbers[home]} 0 0 {''.join(f'{port},' for port in ports)}\n")
            states = {f"0x{lid:04x}": f"Free {numbers[home]}" for lid, home in homes.items() if home != guid}
            rows = re.findall(r"^(0x\w+) (\d+)", block, re.M)
            out.write(f"LFT Definition:\nPLFT_NUM: 0, top: {rows[-1][0]}\nLID Static Port Lid State Group\n")
            out.write("".join(f"{lid} {port} {states.get(lid, 'Static 0')}\n" for lid, port in rows))


def check(name: str) -> None:
    with harness.scratch() as folder:
        fabric = harness.fabric_file(name, folder)
        harness.run_ibweave(["route", fabric, "-o", folder / "static", "--no-guids"])
        write_far(fabric, folder / "static" / "opensm-lfts.dump", folder / "groups.far")
        for tables in ("static", "groups.far"):
            runs = [harness.run_ibweave(["check", fabric, folder / tables, "--json"]) for _ in range(5)]
            run = sorted(runs, key=lambda one: float(one.json["seconds"]["verify"]))[len(runs) // 2]
            harness.print_row(Path(name).name, tables, run.json["verdict"], run.json["seconds"]["read"],
                              run.json["seconds"]["verify"], run.peak_megabytes)


def score(name: str) -> None:
    with harness.scratch() as folder:
        fabric = harness.fabric_file(name, folder)
        harness.run_ibweave(["route", fabric, "-o", folder / "static", "--no-guids"])
        static = harness.run_ibweave(["score", fabric, folder / "static", "--json"], 3)
        both = harness.run_ibweave(["score", fabric, folder / "static", "--json", "--adaptive"], 3)
        figures = (f"{one['ebb']:.3f} / {one['max_routes']:,.0f} / {one['shift']['bandwidth']:.2f}"
                   for one in both.json["routings"])
        harness.print_row(Path(name).name, *figures, static.seconds, both.seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", choices=["check", "score"])
    parser.add_argument("fabrics", nargs="+", metavar="FABRIC", help="a name from harness.py, or a file")
    options = parser.parse_args()
    if options.suite == "check":
        harness.print_header("Fabric", "Tables", "Verdict", "Read, s", "Verify, s", "Peak MB")
    else:
        harness.print_header("Fabric", "auto", "The model", "score, s", "With --adaptive, s")
    for name in options.fabrics:
        (check if options.suite == "check" else score)(name)


if __name__ == "__main__":
    main()
