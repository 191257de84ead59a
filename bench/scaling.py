#!/usr/bin/env python3
"""Shows how the time and memory of every command grow from one fat tree to a larger one, beside their tables."""

import argparse
import math
from pathlib import Path

import harness

# Capitals stand for files.
COMMANDS = {
    "gen": "gen SHAPE -o OUT",
    "info": "info FABRIC",
    "lint": "lint FABRIC",
    "route": "route FABRIC",
    "route -o": "route FABRIC --no-guids -o TABLES",
    "route --from": "route DAMAGED --from TABLES",
    "route -R minhop": "route FABRIC -R minhop",
    "route -R ftree": "route FABRIC -R ftree",
    "check": "check FABRIC TABLES",
    "score": "score FABRIC TABLES",
    "trace": "trace FABRIC TABLES node00001 node03000",
    "flows": "flows FABRIC TABLES --from node[00001-00100] --to node[03001-03100]",
    "diff": "diff FABRIC TABLES TABLES",
    "whatif --remove": "whatif FABRIC TABLES --remove core0",
    "linktest plan": "linktest plan FABRIC TABLES -o OUT",
    "export slurm": "export slurm FABRIC",
    "export graphml": "export graphml FABRIC",
    "report": "report FABRIC TABLES -o OUT",
}


def measure(name: str, repeats: int) -> tuple[int, list[harness.Run]]:
    """The entries of the tables, and a run of each command."""
    with harness.scratch() as folder:
        shape = harness.FABRICS[name].split()
        fabric = harness.fabric_file(name, folder)
        harness.run_ibweave(["gen", *shape, "--fail-cables", "1", "-o", folder / "damaged"])
        runs = []
        for number, command in enumerate(COMMANDS.values()):
            files: dict[str, list[str | Path]] = {
                "SHAPE": [*shape], "FABRIC": [fabric], "DAMAGED": [folder / "damaged"], "TABLES": [folder / "tables"],
                "OUT": [folder / f"out{number}"]}
            runs.append(harness.run_ibweave([part for word in command.split() for part in files.get(word, [word])],
                                            repeats))
        return math.prod(harness.table_size(fabric)), runs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    repeats = parser.parse_args().repeats
    (few, small), (many, large) = (measure(name, repeats) for name in ("tree3-3456", "tree3-43904"))
    harness.print_header("Command", "tree3-3456, s", "tree3-43904, s", "Times", "tree3-3456, MB", "tree3-43904, MB",
                         "Times")
    harness.print_row("The tables", "", "", "", few / 1e6, many / 1e6, many / few)
    for command, one, other in zip(COMMANDS, small, large):
        harness.print_row(f"`{command}`", one.seconds, other.seconds, other.seconds / one.seconds, one.peak_megabytes,
                          other.peak_megabytes, other.peak_megabytes / one.peak_megabytes)


if __name__ == "__main__":
    main()
