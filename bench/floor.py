#!/usr/bin/env python3
"""Sets routing and verifying beside merely filling and reading a table of the same size in memory."""

import argparse
import statistics
from pathlib import Path

import harness

REPEATS = 5


def run_case(name: str) -> None:
    with harness.scratch() as folder:
        fabric = harness.fabric_file(name, folder)
        switches, lids = harness.table_size(fabric)
        ours, floors = [], []
        for _ in range(REPEATS):
            ours.append(harness.run_ibweave(["route", fabric, "--json"]).json["seconds"])
            floors.append(harness.run_timed([harness.BUILD / "bench" / "table_floor", str(switches), str(lids)]))
        fill, read = (statistics.median(float(run.output.split()[i]) for run in floors) for i in (0, 1))
        route, verify = (statistics.median(seconds[stage] for seconds in ours) for stage in ("route", "verify"))
        harness.print_row(Path(name).name, switches * lids / 1e6, fill, route, route / fill, read, verify,
                          verify / read)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fabrics", nargs="*", default=["tree3-11664", "tree3-43904"], metavar="FABRIC",
                        help="a name from harness.py, or a file")
    harness.print_header("Fabric", "Table, MB", "Fill, s", "Route, s", "Times filling", "Read, s", "Verify, s",
                         "Times reading")
    for name in parser.parse_args().fabrics:
        run_case(name)


if __name__ == "__main__":
    main()
