#!/usr/bin/env python3
"""Measures `ibweave linktest`, and prints Markdown tables.

stages  the stages of plans on the real OpenSM's tables
speed   planning time and memory, beside `ibweave check` on the same files
locate  how often seeded faults are found under 3% of noise

A case is FABRIC[:ENGINE]. FABRIC is a name from harness.py or a file. ENGINE is OpenSM's, with +roots for a root
file; without one, the tables are those of `ibweave route`. ibdm's planner crashes in Debian's build, so it is not run.
"""

import argparse
import csv
import random
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import harness

SUITES = {
    "stages": ["tree2-648:ftree", "tree3-1024:ftree", "tree3-3456:ftree", "tree2-648-cut:ftree+roots",
               "tree3-1024-cut:ftree+roots", "dragonfly-1056:sssp", "hyperx-12x8:dor"],
    "speed": ["tree3-3456", "tree3-43904"],
    "locate": ["tree2-648", "tree3-1024", "tree3-1024-cut"],
}
LARGE_FILE = 10_000_000  # bytes of topology, above which tables are written without GUIDs

Link = tuple[int, int]  # the GUID and port that it leaves by


@contextmanager
def routed(case: str, seed: int) -> Iterator[tuple[Path, Path, Path]]:
    """Yields the fabric, the file of its tables, and a folder for plans."""
    name, _, engine = case.partition(":")
    with harness.scratch() as folder:
        fabric, tables = harness.fabric_file(name, folder, seed), folder / "tables"
        if engine:
            roots = harness.write_roots(fabric, folder) if engine.endswith("+roots") else None
            if harness.run_opensm(fabric, engine.removesuffix("+roots"), roots=roots, dumps=tables).outcome != "routed":
                raise SystemExit(f"OpenSM does not route {case}")
        else:
            brief = ["--no-guids"] if fabric.stat().st_size > LARGE_FILE else []
            harness.run_ibweave(["route", fabric, "-o", tables, *brief])
        yield fabric, tables / "opensm-lfts.dump", folder / "plan"


def plan(fabric: Path, tables: Path, out: Path, *flags: str, repeats: int = 1) -> harness.Run:
    return harness.run_ibweave(["linktest", "plan", fabric, tables, "-o", out, "--json", *flags], repeats)


def stages_row(files: tuple[Path, Path, Path], _: argparse.Namespace) -> list[object]:
    cover = plan(*files).json
    return [cover["stages"], cover["lower_bound"], cover["untestable"], plan(*files, "--locate").json["stages"]]


def speed_row(files: tuple[Path, Path, Path], options: argparse.Namespace) -> list[object]:
    check = harness.run_ibweave(["check", *files[:2], "--json"], options.repeats)
    cover, locate = plan(*files, repeats=options.repeats), plan(*files, "--locate")
    return [check.seconds, cover.seconds, cover.seconds / check.seconds, cover.peak_megabytes, locate.seconds,
            locate.peak_megabytes]


def read_cables(fabric: Path) -> dict[Link, Link]:
    """The far end of each link, from ibnetdiscover text."""
    peers, node = {}, 0
    for line in fabric.read_text(errors="replace").splitlines():
        if match := re.match(r'(?:Switch|Ca|Rt)\s+\d+ "\w-(\w+)"', line):
            node = int(match[1], 16)
        elif match := re.match(r'\[(\d+)\][^"]*"\w-(\w+)"\[(\d+)\]', line):
            peers[node, int(match[1])] = int(match[2], 16), int(match[3])
    return peers


def read_flows(tables: Path, folder: Path, peers: dict[Link, Link]) -> list[tuple[str, float, set[Link]]]:
    """Each row of a plan, with its line rate and its links, which are traced without ibweave."""
    ports: dict[int, dict[int, int]] = {}
    for line in tables.read_text(errors="replace").splitlines():
        if line.startswith("Unicast"):
            table = ports[int(line.split(" guid ")[1].split()[0], 16)] = {}
        elif line.startswith("0x"):
            lid, port = line.split()[:2]
            table[int(lid, 16)] = int(port)
    flows = []
    for row in csv.DictReader((folder / "plan.csv").read_text().splitlines()):
        links = [(int(row["from_guid"], 16), int(row["from_port"]))]
        while (node := peers[links[-1]][0]) in ports:
            links.append((node, ports[node][int(row["to_lid"])]))
        flows.append((f"{row['stage']} {row['from_lid']} {row['to_lid']}", float(row["expected_gbps"]), set(links)))
    return flows


def locate_row(files: tuple[Path, Path, Path], options: argparse.Namespace) -> list[object]:
    fabric, tables, folder = files
    summary = plan(*files, "--locate").json
    peers = read_cables(fabric)
    flows = read_flows(tables, folder, peers)
    tested = sorted(set().union(*(links for _, _, links in flows)))
    chance = random.Random(options.seed)

    def succeeds(faults: int, among: int) -> bool:
        links = chance.sample(tested, faults)
        slow = set(links) | {peers[link] for link in links if chance.random() < 0.5}
        rates = ((row, rate * (0.48 if path & slow else 0.96) * chance.gauss(1, 0.03)) for row, rate, path in flows)
        (folder / "results.txt").write_text("".join(f"{row} {rate:.2f}\n" for row, rate in rates))
        found = harness.run_timed([harness.IBWEAVE, "linktest", "locate", fabric, tables, folder / "plan.txt",
                                   folder / "results.txt", "--json"]).json["suspects"]
        named = {(int(end["guid"], 16), end["port"]) for suspect in found[:among] for end in suspect["ends"]}
        return named >= set(links) if faults else not found

    shares = [sum(succeeds(*kind) for _ in range(options.trials)) / options.trials for kind in ((1, 1), (3, 5), (0, 0))]
    return [summary["cover_stages"], summary["stages"], *(f"{share:.1%}" for share in shares)]


TABLES = {
    "stages": (stages_row, ["Stages", "Lower bound", "Untestable links", "Stages with --locate"]),
    "speed": (speed_row, ["check, s", "plan, s", "Times check", "Peak MB", "plan --locate, s", "Peak MB"]),
    "locate": (locate_row, ["Stages", "With --locate", "One fault: first", "Three: in first five", "None: quiet"]),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter,
                                     epilog="example: bench/linktest.py speed tree3-3456:ftree")
    parser.add_argument("table", choices=TABLES)
    parser.add_argument("cases", nargs="*", metavar="CASE", help="by default, a suite for the table")
    parser.add_argument("--repeats", type=int, default=5, help="timed runs, of which the median counts")
    parser.add_argument("--trials", type=int, default=300, help="of each kind of fault")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    measure, headings = TABLES[options.table]
    harness.print_header("Case", *headings)
    for case in options.cases or SUITES[options.table]:
        with routed(case, options.seed) as files:
            harness.print_row(case, *measure(files, options))


if __name__ == "__main__":
    main()
