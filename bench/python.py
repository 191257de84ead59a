#!/usr/bin/env python3
"""Times ibweave.route() in Python beside the command's seconds.route, in turns, and prints a Markdown table.

Each call is the first of a new interpreter, as each run of the command is.
"""

import argparse
import os
import statistics
import subprocess
import sys

import harness

PROGRAM = """
import sys, time, ibweave
fabric = ibweave.read_fabric(sys.argv[1])
start = time.perf_counter()
tables = ibweave.route(fabric)
routed = time.perf_counter()
assert ibweave.check(tables)
print(routed - start, time.perf_counter() - routed)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fabrics", nargs="+", metavar="FABRIC", help="a name from harness.py, or a file")
    parser.add_argument("--repeats", type=int, default=31)
    options = parser.parse_args()
    harness.print_header("Fabric", "seconds.route", "route(), s", "Ratio", "seconds.verify", "check(), s")
    for name in options.fabrics:
        with harness.scratch() as folder:
            fabric = harness.fabric_file(name, folder)
            rows = []
            for _ in range(options.repeats):
                seconds = harness.run_ibweave(["route", fabric, "--json"]).json["seconds"]
                printed = subprocess.check_output([sys.executable, "-c", PROGRAM, fabric], text=True,
                                                  env=os.environ | {"PYTHONPATH": str(harness.BUILD / "python")})
                rows.append([seconds["route"], seconds["verify"], *map(float, printed.split())])
            route, verify, called, checked = (float(statistics.median(column)) for column in zip(*rows))
            harness.print_row(name, route, called, called / route, verify, checked)


if __name__ == "__main__":
    main()
