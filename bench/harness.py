"""What the benchmarks share: fabrics, timed runs of ibweave and of the real OpenSM, and Markdown tables.

Run scripts/test first: it installs the peers and builds the program and the timer plugin. IBWEAVE_BUILD names
another build folder.
"""

import contextlib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BUILD = Path(os.environ.get("IBWEAVE_BUILD", Path(__file__).resolve().parent.parent / "build")).resolve()
IBWEAVE = BUILD / "ibweave"
ENOUGH_SECONDS = 10  # of one command, after which it is not repeated
SEARCH_PATH = os.environ["PATH"] + ":/usr/sbin"

# The arguments of `ibweave gen`, by a name that gives the shape and, for most, the number of hosts.
FABRICS = {
    "tree2-648": "tree --radix 36",
    "tree2-648-cut": "tree --radix 36 --fail-cables 3%",
    "tree2-parallel-324": "tree --down 18,18 --up 9 --parallel 2",
    "tree2-taper-864": "tree --down 24,36 --up 12",
    "tree2-ragged": "ragged --fail-cables 2%",
    "tree3-1024": "tree --radix 16 --levels 3",
    "tree3-1024-cut": "tree --radix 16 --levels 3 --fail-cables 4% --fail-switches 2",
    "tree3-3456": "tree --radix 24 --levels 3",
    "tree3-3456-cut": "tree --radix 24 --levels 3 --fail-cables 2% --fail-switches 3",
    "tree3-11664": "tree --radix 36 --levels 3",
    "tree3-11664-cut": "tree --radix 36 --levels 3 --fail-cables 1% --fail-switches 4",
    "tree3-43904": "tree --radix 56 --levels 3",
    "tree3-43904-cut": "tree --radix 56 --levels 3 --fail-cables 1% --fail-switches 8",
    "directors-1230-loose": "director --leaves 66 --directors 3 --empty-cards 2 --storage 14 --loose --fail-cables 1%",
    "directors-3974-deep": "director --leaves 330 --hosts 12 --radix 24 --levels 4 --empty-cards 48 --storage 3 "
                           "--side-switches 2 --fail-cables 1%",
    "mesh-8x8": "mesh 8x8 --hosts 4",
    "torus-6x6": "torus 6x6 --hosts 3",
    "torus-6x6x6": "torus 6x6x6 --hosts 4",
    "torus-6x6x6-cut": "torus 6x6x6 --hosts 4 --fail-cables 3%",
    "torus-10x10x10": "torus 10x10x10 --hosts 2",
    "hyperx-12x8": "hyperx 12x8 --hosts 7",
    "dragonfly-1056": "dragonfly --switches 8 --hosts 4 --global-links 4",
    "dragonfly-16512": "dragonfly --switches 16 --hosts 8 --global-links 8",
    "dragonflyplus-1100": "dragonflyplus --groups 11 --leaves 10 --spines 10 --hosts 10",
    "slimfly-200": "slimfly 5 --hosts 4",
    "slimfly-3042": "slimfly 13 --hosts 9",
    "random-1024": "random 256 --degree 8 --hosts 4",
    "random-4096": "random 512 --degree 16 --hosts 8",
    "random-1000": "random 1000 --degree 4",
    "random-5000": "random 5000 --degree 4",
    "ring-1000": "torus 1000",
    "ring-5000": "torus 5000",
}


@dataclass(frozen=True)
class Run:
    """One finished process. Its output holds standard output only."""

    status: int
    seconds: float
    peak_megabytes: float
    output: str

    @property
    def json(self) -> Any:
        return json.loads(self.output)


@dataclass(frozen=True)
class EngineRun:
    """An OpenSM engine's outcome: routed, refused or timeout. After a timeout the seconds are the limit."""

    outcome: str
    seconds: float


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="ibweave-bench-") as folder:
        yield Path(folder)


def fabric_file(name: str, folder: Path, seed: int = 1) -> Path:
    """Generates a fabric of FABRICS in the folder. Any other name is taken as the path of a file."""
    if name not in FABRICS:
        if not Path(name).is_file():
            sys.exit(f"{name} is neither a file nor one of: {', '.join(FABRICS)}")
        return Path(name).resolve()
    path = folder / f"{name}.topo"
    run_ibweave(["gen", *FABRICS[name].split(), "--seed", str(seed), "-o", path])
    return path


def write_roots(fabric: Path, folder: Path) -> Path:
    """Writes a root file with the top switches of a tree from `ibweave gen`."""
    text = fabric.read_text(errors="replace")
    for level in ("core", "spine"):
        if guids := re.findall(rf'^Switch\s+\d+ "S-(\w+)"\s+# "{level}', text, re.MULTILINE):
            path = folder / "roots"
            path.write_text("".join(f"0x{guid}\n" for guid in guids))
            return path
    sys.exit(f"{fabric} has no switches called core or spine to take as roots")


def run_timed(command: Sequence[str | Path]) -> Run:
    """GNU time measures the memory, since a direct child would count Python's as its own."""
    with tempfile.TemporaryFile("w+", errors="replace") as output, tempfile.NamedTemporaryFile("r") as kibibytes:
        start = time.perf_counter()
        process = subprocess.run(["time", "--quiet", "-f", "%M", "-o", kibibytes.name, *command], stdout=output,
                                 env=os.environ | {"PATH": SEARCH_PATH})
        seconds = time.perf_counter() - start
        output.seek(0)
        return Run(process.returncode, seconds, int(kibibytes.read()) * 1024 / 1e6, output.read())


def run_ibweave(arguments: Sequence[str | Path], repeats: int = 1) -> Run:
    """The run of median wall time. An answer of "no" (status 1) is a result; any other failure ends the benchmark."""
    runs: list[Run] = []
    while len(runs) < repeats and sum(run.seconds for run in runs) < ENOUGH_SECONDS:
        runs.append(run_timed([IBWEAVE, *arguments]))
    if any(run.status not in (0, 1) for run in runs):
        sys.exit(f"ibweave {' '.join(map(str, arguments))} failed")
    return sorted(runs, key=lambda run: run.seconds)[len(runs) // 2]


def table_size(fabric: Path) -> tuple[int, int]:
    """The switches, and the LIDs in use."""
    info = run_ibweave(["info", fabric, "--json"]).json
    return info["switches"], info["switches"] + ((info["ca_ports"] + info["router_ports"]) << info["lmc"])


@contextlib.contextmanager
def simulator(fabric: Path, folder: Path, console: int | None = None) -> Iterator[dict[str, str]]:
    """Runs ibsim on a socket of its own, and yields the environment for `ibsim-run` clients that work in the folder.

    `console` is the reading end of a pipe for commands such as Unlink.
    """
    nodes = re.findall(r"^(Switch|Ca|Hca|Rt)\s+(\d+)", fabric.read_text(errors="replace"), re.MULTILINE)
    limits = {"-N": len(nodes), "-S": sum(kind == "Switch" for kind, _ in nodes), "-L": 49151,
              "-P": sum(int(ports) + 1 for _, ports in nodes)}
    socket = f"ibweave-bench-{os.getpid()}-{time.monotonic_ns()}"
    environment = os.environ | {"PATH": SEARCH_PATH, "IBSIM_SOCKNAME": socket, "OSM_CACHE_DIR": str(folder),
                                "OSM_TMP_DIR": str(folder), "LD_LIBRARY_PATH": f"{BUILD / 'bench'}:{BUILD}"}
    command = ["ibsim", "-s", *(["-n"] if console is None else []),
               *(f"{flag}{limit + 1}" for flag, limit in limits.items()), str(fabric)]
    log = folder / "ibsim.log"
    with log.open("w") as out, \
            subprocess.Popen(command, env=environment, stdin=console, stdout=out, stderr=out) as ibsim:
        try:
            while f"@{socket}:ctl" not in Path("/proc/net/unix").read_text(errors="replace"):
                if ibsim.poll() is not None:
                    sys.exit(f"ibsim does not load {fabric}:\n{log.read_text(errors='replace')[-2000:]}")
                time.sleep(0.02)
            yield environment
        finally:
            ibsim.kill()


def run_opensm(fabric: Path, engine: str, *, roots: Path | None = None, lanes: int = 8, limit: float = 1800,
               dumps: Path | None = None) -> EngineRun:
    """Times one engine of the real OpenSM, with 1, 2, 4 or 8 lanes on offer.

    With `dumps`, OpenSM goes on to program the switches, which takes far longer, and leaves its dump files there.
    """
    if not (BUILD / "bench" / "libengine_timer.so").exists():
        sys.exit("the timer plugin is missing: run scripts/test")
    with scratch() as folder, simulator(fabric, folder) as environment:
        settings = {"event_plugin_name": "engine_timer", "event_plugin_options": "stay" if dumps else "exit",
                    "max_op_vls": lanes.bit_length(), "nue_max_num_vls": lanes, "transaction_timeout": 5000}
        (folder / "opensm.conf").write_text("".join(f"{key} {value}\n" for key, value in settings.items()))
        command = ["ibsim-run", "opensm", "-F", "opensm.conf", "-f", "opensm.log", "-o", "-Q", "-R", engine,
                   "--dump_files_dir", str((dumps or folder).resolve())]
        if roots:
            command += ["-a", str(roots.resolve())]
        if dumps:
            dumps.mkdir(parents=True, exist_ok=True)
            command += ["-D", "0x43"]
        try:
            opensm = subprocess.run(command, cwd=folder, env=environment, capture_output=True, timeout=limit)
        except subprocess.TimeoutExpired:
            return EngineRun("timeout", limit)
        if not (folder / "engine-time").exists():
            sys.exit(f"OpenSM did not run {engine}:\n{(opensm.stdout + opensm.stderr).decode(errors='replace')}")
        outcome, seconds = (folder / "engine-time").read_text().split()
        return EngineRun(outcome, float(seconds))


def figures(routing: Any) -> str:
    """One routing of `score --json`, as a cell."""
    return f"{routing['ebb']:.3f} / {routing['max_routes']:,} / {routing['shift']['bandwidth']:.2f}"


def print_header(*headings: str) -> None:
    print_row(*headings)
    print("|" + "---|" * len(headings))


def print_row(*cells: object) -> None:
    """Prints a row of a Markdown table at once, since the next may take minutes. Floats get three digits."""
    def text(cell: object) -> str:
        if isinstance(cell, float):
            return f"{cell:,.0f}" if cell >= 100 else f"{cell:.3g}"
        return str(cell)

    print("| " + " | ".join(map(text, cells)) + " |", flush=True)
