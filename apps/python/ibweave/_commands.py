"""A function for each command. A keyword is the command's long flag, with _ for -."""
import json
import os
import pathlib
import tempfile
from collections.abc import Iterable, Mapping
from typing import Literal

from . import _jobs, results
from ._arguments import Options, Path, Paths, Set, Traffic, Words, joined, ordered, repeated, split_traffic, with_opensm
from ._errors import BadInput
from ._jobs import Progress
from ._model import Fabric, Tables, handles, result_of, run

Effort = Literal["fast", "normal", "best"]


def _tables_among(subject: object, more: Iterable[Tables] = ()) -> list[Tables]:
    """For a command that takes a fabric, tables, or both."""
    return [subject, *more] if isinstance(subject, Tables) else list(more)


def read_fabric(file: Path, *, hosts_per_switch: int | None = None, lmc: int | None = None, vls: int | None = None,
                node_name_map: Path | None = None, guid2lid: Path | None = None) -> Fabric:
    """Reads the output of ibnetdiscover, GraphML, an edge list, or any other topology that the command reads."""
    options = dict(fabric=file, hosts_per_switch=hosts_per_switch, lmc=lmc, vls=vls, node_name_map=node_name_map,
                   guid2lid=guid2lid)
    name = os.fsdecode(file)
    return Fabric(_jobs.run("info.read", options).fabric, name)


def generate(kind: str, size: str | int | Iterable[int] | None = None, *, output: Path | None = None,
             **options: object) -> Fabric:
    """Makes up a fabric as `ibweave gen` does: generate("tree", radix=16, levels=3), generate("torus", "6x6x6").

    With `output`, it is also written there as ibnetdiscover text.
    """
    given = {key: joined(value) if isinstance(value, (list, tuple)) else value for key, value in options.items()}
    return Fabric(_jobs.run("gen", dict(given, kind=kind, argument=joined(size), output=output)).fabric, kind)


def read_tables(fabric: Fabric, path: Path, *, path_sl: Path | None = None, sl2vl: Path | None = None,
                multicast: Path | None = None, far: Path | None = None, threads: int | None = None) -> Tables:
    """Reads anyone's tables: a file, or a folder from route(), the plugin, OpenSM, ibdiagnet or ibroute."""
    name = os.fsdecode(path)
    handles(Fabric, [fabric])
    options = dict(tables=path, path_sl=path_sl, sl2vl=sl2vl, multicast=multicast, far=far, threads=threads)
    return Tables(run("check.read", options, fabric).tables, fabric, name)


def info(fabric: Fabric) -> results.Info:
    """Summarises a fabric: its counts, shape, levels, chassis and speeds."""
    return result_of(results.Info, run("info", {}, fabric))


def route(fabric: Fabric, *, lanes: int | None = None, engine: Words = None, effort: Effort | None = None,
          avoid: Set | None = None, order: Set | None = None, jobs: Path | None = None, traffic: Traffic = None,
          mcast: Path | None = None, old: Tables | None = None, max_changes: int | None = None, refresh: bool = False,
          assume: Words = None, opensm: Options = None, name: str | None = None, threads: int | None = None,
          progress: Progress | None = None) -> Tables:
    """Computes tables, or repairs `old` ones, which may be of an earlier state of the fabric.

    The default engine routes any fabric safely. OpenSM's, such as "updn", may give unsafe tables or raise Refused. They
    take their options in `opensm`: {"root_guid_file": "roots", "connect_roots": True}. `traffic` is a file, or a
    matrix with a row for each sender and a column for each receiver of fabric.hosts. `name` is what score() and
    report() call the tables; by default it is the engine's.

    Fresh tables are proven by check(), Tables.result and Tables.write(), and not yet here.
    """
    handles(Fabric, [fabric])
    file, matrix = split_traffic(traffic)
    options = dict(lanes=lanes, routing_engine=ordered(engine), effort=effort, avoid=repeated(avoid),
                   order=ordered(order),
                   jobs=jobs, traffic=file, mcast=mcast, max_changes=max_changes, refresh=refresh,
                   assume=repeated(assume),
                   threads=threads)
    answer = run("route", with_opensm(options, opensm), fabric, [] if old is None else [old], matrix, progress)
    routed = fabric if answer.fabric is None else Fabric(answer.fabric, fabric._name)
    return Tables(answer.tables, routed, name or answer.text)


def check(tables: Tables, *, all: bool = False, expect: Set | int | None = None, assume: Words = None,
          threads: int | None = None) -> results.Check:
    """Proves tables safe, or finds why they are not. With `all`, the traffic to and from switches is judged too."""
    options = dict(all=all, expect=joined(expect), assume=repeated(assume), threads=threads)
    return result_of(results.Check, run("check", options, tables, [tables]))


def score(subject: Tables | Fabric, *more: Tables, engines: Words = None, adaptive: bool = False,
          hosts: Set | None = None, order: Set | None = None, own_order: bool = False, traffic: Traffic = None,
          top: int | None = None, lanes: int | None = None, effort: Effort | None = None, avoid: Set | None = None,
          jobs: Path | None = None, assume: Words = None, opensm: Options = None, threads: int | None = None,
          progress: Progress | None = None) -> results.Score:
    """Measures how well tables spread traffic: those given, those of `engines`, and the `adaptive` ideal.

    All are scored on the fabric of the first argument. compare() sets different fabrics side by side.
    """
    file, matrix = split_traffic(traffic)
    options = dict(engines=joined(engines), adaptive=adaptive, hosts=joined(hosts), order=ordered(order),
                   own_order=own_order, traffic=file, top=top, lanes=lanes, effort=effort, avoid=repeated(avoid),
                   jobs=jobs,
                   assume=repeated(assume), threads=threads)
    answer = run("score", with_opensm(options, opensm), subject, _tables_among(subject, more), matrix, progress)
    return result_of(results.Score, answer)


def compare(fabrics: Iterable[Fabric] | Mapping[str, Fabric], *, engines: Words = None, adaptive: bool = False,
            hosts: Set | None = None, order: Set | None = None, traffic: Path | None = None, lanes: int | None = None,
            effort: Effort | None = None, avoid: Set | None = None, jobs: Path | None = None, top: int | None = None,
            opensm: Options = None, threads: int | None = None, progress: Progress | None = None) -> results.Comparison:
    """Routes and scores several fabrics, as `ibweave score A B` does. The keys of a mapping are their names."""
    named = handles(Fabric, fabrics.values() if isinstance(fabrics, Mapping) else fabrics)
    if not named:
        raise BadInput("there is nothing to compare; give some fabrics")
    if isinstance(fabrics, Mapping):
        named = [(name, handle) for name, (_, handle) in zip(fabrics, named)]
    options = dict(engines=joined(engines), adaptive=adaptive, hosts=joined(hosts), order=ordered(order),
                   traffic=traffic, lanes=lanes, effort=effort, avoid=repeated(avoid), jobs=jobs, top=top,
                   threads=threads)
    answer = _jobs.run("score.compare", with_opensm(options, opensm), named, progress=progress)
    return result_of(results.Comparison, answer)


def trace(tables: Tables, a: object, b: object, *, sl: int | None = None, assume: Words = None) -> results.Trace:
    """Follows a packet from `a` to `b` and back. Each is a name, a GUID, a LID, or one of fabric.hosts."""
    return result_of(results.Trace, run("trace", dict(a=a, b=b, sl=sl, assume=repeated(assume)), tables, [tables]))


def flows(tables: Tables, senders: Set, receivers: Set, *, pairwise: bool = False, top: int | None = None,
          assume: Words = None, threads: int | None = None) -> results.Flows:
    """Finds the links that the flows from all senders to all receivers share, or those of the `pairwise` flows."""
    listed = ordered if pairwise else joined
    options = {"from": listed(senders), "to": listed(receivers), "pairwise": pairwise, "top": top,
               "assume": repeated(assume), "threads": threads}
    return result_of(results.Flows, run("flows", options, tables, [tables]))


def diff(old: Tables, new: Tables, *, assume: Words = None, threads: int | None = None) -> results.Diff:
    """Counts the entries and host pairs that the new tables change, on the new tables' fabric."""
    return result_of(results.Diff, run("diff", dict(assume=repeated(assume), threads=threads), new, [old, new]))


def update(old: Tables, new: Tables, output: Path | None = None, *, allow_drops: bool = False, no_guids: bool = False,
           assume: Words = None, threads: int | None = None, progress: Progress | None = None) -> results.Update:
    """Plans stages from old tables to new ones that drop no packet, on the new tables' fabric.

    They are written to the folder `output` only if the result is ok.
    """
    options = dict(output=output, allow_drops=allow_drops, no_guids=no_guids, assume=repeated(assume), threads=threads)
    return result_of(results.Update, run("update", options, new, [old, new], progress=progress))


def lint(fabric: Fabric, *, against: Fabric | None = None, plan: Paths = None, plan_columns: Words = None,
         plan_adapters: Words = None, counters: Paths = None, counters_before: Paths = None,
         counters_interval: int | None = None, hosts: Set | None = None, fail_on: results.Severity = "error",
         accept: Path | None = None, write_accept: Path | None = None, threads: int | None = None) -> results.Lint:
    """Finds dead switches, miscabling, slow links and errors. The result is ok unless a finding reaches `fail_on`."""
    options = dict(plan=repeated(plan), plan_columns=joined(plan_columns), plan_adapters=joined(plan_adapters),
                   counters=repeated(counters), counters_before=repeated(counters_before),
                   counters_interval=counters_interval,
                   hosts=joined(hosts), fail_on=fail_on, accept=accept, write_accept=write_accept, threads=threads)
    fabrics = handles(Fabric, [fabric] if against is None else [fabric, against])
    return result_of(results.Lint, _jobs.run("lint", options, fabrics))


def diagnose(tables: Tables, hosts: Set, *, counters: Paths = None, counters_before: Paths = None,
             counters_interval: int | None = None, assume: Words = None,
             threads: int | None = None) -> results.Diagnosis:
    """Finds the links that slow down a job on these hosts, the likeliest first."""
    options = dict(hosts=joined(hosts), counters=repeated(counters), counters_before=repeated(counters_before),
                   counters_interval=counters_interval, assume=repeated(assume), threads=threads)
    return result_of(results.Diagnosis, run("diagnose", options, tables, [tables]))


def whatif(subject: Tables | Fabric, *, remove: Set | None = None, each: Literal["cable", "switch"] | None = None,
           random: bool = False, up_to: int | str | None = None, trials: int | None = None, seed: int | None = None,
           top: int | None = None, shard: str | None = None, adaptive: bool = False, lanes: int | None = None,
           engine: Words = None, effort: Effort | None = None, avoid: Set | None = None, order: Set | None = None,
           jobs: Path | None = None, traffic: Traffic = None, max_changes: int | None = None, assume: Words = None,
           opensm: Options = None, threads: int | None = None, progress: Progress | None = None) -> results.Whatif:
    """Tries the failure of what `remove` names, of `each` cable or switch in turn, or of more and more at `random`.

    Given a fabric, it starts from fresh tables. The options from `lanes` on are those of route().
    """
    file, matrix = split_traffic(traffic)
    options = dict(remove=repeated(remove), each=each, random=random, up_to=up_to, trials=trials, seed=seed, top=top,
                   shard=shard, adaptive=adaptive, lanes=lanes, routing_engine=ordered(engine), effort=effort,
                   avoid=repeated(avoid), order=ordered(order), jobs=jobs, traffic=file, max_changes=max_changes,
                   assume=repeated(assume), threads=threads)
    answer = run("whatif", with_opensm(options, opensm), subject, _tables_among(subject), matrix, progress)
    return result_of(results.Whatif, answer)


def whatif_merge(shards: Iterable[results.Whatif | Path], *, top: int | None = None) -> results.Whatif:
    """Puts together the shards of a series. Each is a result of whatif(), or a file with its JSON."""
    with tempfile.TemporaryDirectory() as folder:
        files: list[object] = [shards] if isinstance(shards, (str, os.PathLike)) else list(shards)
        for index, shard in enumerate(files):
            if isinstance(shard, results.Whatif):
                files[index] = path = pathlib.Path(folder, f"result {index + 1}")
                path.write_text(json.dumps(shard.to_dict(), indent=0))
        return result_of(results.Whatif, _jobs.run("whatif.merge", dict(merge=repeated(files), top=top)))


def report(subject: Tables | Fabric, *more: Tables, output: Path | None = None, plan: Paths = None,
           plan_columns: Words = None, plan_adapters: Words = None, counters: Paths = None,
           counters_before: Paths = None, counters_interval: int | None = None, assume: Words = None,
           threads: int | None = None) -> results.Report:
    """Draws a fabric and any tables on one HTML page, which a notebook shows."""
    options = dict(output=output, plan=repeated(plan), plan_columns=joined(plan_columns),
                   plan_adapters=joined(plan_adapters), counters=repeated(counters),
                   counters_before=repeated(counters_before),
                   counters_interval=counters_interval, assume=repeated(assume), threads=threads)
    return result_of(results.Report, run("report", options, subject, _tables_among(subject, more)))


def linktest_plan(tables: Tables, output: Path | None = None, *, locate: bool = False, base_lids: bool = False,
                  hosts: Set | None = None, exclude: Set | None = None, links: Set | None = None, sl: int | None = None,
                  threads: int | None = None) -> results.LinktestPlan:
    """Plans flows that load every cable, and writes the plan and its run.sh to the folder `output`."""
    options = dict(output=output, locate=locate, base_lids=base_lids, hosts=joined(hosts), exclude=repeated(exclude),
                   links=None if links is None else repeated(links) or b"", sl=sl, threads=threads)
    return result_of(results.LinktestPlan, run("linktest plan", options, tables, [tables]))


def linktest_locate(tables: Tables, plan: Path, measured: Path, output: Path | None = None, *,
                    efficiency: int | None = None, base_lids: bool = False, sl: int | None = None,
                    threads: int | None = None) -> results.LinktestFindings:
    """Names the cables that explain the slow flows of a test, from its plan.txt and the results that it measured."""
    options = dict(plan=plan, results=measured, output=output, efficiency=efficiency, base_lids=base_lids, sl=sl,
                   threads=threads)
    return result_of(results.LinktestFindings, run("linktest locate", options, tables, [tables]))


def export(kind: Literal["slurm", "ranks", "roots", "cables", "paths", "loads", "dot", "graphml", "ibdm"],
           subject: Tables | Fabric, output: Path | None = None, *, hosts: Set | None = None, block: bool = False,
           yaml: bool = False, switches: bool = False, assume: Words = None) -> str:
    """Returns a file for another tool, or writes it to `output` and returns "".

    "ranks", "paths", "loads" and "ibdm" need tables. "ibdm" writes a folder, and returns the command that reads it.
    """
    options = dict(kind=kind, output=output, hosts=joined(hosts), block=block, yaml=yaml, switches=switches,
                   assume=repeated(assume))
    return run("export", options, subject, _tables_among(subject)).text
