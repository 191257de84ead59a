#!/usr/bin/env python3
"""Measures repairs, updates and the OpenSM plugin, and prints Markdown tables.

quality  entries moved and bandwidth kept after failures, and after the cables return
stages   how many stages `update` takes to drain each switch that is no leaf
speed    failed cables: `route --from`, and the plugin in a running OpenSM, beside OpenSM's ftree
life     a cold boot, failures and a firmware update under the real OpenSM, with the plugin and with its own engines
soak     seeded failures, returns, restarts and handovers under the real OpenSM, judged after each
"""

import argparse
import random
import re
import sys
from pathlib import Path

import harness
from subnet import PLUGIN, Subnet, subnet_of


def damaged(name: str, cables: str, folder: Path, *flags: str) -> Path:
    path = folder / f"{name}-less-{cables}.topo"
    shape = re.sub(r" --fail-cables \S+", "", harness.FABRICS[name])
    harness.run_ibweave(["gen", *shape.split(), "--fail-cables", cables, *flags, "-o", path])
    return path


def route(fabric: Path, into: Path, *options: str | Path) -> tuple[harness.Run, float]:
    run = harness.run_ibweave(["route", fabric, "-o", into, "--json", *options])
    return run, harness.run_ibweave(["score", fabric, into, "--json"]).json["routings"][0]["ebb"]


def quality(_: argparse.Namespace) -> None:
    harness.print_header("Fabric", "Failed cables", "Entries moved", "With --max-changes 0", "ebb, % of fresh",
                         "After their return, %")
    for name in ("tree3-1024", "tree2-ragged", "dragonfly-1056", "torus-6x6x6"):
        with harness.scratch() as folder:
            whole = damaged(name, "0", folder)
            whole_ebb = route(whole, folder / "old")[1]
            for cables in ("1", "1%"):
                fabric = damaged(name, cables, folder)
                least = route(fabric, folder / "least", "--from", folder / "old", "--max-changes", "0")[0]
                repair, ebb = route(fabric, folder / "new", "--from", folder / "old")
                fresh_ebb = route(fabric, folder / "fresh")[1]
                back_ebb = route(whole, folder / "back", "--from", folder / "new")[1]
                harness.print_row(name, cables, f"{repair.json['changed']:,}", f"{least.json['changed']:,}",
                                  f"{100 * ebb / fresh_ebb:.1f}", f"{100 * back_ebb / whole_ebb:.1f}")


def stages(options: argparse.Namespace) -> None:
    harness.print_header("Fabric", "Drains", "Hitless", "In at most 7 stages", "Most stages")
    for name in [options.fabric] if options.fabric else ["tree2-648", "tree3-1024", "directors-1230-loose"]:
        with harness.scratch() as folder:
            fabric = harness.fabric_file(name, folder)
            harness.run_ibweave(["route", fabric, "-o", folder / "old", "--no-guids"])
            updates = []
            for guid in re.findall(r'^Switch\s+\d+ "S-(\w+)"\s+# "(?!leaf)', fabric.read_text(), re.MULTILINE):
                harness.run_ibweave(["route", fabric, "--from", folder / "old", "--avoid", f"0x{guid}", "-o",
                                     folder / "new", "--no-guids"])
                updates.append(harness.run_ibweave(["update", fabric, folder / "old", folder / "new", "--json"]).json)
            hitless = [update["stages"] for update in updates if update["hitless"]]
            harness.print_row(name, len(updates), len(hitless), sum(count <= 7 for count in hitless), max(hitless))


def speed(options: argparse.Namespace) -> None:
    name = options.fabric or "tree3-11664"
    with harness.scratch() as folder:
        whole = harness.fabric_file(name, folder)
        ftree = harness.run_opensm(whole, "ftree").seconds
        harness.print_header("What", "Seconds", "Times faster than ftree")
        harness.print_row("OpenSM's ftree", ftree, "")
        harness.run_ibweave(["route", whole, "-o", folder / "old", "--no-guids"])
        for what, cables in (("route --from, 1 cable", "1"), ("route --from, 233 cables", "233"),
                             ("route afresh, 233 cables", "233")):
            old = ["--from", str(folder / "old")] if "--from" in what else []
            run = harness.run_ibweave(["route", damaged(name, cables, folder), *old, "--json"], 5)
            harness.print_row(what, run.json["seconds"]["route"], ftree / run.json["seconds"]["route"])
        with subnet_of(whole, folder) as subnet:
            subnet.master.start("state none\n")
            subnet.change("Unlink", subnet.cables[:1])
            for what, seconds in zip(("plugin, first sweep", "plugin, 1 cable"),
                                     re.findall(r"ibweave: (?:first|-1).* in ([\d.]+) s", subnet.master.log())):
                harness.print_row(what, float(seconds), ftree / float(seconds))


def against_fresh(subnet: Subnet, lanes: str) -> tuple[bool, float, float]:
    """Whether the switches' tables are safe, and their ebb and max_routes over those of a fresh routing."""
    files = subnet.read_back()
    rows = ["--sl2vl", str(subnet.master.folder / "opensm-sl2vl.dump")] if lanes != "1" else []
    is_safe = harness.run_timed([harness.IBWEAVE, "check", "--all", *files, *rows]).status == 0
    harness.run_ibweave(["route", files[0], "--lanes", lanes, "-o", subnet.folder / "fresh"])
    ours, fresh = harness.run_ibweave(["score", *files, subnet.folder / "fresh", "--json"]).json["routings"]
    return is_safe, ours["ebb"] / fresh["ebb"], ours["max_routes"] / fresh["max_routes"]


def live_through(name: str, engines: str) -> None:
    with harness.scratch() as folder, subnet_of(damaged(name, "0", folder, "--no-lids"), folder) as subnet:
        subnet.master.engines = engines
        if engines != PLUGIN:  # without them, ftree refuses a damaged tree
            subnet.master.flags = ["-a", str(harness.write_roots(subnet.fabric, folder))]
        earlier = folder / "earlier.fts"

        def report(story: str, start: int) -> None:
            fabric, tables = subnet.read_back()
            verdict = harness.run_timed([harness.IBWEAVE, "check", fabric, tables, "--json"]).json["verdict"]
            held, fresh = harness.run_ibweave(["score", fabric, tables, "--engines", "auto", "--json"]).json["routings"]
            moved = ""
            if earlier.exists():
                changes = harness.run_timed([harness.IBWEAVE, "diff", fabric, earlier, tables, "--json"]).json
                moved = f"{changes['host_entries']:,}"
            tables.replace(earlier)
            ways = re.findall(r"ibweave: .*; safe in \d+ lanes?; (.*)", subnet.master.log()[start:])
            harness.print_row(story, "the plugin" if engines == PLUGIN else engines, verdict, harness.figures(held),
                              f"{100 * held['ebb'] / fresh['ebb']:.1f}", moved,
                              f"{sum('hitless' in way for way in ways)} of {len(ways)}" if ways else "")

        def tell(story: str, steps: list[tuple[str, list[str]]]) -> None:
            start = len(subnet.master.log())
            for command, parts in steps:
                subnet.change(command, parts)
            report(story, start)

        chance = random.Random(1)
        hosts = chance.sample(subnet.hosts[1:], len(subnet.hosts) - 1)
        subnet.tell("Unlink", hosts)
        subnet.master.start()
        if harness.table_size(subnet.fabric)[1] % 64 == 0:
            hosts.pop()  # it stays off, since dump_fts would leave out such a top LID
        waves = [0, 2, *(len(hosts) // share for share in (32, 8, 3, 2, 1))]
        tell("Cold boot", [("ReLink", hosts[first:last]) for first, last in zip(waves, waves[1:])])
        cables = chance.sample(subnet.cables, 20)
        tell("One cable fails", [("Unlink", cables[:1])])
        tell("19 more fail", [("Unlink", [cable]) for cable in cables[1:]])
        tell("All return", [("ReLink", cables)])
        tell("Firmware update", [(command, [switch]) for switch in subnet.upper for command in ("Unlink", "ReLink")])


def life(options: argparse.Namespace) -> None:
    harness.print_header("Story", "Routed by", "Verdict", "The switches' tables", "ebb, % of fresh", "Entries moved",
                         "Hitless updates")
    for engines in [options.engines] if options.engines else [PLUGIN, "ftree,updn"]:
        live_through(options.fabric or "tree3-1024", engines)


def soak_one(name: str, lanes: str, events: int) -> bool:
    chance = random.Random(1)
    flags = ["-A", *(["-Q", "-D", "0x43"] if lanes != "1" else [])]
    with harness.scratch() as folder, subnet_of(damaged(name, "0", folder), folder, *flags) as subnet:
        subnet.master.start()
        down: list[str] = []
        judged, memory = [], []
        for event in range(events):
            if event < events // 4 and event % 10 == 5:  # later ones would hide a leak
                subnet.master.stop()
                subnet.master.start()
            elif event < events // 4 and event % 10 == 9:
                subnet.hand_over()
            elif down and chance.random() < len(down) / 12:
                subnet.change("ReLink", [down.pop(chance.randrange(len(down)))])
            else:
                down.append(chance.choice([cable for cable in subnet.cables if cable not in down]))
                subnet.change("Unlink", down[-1:])
            judged.append(against_fresh(subnet, lanes))
            memory.append(subnet.master.megabytes())
        subnet.change("ReLink", down)
        is_safe, ebb, most = against_fresh(subnet, lanes)
    unsafe = sum(not safe for safe, _, _ in judged) + (not is_safe)
    harness.print_row(name, lanes, events, unsafe, f"{100 * min(share for _, share, _ in judged):.1f}",
                      f"{100 * ebb:.1f}", f"{100 * most:.1f}", memory[len(memory) // 2], memory[-1])
    return unsafe == 0 and ebb >= 0.98 and most <= 1.2


def soak(options: argparse.Namespace) -> None:
    harness.print_header("Fabric", "Lanes on offer", "Events", "Unsafe", "Least ebb, % of fresh",
                         "ebb when whole again", "max_routes then", "MB half way", "MB at the end")
    cases = [(name, "8" if "torus" in name else "1")
             for name in ([options.fabric] if options.fabric else ["tree2-ragged", "torus-6x6"])]
    sys.exit(not all([soak_one(name, lanes, options.events) for name, lanes in cases]))


def main() -> None:
    suites = {"quality": quality, "stages": stages, "speed": speed, "life": life, "soak": soak}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suite", choices=suites)
    parser.add_argument("--fabric", choices=harness.FABRICS, metavar="NAME", help="for all but quality")
    parser.add_argument("--engines", help="for life: only this chain of OpenSM's engines")
    parser.add_argument("--events", type=int, default=200)
    options = parser.parse_args()
    suites[options.suite](options)


if __name__ == "__main__":
    main()
