#!/usr/bin/env python3
"""Times `whatif --each cable` beside one run of an engine of the real OpenSM."""

import argparse
from pathlib import Path

import harness


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=["tree3-1024:ftree"], metavar="FABRIC:ENGINE",
                        help="a name from harness.py or a file, and OpenSM's engine")
    cases = parser.parse_args().cases
    harness.print_header("Fabric", "Cables", "whatif, s", "Peak MB", "OpenSM engine", "One run, s", "In such runs")
    for name, engine in (case.rsplit(":", 1) for case in cases):
        with harness.scratch() as folder:
            fabric = harness.fabric_file(name, folder)
            theirs = harness.run_opensm(fabric, engine).seconds
            harness.run_ibweave(["route", fabric, "-o", folder / "tables", "--no-guids"])
            run = harness.run_ibweave(["whatif", fabric, folder / "tables", "--each", "cable", "--top", "1", "--json"])
            harness.print_row(Path(name).name, f"{run.json['totals']['failures']:,}", run.seconds, run.peak_megabytes,
                              engine, theirs, run.seconds / theirs)


if __name__ == "__main__":
    main()
