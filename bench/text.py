#!/usr/bin/env python3
"""Times the reading and writing of table text beside `cat` on the same bytes, and prints Markdown tables.

Reading is beside `cat FILE > /dev/null`, both from the page cache. Our time is `seconds.read` of `check`, less that of
`route`, which reads only the fabric. Writing is `seconds.write` of `route -o`, beside `cat FILE > COPY`. Since `route`
also waits for the disk, `cat` is timed with `sync COPY` after it too. The best of the repeats counts.

The fdbs and ibroute files are ibweave's tables, rewritten as OpenSM and dump_fts print them.
"""

import argparse
import re
import shutil
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import harness

DEFAULT_FABRICS = ["tree3-11664"]
DUMP = "opensm-lfts.dump"
FLAGS_OF_FORM: dict[str, list[str]] = {"with GUIDs": [], "without GUIDs": ["--no-guids"]}


def time_cat(source: Path, target: Path, *, sync: bool = False) -> float:
    with target.open("wb") as out:
        start = time.perf_counter()
        subprocess.run(["cat", source], stdout=out, check=True)
        if sync:
            subprocess.run(["sync", "--data", target], check=True)
        return time.perf_counter() - start


def seconds_of(stage: str, *arguments: str | Path) -> float:
    return float(harness.run_ibweave([*arguments, "--json"]).json["seconds"][stage])


def best_of(repeats: int, *timers: Callable[[], float]) -> list[float]:
    """The timers take turns, so that a change in the machine's load meets them all."""
    return [min(times) for times in zip(*([timer() for timer in timers] for _ in range(repeats)))]


def rewrite(source: Path, target: Path, edit: Callable[[bytes], bytes]) -> Path:
    with source.open("rb") as lines, target.open("wb") as out:
        while chunk := lines.read(1 << 24) + lines.readline():
            out.write(edit(chunk))
    return target


def as_ibroute(text: bytes) -> bytes:
    text = text.replace(b" # ", b" : (").replace(b"'\n", b"')\n")
    text = text.replace(b"'):\n", b"'):\n  Lid  Out   Destination\n       Port     Info \n")
    return re.sub(rb"\[0-(\d+)\]", lambda top: b"[0x0-0x%x]" % int(top[1]), text)


def with_hops(text: bytes) -> bytes:
    for digit in b"0123456789":
        text = text.replace(b"%c\n0x" % digit, b"%c  : 0%d   : yes\n0x" % (digit, digit % 5))
    return text


def measure_writing(fabric: Path, folder: Path, flags: list[str], repeats: int) -> list[float]:
    def ours() -> float:
        shutil.rmtree(folder, ignore_errors=True)
        return seconds_of("write", "route", fabric, "--effort", "fast", "-o", folder, *flags)

    def copy(sync: bool) -> float:
        seconds = time_cat(folder / DUMP, folder / "copy", sync=sync)
        (folder / "copy").unlink()
        return seconds

    seconds, cat, synced = best_of(repeats, ours, lambda: copy(False), lambda: copy(True))
    return [(folder / DUMP).stat().st_size / 1e6, seconds, cat, cat / seconds, synced, synced / seconds]


def measure_reading(fabric: Path, tables: Path, repeats: int) -> list[float]:
    subprocess.run(["sync", tables], check=True)
    both, alone, cat = best_of(repeats, lambda: seconds_of("read", "check", fabric, tables),
                               lambda: seconds_of("read", "route", fabric, "--effort", "fast"),
                               lambda: time_cat(tables, Path("/dev/null")))
    seconds = max(both - alone, 1e-6)
    return [tables.stat().st_size / 1e6, seconds, cat, cat / seconds, alone]


def measure(name: str, repeats: int) -> tuple[list[list[object]], list[list[object]]]:
    """The rows for reading, and those for writing."""
    with harness.scratch() as folder:
        fabric = harness.fabric_file(name, folder)
        label = Path(name).name
        writing: list[list[object]] = [[label, form, *measure_writing(fabric, folder / form, flags, repeats)]
                                       for form, flags in FLAGS_OF_FORM.items()]
        harness.run_ibweave(["export", "ibdm", fabric, folder / "without GUIDs", "-o", folder / "ibdm"])
        files = {f"{DUMP} {form}": folder / form / DUMP for form in FLAGS_OF_FORM}
        files["opensm.fdbs"] = rewrite(folder / "ibdm" / "opensm.fdbs", folder / "fdbs", with_hops)
        files["dump_fts"] = rewrite(folder / "with GUIDs" / DUMP, folder / "ibroute", as_ibroute)
        return [[label, form, *measure_reading(fabric, path, repeats)] for form, path in files.items()], writing


def print_topology(name: str, repeats: int) -> None:
    with harness.scratch() as folder:
        fabric = harness.fabric_file(name, folder)
        seconds, cat = best_of(repeats, lambda: seconds_of("read", "route", fabric, "--effort", "fast"),
                               lambda: time_cat(fabric, Path("/dev/null")))
        harness.print_header("Topology", "File, MB", "Read, s", "cat, s", "Speed beside cat")
        harness.print_row(Path(name).name, fabric.stat().st_size / 1e6, seconds, cat, cat / seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter,
                                     epilog="example: bench/text.py tree3-3456 site.topo")
    parser.add_argument("fabrics", nargs="*", default=DEFAULT_FABRICS, metavar="FABRIC",
                        help=f"a name from harness.py, or a file; by default {' '.join(DEFAULT_FABRICS)}")
    parser.add_argument("--topology", default="tree3-43904", metavar="FABRIC", help="the fabric file to time reading")
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    results = [measure(name, options.repeats) for name in options.fabrics]
    harness.print_header("Fabric", "Read", "File, MB", "Read, s", "cat, s", "Speed beside cat", "Fabric file, s")
    for row in (row for reading, _ in results for row in reading):
        harness.print_row(*row)
    print()
    harness.print_header("Fabric", "Written", "File, MB", "Write, s", "cat, s", "Speed beside cat", "cat and sync, s",
                         "Speed beside that")
    for row in (row for _, writing in results for row in writing):
        harness.print_row(*row)
    print()
    print_topology(options.topology, options.repeats)


if __name__ == "__main__":
    main()
