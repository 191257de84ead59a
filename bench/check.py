#!/usr/bin/env python3
"""Times the whole `ibweave check` process beside ibdmchk, and prints a Markdown table.

A case is FABRIC[:ENGINE]. FABRIC is a name from harness.py or a file. With ENGINE, the real OpenSM routes it, and both
checkers read OpenSM's own dumps. Without, `ibweave route` makes the tables and ibdmchk does not run.
The memory budget is three bytes per switch and LID, plus 100 MB.
"""

import argparse
import re
import resource
import sys
from pathlib import Path

import harness

DEFAULT_CASES = ["tree3-3456:ftree", "tree3-11664", "tree3-43904"]


def time_ibdmchk(dumps: Path, host_pairs: int) -> tuple[float, str]:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # Debian's build crashes right after its verdict
    run = harness.run_timed(["ibdmchk", "-s", dumps / "opensm-subnet.lst", "-f", dumps / "opensm.fdbs",
                             "-m", dumps / "opensm.mcfdbs"])
    if "-E- credit loops in routing" in run.output or " missing paths out of" in run.output:
        return run.seconds, "unsafe"
    if "-I- no credit loops found" in run.output and f"Scanned:{host_pairs} CA to CA" in run.output:
        return run.seconds, "safe"
    sys.exit(f"ibdmchk gave no verdict:\n{run.output[-2000:]}")


def memory_budget(tables: Path, switches: int) -> float:
    with tables.open(errors="replace") as dump:
        top_lid = int(re.findall(r"\[0-(\d+)\]", dump.readline())[0])
    return 3 * switches * top_lid / 1e6 + 100


def run_case(case: str, options: argparse.Namespace) -> None:
    name, _, engine = case.partition(":")
    with harness.scratch() as folder:
        fabric = harness.fabric_file(name, folder)
        switches = len(re.findall(r"^Switch\s", fabric.read_text(errors="replace"), re.MULTILINE))
        dumps = folder / "tables"
        if engine:
            if harness.run_opensm(fabric, engine, dumps=dumps).outcome != "routed":
                sys.exit(f"OpenSM's {engine} did not route {name}")
            fabric = dumps / "opensm-subnet.lst"
        else:
            harness.run_ibweave(["route", fabric, "-o", dumps, "--no-guids"])
        budget = memory_budget(dumps / "opensm-lfts.dump", switches)
        theirs = None
        for tables in ([dumps / "opensm.fdbs"] if engine else []) + [dumps / "opensm-lfts.dump"]:
            ours = harness.run_ibweave(["check", fabric, tables, "--json"], options.repeats)
            if engine and theirs is None:
                theirs = time_ibdmchk(dumps, ours.json["host_pairs"])
            if theirs and theirs[1] != ours.json["verdict"]:
                sys.exit(f"{case}: ibdmchk says {theirs[1]}, ibweave {ours.json['verdict']}")
            harness.print_row(Path(name).name, engine or "auto", tables.name, tables.stat().st_size / 1e6,
                              ours.json["verdict"], ours.json["seconds"]["read"], ours.json["seconds"]["verify"],
                              ours.seconds, ours.peak_megabytes, budget,
                              theirs[0] if theirs else "", theirs[0] / ours.seconds if theirs else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter,
                                     epilog="example: bench/check.py tree3-1024:minhop")
    parser.add_argument("cases", nargs="*", default=DEFAULT_CASES, metavar="CASE",
                        help=f"by default {' '.join(DEFAULT_CASES)}")
    parser.add_argument("--repeats", type=int, default=5, help="runs of ibweave, of which the median counts")
    options = parser.parse_args()
    harness.print_header("Fabric", "Engine", "File", "File, MB", "Verdict", "Read, s", "Verify, s", "Process, s",
                         "Peak MB", "Budget, MB", "ibdmchk, s", "Times our process")
    for case in options.cases:
        run_case(case, options)


if __name__ == "__main__":
    main()
