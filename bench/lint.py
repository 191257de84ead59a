#!/usr/bin/env python3
"""Times `lint` alone, and with a plan of every cable and counters of every port. Prints a Markdown table."""

import argparse
import re
from pathlib import Path

import harness

ERRORS = ["SymbolErrorCounter", "LinkErrorRecoveryCounter", "LinkDownedCounter", "PortRcvErrors",
          "PortRcvRemotePhysicalErrors", "PortRcvSwitchRelayErrors", "PortXmitDiscards", "PortXmitConstraintErrors",
          "PortRcvConstraintErrors", "LocalLinkIntegrityErrors", "ExcessiveBufferOverrunErrors", "VL15Dropped"]
TRAFFIC = ["PortXmitData", "PortRcvData", "PortXmitPkts", "PortRcvPkts", "PortXmitWait"]
OTHERS = [f"Other{number}" for number in range(16)]  # ibdiagnet has 50 counters in all

Port = tuple[int, int, int]  # GUID, LID and number


def cabled_ports(fabric: Path) -> list[Port]:
    ports = []
    for guid, record in re.findall(r'^(?:Switch|Ca)\s+\d+ ".-(\w+)"(.*?)(?=\n\n|\Z)', fabric.read_text(),
                                   re.M | re.S):
        lid = int(re.findall(r"lid (\d+) lmc", record)[0])
        ports += [(int(guid, 16), lid, int(number)) for number in re.findall(r"^\[(\d+)\]", record, re.M)]
    return ports


def count(name: str, index: int) -> int:
    """Every port has traffic, and one in a hundred has errors."""
    if name.removesuffix("Ext") in TRAFFIC:
        return 1_000_000_000 + index
    return index % 500 if name.startswith("Symbol") and index % 100 == 0 else 0


def write_counters(form: str, ports: list[Port], path: Path) -> None:
    wide = ERRORS + TRAFFIC + [name + "Ext" for name in ERRORS + TRAFFIC] + OTHERS
    with path.open("w") as out:
        if form == "db_csv":
            out.write(f"START_PM_INFO\nNodeGUID,PortGUID,PortNumber,{','.join(wide)}\n")
        for i, (guid, lid, port) in enumerate(ports):
            if form == "db_csv":
                out.write(f"{guid:#018x},{guid:#018x},{port},{','.join(str(count(name, i)) for name in wide)}\n")
            elif form == "ibqueryerrors":
                counts = "".join(f" [{name} == {count(name, i)}]" for name in ERRORS + TRAFFIC[-1:] if count(name, i))
                out.write(f"   GUID {guid:#x} port {port}:{counts}\n")
            elif form == "perfquery":
                out.write(f"# Port extended counters: Lid {lid} port {port} (CapMask: 0x5300)\n")
                out.writelines(f"{name + ':':.<33}{count(name, i)}\n" for name in ERRORS + TRAFFIC + OTHERS[:8])
            else:
                out.write(f"{'-' * 55}\nPort={port} Lid={lid:#06x} GUID={guid:#018x}\n{'-' * 55}\n")
                out.writelines(f"{name}={count(name, i):#010x}\n" for name in wide)
        nodes = len({guid for guid, _, _ in ports})
        out.write({"db_csv": "END_PM_INFO\n", "ibqueryerrors": f"## Summary: {nodes} nodes\n"}.get(form, ""))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fabric", help="a name from harness.py")
    harness.print_header("Counters", "Their MB", "lint alone, s", "With plan and counters, s", "Ratio", "Peak MB")
    with harness.scratch() as folder:
        fabric = harness.fabric_file(parser.parse_args().fabric, folder)
        plan, counters = folder / "plan.csv", folder / "counters"
        harness.run_ibweave(["export", "cables", fabric, "-o", plan])
        ports = cabled_ports(fabric)
        for form in ("ibqueryerrors", "db_csv", "perfquery", "pm"):
            write_counters(form, ports, counters)
            alone = harness.run_ibweave(["lint", fabric], 5)
            both = harness.run_ibweave(["lint", fabric, "--plan", plan, "--counters", counters], 5)
            harness.print_row(form, counters.stat().st_size / 1e6, alone.seconds, both.seconds,
                              both.seconds / alone.seconds, both.peak_megabytes)


if __name__ == "__main__":
    main()
