"""Each function gives what its command prints: the JSON, the warnings, the error and the exit code."""
import json
import types
import typing
import warnings
from pathlib import Path

import pytest

import ibweave
from conftest import command
from ibweave import results

SETUP = ["gen tree --radix 4 --in-order --fail-cables 1 -o cut", "gen torus 5x5 -o torus",
         "gen tree --radix 4 --in-order --shuffle-ports -o shuffled",
         "gen tree --radix 8 --levels 3 --fail-cables 3 -o deep",
         "gen rail --radix 8 --rails 2 -o rails", "gen director --leaves 8 --radix 8 --hosts 4 -o director",
         "route files/tree.topo -R minhop -o minhop", "route files/tree.topo --mcast files/groups.txt -o auto",
         "route files/tree.topo --from auto --avoid spine1 -o drained", "route torus -o torus-auto",
         "route torus -R minhop --allow-unsafe -o loops", "route cases/counters/ibdiagnet2.db_csv -o counted",
         "export cables files/tree.topo -o cables.csv"]
TREE = "files/tree.topo"
DB = "cases/adaptive/ibdiagnet2.db_csv"
FAR = "cases/adaptive/safe.far"
fabric = ibweave.read_fabric


def tables(capture, path):
    return ibweave.read_tables(fabric(capture), path)


def pair(capture, old, new):
    held = fabric(capture)
    return ibweave.read_tables(held, old), ibweave.read_tables(held, new)


def located(measured):
    return (f"linktest locate {TREE} minhop files/plan.txt files/{measured}",
            lambda: ibweave.linktest_locate(tables(TREE, "minhop"), "files/plan.txt", f"files/{measured}"))


CASES = dict([
    ("info director", lambda: ibweave.info(fabric("director"))),
    ("info cases/xdr-planes/shared-lid.topo", lambda: ibweave.info(fabric("cases/xdr-planes/shared-lid.topo"))),
    ("route torus --lanes 2 --effort fast", lambda: ibweave.route(fabric("torus"), lanes=2, effort="fast").result),
    ("route torus -R ftree,minhop", lambda: ibweave.route(fabric("torus"), engine=["ftree", "minhop"]).result),
    (f"route {TREE} -R updn --explain -z -l 1",
     lambda: ibweave.route(fabric(TREE), engine="updn",
                           opensm={"explain": True, "connect_roots": True, "lmc": 1}).result),
    (f"route {TREE} --mcast all --top-lid-on-switch -o out",
     lambda: ibweave.route(fabric(TREE), mcast="all").write("out", top_lid_on_switch=True)),
    (f"route {TREE} --from auto --avoid spine1",
     lambda: ibweave.route(fabric(TREE), old=tables(TREE, "auto"), avoid=["spine1"]).result),
    ("check shuffled auto", lambda: ibweave.check(tables("shuffled", "auto"))),
    ("check cut auto --all --expect nobody", lambda: ibweave.check(tables("cut", "auto"), all=True, expect=["nobody"])),
    (f"check {DB} cases/adaptive/dead-port.far", lambda: ibweave.check(tables(DB, "cases/adaptive/dead-port.far"))),
    (f"check {DB} {FAR} --assume static", lambda: ibweave.check(tables(DB, FAR), assume="static")),
    (f"score {TREE} minhop auto --adaptive --hosts node0000[0-5]",
     lambda: ibweave.score(*pair(TREE, "minhop", "auto"), adaptive=True, hosts="node0000[0-5]")),
    ("score rails --engines all --traffic files/traffic.txt",
     lambda: ibweave.score(fabric("rails"), engines="all", traffic=Path("files/traffic.txt"))),
    ("score torus deep --lanes 2", lambda: ibweave.compare([fabric("torus"), fabric("deep")], lanes=2)),
    (f"trace {DB} {FAR} 5 7", lambda: ibweave.trace(tables(DB, FAR), 5, 7)),
    ("trace shuffled minhop node00000 node00007",
     lambda: ibweave.trace(tables("shuffled", "minhop"), "node00000", fabric("shuffled").hosts[7])),
    ("flows cut minhop --from node* --to node*", lambda: ibweave.flows(tables("cut", "minhop"), "node*", "node*")),
    ("diff torus loops torus-auto", lambda: ibweave.diff(*pair("torus", "loops", "torus-auto"))),
    (f"diff {DB} cases/adaptive/opensm-lfts.dump {FAR}",
     lambda: ibweave.diff(*pair(DB, "cases/adaptive/opensm-lfts.dump", FAR))),
    (f"update {TREE} auto drained -o stages", lambda: ibweave.update(*pair(TREE, "auto", "drained"), "stages")),
    (f"update {DB} {FAR} {FAR}", lambda: ibweave.update(*pair(DB, FAR, FAR))),
    ("lint deep --fail-on warning", lambda: ibweave.lint(fabric("deep"), fail_on="warning")),
    ("lint shuffled --plan cables.csv --against files/labelled.topo",
     lambda: ibweave.lint(fabric("shuffled"), plan="cables.csv", against=fabric("files/labelled.topo"))),
    ("lint cases/counters/ibdiagnet2.db_csv --hosts n00,absent",
     lambda: ibweave.lint(fabric("cases/counters/ibdiagnet2.db_csv"), hosts=["n00", "absent"])),
    ("diagnose cases/counters/ibdiagnet2.db_csv counted --hosts n0[0-3]",
     lambda: ibweave.diagnose(tables("cases/counters/ibdiagnet2.db_csv", "counted"), "n0[0-3]")),
    (f"whatif {TREE} minhop --remove leaf0", lambda: ibweave.whatif(tables(TREE, "minhop"), remove="leaf0")),
    ("whatif files/labelled.topo --each switch --shard 1/2",
     lambda: ibweave.whatif(fabric("files/labelled.topo"), each="switch", shard="1/2")),
    (f"whatif {TREE} --random --trials 2", lambda: ibweave.whatif(fabric(TREE), random=True, trials=2)),
    ("whatif deep --adaptive --each cable --top 2",
     lambda: ibweave.whatif(fabric("deep"), adaptive=True, each="cable", top=2)),
    ("whatif --merge cases/whatif-shards/part1.json cases/whatif-shards/part2.json",
     lambda: ibweave.whatif_merge(sorted(Path("cases/whatif-shards").glob("part[12].json")))),
    (f"report {TREE} auto minhop -o page", lambda: ibweave.report(*pair(TREE, "auto", "minhop"), output="page")),
    (f"linktest plan {TREE} minhop -o test --locate --hosts node00000,node00007",
     lambda: ibweave.linktest_plan(tables(TREE, "minhop"), "test", locate=True, hosts=["node00000", "node00007"])),
    (f"linktest plan {DB} {FAR} -o test", lambda: ibweave.linktest_plan(tables(DB, FAR), "test")),
    *map(located, ["slow-host.txt", "dead.txt", "soak.txt", "one-stage.txt", "odd-flow.txt"]),
])


@pytest.fixture(autouse=True)
def files(folder):
    for line in SETUP:
        assert command(line).returncode in (0, 1)


def timeless(value):
    if isinstance(value, dict):
        return {key: sorted(item) if key == "seconds" else timeless(item) for key, item in value.items()}
    return [timeless(item) for item in value] if isinstance(value, list) else value


def assert_typed(value, hint, where):
    """That the annotations name every key, and that every attribute is what its annotation says."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (types.UnionType, typing.Union):
        if value is not None:
            assert_typed(value, arguments[0], where)
    elif origin is typing.Literal:
        assert value in arguments, where
    elif origin in (list, dict):
        assert isinstance(value, origin), where
        for item in value.values() if origin is dict else value:
            assert_typed(item, arguments[-1], where)
    elif issubclass(hint, results.Record):
        hints = {name: one for name, one in typing.get_type_hints(hint).items() if name[0] != "_"}
        assert set(value.to_dict()) <= {name.rstrip("_") for name in hints}, where
        for name, one in hints.items():
            assert_typed(getattr(value, name), one, f"{where}.{name}")
    else:
        assert isinstance(value, (int, float) if hint is float else hint), where


@pytest.mark.parametrize("line", CASES)
def test_a_result_is_the_commands_json(line):
    outcome = command(line + " --json")
    with warnings.catch_warnings(record=True) as given:
        warnings.simplefilter("always")
        result = CASES[line]()
    assert timeless(result.to_dict()) == timeless(json.loads(outcome.stdout))
    assert result.ok == bool(result) == (outcome.returncode == 0)
    assert {f"warning: {one.message}" for one in given} >= set(outcome.stderr.splitlines())
    assert all(one.filename == __file__ for one in given)
    assert_typed(result, type(result), type(result).__name__)
    assert type(result).__name__ in repr(result) and result._repr_html_().startswith("<")


@pytest.mark.parametrize("line, call", [
    ("info missing", lambda: fabric("missing")),
    ("info files/plan.txt", lambda: fabric("files/plan.txt")),
    ("route torus --lanes 16", lambda: ibweave.route(fabric("torus"), lanes=16)),
    ("route torus --effort most", lambda: ibweave.route(fabric("torus"), effort="most")),
    ("route torus --refresh", lambda: ibweave.route(fabric("torus"), refresh=True)),
    ("route torus -R ftree", lambda: ibweave.route(fabric("torus"), engine="ftree")),
    ("export roots torus", lambda: ibweave.export("roots", fabric("torus"))),
    ("whatif torus", lambda: ibweave.whatif(fabric("torus"))),
    ("trace torus loops node00000 nobody", lambda: ibweave.trace(tables("torus", "loops"), "node00000", "nobody")),
    ("gen slimfly 4", lambda: ibweave.generate("slimfly", 4)),
])
def test_an_exception_has_the_commands_message(line, call):
    outcome = command(line)
    with pytest.raises({1: ibweave.Refused, 2: ibweave.BadInput}[outcome.returncode]) as raised:
        call()
    assert f"error: {raised.value}" == outcome.stderr.splitlines()[-1]


def test_files_and_text_are_the_commands():
    given = tables(TREE, "auto")
    for kind in ("slurm", "roots", "cables", "dot", "graphml"):
        assert ibweave.export(kind, given.fabric) == command(f"export {kind} {TREE}").stdout
    for kind in ("ranks", "paths", "loads"):
        assert ibweave.export(kind, given) == command(f"export {kind} {TREE} auto").stdout
    assert ibweave.export("ibdm", given, "ibdm").startswith("ibdmchk -s ibdm/")
    assert ibweave.report(given).html == command(f"report {TREE} auto -o -").stdout
    assert ibweave.lint(fabric("deep")).prometheus == command("lint deep --prometheus").stdout
    ibweave.generate("tree", down=[4, 4], up=2, fail_cables="10%", in_order=True, output="made")
    assert Path("made").read_text() == command("gen tree --down 4,4 --up 2 --fail-cables 10% --in-order").stdout
    for name in ibweave.route(fabric("torus")).write("written").files:
        assert Path("written", name).read_bytes() == Path("torus-auto", name).read_bytes()


def test_nothing_unproven_is_written_and_no_running_stage_is_replaced(monkeypatch):
    for refused in (ibweave.route(fabric("torus"), engine="minhop"), tables(DB, FAR),
                    tables(TREE, "files/partial.dump")):
        with pytest.raises(ibweave.Refused):
            refused.write("out")
    assert not Path("out").exists()
    last = ibweave.update(*pair(TREE, "auto", "drained"), "stages").folders[-1]
    running = pair(TREE, last, "auto")
    monkeypatch.chdir("auto")
    with pytest.raises(ibweave.BadInput, match="OpenSM runs on"):
        ibweave.update(*running, "../stages")
