#!/usr/bin/env python3
"""Times `ibweave route` beside an engine of the real OpenSM, and prints a Markdown table.

A case is FABRIC[:ENGINE[:THEIRS]]. FABRIC is a name from harness.py or a file, and ENGINE is ours (default auto),
with +2lanes for two lanes. THEIRS is OpenSM's engine, if it is to run, with +roots for a root file and +1lane for one
lane instead of eight.
"""

import argparse
from pathlib import Path

import harness

SUITES = {
    "trees": ["tree3-11664:auto:ftree", "tree3-43904"],
    "general": ["tree3-11664-cut:auto:ftree+roots", "slimfly-3042:auto:nue+1lane", "torus-10x10x10:auto:nue+1lane",
                "random-4096:auto:nue+1lane", "tree3-43904-cut", "dragonfly-16512:auto:minhop",
                "dragonfly-16512:auto+2lanes", "random-1000", "random-5000", "ring-1000", "ring-5000"],
    "directors": ["directors-1230-loose:auto:minhop", "directors-3974-deep:auto:minhop"],
    "classic": ["dragonfly-1056:lash:lash", "tree3-1024:lash:lash", "tree3-3456:minhop:minhop", "tree3-3456:updn:updn",
                "tree3-3456:ftree:ftree"],
}


def rival_cells(fabric: Path, rival: str, ours: harness.Run, limit: float) -> list[object]:
    if not rival:
        return ["", "", ""]
    engine, *extras = rival.split("+")
    if unknown := set(extras) - {"roots", "1lane"}:
        raise SystemExit(f"+{unknown.pop()} is neither +roots nor +1lane")
    with harness.scratch() as folder:
        roots = harness.write_roots(fabric, folder) if "roots" in extras else None
        theirs = harness.run_opensm(fabric, engine, roots=roots, lanes=1 if "1lane" in extras else 8, limit=limit)
    if theirs.outcome != "routed":
        return [f"{theirs.outcome} after {theirs.seconds:,.0f}", "", ""]
    return [theirs.seconds, theirs.seconds / ours.json["seconds"]["route"], theirs.seconds / ours.seconds]


def run_case(case: str, options: argparse.Namespace) -> None:
    name, engine, rival = [*case.split(":"), "", ""][:3]
    engine = engine or "auto"
    rival = "" if options.alone else rival
    with harness.scratch() as folder:
        fabric = harness.fabric_file(name, folder, options.seed)
        threads = ["--threads", options.threads] if options.threads else []
        lanes = ["--lanes", "2"] if engine.endswith("+2lanes") else []
        ours = harness.run_ibweave(["route", fabric, "-R", engine.removesuffix("+2lanes"), "--json", *lanes, *threads],
                                   options.repeats)
        if ours.json["verdict"] == "refused":
            raise SystemExit(f"{engine} refuses {name}")
        harness.print_row(Path(name).name, engine, ours.json["seconds"]["route"], ours.json["seconds"]["verify"],
                          ours.seconds, ours.peak_megabytes, rival,
                          *rival_cells(fabric, rival, ours, options.limit))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter,
                                     epilog="example: bench/route.py trees my.topo:auto:dfsssp")
    parser.add_argument("cases", nargs="+", metavar="CASE", help=f"a case, or a suite: {', '.join(SUITES)}")
    parser.add_argument("--alone", action="store_true", help="do not run OpenSM")
    parser.add_argument("--repeats", type=int, default=5, help="runs of ibweave, of which the median counts")
    parser.add_argument("--threads", help="for ibweave; by default all cores")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--limit", type=float, default=1800, help="seconds for one run of OpenSM")
    options = parser.parse_args()
    harness.print_header("Fabric", "Engine", "Route, s", "Verify, s", "Process, s", "Peak MB", "OpenSM engine",
                         "Its time, s", "Times our route", "Times our process")
    for given in options.cases:
        for case in SUITES.get(given, [given]):
            run_case(case, options)


if __name__ == "__main__":
    main()
