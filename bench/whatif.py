#!/usr/bin/env python3
"""Times `whatif --each cable` beside one run of the real OpenSM's ftree engine."""

import argparse
import statistics

import harness


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fabric", nargs="?", default="tree3-1024", help="a name from harness.py, or a file")
    name = parser.parse_args().fabric
    with harness.scratch() as folder:
        fabric = harness.fabric_file(name, folder)
        ftree = statistics.median(harness.run_opensm(fabric, "ftree").seconds for _ in range(3))
        harness.run_ibweave(["route", fabric, "-o", folder / "tables"])
        run = harness.run_ibweave(["whatif", fabric, folder / "tables", "--each", "cable", "--top", "1", "--json"])
        harness.print_header("Fabric", "Cables", "whatif, s", "Peak MB", "ftree once, s", "In runs of ftree")
        harness.print_row(name, f"{run.json['totals']['failures']:,}", run.seconds, run.peak_megabytes, ftree,
                          run.seconds / ftree)


if __name__ == "__main__":
    main()
