#!/usr/bin/env python3
"""Scores `auto`'s tables beside those of the real OpenSM, and prints a Markdown table.

A case is FABRIC:ENGINE. FABRIC is a name from harness.py or a file. ENGINE is OpenSM's, with +roots for a root file.
It gets one lane; the default cases name the engine that is safe and does best with that.
"""

import argparse
from pathlib import Path

import harness

CASES = ["tree2-648:ftree", "tree3-1024:ftree", "tree2-648-cut:ftree+roots", "tree3-1024-cut:ftree+roots",
         "tree2-ragged:nue", "directors-1230-loose:nue",
         "mesh-8x8:dor", "hyperx-12x8:dor", "torus-6x6x6:nue", "torus-6x6x6-cut:nue",
         "dragonfly-1056:nue", "slimfly-200:nue", "random-1024:nue"]


def figures(fabric: Path, tables: Path) -> str:
    return harness.figures(harness.run_ibweave(["score", fabric, tables, "--json"]).json["routings"][0])


def run_case(case: str) -> None:
    name, rival = case.rsplit(":", 1)
    with harness.scratch() as folder:
        fabric = harness.fabric_file(name, folder)
        roots = harness.write_roots(fabric, folder) if rival.endswith("+roots") else None
        outcome = harness.run_opensm(fabric, rival.split("+")[0], roots=roots, lanes=1, dumps=folder / "theirs").outcome
        cells = [rival, figures(fabric, folder / "theirs" / "opensm-lfts.dump") if outcome == "routed" else outcome]
        for budget in ("1", "8"):
            run = harness.run_ibweave(["route", fabric, "--lanes", budget, "-o", folder / "ours", "--json"])
            cells.append(figures(fabric, folder / "ours"))
        harness.print_row(Path(name).name, *cells, run.json["lanes"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", default=CASES)
    cases = parser.parse_args().cases
    harness.print_header("Fabric", "OpenSM engine", "Its tables", "auto", "auto --lanes 8", "Lanes used")
    for case in cases:
        run_case(case)


if __name__ == "__main__":
    main()
